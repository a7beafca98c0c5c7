import { TRIAL_BUDGET_USD } from "../budgets/meter.ts";
import type { Refusal } from "../core/refusal.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import type { Requester } from "../org/access/receipts.ts";
import { submitGoal } from "./submit.ts";

/** Each kind of trial is known by its goal's intent. */
export const TRIALS = {
  whole: "Trial beat for `downbeat doctor`",
  models: "Trial of the models for `downbeat doctor`",
};

/** A goal of one beat, which goes the way of any other: launch, claim, git, gateway and report. */
export function startTrial(
  kernel: Kernel,
  { repo, modelsOnly }: { repo?: string; modelsOnly?: boolean },
  requester: Requester,
): Promise<string | Refusal> {
  const intent = modelsOnly ? TRIALS.models : TRIALS.whole;
  const goal = { intent, repo, priority: "critical", budgetUsd: TRIAL_BUDGET_USD } as const;
  return submitGoal(kernel, goal, requester, { step: "trial" });
}
