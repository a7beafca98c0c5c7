import type { JobOf, Outcome } from "../../shared/protocol/runner.ts";
import { mergeLanded } from "../git/merge.ts";
import type { Mirror } from "../git/mirror.ts";
import type { BeatContext } from "./context.ts";

/** Each one costs a merge. */
const MAX_EARLIER_COMMITS = 50;
const MAX_PATHS = 100;

/** A linked goal starts from its forerunner's branch as people have left it, until that is merged. */
export async function findBranch(
  { mirror, remote }: BeatContext,
  { commit: home }: JobOf<"baseline">,
  ref: string,
): Promise<Outcome> {
  const tip = (await remote.refs(ref)).get(ref);
  await remote.fetch(home, tip ?? home);
  const onHome: Outcome = { kind: "based", commit: home, start: home, since: home, conflicts: [] };
  if (tip === undefined || (await isMerged(mirror, tip, home))) return onHome;
  // Settings and instructions are read from the last commit of people's own.
  const fork = await mirror.tryGit(["merge-base", home, tip]);
  const start = fork.exitCode === 0 ? fork.stdout.toString().trim() : home;
  for (const commit of await editsToSameFiles(mirror, { start, tip, home }))
    if (await isMerged(mirror, tip, commit)) return onHome;
  return { kind: "based", commit: tip, start, since: tip, isOnBranch: true, conflicts: [] };
}

/** Oldest first. A squash is among these, even if its lines have been edited again since. */
async function editsToSameFiles(
  mirror: Mirror,
  { start, tip, home }: { start: string; tip: string; home: string },
): Promise<string[]> {
  const paths = (await mirror.changedPaths(start, tip)).slice(0, MAX_PATHS);
  const args = ["rev-list", "--first-parent", "--reverse", `${start}..${home}`, "--", ...paths];
  const listed = await mirror.git(args, { env: { GIT_LITERAL_PATHSPECS: "1" } });
  return listed
    .split("\n")
    .filter((commit) => commit !== "" && commit !== home)
    .slice(0, MAX_EARLIER_COMMITS);
}

/** After a squash or a rebase the commits differ, and merging them again would change nothing. */
async function isMerged(mirror: Mirror, tip: string, home: string): Promise<boolean> {
  const { tree, conflicts } = await mergeLanded(mirror, home, tip);
  return conflicts.length === 0 && tree === (await mirror.treeOf(home));
}
