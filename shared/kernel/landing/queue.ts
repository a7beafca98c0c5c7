import type { Task } from "../../ledger/rows/task.ts";
import type { Hold } from "../../protocol/task.ts";
import { isBehindGate, isGated } from "../approvals/gates.ts";
import type { Decision } from "../goal/lifecycle.ts";
import { ancestorsOf, type GoalState } from "../goal/state.ts";
import { bouncesOf, isEnding, isFinal, isLanding, isMoving, isPastReturn } from "../goal/task.ts";
import { end, hold } from "../goal/transitions.ts";
import { awaitsManager, hasUnread } from "../messages/unread.ts";
import { keepReadOnlyWorkOut } from "../trust/posture.ts";

// The queue onto a goal's integration ref. The first task in it runs the land beat, for all that
// wait. Those that are sent back keep their tickets, and are repaired one at a time, each on top of
// the last, so that changes which all conflict are mended once each.

/** After so many bounces, new changes wait for a repair, which they could keep stale for ever. */
export const BOUNCES_TO_RESERVE = 2;

/** Verified, and past its gates. A document is stored by now, and a manager's tasks are landed. */
export function finishWithoutLanding(task: Task, state: GoalState): Task | undefined {
  const { goal } = state;
  if (task.status !== "landing" || isPastReturn(task) || isBehindGate(task, state))
    return undefined;
  if (task.outcome !== undefined)
    return end(task, "done", `its ${task.outcome} was verified and stored`);
  if (task.noChange !== undefined) return end(task, "done", "verified; nothing needs changing");
  if (task.delegation === undefined) return undefined;
  if (task.parent !== undefined) return end(task, "done", "its tasks were accepted and verified");
  return goal.tip === goal.base ? end(task, "done", "verified; it changed no code") : undefined;
}

/** Verified, and nothing stands in its way but the queue. */
export function isReadyToLand(task: Task, state: GoalState): boolean {
  const { status, verdict, change } = task;
  if (status !== "landing" || !verdict?.pass || verdict.commit !== change?.commit) return false;
  if (isPastReturn(task)) return true;
  if (hasUnread(task, state) || awaitsManager(task, state)) return false;
  const needsNone = finishWithoutLanding(task, state) ?? keepReadOnlyWorkOut(task, state);
  return (
    !isWithdrawn(task, state) && !needsNone && !isGated(task, state) && !isBehindGate(task, state)
  );
}

/** Whether a task, or one above it, has ended or is about to be cancelled. */
export function isWithdrawn(task: Task, state: GoalState): boolean {
  return [task, ...ancestorsOf(state, task)].some(isEnding);
}

/** In order. */
export function waitingToLand(state: GoalState): Task[] {
  const isReserved = repairsIn(state).some((one) => bouncesOf(one) >= BOUNCES_TO_RESERVE);
  return [...state.tasks.values()]
    .filter((task) => isReadyToLand(task, state))
    .filter((task) => !isReserved || bouncesOf(task) > 0 || isPastReturn(task))
    .sort((a, b) => Number(isPastReturn(b)) - Number(isPastReturn(a)) || byTicket(a, b));
}

export function hasLandingTurn(task: Task, state: GoalState): boolean {
  const isTaken = [...state.tasks.values()].some((one) => isLanding(one) && isMoving(one));
  return !isTaken && waitingToLand(state)[0]?.id === task.id;
}

export function awaitsEarlierRepair(task: Task, state: GoalState): boolean {
  if (task.parent === undefined || bouncesOf(task) === 0) return false;
  return repairsIn(state).some((other) => byTicket(other, task) < 0);
}

/** A task that is sent back keeps its place in the queue. */
export function sentBack(task: Task, now: number): Task {
  const { ticket = 0 } = task.landing ?? {};
  return withLanding(task, { ticket, bounces: bouncesOf(task) + 1, bouncedAt: now });
}

/** Holds the task that would go on with the work: the one that was sent back, or its merge. */
export function holdNext(decision: Decision, why: (task: Task) => Hold, now: number): Decision {
  const { task, children: [merge] = [] } = decision;
  if (isFinal(task)) return decision;
  const held = hold(merge ?? task, why(merge ?? task), now);
  return merge ? { ...decision, children: [held] } : { ...decision, task: held };
}

/** A task that has ended has no place in a queue. */
export function withLanding(task: Task, landing: Task["landing"]): Task {
  return isFinal(task) ? task : { ...task, landing };
}

/** A repair that waits for a person keeps nobody else waiting. */
function repairsIn(state: GoalState): Task[] {
  return [...state.tasks.values()].filter(
    (task) =>
      task.parent !== undefined &&
      bouncesOf(task) > 0 &&
      task.status !== "held" &&
      !isBehindGate(task, state),
  );
}

/** A task that was reopened at its landing step has lost its ticket, and goes first. */
function byTicket(a: Task, b: Task): number {
  return (a.landing?.ticket ?? 0) - (b.landing?.ticket ?? 0);
}
