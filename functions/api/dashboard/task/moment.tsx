import type { ReactNode } from "react";
import { clockTime } from "../parts/time.tsx";

/** For a list of times, in which `When` would say too much in each row. */
export function Moment({ at }: { at: string }): ReactNode {
  return <time dateTime={at}>{dateTime(at)}</time>;
}

export function dateTime(at: number | string): string {
  return `${dayOf(at)}, ${clockTime(at)}`;
}

export function dayOf(at: number | string): string {
  const date = new Date(at);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString("en", { year, month: "short", day: "numeric" });
}
