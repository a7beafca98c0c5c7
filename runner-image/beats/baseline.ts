import type { JobOf, Report } from "../../shared/protocol/runner.ts";
import { detectCommands } from "../detect.ts";
import { detectHosts } from "../detect-hosts.ts";
import { readTree } from "../git/tree.ts";
import type { BeatContext } from "./context.ts";
import { testCommit } from "./setup.ts";

export async function baseline(
  context: BeatContext,
  { commit, detect }: JobOf<"baseline">,
): Promise<Report> {
  const { mirror, remote, env } = context;
  await remote.fetch(commit);
  if (!detect) return { outcome: { kind: "measured", runs: await testCommit(context, commit) } };
  const tree = await readTree((args) => mirror.git(args), commit);
  const commands = await detectCommands(tree);
  const { all: hosts } = await detectHosts(tree, commands, { env, cwd: mirror.home });
  return { outcome: { kind: "detected", commands, hosts } };
}
