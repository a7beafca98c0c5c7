import type { Task } from "../../ledger/rows/task.ts";
import type { LandingIntent } from "../../protocol/runner.ts";
import { isBehindGate, isGated } from "../approvals/gates.ts";
import { LEASE_LOST, underLease } from "../leases/lease.ts";
import type { Ports } from "../ports.ts";
import { type Refusal, refuse } from "../refusal.ts";
import { testsPassed } from "../verification/runs.ts";
import type { GoalState } from "../work/goal-state.ts";
import { isDueToBeCancelled } from "../work/rules.ts";

/** The point of no return: from here a cancel waits, and any successor pushes this same commit. */
export function recordLanding(
  ports: Ports,
  beat: string,
  intent: LandingIntent,
): Promise<undefined | Refusal> {
  return underLease(ports, beat, async (draft, task) => {
    if (task.step !== "land" || !task.landing?.turn) {
      return refuse("forbidden", "Only the land beat that has the turn may land.");
    }
    if (task.landing.commit === intent.commit) return undefined;

    if (isDueToBeCancelled(task, draft) || isGated(task, draft) || isBehindGate(task, draft))
      return LEASE_LOST;
    if (!isProven(draft, task, intent)) {
      return refuse("forbidden", "That commit has not passed verification and the tests.");
    }
    draft.put({ ...task, landing: { ...task.landing, commit: intent.commit } });
    return undefined;
  });
}

function isProven(state: GoalState, task: Task, { commit, proof }: LandingIntent): boolean {
  const { verdict, change } = task;
  if (!verdict?.pass || verdict.commit !== change?.commit) return false;
  // A planned goal is published as the very commit that passed its gate.
  if (task.delegation !== undefined) return commit === verdict.commit;
  if ("sameTreeAs" in proof) return proof.sameTreeAs === verdict.commit;
  return testsPassed(proof.runs, task, state.repo);
}
