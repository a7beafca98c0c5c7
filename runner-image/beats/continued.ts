import type { JobOf, Outcome } from "../../shared/protocol/runner.ts";
import { mergeLanded } from "../git/merge.ts";
import type { Mirror } from "../git/mirror.ts";
import type { BeatContext } from "./context.ts";

/** A linked goal starts from its forerunner's branch as people have left it, until that is merged. */
export async function findBranch(
  { mirror, remote }: BeatContext,
  { commit: home }: JobOf<"baseline">,
  ref: string,
): Promise<Outcome> {
  const tip = (await remote.refs(ref)).get(ref);
  await remote.fetch(home, tip ?? home);
  if (tip === undefined || (await isMerged(mirror, tip, home)))
    return { kind: "based", commit: home, start: home, since: home, conflicts: [] };
  // Settings and instructions are read from the last commit of people's own.
  const fork = await mirror.tryGit(["merge-base", home, tip]);
  const start = fork.exitCode === 0 ? fork.stdout.toString().trim() : home;
  return { kind: "based", commit: tip, start, since: tip, isOnBranch: true, conflicts: [] };
}

/** After a squash or a rebase the commits differ, and merging them again would change nothing. */
async function isMerged(mirror: Mirror, tip: string, home: string): Promise<boolean> {
  const { tree, conflicts } = await mergeLanded(mirror, home, tip);
  return conflicts.length === 0 && tree === (await mirror.treeOf(home));
}
