import { join } from "node:path";
import { type CommandRun, isGreen, type JobOf, type Report } from "../../shared/protocol/runner.ts";
import { INSTRUCTION_FILES, readInstructionFile } from "../engines/instruction-files.ts";
import { runAgent } from "../engines/run-agent.ts";
import { runCommand, thenTest } from "./commands.ts";
import type { BeatContext } from "./context.ts";
import { setUp } from "./setup.ts";

/** The tests, each hidden check and the judge get a fresh copy, so none can set up the next. */
export async function verify(context: BeatContext, job: JobOf<"verify">): Promise<Report> {
  const { mirror, remote, sandbox } = context;
  const { base, commit, agent } = job;
  await remote.fetch(commit);
  const setup = await setUp(context, commit);
  if (setup.every(isGreen)) await sandbox.box.remember();
  const runs = await thenTest(context, setup);
  if (!runs.every(isGreen)) return { outcome: { kind: "verified", commit, runs, checks: [] } };

  const checks = await runChecks(context, job);
  if (agent === undefined) return { outcome: { kind: "verified", commit, runs, checks } };
  await sandbox.box.restore({ last: true });
  await restoreInstructionFiles(context);
  // About a quarter of the context, at four bytes a token.
  const diff = await mirror.diff(base, commit, agent.facts.limits.contextTokens);
  const run = await runAgent(context, "judge", agent, { base, diff, runs: [...runs, ...checks] });
  if (run.kind === "failed") return { outcome: run };
  return { outcome: { kind: "verified", commit, runs, checks, result: run.result } };
}

async function runChecks(
  context: BeatContext,
  { scenarios }: JobOf<"verify">,
): Promise<CommandRun[]> {
  const checks: CommandRun[] = [];
  for (const { id, given, when, then, check } of scenarios) {
    context.log.note(`scenario ${id}: given ${given}; when ${when}; then ${then}`);
    if (check === undefined) continue;
    await context.sandbox.box.restore({ last: false });
    checks.push(await runCommand(context, id, check));
  }
  return checks;
}

/**
 * An engine that reads these files by itself must not take orders from the change that it judges.
 */
async function restoreInstructionFiles({
  mirror,
  sandbox,
  assignment,
}: BeatContext): Promise<void> {
  for (const name of INSTRUCTION_FILES) {
    const text = await readInstructionFile(mirror, assignment.trustedBase, name);
    await sandbox.box.replaceFile(join(sandbox.box.paths.checkout, name), text);
  }
}
