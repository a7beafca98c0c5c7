import type { LandJob, RecordedLanding } from "../../shared/protocol/landing.ts";
import { findShadows, SHADOW_PATTERNS } from "../../shared/protocol/shadows.ts";
import { describeError } from "../../shared/protocol/text.ts";
import type { BeatContext } from "../beats/context.ts";
import { PushRefused, pushOrThrow } from "../git/remote.ts";

/** Deletes the refs that a landing has made needless. */
export async function cleanUp(
  context: BeatContext,
  job: LandJob,
  batch: RecordedLanding,
): Promise<void> {
  const { remote, assignment, log } = context;
  const { head, spentRefs, fences = [] } = batch;
  try {
    const merged = await refsMergedInto(context, job, head);
    for (const ref of job.keptRefs ?? []) merged.delete(ref);
    await remote.deleteRefs(assignment.ownRef, ...fences, ...spentRefs, ...merged.keys());
    if (job.target === undefined || job.isBaseBranch) await unhideBranches(context);
  } catch (error) {
    // Nobody retries this once the landing is reported, so only a refusal is let go.
    if (!(error instanceof PushRefused)) throw error;
    log.note(`spent refs were not deleted: ${describeError(error)}`);
  }
}

/** Those of the job's `mergedRefs` that hold nothing which `head` lacks. */
export async function refsMergedInto(
  { mirror, remote }: BeatContext,
  { mergedRefs, superseded = [] }: LandJob,
  head: string,
): Promise<Map<string, string>> {
  const merged = new Map<string, string>();
  for (const [ref, commit] of await remote.refs(...mergedRefs)) {
    if (superseded.includes(commit) || (await mirror.isKnownToContain(head, commit)))
      merged.set(ref, commit);
  }
  return merged;
}

async function unhideBranches({ mirror, remote, assignment }: BeatContext): Promise<void> {
  if (assignment.shelves) return;
  const shadows = findShadows(await remote.refs(...SHADOW_PATTERNS));
  for (const { commit, branchTip, aside } of shadows) {
    if (commit === branchTip) continue;
    await remote.fetch(commit, branchTip);
    if (!(await mirror.contains(branchTip, commit))) await pushOrThrow(remote, commit, aside);
  }
  await remote.deleteRefs(...shadows.map(({ ref }) => ref));
}
