import { useEffect, useState } from "react";
import * as z from "zod";
import { parseJson } from "../../../../shared/protocol/validation.ts";
import { useSession } from "../data/session.ts";
import { recall, remember } from "../data/storage.ts";

/** A shorter absence, as to read one of the failed goals, is part of the same visit. */
const ABSENCE_MS = 30 * 60_000;
const FIRST_VISIT_MS = 7 * 86_400_000;

/** Both times are the org's, since a browser's clock may be wrong. */
const Visit = z.object({ since: z.iso.datetime(), seenAt: z.iso.datetime() });
type Visit = z.infer<typeof Visit>;

/** Gives the time after which things are new to this person, and a way to move it up to `now`. */
export function useLastVisit(now: string): [since: string, markRead: () => void] {
  const name = `visit.${useSession().person.name}` as const;
  const [own, setOwn] = useState<Visit>();
  // Another tab may have seen more. Without storage, there is only this tab's own.
  const last = Visit.safeParse(parseJson(recall(name) ?? "")).data ?? own;
  const { since, seenAt } = continued(last, now);
  useEffect(() => {
    remember(name, JSON.stringify({ since, seenAt }));
    setOwn({ since, seenAt });
  }, [name, since, seenAt]);

  function markRead(): void {
    remember(name, JSON.stringify({ since: now, seenAt }));
    setOwn({ since: now, seenAt });
  }
  return [since, markRead];
}

function continued(last: Visit | undefined, now: string): Visit {
  if (last === undefined)
    return { since: new Date(Date.parse(now) - FIRST_VISIT_MS).toISOString(), seenAt: now };
  const away = Date.parse(now) - Date.parse(last.seenAt);
  if (away < 0) return last;
  return { since: away > ABSENCE_MS ? last.seenAt : last.since, seenAt: now };
}
