import type { Task } from "../../ledger/rows/task.ts";
import { policyOf } from "../goal/beat-kinds.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { ancestorsOf, type GoalState, rootOf } from "../goal/state.ts";
import {
  isFinal,
  isIntegrating,
  isLanding,
  isPastReturn,
  makesSomething,
  standingRejection,
} from "../goal/task.ts";
import { advance, attemptsFor } from "../goal/transitions.ts";

// Whether a message is unread follows from three numbers on a task, so no retry, race or reopening
// can get work past one.

/** Whether its author has yet to hand in a result that was made with all its messages. */
export function isBehind(task: Task, state: GoalState): boolean {
  const told = [task, ...ancestorsOf(state, task)].map((one) => one.told ?? 0);
  return Math.max(task.toldBelow ?? 0, ...told) > (task.heard ?? 0);
}

/** The same, for a task that can still be changed. */
export function hasUnread(task: Task, state: GoalState): boolean {
  if (state.goal.messages === undefined || isFinal(task) || !makesSomething(task)) return false;
  return task.landed === undefined && !isPastReturn(task) && isBehind(task, state);
}

/** A repair that a message asked for, whose pull request was merged without it. */
export function isOvertaken({ repairs, told = 0, cancelledBy }: Task, state: GoalState): boolean {
  const { id, status, heard = 0 } = rootOf(state);
  return repairs === true && status === "done" && cancelledBy === id && told > heard;
}

/** Its author is done with it, and it is being checked or is waiting to land. */
export function isHandedIn(task: Task): boolean {
  return policyOf(task).duty === "review" || isLanding(task);
}

/** A manager with a plan, who must weigh a message against it. */
export function isReviewDue(task: Task, state: GoalState): boolean {
  return isIntegrating(task) && hasUnread(task, state);
}

/** Nothing is judged by a plan that a message may have outdated, and nothing lands under one. */
export function awaitsManager(task: Task, state: GoalState): boolean {
  if (state.goal.messages === undefined || !isHandedIn(task) || isPastReturn(task)) return false;
  return ancestorsOf(state, task).some((manager) => hasUnread(manager, state));
}

/** Sends handed-in work back to its author, which uses no attempt and no round. */
export function recallForMessage(task: Task, state: GoalState): Task | undefined {
  if (!hasUnread(task, state) || !isHandedIn(task) || task.cancelling) return undefined;
  if (task.delegation === undefined) return { ...advance(task, "work"), landing: undefined };
  const lastAttempt = task.attempt + attemptsFor(state, "integrate") - 1;
  return { ...advance(task, "integrate"), landing: undefined, lastAttempt };
}

export function announceRecall(draft: GoalDraft, task: Task, before: Task): void {
  if (isHandedIn(before) && !isHandedIn(task) && hasUnread(task, draft))
    draft.emit("work.recalled", task, "it goes back to its author, who has a message to read");
}

/** A new message may overrule a judge's no, or outdate an oracle's tests. */
export function markHeard(task: Task, state: GoalState, heard: number): Task {
  const marked = { ...task, heard: Math.max(heard, task.heard ?? 0) };
  if (!isBehind(task, state)) return marked;
  const isOverruled = standingRejection(task, task.verdict?.commit ?? "") !== undefined;
  return { ...marked, oracle: undefined, verdict: isOverruled ? undefined : task.verdict };
}
