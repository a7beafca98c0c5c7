import { type Beat, Beats, runnerOf } from "../../ledger/rows/beat.ts";
import { Slots } from "../../ledger/rows/slot.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { Outcome } from "../../protocol/runner.ts";
import type { BeatKind } from "../../protocol/task.ts";
import { type Reach, reaches } from "../core/reach.ts";
import { belongsInQueue } from "../dispatch/rules.ts";
import { ORG_SLOTS } from "../dispatch/slots.ts";
import { beginBeat } from "../dispatch/start-beat.ts";
import { applyRules } from "../goal/change.ts";
import { GoalDraft } from "../goal/draft.ts";
import { mergeBranchOf } from "../goal/refs.ts";
import { changeOf, rootOf, taskOf } from "../goal/state.ts";
import { bouncesOf } from "../goal/task.ts";
import { type BatchMember, isTested, termsOf, waitingIn } from "../landing/batch.ts";
import { queueIdOf, readQueue } from "../landing/branch-queue.ts";
import { BOUNCES_TO_RESERVE } from "../landing/queue.ts";
// A container takes up to a minute to start. So where it is safe, the commit that ends one beat
// gives the same runner the next, which has a lease and credentials of its own, like any other.

/** Gives the runner of a beat that has just reported the next one, if there is one for it. */
export async function handRunnerOn(
  draft: GoalDraft,
  beat: Beat,
  outcome: Outcome,
  reach: Reach,
): Promise<void> {
  const { command } = draft;
  const next = (await applyRules(draft)) && (await nextBeatFor(draft, beat, outcome));
  if (!next || !reaches(reach, next.state.goal.id) || !(await isRoomLeft(draft, beat))) return;

  const theirs = next.state === draft ? draft : new GoalDraft(command, next.state);
  const start = await beginBeat(theirs, next.task, {
    // The same slot, so that no sweep can find the runner without one.
    slots: beat.slots.filter((slot) => slot.startsWith(ORG_SLOTS)),
    inherited: { runner: runnerOf(beat), pushOnly: beat.kind === "verify" || undefined },
  });
  if (start.kind !== "started") return;
  if (theirs !== draft) {
    await theirs.save();
    draft.org = theirs.org;
  }
  const ended = await command.latest(Beats, beat.id);
  if (ended !== undefined) command.put(Beats, { ...ended, successor: start.beat });
}

async function nextBeatFor(
  draft: GoalDraft,
  beat: Beat,
  outcome: Outcome,
): Promise<BatchMember | undefined> {
  const own = { state: draft, task: taskOf(draft, beat.task) };
  switch (outcome.kind) {
    // A baseline that ends so has run nothing but git.
    case "read":
    case "detected":
    case "based":
      return isQueuedFor("baseline", own.task) ? own : undefined;
    case "verified":
      return isQueuedFor("land", own.task) && needsNoTest(own) ? own : undefined;
    case "bounced":
      // A rewritten change is still in the queue, and this runner has not carried it to its new
      // base.
      if (outcome.bounces.some(({ cause }) => cause === "rewritten")) return undefined;
      return await nextInQueue(draft, beat);
    case "landed":
    case "overtaken":
      return await nextInQueue(draft, beat);
    default:
      return undefined;
  }
}

/** As far as the ledger knows. Only git can tell whether people have moved a branch. */
function needsNoTest(member: BatchMember): boolean {
  const { state, task } = member;
  const isOnBranch = task.repairs || mergeBranchOf(state, task) !== undefined;
  const isUnmoved = task.delegation !== undefined || changeOf(task).base === state.goal.tip;
  return isTested(member) && (isOnBranch || isUnmoved);
}

/** Only one that could have shared a batch with the last, and so a container. */
async function nextInQueue(draft: GoalDraft, beat: Beat): Promise<BatchMember | undefined> {
  const { batch, inherited } = beat;
  if (inherited?.pushOnly) return undefined;
  // The goal's repair reserves a queue that goals share, and they can tell only after this commit.
  if (batch === undefined || bouncesOf(rootOf(draft)) >= BOUNCES_TO_RESERVE) return undefined;
  const mayGo = (member: BatchMember): boolean => {
    const { state, task } = member;
    const isAlike = queueIdOf(state, task) === batch.queue && termsOf(member) === batch.terms;
    return belongsInQueue(task, state) && isAlike;
  };

  const own = { state: draft, task: taskOf(draft, beat.task) };
  if (isQueuedFor("land", own.task)) return mayGo(own) ? own : undefined;
  for await (const member of waitingIn(draft, await readQueue(draft.command, batch.queue))) {
    if (isQueuedFor("land", member.task)) return mayGo(member) ? member : undefined;
  }
  return undefined;
}

function isQueuedFor(step: BeatKind, task: Task): boolean {
  return task.step === step && task.pool !== undefined;
}

/** The org's cap may have been lowered since the beat began. */
async function isRoomLeft({ command, org }: GoalDraft, { id }: Beat): Promise<boolean> {
  const others = (await command.all(Slots, ORG_SLOTS)).filter(({ beat }) => beat !== id);
  return others.length < org.config.concurrency;
}
