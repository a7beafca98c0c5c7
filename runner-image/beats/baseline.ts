import { detectCommands } from "../../shared/detection/commands.ts";
import { readCommitted } from "../../shared/detection/committed.ts";
import { hookManagers } from "../../shared/detection/hooks.ts";
import { FileProblem } from "../../shared/protocol/front-matter.ts";
import type { JobOf, Outcome, Report } from "../../shared/protocol/runner.ts";
import { type CommandRun, isTest } from "../../shared/protocol/suite.ts";
import { detectHosts } from "../registries/detect-hosts.ts";
import type { BeatContext } from "./context.ts";
import { findBranch } from "./continued.ts";
import { mergeFollowed } from "./followed.ts";
import { tryHooks } from "./hooks.ts";
import { findLeftovers } from "./leftovers.ts";
import { firstRed, rerunReds, WITHOUT_CHANGE } from "./reruns.ts";
import { runSuite, testCommit } from "./suite.ts";

export async function baseline(context: BeatContext, job: JobOf<"baseline">): Promise<Report> {
  const { mirror, remote, env } = context;
  const { commit, detect, merge } = job;
  if (merge.length > 0 && job.branch)
    return { outcome: await findBranch(context, job, job.branch) };
  if (merge.length > 0) return { outcome: await mergeFollowed(context, job) };
  await remote.fetch(commit);
  const read = await readSettings(context, job);
  if (read !== undefined) return { outcome: read };
  if (!detect) return { outcome: await measure(context, job) };
  const tree = await mirror.tree(commit);
  const commands = await detectCommands(tree);
  const { setup = commands.setup, test = commands.test, hooks } = context.assignment.commands;
  const { all: hosts } = await detectHosts(tree, { ...commands, setup, test, hooks }, { env });
  return { outcome: { kind: "detected", commands, hookManagers: await hookManagers(tree), hosts } };
}

/** Reads the base as people gave it, without the work of the goals that this one follows. */
async function readSettings(
  { assignment, mirror, remote }: BeatContext,
  job: JobOf<"baseline">,
): Promise<Outcome | undefined> {
  if (job.committed === undefined) return undefined;
  await remote.fetch(assignment.trustedBase);
  try {
    const committed = await readCommitted(await mirror.tree(assignment.trustedBase));
    return committed || job.committed === "expected" ? { kind: "read", committed } : undefined;
  } catch (error) {
    if (error instanceof FileProblem) return { kind: "read", problem: error.message };
    throw error;
  }
}

/** Every check runs, even after a red one, so that all the base's failures are known. */
async function measure(context: BeatContext, job: JobOf<"baseline">): Promise<Outcome> {
  const { commit, identities } = job;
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
  const leftovers = await findLeftovers(context, commit);
  const hooks = await tryHooks(context, commit, identities);
  return { kind: "measured", runs: [...runs, ...hooks], leftovers };
}
