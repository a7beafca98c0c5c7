import type { Task } from "../../ledger/rows/task.ts";
import { isGreen, type OutcomeOf } from "../../protocol/runner.ts";
import { fault } from "../leases/faults.ts";
import { describeRedRun } from "../verification/runs.ts";
import { reject } from "../work/after-work.ts";
import type { Decision } from "../work/decision.ts";
import type { GoalState } from "../work/goal-state.ts";
import { refusedPush } from "../work/holds.ts";
import { end, hold } from "../work/transitions.ts";
import { publishedBranch } from "./refs.ts";

export function afterLanded(state: GoalState, task: Task, commit: string): Decision {
  if (commit !== task.landing?.commit) {
    return fault(state, task, "the runner reported a landing that it had not recorded");
  }
  const short = commit.slice(0, 10);
  if (task.parent !== undefined) {
    const landed = end({ ...task, landed: commit }, "done", `landed as ${short}`);
    return { task: landed, goal: { tip: commit } };
  }
  if (task.ranAs === "read_only") {
    const reason = "verified; it is read-only, so nothing was pushed";
    return { task: end(task, "done", reason), goal: { tip: commit } };
  }
  const branch = publishedBranch(task.id);
  return {
    task: end({ ...task, landed: commit }, "done", "verified and published"),
    goal: { tip: commit, branch },
    event: { type: "goal.published", message: `${branch} at ${short}` },
  };
}

/** The change was good on its own, so its repair is an extra attempt and not one of the few. */
export function afterBounce(task: Task, { conflicts, runs }: OutcomeOf<"bounced">): Decision {
  const red = runs.find((run) => !isGreen(run));
  const note = red
    ? `It passed alone, but fails together with work that landed meanwhile. ${describeRedRun(red)}`
    : `It conflicts with work that landed meanwhile, in: ${conflicts.join(", ")}`;
  return reject({ ...withoutRecord(task), lastAttempt: task.lastAttempt + 1 }, note);
}

export function afterRefusedPush(state: GoalState, task: Task, reason: string): Decision {
  return { task: hold(withoutRecord(task), refusedPush(task, reason), state.now) };
}

/** For when git has shown that the recorded commit did not land. */
function withoutRecord(task: Task): Task {
  return { ...task, landing: task.landing && { ...task.landing, commit: undefined } };
}
