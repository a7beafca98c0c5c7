import type { LandJob } from "../../shared/protocol/landing.ts";
import type { OutcomeOf } from "../../shared/protocol/runner.ts";
import type { BeatContext } from "../beats/context.ts";

export type Push = NonNullable<LandJob["recorded"]>;

/** Where the target is now. It may be ahead of the ledger, after a crash or a person's push. */
export async function currentTip(
  { mirror, remote }: BeatContext,
  { target, tip: known }: LandJob,
): Promise<string | OutcomeOf<"refused">> {
  const tip = (target && (await remote.refs(target)).get(target)) || known;
  if (tip === undefined) return { kind: "refused", reason: `${target} no longer exists.` };
  await remote.fetch(tip, known ?? tip);
  if (known === undefined || (await mirror.contains(tip, known))) return tip;
  if (await mirror.contains(known, tip)) return known;
  const mend = `git update-ref ${target} ${known}`;
  return { kind: "refused", reason: `${target} was rewritten. Put it back with \`${mend}\`.` };
}

/** The refs that a recorded head has yet to reach, or why it never will. */
export async function refsToPush(
  context: BeatContext,
  job: LandJob,
  { head, onto }: Push,
): Promise<string[] | OutcomeOf<"refused" | "overtaken">> {
  const { mirror } = context;
  const tip = await currentTip(context, job);
  if (typeof tip !== "string") return tip;
  const branch = await branchToPush(context, job, head);
  if (await mirror.contains(tip, head)) return branch;
  // A target that was wound back could take the push, and so get back what was taken out.
  const isUnmoved = onto === undefined ? await mirror.contains(head, tip) : tip === onto;
  if (!isUnmoved) return { kind: "overtaken" };
  return job.target === undefined ? branch : [job.target, ...branch];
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
