import { goalOf } from "../../ledger/ids.ts";
import { type Batch, type Beat, Beats } from "../../ledger/rows/beat.ts";
import { type MergeQueue, MergeQueues } from "../../ledger/rows/queue.ts";
import { type Task, Tasks } from "../../ledger/rows/task.ts";
import type { LandOutcome } from "../../protocol/landing.ts";
import { readerOf } from "../core/ports.ts";
import { LEASE_LOST } from "../core/refusal.ts";
import { type Command, transact } from "../core/transact.ts";
import { applyDecision, changeTask } from "../goal/change.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { fault } from "../goal/faults.ts";
import { outrun } from "../goal/hold-texts.ts";
import type { Decision, Kernel } from "../goal/lifecycle.ts";
import { mergeBranchOf } from "../goal/refs.ts";
import { taskOf } from "../goal/state.ts";
import { advance, hold } from "../goal/transitions.ts";
import { REMEMBERED_CHANGES } from "./batch.ts";
import { readQueue } from "./branch-queue.ts";
import { afterCarry } from "./carried.ts";
import { decisionFor } from "./outcomes.ts";
import { dropRecord, isInBatch, isInDoubt } from "./record.ts";

const MAX_RACES = 10;

/**
 * The other goals of a batch hear first, each in a commit of its own. After a crash in between, the
 * next land beat finds the record, and the rest in git.
 */
export async function tellOtherGoals(
  kernel: Kernel,
  id: string,
  outcome: LandOutcome,
): Promise<void> {
  const reader = readerOf(kernel);
  const { batch } = (await reader.get(Beats, id)) ?? {};
  if (batch === undefined || batch.queue === goalOf(id)) return;
  await transact(kernel, async (command) => {
    if (await isLive(command, id)) await noteRepairs(command, batch, outcome);
  });
  for (const member of membersOf(batch).filter((task) => task !== goalOf(id))) {
    await changeTask(kernel, member, async (draft, task) => {
      if (!(await isLive(draft.command, id))) return LEASE_LOST;
      const decision = decisionFor(draft, task, batch, outcome);
      if (decision) await applyDecision(draft, decision);
      return undefined;
    });
  }
}

/** Deals with the rest of the beat's own goal, and decides on the beat's own task. */
export async function afterLand(
  draft: GoalDraft,
  { id }: Task,
  outcome: LandOutcome,
  { id: beat, batch }: Beat,
): Promise<Decision> {
  const queue = batch && (await readQueue(draft.command, batch.queue));
  if (!batch || !queue || !fitsRecord(queue, outcome)) {
    return fault(draft, taskOf(draft, id), "the runner's report does not fit what it recorded");
  }
  const members = membersOf(batch).filter((task) => draft.tasks.has(task));
  const isOpen = isInDoubt(batch, outcome);
  // Nothing can pass a record that stays, so a task that waits behind it shares its hold.
  const recorded = [...(queue.record?.tasks ?? []), ...(isOpen ? [id] : [])];
  if (outcome.kind !== "landed" && !isOpen) await dropRecord(draft, queue);
  const races = outcome.kind === "overtaken" ? queue.races + 1 : 0;
  const recent = [...queue.recent, ...testResults(queue, outcome)].slice(-REMEMBERED_CHANGES);
  const record = isOpen ? queue.record : undefined;
  draft.command.put(MergeQueues, { ...queue, record, races: races % MAX_RACES, recent });

  for (const other of members.filter((task) => task !== id)) {
    const decision = decisionFor(draft, taskOf(draft, other), batch, outcome, recorded);
    if (decision !== undefined) await applyDecision(draft, decision);
  }
  const task = taskOf(draft, id);
  if (outcome.kind === "carried" && isInBatch(task, batch))
    return afterCarry(draft, task, beat, outcome);
  return (
    decisionFor(draft, task, batch, outcome, recorded) ?? { task: backInQueue(draft, task, races) }
  );
}

function backInQueue(draft: GoalDraft, task: Task, races: number): Task {
  if (races < MAX_RACES) return advance(task, "land");
  return hold(task, outrun(task, mergeBranchOf(draft, task), races), draft.now);
}

/** Only what was recorded can have landed, and only git's word can undo a record. */
function fitsRecord({ record }: MergeQueue, outcome: LandOutcome): boolean {
  if (outcome.kind === "overtaken" || outcome.kind === "refused") return true;
  // Work that is behind is carried because its push was refused.
  if (outcome.kind === "carried" && outcome.behind) return true;
  return record?.head === (outcome.kind === "landed" ? outcome.commit : undefined);
}

function membersOf({ changes, recorded }: Batch): string[] {
  return [...changes.map(({ task }) => task), ...recorded];
}

function testResults({ record }: MergeQueue, outcome: LandOutcome): boolean[] {
  if (!("bounces" in outcome)) return [];
  const red = outcome.bounces.filter(({ cause }) => cause === "red");
  return [...(record?.tasks ?? []).map(() => false), ...red.map(() => true)];
}

async function isLive(command: Command, id: string): Promise<boolean> {
  const beat = await command.get(Beats, id);
  command.guard(Beats, id);
  return beat !== undefined && beat.end === undefined;
}

/** The repairs' order is fixed before any goal is sent back, and so before any repair starts. */
async function noteRepairs(command: Command, batch: Batch, outcome: LandOutcome): Promise<void> {
  if (outcome.kind !== "carried" && !("bounces" in outcome)) return;
  const queue = await readQueue(command, batch.queue);
  if (outcome.kind === "carried")
    return command.put(MergeQueues, { ...queue, tip: outcome.base, repairs: [] });
  // Merging a rewritten branch into an earlier repair would hide that it has what was taken out.
  const following = outcome.rewound ? [] : queue.repairs;
  const earlier = await Promise.all(following.map((goal) => command.get(Tasks, goal)));
  const open = earlier.flatMap((task) => (task?.landing === undefined ? [] : task.id));
  const bounced = membersOf(batch).filter((id) =>
    outcome.bounces.some(({ task, cause }) => task === id && cause !== "rewritten"),
  );
  const repairs = [...new Set([...open, ...bounced])];
  command.put(MergeQueues, { ...queue, tip: outcome.commit, repairs });
}
