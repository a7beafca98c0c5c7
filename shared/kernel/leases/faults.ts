import type { Task } from "../../ledger/rows/task.ts";
import type { Decision } from "../work/decision.ts";
import type { GoalState } from "../work/goal-state.ts";
import { type Blocker, blocked, repeatedFaults } from "../work/holds.ts";
import { advance, end, hold } from "../work/transitions.ts";

const BACKOFF_FACTOR = 4;
const MAX_BACKOFF_SECONDS = 900;

/** A beat that was refused for want of something. Trying again would not help. */
export function block(state: GoalState, task: Task, by: Blocker, detail: string): Decision {
  if (task.step === "trial") return fault(state, task, detail);
  return { task: hold(task, blocked(task, by, detail), state.now) };
}

/** A fault of the machinery uses no attempt. The step is run again after a wait, up to a bound. */
export function fault({ org, now }: GoalState, before: Task, cause: string): Decision {
  const { faults: bound, faultBackoffSeconds } = org.config.limits;
  const task = { ...before, faults: before.faults + 1 };
  // A trial is there to find faults, and somebody is waiting for its answer.
  if (task.step === "trial") return { task: end(task, "failed", cause) };
  if (task.faults >= bound) {
    const why = repeatedFaults(task, cause);
    // A baseline shows its trouble as a hold on its goal.
    return {
      task: task.step === "baseline" ? end(task, "failed", why.detail) : hold(task, why, now),
    };
  }
  const seconds = Math.min(
    faultBackoffSeconds * BACKOFF_FACTOR ** before.faults,
    MAX_BACKOFF_SECONDS,
  );
  return {
    task: { ...advance(task, task.step), notBefore: now + Math.round(seconds * 1000) },
    event: { type: "beat.faulted", message: `${task.step} runs again in ${seconds} s: ${cause}` },
  };
}
