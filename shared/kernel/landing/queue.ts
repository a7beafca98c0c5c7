import type { Task } from "../../ledger/rows/task.ts";
import type { GoalState } from "../work/goal-state.ts";
import { advance, end, isPastReturn } from "../work/transitions.ts";

// One task of a goal has the turn to land. One that is sent back for a conflict or a red merge
// keeps it through the repair. The tip then stands still, so no repair is made stale by another
// landing, and changes that all conflict are mended once each, in order.

export function joinLandingQueue(task: Task, { goal }: GoalState): Task {
  return {
    ...advance(task, "land"),
    landing: task.landing ?? { ticket: goal.sequence, turn: false },
  };
}

/** Verified, and past its gates. A document is stored by now, and a manager's tasks are landed. */
export function finishWithoutLanding(task: Task, { goal }: GoalState): Task | undefined {
  if (task.status !== "landing" || isPastReturn(task)) return undefined;
  if (task.outcome !== undefined)
    return end(task, "done", `its ${task.outcome} was verified and stored`);
  if (task.delegation === undefined) return undefined;
  if (task.parent !== undefined) return end(task, "done", "its tasks were accepted and verified");
  return goal.tip === goal.base ? end(task, "done", "verified; it changed no code") : undefined;
}

export function takeLandingTurn(task: Task, state: GoalState): Task | undefined {
  if (task.status !== "landing" || task.landing?.turn) return undefined;
  const tasks = [...state.tasks.values()];
  const isAhead = (other: Task): boolean =>
    other.landing?.turn === true ||
    (other.status === "landing" && ticketOf(other) < ticketOf(task));
  return tasks.some(isAhead)
    ? undefined
    : { ...task, landing: { ticket: ticketOf(task), turn: true } };
}

/** A task that was reopened at its landing step has lost its ticket, and goes first. */
function ticketOf(task: Task): number {
  return task.landing?.ticket ?? 0;
}
