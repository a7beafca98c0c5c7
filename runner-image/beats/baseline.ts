import type { JobOf, Outcome, Report } from "../../shared/protocol/runner.ts";
import { detectCommands } from "../detect.ts";
import { detectHosts } from "../detect-hosts.ts";
import { mergeLanded } from "../git/merge.ts";
import { pushOrThrow } from "../git/remote.ts";
import { readTree } from "../git/tree.ts";
import type { BeatContext } from "./context.ts";
import { testCommit } from "./setup.ts";

export async function baseline(
  context: BeatContext,
  { commit, detect, merge }: JobOf<"baseline">,
): Promise<Report> {
  const { mirror, remote, env } = context;
  await remote.fetch(commit);
  if (merge.length > 0) return { outcome: await mergeInto(context, commit, merge) };
  if (!detect) return { outcome: { kind: "measured", runs: await testCommit(context, commit) } };
  const tree = await readTree((args) => mirror.git(args), commit);
  const commands = await detectCommands(tree);
  const { all: hosts } = await detectHosts(tree, commands, { env, cwd: mirror.home });
  return { outcome: { kind: "detected", commands, hosts } };
}

async function mergeInto(
  { mirror, remote, assignment }: BeatContext,
  base: string,
  others: string[],
): Promise<Outcome> {
  await remote.fetch(...others);
  let head = base;
  for (const other of others) {
    if (await mirror.contains(head, other)) continue;
    const { tree, conflicts } = await mergeLanded(mirror, other, head);
    if (conflicts.length > 0) return { kind: "based", conflicts };
    const isAhead = await mirror.contains(other, head);
    head = isAhead
      ? other
      : await mirror.commit(tree, [head, other], "Merge the work that this goal follows\n");
  }
  if (head !== base && !others.includes(head)) await pushOrThrow(remote, head, assignment.ownRef);
  return { kind: "based", commit: head, conflicts: [] };
}
