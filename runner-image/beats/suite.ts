import {
  type CommandRun,
  isGreen,
  isTest,
  MAX_NAMED_TESTS,
  type SuiteStep,
} from "../../shared/protocol/suite.ts";
import { clip, firstLine, plural } from "../../shared/protocol/text.ts";
import type { Redactor } from "../../shared/secrets/redactor.ts";
import { TestCounter } from "../reports/count.ts";
import {
  type FailedTest,
  isKnownFailure,
  nameOf,
  readTestReports,
  type TestResults,
} from "../reports/junit.ts";
import { mask } from "../secrets/mask.ts";
import { runForRepair } from "./commands.ts";
import type { BeatContext } from "./context.ts";
import { setUp } from "./setup.ts";

/** From here up, an exit code is the shell's: a program was missing, or a signal ended it. */
const SHELL_EXITS = 126;
const MAX_MESSAGES = 10;
const SHOWN_CHARACTERS = 300;

interface ShownTest {
  name: string;
  message: string;
}

/** Runs setup and then the steps, in a fresh checkout. */
export async function testCommit(
  context: BeatContext,
  commit: string,
  steps = context.assignment.suite,
): Promise<CommandRun[]> {
  return await runSuite(context, await setUp(context, commit), steps);
}

/** Runs the steps after `setup`, up to the first that is red. */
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

export async function runStep(
  context: BeatContext,
  step: SuiteStep,
  limit: { timeoutSeconds?: number } = {},
): Promise<CommandRun> {
  const { job } = context.assignment;
  const env =
    job.kind === "verify" && step.name === "task-test" ? { DOWNBEAT_BASE_COMMIT: job.base } : {};
  if (!isTest(step)) return await runForRepair(context, step.name, step.command, limit);

  const counter = new TestCounter(step.command);
  const onOutput = (text: string): void => counter.add(text);
  const hasFailed = (): boolean => isWorse(context, counter.failures());
  const startedAt = Date.now();
  const options = { env, onOutput, hasFailed, ...limit };
  const run = await runForRepair(context, step.name, step.command, options);
  const printed = counter.count();
  const { checkout } = context.sandbox.volume.paths;
  const reports = printed && isGreen(run) ? undefined : await readTestReports(checkout, startedAt);
  const counted = { ...run, testsRun: printed || (reports?.run ?? printed) };
  if (!isGreen(run)) return withFailures(context, counted, reports);
  const hiddenFailures = counter.failures() || reports?.failed.length;
  const checked = requireTests(context, counted);
  if (!hiddenFailures) return checked;
  return { ...checked, hiddenFailures, isWorse: isWorse(context, hiddenFailures) || undefined };
}

/** A pipe or a later line can hide a runner's exit code. A test of a runner prints failures too. */
function isWorse({ assignment }: BeatContext, failures: number): boolean {
  return assignment.job.kind !== "baseline" && failures > (assignment.toleratedFailures ?? 0);
}

/** `taskTestCommand` may rightly find nothing to run, since the whole suite follows at landing. */
function requireTests({ assignment }: BeatContext, run: CommandRun): CommandRun {
  const isEmpty = run.name === "test" && run.testsRun === 0 && !assignment.allowsNoTests;
  return isEmpty ? { ...run, noTests: true } : run;
}

/** Names what failed, and excuses a whole run in which only known failures did. */
function withFailures(
  { assignment, log, redactor }: BeatContext,
  run: CommandRun,
  reports: TestResults | undefined,
): CommandRun {
  const { knownFailures, leastTests } = assignment;
  const unexcused = (why: string): CommandRun =>
    knownFailures.length === 0
      ? run
      : { ...run, output: `${run.output}\n[downbeat] \`knownFailures\` does not apply: ${why}.` };
  if (reports === undefined) return unexcused("the run wrote no JUnit report into the checkout");

  const unknown = reports.failed.filter((test) => !isKnownFailure(test, knownFailures));
  const shown = unknown.map((test) => show(test, redactor));
  const names = [...new Set(shown.map(({ name }) => name))];
  const failed = names.slice(0, MAX_NAMED_TESTS);
  if (failed.length > 0) return { ...run, failed, output: withMessages(shown, run.output) };
  if (reports.failed.length === 0 || (run.exitCode ?? SHELL_EXITS) >= SHELL_EXITS)
    return unexcused("something else than a test failed");
  if (run.name === "test" && reports.total < leastTests)
    return unexcused(`${plural(reports.total, "test")} ran, and the base has ${leastTests}`);
  log.note(`only ${plural(reports.failed.length, "known failure")} made it red`);
  return { ...run, whole: undefined, knownFailures: reports.failed.length, tests: reports.total };
}

function show(test: FailedTest, redactor: Redactor): ShownTest {
  return {
    name: clip(mask(nameOf(test), redactor), SHOWN_CHARACTERS),
    message: clip(firstLine(mask(test.message ?? "", redactor)), SHOWN_CHARACTERS),
  };
}

/** A runner that writes a report may print none of its failures' messages. */
function withMessages(failed: ShownTest[], output: string): string {
  const unsaid = failed.filter(({ message }) => message && !output.includes(message));
  const lines = unsaid
    .slice(0, MAX_MESSAGES)
    .map(({ name, message }) => `${clip(name, 150)}: ${message}`);
  return [...lines, output].join("\n");
}
