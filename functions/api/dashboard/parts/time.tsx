import { type ReactNode, useEffect, useState } from "react";

/** Each unit's length, and how many of it there must be. So 47 hours are not "1 day". */
const UNITS = [
  ["day", 86_400_000, 2],
  ["hour", 3_600_000, 2],
  ["minute", 60_000, 1],
] as const;

const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "short" });

export function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

/** Such as "Dec 28, 09:00 UTC (5 min. ago)", in the browser's time zone unless one is given. */
export function When({ at, timeZone }: { at: string; timeZone?: string }): ReactNode {
  const now = useNow(20_000);
  const ahead = Date.parse(at) - now;
  const unit = UNITS.find(([, ms, least]) => Math.abs(ahead) >= ms * least);
  return (
    <time dateTime={at}>
      {dateAndTime(new Date(at), now, timeZone)}{" "}
      <span className="unbroken">
        ({unit ? RELATIVE.format(Math.round(ahead / unit[1]), unit[0]) : "now"})
      </span>
    </time>
  );
}

function dateAndTime(at: Date, now: number, timeZone?: string): string {
  try {
    return at.toLocaleString("en", {
      year: at.getFullYear() === new Date(now).getFullYear() ? undefined : "numeric",
      month: "short",
      day: "numeric",
      hour: "2-digit",
      minute: "2-digit",
      hourCycle: "h23",
      timeZoneName: "short",
      timeZone,
    });
  } catch {
    // The org may know a zone that this browser does not.
    return at.toUTCString();
  }
}

export function clockTime(at: number | string): string {
  return new Date(at).toLocaleTimeString(undefined, { hourCycle: "h23" });
}
