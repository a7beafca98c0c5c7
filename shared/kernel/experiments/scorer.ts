import { epilogueOf } from "../../ledger/ids.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { Grade } from "../../protocol/experiment.ts";
import type { JobOf, OutcomeOf } from "../../protocol/runner.ts";
import { isGreen } from "../../protocol/suite.ts";
import { clip } from "../../protocol/text.ts";
import { fault } from "../leases/faults.ts";
import { describeRedRun } from "../verification/suite.ts";
import type { Decision } from "../work/decision.ts";
import type { GoalDraft } from "../work/goal-draft.ts";
import { type GoalState, rootOf } from "../work/goal-state.ts";
import { end, standingRejection } from "../work/transitions.ts";
import { readCheck } from "./exercise.ts";

// The scorer is this file and the runner's `score` beat. No harness version has a say in either.

/** What has landed or, for one task that never did, its last change. */
export function lastWorkOf(state: GoalState): string {
  const root = rootOf(state);
  const isUnlanded = root.status !== "done" && root.delegation === undefined;
  return (isUnlanded ? root.change?.commit : undefined) ?? state.goal.tip;
}

export async function scoreJob(draft: GoalDraft): Promise<JobOf<"score">> {
  const { replay, id } = draft.goal;
  if (replay === undefined) throw new Error(`${id} is no replay, and has nothing to score.`);
  const check = await readCheck(draft.command.ports.blobs, replay.check);
  return { kind: "score", commit: lastWorkOf(draft), check };
}

/** Its reason never has the check's text or output, which are in the beat's log alone. */
export async function afterScoring(
  draft: GoalDraft,
  task: Task,
  { runs, checks }: OutcomeOf<"scored">,
): Promise<Decision> {
  const red = runs.find((run) => !isGreen(run));
  if (red !== undefined) {
    const failed = end(task, "failed", describeRedRun(red, 500));
    return { task: draft.goal.replay?.gradeOnly ? { ...failed, abandoned: "baseline" } : failed };
  }
  if (checks.length !== (await scoreJob(draft)).check.commands.length)
    return fault(draft, task, "scoring was incomplete: a check did not run");
  const failures = checks.filter((check) => !isGreen(check)).length;
  if (failures === 0) return { task: end(task, "done", "its check is green") };
  const reason =
    checks.length === 1 ? "its check is red" : `${failures} of its ${checks.length} checks are red`;
  return { task: end(task, "failed", reason) };
}

/** No harness would have fared better. */
const UNUSABLE: Task["abandoned"][] = ["baseline", "base_gone"];

/** Of a replay whose tasks are all final. */
export function gradeOf(state: GoalState): { grade: Grade; reason: string } {
  const root = rootOf(state);
  const scorer = state.tasks.get(epilogueOf(root.id, "score"));
  const because = (grade: Grade, { reason = "" }: Task): { grade: Grade; reason: string } => ({
    grade,
    reason: clip(reason.replace(/\s+/g, " "), 400),
  });
  for (const task of scorer ? [root, scorer] : [root]) {
    if (UNUSABLE.includes(task.abandoned)) return because("unusable", task);
    if (task.status === "cancelled") return because(task.abandoned ? "faulted" : "cancelled", task);
  }
  const isRight = scorer?.status === "done";
  if (root.status === "done") return because(isRight ? "passed" : "failed", scorer ?? root);
  // Such work is in no commit that could be scored.
  const isTurnedDown = (task: Task): boolean =>
    task.parent !== undefined &&
    task.status === "failed" &&
    !!standingRejection(task, task.verdict?.commit ?? "");
  return because(
    isRight || [...state.tasks.values()].some(isTurnedDown) ? "withheld" : "failed",
    root,
  );
}
