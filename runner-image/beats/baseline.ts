import { detectCommands } from "../../shared/detection/commands.ts";
import type { JobOf, Outcome, Report } from "../../shared/protocol/runner.ts";
import { type CommandRun, isTest } from "../../shared/protocol/suite.ts";
import { detectHosts } from "../registries/detect-hosts.ts";
import type { BeatContext } from "./context.ts";
import { mergeFollowed } from "./followed.ts";
import { findLeftovers } from "./leftovers.ts";
import { firstRed, rerunReds, WITHOUT_CHANGE } from "./reruns.ts";
import { runSuite, testCommit } from "./suite.ts";

export async function baseline(context: BeatContext, job: JobOf<"baseline">): Promise<Report> {
  const { mirror, remote, env } = context;
  const { commit, detect, merge } = job;
  if (merge.length > 0) return { outcome: await mergeFollowed(context, job) };
  await remote.fetch(commit);
  if (!detect) return { outcome: await measure(context, commit) };
  const tree = await mirror.tree(commit);
  const commands = await detectCommands(tree);
  const { all: hosts } = await detectHosts(tree, commands, { env });
  return { outcome: { kind: "detected", commands, hosts } };
}

/** Every check runs, even after a red one, so that all the base's failures are known. */
async function measure(context: BeatContext, commit: string): Promise<Outcome> {
  const { suite } = context.assignment;
  const { volume } = context.sandbox;
  const test = (): Promise<CommandRun[]> => testCommit(context, commit, suite.filter(isTest));
  const runs = await rerunReds(await test(), test, WITHOUT_CHANGE);
  if (firstRed(runs)?.name === "setup") return { kind: "measured", runs, leftovers: [] };
  for (const step of suite.filter((one) => !isTest(one))) {
    const check = (): Promise<CommandRun[]> => runSuite(context, [], [step]);
    const again = (): Promise<CommandRun[]> => volume.restore({ last: true }).then(check);
    await volume.remember();
    runs.push(...(await rerunReds(await check(), again, WITHOUT_CHANGE)));
  }
  return { kind: "measured", runs, leftovers: await findLeftovers(context, commit) };
}
