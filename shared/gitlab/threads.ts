import type { ThreadId } from "../kernel/core/tracker.ts";
import type { Note, Position } from "./replies.ts";

/** Issues and merge requests are numbered apart, and a merge request's thread is its bare number. */
const ISSUE = "issue-";

export function issueThread(iid: number): ThreadId {
  return ISSUE + iid;
}

export function issueOf(thread: ThreadId): number | undefined {
  return thread.startsWith(ISSUE) ? Number(thread.slice(ISSUE.length)) : undefined;
}

/** Whether a person wrote it for all who can read its thread. */
export function isComment(note: Pick<Note, "system" | "internal" | "confidential">): boolean {
  return !note.system && !note.internal && !note.confidential;
}

export function describePosition({ new_path, old_path, new_line, old_line }: Position): string {
  if (new_line) return `${new_path}:${new_line}`;
  return old_line ? `${old_path}, at its removed line ${old_line}` : (new_path ?? "a file");
}
