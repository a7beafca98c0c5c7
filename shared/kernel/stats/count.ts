import { VersionCounters } from "../../ledger/rows/harness.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { OutcomeOf } from "../../protocol/runner.ts";
import { Counters } from "../../protocol/stats.ts";
import { isGreen } from "../../protocol/suite.ts";
import type { Status } from "../../protocol/task.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { rootOf } from "../goal/state.ts";
import { bouncesOf, isChange, isFinal, isPlanning, makesSomething } from "../goal/task.ts";
import { thresholdOf } from "../org/harness/rules.ts";

// A goal counts in its own row, which its commands write anyway, and hands the sum to its version's
// row when it comes to rest. So the stats cost a write or two a goal, and one row to read.

export const NO_COUNTERS: Counters = Counters.parse({});

function plus(counters: Counters, more: Partial<Counters>): Counters {
  const sum = { ...counters };
  for (const name of Counters.keyof().options) sum[name] += more[name] ?? 0;
  return sum;
}

export function count(draft: GoalDraft, more: Partial<Counters>): void {
  if (!Object.values(more).some(Boolean)) return;
  draft.goal = { ...draft.goal, counters: plus(draft.goal.counters ?? NO_COUNTERS, more) };
}

/** A failure that a person retries is taken back. */
export function countMove(draft: GoalDraft, task: Task, before: Task): void {
  if (!makesSomething(task)) return;
  const became = (status: Status): number =>
    Number(task.status === status) - Number(before.status === status);
  if (task.parent === undefined)
    count(draft, { goalsDone: became("done"), goalsFailed: became("failed") });
  count(draft, { conflicts: Math.max(0, bouncesOf(task) - bouncesOf(before)) });
  if (!isChange(task) || isPlanning(task)) return;
  count(draft, { tasksFailed: became("failed") });
  if (before.landed !== undefined || task.landed === undefined) return;
  count(draft, {
    tasksLanded: 1,
    firstPasses: Number(task.attempt === 1),
    attempts: task.attempt,
    milliseconds: Math.round(draft.now - (task.startedAt ?? task.createdAt)),
  });
}

export function countVerification(
  draft: GoalDraft,
  { flags = [], checks, result }: OutcomeOf<"verified">,
): void {
  count(draft, { flags: flags.filter(({ allowed }) => !allowed).length });
  if (result === undefined || checks.length === 0) return;
  const isApproved = result.pass && result.score >= thresholdOf(draft.org.config, draft.goal);
  count(draft, { verdicts: 1, agreements: Number(isApproved === checks.every(isGreen)) });
}

export async function flushCounters(draft: GoalDraft): Promise<void> {
  const { counters, harness: version, experiment } = draft.goal;
  const root = rootOf(draft);
  if (counters === undefined || experiment !== undefined || !makesSomething(root)) return;
  if (!isFinal(root) && root.status !== "in_review") return;
  const before = (await draft.command.get(VersionCounters, version))?.counters ?? NO_COUNTERS;
  draft.command.put(VersionCounters, { version, counters: plus(before, counters) });
  draft.goal = { ...draft.goal, counters: undefined };
}
