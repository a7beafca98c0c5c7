import type { Task } from "../../ledger/rows/task.ts";
import type { Finding } from "../../protocol/task.ts";
import type { Requester } from "../access/receipts.ts";
import { TRIAL_BUDGET_USD } from "../budgets/meter.ts";
import type { Ports } from "../ports.ts";
import type { Refusal } from "../refusal.ts";
import type { Decision } from "./decision.ts";
import { submitGoal } from "./submit.ts";
import { end } from "./transitions.ts";

/** A goal of one beat, which goes the way of any other: launch, claim, git, gateway and report. */
export function startTrial(
  ports: Ports,
  repo: string | undefined,
  requester: Requester,
): Promise<string | Refusal> {
  const intent = "Trial beat for `downbeat doctor`";
  return submitGoal(
    ports,
    { intent, repo, priority: "critical", budgetUsd: TRIAL_BUDGET_USD },
    requester,
    { step: "trial" },
  );
}

export function afterTrial(task: Task, findings: Finding[]): Decision {
  const failure = findings.find(({ status }) => status === "failed");
  const tried = { ...task, findings };
  return {
    task: failure
      ? end(tried, "failed", `${failure.name}: ${failure.detail}`)
      : end(tried, "done", "all is well"),
  };
}
