import { readCommitted } from "../../shared/detection/committed.ts";
import { FileProblem } from "../../shared/protocol/front-matter.ts";
import type { Reviews } from "../../shared/protocol/reviewed.ts";
import { shellQuote } from "../../shared/protocol/text.ts";
import { latestReviewed } from "../git/reviewed.ts";
import type { BeatContext } from "./context.ts";

const OTHER_SETUP =
  "`setupEnv` was not given, since the committed `setupCommand` has changed since the goal began. " +
  "Submit it again, or give the command with `downbeat repo set --setup`.";

export interface ReviewedBase {
  /** The one commit whose setup may have `setupEnv`, if there is any. */
  commit?: string;
  /** Set if `commit` is not the goal's base: why, and what a person can do about it. */
  notice?: string;
}

export async function findReviewedBase(context: BeatContext): Promise<ReviewedBase> {
  const { mirror, remote, lease, assignment } = context;
  const { trustedBase: base } = assignment;
  const ask = (goals: string[]): Promise<Reviews> =>
    lease.call((api) => api.readReviews({ body: { goals } }));
  const reviews = await ask([]);
  await remote.fetch(base);
  const commit = await latestReviewed({ mirror, remote, ask }, base, reviews);
  if (commit !== undefined && !reviews.commits.includes(commit))
    await lease.call((api) => api.noteReviewed({ body: { commit } }));
  const isVouchedFor = commit !== undefined && (await hasSameSetup(context, commit));
  if (commit === base) return isVouchedFor ? { commit } : { notice: OTHER_SETUP };

  const earlier = isVouchedFor ? commit.slice(0, 12) : undefined;
  const notice = [
    "The base has agents' commits that no person has reviewed, so",
    earlier
      ? `\`setupEnv\` was given only to the earlier ${earlier}. A person can read \`git diff ${earlier} ${base.slice(0, 12)}\`,`
      : "`setupEnv` was not given. A person can read its install code,",
    `and then run: downbeat repo approve-setup ${shellQuote(reviews.repo)} ${base}`,
  ].join(" ");
  return { commit: isVouchedFor ? commit : undefined, notice };
}

/** A setup command from the repository's own file is code too, and must be the reviewed one. */
async function hasSameSetup({ assignment, mirror }: BeatContext, commit: string): Promise<boolean> {
  if (!assignment.isSetupCommitted) return true;
  try {
    const committed = await readCommitted(await mirror.tree(commit));
    return committed?.setupCommand === assignment.commands.setup;
  } catch (error) {
    if (error instanceof FileProblem) return false;
    throw error;
  }
}
