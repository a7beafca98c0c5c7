import {
  isGreen,
  type JobOf,
  type LandingIntent,
  MAX_DIFF_BYTES,
  type Outcome,
  type OutcomeOf,
  type Report,
} from "../../shared/protocol/runner.ts";
import { describeError } from "../../shared/protocol/text.ts";
import { mergeLanded } from "../git/merge.ts";
import { pushOrThrow } from "../git/remote.ts";
import type { BeatContext } from "./context.ts";
import { testCommit } from "./setup.ts";

type LandJob = JobOf<"land">;

export async function land(context: BeatContext, job: LandJob): Promise<Report> {
  const { remote, lease, assignment } = context;
  const tip = await currentTip(context, job);
  if (typeof tip !== "string") return { outcome: tip };

  const resumed = await recordedCommit(context, job, tip);
  if (resumed !== undefined) return await push(context, job, resumed, tip);

  const intent = await prepare(context, job, tip);
  if ("kind" in intent) return { outcome: intent };
  lease.signal.throwIfAborted();
  // A successor must be able to fetch the very commit that is about to be recorded.
  if (intent.commit !== tip) await pushOrThrow(remote, intent.commit, assignment.ownRef);
  await lease.call((api) => api.recordLanding({ body: intent }));
  return await push(context, job, intent.commit, tip);
}

/** Where the target is now. It may be ahead of the ledger, after a crash or a person's push. */
async function currentTip(
  { mirror, remote }: BeatContext,
  job: LandJob,
): Promise<string | OutcomeOf<"refused">> {
  const found = job.change && job.target && (await remote.refs(job.target)).get(job.target);
  const tip = found || job.tip;
  await remote.fetch(tip, job.tip);
  if (await mirror.contains(tip, job.tip)) return tip;
  if (await mirror.contains(job.tip, tip)) return job.tip;
  const mend = `git update-ref ${job.target} ${job.tip}`;
  return { kind: "refused", reason: `${job.target} was rewritten. Put it back with \`${mend}\`.` };
}

/** The commit that an earlier beat recorded, if it has landed or still can. */
async function recordedCommit(
  { mirror, remote, log }: BeatContext,
  { recorded }: LandJob,
  tip: string,
): Promise<string | undefined> {
  if (recorded === undefined) return undefined;
  await remote.fetch(recorded);
  const stands = (await mirror.contains(tip, recorded)) || (await mirror.contains(recorded, tip));
  log.note(
    stands ? `going on with the recorded ${recorded}` : "the target has moved since the record",
  );
  return stands ? recorded : undefined;
}

/** Squashes the change onto the tip, and tests the result unless that very tree has passed. */
async function prepare(
  context: BeatContext,
  { change }: LandJob,
  tip: string,
): Promise<LandingIntent | Outcome> {
  const { mirror, remote, log } = context;
  if (change === undefined) return { commit: tip, proof: { sameTreeAs: tip } };

  await remote.fetch(change.commit);
  const { tree, conflicts } = await mergeLanded(mirror, change.commit, tip);
  if (conflicts.length > 0) return { kind: "bounced", conflicts, runs: [] };
  const commit = await mirror.commit(tree, [tip], change.message);
  if (tree === (await mirror.treeOf(change.commit))) {
    log.note("the merged tree is the one that passed verification");
    return { commit, proof: { sameTreeAs: change.commit } };
  }
  const runs = await testCommit(context, commit);
  return runs.every(isGreen)
    ? { commit, proof: { runs } }
    : { kind: "bounced", conflicts: [], runs };
}

async function push(
  context: BeatContext,
  job: LandJob,
  commit: string,
  tip: string,
): Promise<Report> {
  const { mirror, remote, log, assignment } = context;
  const inTarget = await mirror.contains(tip, commit);
  const refs = [
    ...(inTarget || !job.target ? [] : [job.target]),
    ...(await branchToPush(context, job, commit)),
  ];
  const refusal = refs.length === 0 ? undefined : await remote.tryPush(commit, refs);
  if (refusal !== undefined) {
    // If the target moved, it may have been a predecessor's push of this commit. Look again first.
    const moved = (await currentTip(context, job)) !== tip;
    return { outcome: { kind: moved ? "faulted" : "refused", reason: refusal } };
  }
  log.note(`landed ${commit}`);
  await remote.deleteRefs(job.spentRefs, ...job.alsoSpent).catch((error: unknown) => {
    log.note(`spent refs were not deleted: ${describeError(error)}`);
  });
  const diff = await mirror.diff(assignment.goalBase, commit, MAX_DIFF_BYTES);
  return { outcome: { kind: "landed", commit }, diff };
}

/** A branch that a predecessor published may have been built on since. */
async function branchToPush(
  { mirror, remote }: BeatContext,
  { publish }: LandJob,
  commit: string,
): Promise<string[]> {
  if (publish === undefined) return [];
  const head = (await remote.refs(publish)).get(publish);
  if (head === undefined) return [publish];
  await remote.fetch(head);
  return (await mirror.contains(head, commit)) ? [] : [publish];
}
