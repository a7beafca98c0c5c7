import type { StoredHold, Task } from "../../ledger/rows/task.ts";
import type { Hold } from "../../protocol/task.ts";
import { baselineTask, type GoalState, rootOf } from "./goal-state.ts";
import { end, isFinal, isPastReturn } from "./transitions.ts";

// Nobody waits for a librarian or an experiment's goals, so nobody would clear their holds.

/** What the agents brought on themselves. Any other hold is the machinery's doing. */
const OWN_DOING: Hold["reason"][] = ["needs_human", "scenario", "budget", "red_target"];

/** The org's and the employees' caps bind an experiment like any work, and it waits for them. */
export function isWaitedOut({ reason, shortage }: StoredHold): boolean {
  return reason === "paused" || reason === "provider_limit" || shortage?.account !== undefined;
}

/** Ends a held librarian's task, or the whole of an experiment's goal. */
export function abandonHeldWork(task: Task, state: GoalState): Task | undefined {
  const { hold } = task;
  if (hold === undefined) return undefined;
  if (task.step === "learn") return abandon(task, "failed", hold.reason, hold.detail);
  if (state.goal.experiment === undefined || isWaitedOut(hold)) return undefined;
  // Other beats of the goal may yet give back what they have drawn.
  if (hold.shortage !== undefined && state.goal.budget.lent > 0) return undefined;
  if (task.step === "score") return abandon(task, "cancelled", hold.reason, hold.detail);

  const root = rootOf(state);
  if (isFinal(root) || isPastReturn(root)) return undefined;
  if (hold.reason !== "baseline")
    return abandon(
      root,
      OWN_DOING.includes(hold.reason) ? "failed" : "cancelled",
      hold.reason,
      hold.detail,
    );
  const { faults, reason = "", status } = baselineTask(state);
  const isRed = faults === 0 && status === "failed";
  return abandon(
    root,
    "cancelled",
    isRed ? "baseline" : "faults",
    isRed ? `Its base commit does not pass by itself. ${reason}` : reason,
  );
}

function abandon(
  task: Task,
  status: "failed" | "cancelled",
  abandoned: Hold["reason"],
  detail: string,
): Task {
  return { ...end(task, status, detail), abandoned };
}
