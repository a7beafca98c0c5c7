import type { Batch } from "../../ledger/rows/beat.ts";
import { type MergeQueue, MergeQueues } from "../../ledger/rows/queue.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { RunSummary } from "../../protocol/evidence.ts";
import type { LandingIntent, LandOutcome } from "../../protocol/landing.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import { GoalDraft } from "../goal/draft.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { beatRef, mergeBranchOf } from "../goal/refs.ts";
import { loadGoal, taskOf } from "../goal/state.ts";
import { isPastReturn } from "../goal/task.ts";
import { underLease } from "../leases/lease.ts";
import { isBehind } from "../messages/unread.ts";
import { hasPassed, landingSuite, summariseRun } from "../verification/suite.ts";
import { type BatchMember, recordedIn, termsOf } from "./batch.ts";
import { queueIdOf, readQueue } from "./branch-queue.ts";
import { isReadyToLand, isWithdrawn, withLanding } from "./queue.ts";

// One push lands a whole batch, so its changes pass the point of no return in one commit, and come
// back from it in one, even when they are of several goals.

const UNPROVEN = refuse("forbidden", "That commit has not passed verification and the tests.");

/** Records the point of no return. A later cancel waits until git says whether the head landed. */
export function recordLanding(
  kernel: Kernel,
  id: string,
  intent: LandingIntent,
): Promise<undefined | Refusal> {
  return underLease(kernel, id, async (draft, _task, { batch }) => {
    const tasks = intent.changes.map(({ task }) => task);
    if (!batch || !tasks.every((task) => batch.changes.some((one) => one.task === task))) {
      return refuse("forbidden", "Only a land beat may land, and only what it was given.");
    }
    const queue = await readQueue(draft.command, batch.queue);
    if (queue.record !== undefined) return queue.record.head === intent.head ? undefined : UNPROVEN;

    const members = await Promise.all(
      intent.changes.map(async ({ task, commit }) => {
        const state = await draftOf(draft, task);
        return { state, task: taskOf(state, task), commit };
      }),
    );
    if (!members.every((member) => isStillInBatch(member, batch))) {
      return refuse("conflict", "A change has left the batch.");
    }
    const commands = proofOf(intent, members, batch, queue);
    if (commands === undefined) return UNPROVEN;

    const { head, onto, tree } = intent;
    for (const { state, task, commit } of members) {
      const merges = mergeBranchOf(state, task) === undefined ? undefined : true;
      const landing = { ticket: 0, ...task.landing, commit, head, onto, merges, commands } as const;
      await state.move(withLanding(task, landing));
      if (state !== draft) await state.save();
    }
    const proven = { tree, terms: batch.terms, commands };
    const record = recordOf(intent, beatRef(draft.goal, id));
    draft.command.put(MergeQueues, { ...queue, record, proven });
    return undefined;
  });
}

function recordOf({ head, changes, fenced }: LandingIntent, ownRef: string): MergeQueue["record"] {
  return { head, tasks: changes.map(({ task }) => task), fences: fenced ? [ownRef] : undefined };
}

/** A refusal says nothing of an earlier beat's push, unless that one's fence is gone. */
export function isInDoubt({ recorded }: Batch, outcome: LandOutcome): boolean {
  return outcome.kind === "refused" && recorded.length > 0 && !outcome.settled;
}

/** Takes a batch back from its point of no return, once git has shown that it can never land. */
export async function dropRecord(draft: GoalDraft, queue: MergeQueue): Promise<void> {
  for (const { state, task } of await recordedIn(draft, queue)) {
    const own = state === draft ? draft : new GoalDraft(draft.command, state);
    const { ticket = 0, bounces, bouncedAt } = task.landing ?? {};
    await own.move(withLanding(task, { ticket, bounces, bouncedAt }));
    if (own === draft) continue;
    // The other goal's rules have a cancel or a message to see to, with no room in this commit.
    if (isWithdrawn(task, state) || isBehind(task, state))
      await own.command.oweAnew({ kind: "settle", goal: own.goal.id });
    await own.save();
  }
}

async function draftOf(draft: GoalDraft, task: string): Promise<GoalDraft> {
  if (draft.tasks.has(task)) return draft;
  const state = await loadGoal(draft.command, task, draft.now, draft.org);
  if (state === undefined) throw new Error(`The ledger has lost the goal ${task}.`);
  return new GoalDraft(draft.command, state);
}

/** Whether it waits with the very commit that the beat was given. */
export function isInBatch(task: Task, { changes }: Batch): boolean {
  const given = changes.find((one) => one.task === task.id);
  const isWaiting = task.status === "landing" && !isPastReturn(task);
  return given !== undefined && given.commit === task.change?.commit && isWaiting;
}

function isStillInBatch(member: BatchMember, batch: Batch): boolean {
  const { state, task } = member;
  const isAlike = termsOf(member) === batch.terms && queueIdOf(state, task) === batch.queue;
  return isInBatch(task, batch) && isReadyToLand(task, state) && isAlike;
}

/** What ran on the head's tree since verification, or undefined if that tree is not proven. */
function proofOf(
  { head, tree, proof }: LandingIntent,
  members: BatchMember[],
  batch: Batch,
  { proven }: MergeQueue,
): RunSummary[] | undefined {
  const published = members.find(
    ({ state, task }) => task.delegation && !mergeBranchOf(state, task),
  );
  if (published !== undefined) return head === published.task.verdict?.commit ? [] : undefined;
  if ("sameTreeAs" in proof) {
    const isKnown = batch.changes.some(
      ({ commit, tested }) => tested && commit === proof.sameTreeAs,
    );
    return isKnown ? [] : undefined;
  }
  if ("provenTree" in proof) {
    return proven?.tree === tree && proven.terms === batch.terms ? proven.commands : undefined;
  }
  const passes = ({ state, task }: BatchMember): boolean =>
    hasPassed(state, task, landingSuite(state, task), proof.runs);
  return members.every(passes) ? proof.runs.map(summariseRun) : undefined;
}
