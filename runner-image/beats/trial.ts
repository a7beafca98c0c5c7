import type { JobOf, Report } from "../../shared/protocol/runner.ts";
import { describeExit, isGreen } from "../../shared/protocol/suite.ts";
import { type Finding, finding } from "../../shared/protocol/task.ts";
import { clip, describeError } from "../../shared/protocol/text.ts";
import { pushOrThrow } from "../git/remote.ts";
import { checkHosts } from "../registries/check.ts";
import { checkTools, expectCommands } from "../toolchains/check.ts";
import type { BeatContext } from "./context.ts";
import { tryCommits } from "./try-commits.ts";

const AS_SETUP = { timeoutSeconds: 60, isSetup: true };

/** Tries once, cheaply, each thing that a goal will need from a runner. */
export async function trial(
  context: BeatContext,
  { commit, calls, modelsOnly }: JobOf<"trial">,
): Promise<Report> {
  const findings = modelsOnly ? [] : await tryRepository(context, commit);
  const { tryModel } = await import("./try-model.ts");
  for (const call of calls) {
    const isShared = calls.some((other) => other !== call && other.model === call.model);
    const name = `model ${call.model}${isShared ? ` of ${call.role}` : ""}`;
    findings.push(await attempt(name, () => tryModel(context, call)));
  }
  return { outcome: { kind: "tried", findings } };
}

async function tryRepository(context: BeatContext, commit: string): Promise<Finding[]> {
  return [
    await attempt("git access", () => tryGit(context, commit)),
    ...(await tryCommits(context, commit)),
    await attempt("commands", () => tryCommand(context, commit)),
    ...(await tryTools(context, commit)),
    ...(await tryServers(context)),
  ];
}

async function attempt(name: string, action: () => Promise<string>): Promise<Finding> {
  try {
    return finding(name, "ok", await action());
  } catch (error) {
    return finding(name, "failed", clip(describeError(error), 1000));
  }
}

async function tryGit({ remote, assignment }: BeatContext, commit: string): Promise<string> {
  await remote.fetch(commit);
  await pushOrThrow(remote, commit, assignment.ownRef);
  await remote.deleteRefs(assignment.ownRef);
  return "a runner fetched, pushed a ref and deleted it";
}

async function tryCommand({ mirror, sandbox }: BeatContext, commit: string): Promise<string> {
  await sandbox.volume.checkOut(mirror, commit);
  const result = await sandbox.run(["id", "-u"], AS_SETUP);
  if (!isGreen(result)) throw new Error(`A command ${describeExit(result)}: ${result.output}`);
  return `they run in the sandbox, as user ${result.output.trim()}`;
}

async function tryTools(context: BeatContext, commit: string): Promise<Finding[]> {
  const { assignment, mirror, sandbox, env } = context;
  const { setup, test } = assignment.commands;
  // If the commit cannot be fetched, the trial of git says so.
  const tree = await mirror.tree(commit).catch(() => undefined);
  if (tree === undefined) return [];
  const commands = setup || test ? assignment.commands : await expectCommands(tree, {});
  const { allowedHosts } = assignment;
  return [
    ...(sandbox.spec.relays
      ? await checkHosts(tree, commands, { env, allowedHosts }, "hosts")
      : []),
    ...(await checkTools({ ...context, assignment: { ...assignment, commands } }, commit, "tools")),
  ];
}

async function tryServers(context: BeatContext): Promise<Finding[]> {
  const { mcpServers } = context.assignment;
  return mcpServers
    ? await (await import("../mcp/check.ts")).checkServers(context, mcpServers)
    : [];
}
