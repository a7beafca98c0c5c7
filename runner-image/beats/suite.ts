import {
  type CommandRun,
  isGreen,
  MAX_NAMED_TESTS,
  type SuiteStep,
} from "../../shared/protocol/suite.ts";
import { clip, plural } from "../../shared/protocol/text.ts";
import { isKnownFailure, nameOf, readTestReports } from "../reports/junit.ts";
import { runCommand } from "./commands.ts";
import type { BeatContext } from "./context.ts";
import { setUp } from "./setup.ts";

/** From here up, an exit code is the shell's: a program was missing, or a signal ended it. */
const SHELL_EXITS = 126;

/** Setup and then the steps, in a fresh checkout. */
export async function testCommit(
  context: BeatContext,
  commit: string,
  steps = context.assignment.suite,
): Promise<CommandRun[]> {
  return await runSuite(context, await setUp(context, commit), steps);
}

/** Adds the steps, up to the first that is red. */
export async function runSuite(
  context: BeatContext,
  setup: CommandRun[],
  steps = context.assignment.suite,
): Promise<CommandRun[]> {
  const runs = [...setup];
  for (const step of steps) {
    if (runs.every(isGreen)) runs.push(await runStep(context, step));
  }
  return runs;
}

/**
 * Gives each red step one more chance. `again` must start from fresh files, or a test could fail
 * once, and pass on what it left behind.
 */
export async function orOnceMore(
  first: CommandRun[],
  again: () => Promise<CommandRun[]>,
): Promise<CommandRun[]> {
  const reds: CommandRun[] = [];
  const hasChance = ({ name, command }: CommandRun): boolean =>
    name !== "setup" && !reds.some((red) => red.command === command);
  let runs = first;
  for (let red = firstRed(runs); red !== undefined && hasChance(red); red = firstRed(runs)) {
    reds.push(red);
    runs = await again();
  }
  return reds.reduce((marked, red) => markFlaky(red, marked), runs);
}

/** Marks the run that was `red` at first, if it is green now. */
export function markFlaky(red: CommandRun, runs: CommandRun[]): CommandRun[] {
  return runs.map((run) =>
    run.command === red.command && isGreen(run) ? { ...run, flaky: red.failed ?? [] } : run,
  );
}

export function firstRed(runs: CommandRun[]): CommandRun | undefined {
  return runs.find((run) => !isGreen(run));
}

export function isTest({ name }: SuiteStep): boolean {
  return name === "test" || name === "task-test";
}

export async function runStep(
  context: BeatContext,
  step: SuiteStep,
  limit: { timeoutSeconds?: number } = {},
): Promise<CommandRun> {
  const { job } = context.assignment;
  const env =
    job.kind === "verify" && step.name === "task-test" ? { DOWNBEAT_BASE_COMMIT: job.base } : {};
  const startedAt = Date.now();
  const run = await runCommand(context, step.name, step.command, { env, ...limit });
  return isGreen(run) || !isTest(step) ? run : await withReports(context, run, startedAt);
}

/** Names what failed, and excuses a whole run in which only known failures did. */
async function withReports(
  { assignment, sandbox, log }: BeatContext,
  run: CommandRun,
  startedAt: number,
): Promise<CommandRun> {
  const { knownFailures, leastTests } = assignment;
  const reports = await readTestReports(sandbox.box.paths.checkout, startedAt);
  const unexcused = (why: string): CommandRun =>
    knownFailures.length === 0
      ? run
      : { ...run, output: `${run.output}\n[downbeat] \`knownFailures\` does not apply: ${why}.` };
  if (reports === undefined) return unexcused("the run wrote no JUnit report into the checkout");

  const unknown = reports.failed.filter((test) => !isKnownFailure(test, knownFailures));
  const names = [...new Set(unknown.map((test) => clip(nameOf(test), 300)))];
  if (names.length > 0) return { ...run, failed: names.slice(0, MAX_NAMED_TESTS) };
  if (reports.failed.length === 0 || (run.exitCode ?? SHELL_EXITS) >= SHELL_EXITS)
    return unexcused("something else than a test failed");
  if (run.name === "test" && reports.total < leastTests)
    return unexcused(`${plural(reports.total, "test")} ran, and the base has ${leastTests}`);
  log.note(`only ${plural(reports.failed.length, "known failure")} made it red`);
  return { ...run, knownFailures: reports.failed.length, tests: reports.total };
}
