import type { Task, TaskApproval } from "../../ledger/rows/task.ts";
import type { Evidence, RunSummary } from "../../protocol/evidence.ts";
import { Commit } from "../../protocol/names.ts";

/** Why a task that has landed was let through. */
export function evidenceOf(task: Task, costUsd: number): Evidence | undefined {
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
