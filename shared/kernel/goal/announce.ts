import type { Goal } from "../../ledger/rows/goal.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { EventType } from "../../protocol/events.ts";
import { clip, firstLine } from "../../protocol/text.ts";
import { policyOf } from "./beat-kinds.ts";
import type { GoalDraft } from "./draft.ts";
import { isWaitedOut } from "./holds.ts";
import { isFinal } from "./task.ts";

const MAX_DETAIL_CHARACTERS = 2000;

export function announceMove(draft: GoalDraft, task: Task, before: Task): void {
  if (before.status === task.status) return;
  const { events } = policyOf(task);
  const emit = (type: EventType | undefined, message: string): void =>
    type && draft.emit(type, task, message);
  if (task.hold !== undefined) {
    emit(events.held, task.hold.detail);
  } else if (task.status === "done" || task.status === "failed" || task.status === "cancelled") {
    emit(events[task.status], task.reason ?? "");
  } else if (before.status === "held" || isFinal(before)) {
    emit(events.resumed, `going on with its ${task.step} step`);
  }
}

/** Only what is said of one task at a time is kept at length, since a commit's events share a row. */
export function detailOf(type: EventType, { hold }: Task, whole: string): string | undefined {
  const isKept =
    type === "task.held" ? hold?.reason === "needs_human" : /^(work|approval)\./.test(type);
  return isKept ? clip(whole, MAX_DETAIL_CHARACTERS) : undefined;
}

/** An experiment tells of its own end, and of a goal only when that must wait. */
export function isNews(type: EventType, { hold }: Task, { experiment }: Goal): boolean {
  if (experiment === undefined || type === "budget.warning") return true;
  return type === "task.held" && hold !== undefined && isWaitedOut(hold);
}

/** Holds, warnings, escalations to people, and the ends of goals. */
export function noticeOf(type: EventType, task: Task, message: string): string | undefined {
  const subject =
    task.parent === undefined
      ? `Goal ${task.id} (${clip(firstLine(task.intent.text), 80)})`
      : `Task ${task.id} (${task.label})`;
  if (type === "task.held") return `${subject} is held: ${message}\nNext: ${task.hold?.next}`;
  if (type === "budget.warning") return `Warning: ${message}. ${subject}`;
  if (type === "mail.escalated") return `${subject}: ${message}`;
  const isEnd = type === `task.${task.status}` && task.parent === undefined;
  return isEnd && !policyOf(task).diagnostic
    ? `${subject} ended as ${task.status}: ${message}`
    : undefined;
}
