import { formatIdentity, isUnaddressed } from "../../shared/protocol/commits.ts";
import { type Finding, finding } from "../../shared/protocol/task.ts";
import { clip, describeError } from "../../shared/protocol/text.ts";
import { signCommits } from "../git/signing.ts";
import type { BeatContext } from "./context.ts";

const NAME = "commits";
const NO_AUTHOR =
  "Their author would have no address that a host can know. Set git's `user.email`, or " +
  '`downbeat config set commits.author "Name <address>"`.';

/** Makes and signs a commit as a landing would, and pushes it nowhere. */
export async function tryCommits(
  { mirror, assignment: { committing } }: BeatContext,
  base: string,
): Promise<Finding[]> {
  // The trial of git access says why the base is missing.
  if (committing === undefined || (await mirror.lacking([base])).length > 0) return [];
  const { identities, signing } = committing;
  try {
    const head = await mirror.commit(await mirror.treeOf(base), [base], "A trial\n", identities);
    await signCommits(mirror, signing, { head, onto: [base] });
  } catch (error) {
    return [finding(NAME, "failed", clip(describeError(error), 1500))];
  }
  if (isUnaddressed(identities.author)) return [finding(NAME, "warning", NO_AUTHOR)];
  const key = signing?.kind === "own" ? "your git's key" : "the org's key";
  const how = signing ? `signed with ${key}` : "unsigned";
  return [finding(NAME, "ok", `by ${formatIdentity(identities.author)}, ${how}`)];
}
