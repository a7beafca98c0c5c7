import { goalOf } from "../../../../shared/ledger/ids.ts";

export type Tab = "diff" | "log" | "events";

export function taskPath(id: string, tab?: Tab): string {
  const view = goalOf(id) === id ? "goals" : "tasks";
  return `/${view}/${encodeURIComponent(id)}${tab ? `/${tab}` : ""}`;
}

export function logPath(beat: { id: string; task: string }): string {
  return `${taskPath(beat.task, "log")}?beat=${encodeURIComponent(beat.id)}`;
}

export function editsPath(beat: { id: string; task: string }): string {
  return `${taskPath(beat.task, "diff")}?beat=${encodeURIComponent(beat.id)}`;
}

export function routinePath(id: string): string {
  return `/routines/${encodeURIComponent(id)}`;
}
