import type { Task, TaskApproval } from "../../ledger/rows/task.ts";
import type { Evidence, RunSummary } from "../../protocol/evidence.ts";
import { Commit } from "../../protocol/names.ts";
import type { GoalState } from "../goal/state.ts";
import { repairsOf } from "../landing/published.ts";

/** Why a task that has landed was let through. */
export function evidenceOf(state: GoalState, task: Task, costUsd: number): Evidence | undefined {
  const { landed: commit, verdict, arrival, clearances = [], contract } = task;
  if (commit === undefined || verdict === undefined) return undefined;
  const at = (
    step: Evidence["commands"][number]["step"],
    runs: RunSummary[] = [],
  ): Evidence["commands"] => runs.map((run) => ({ step, ...run }));
  const stands = ({ granted, subject }: TaskApproval): boolean =>
    granted && (subject === verdict.commit || !Commit.safeParse(subject).success);
  return {
    commit,
    target: arrival?.target,
    head: arrival?.head,
    repairs: task.parent === undefined ? landedRepairs(state) : undefined,
    commands: [
      ...at("verify", verdict.evidence),
      ...at("regrade", verdict.regraded),
      ...at("land", arrival?.commands),
    ],
    verdict,
    flags: verdict.flags ?? [],
    screenshots: task.screenshots,
    approvals: clearances.filter(stands).map(({ id, gate, decision }) => ({
      id,
      kind: gate,
      decider: decision?.by,
      decidedAt: decision && new Date(decision.at).toISOString(),
    })),
    contract,
    costUsd,
  };
}

function landedRepairs(state: GoalState): Evidence["repairs"] {
  // A repair that was held may have landed after a later one.
  const isAtTip = ({ arrival }: Task): number => Number(arrival?.head === state.goal.tip);
  const repairs = repairsOf(state)
    .toSorted((a, b) => isAtTip(a) - isAtTip(b))
    .flatMap(({ id: task, landed: commit }) => (commit === undefined ? [] : { task, commit }));
  return repairs.length > 0 ? repairs : undefined;
}
