import * as z from "zod";
import { plural, shellQuote } from "./text.ts";
import { Command } from "./workspace.ts";

export const MAX_CHECKS = 10;

export const Landing = z.enum(["branch", "merge", "pr"]);

/** How a repository's work is tested and landed. The org sets it for all, and a repository wins. */
export const SuiteSettings = z.object({
  setupCommand: Command.optional(),
  testCommand: Command.optional(),
  taskTestCommand: Command.optional().describe("Stands in for the tests until a task lands"),
  checkCommands: z
    .array(Command.min(1), { error: 'give a list, such as ["npm run lint"]' })
    .max(MAX_CHECKS)
    .optional()
    .describe("Lint, types and the like"),
  commitHooks: z.boolean().optional().describe("The repository's committed hooks must pass too"),
  knownFailures: z
    .array(z.string().trim().min(1).max(500), { error: "give a list of the names of tests" })
    .max(500)
    .optional()
    .describe("Tests that may fail, by their names in a JUnit report"),
  judgeOnly: z.boolean().optional(),
  landing: Landing.optional(),
  lfsPointers: z.boolean().optional().describe("Work on, although Git LFS files stay pointers"),
});

/** What a repository's own file may say. The org's and the repository's settings both win over it. */
export const CommittedSettings = SuiteSettings.pick({
  setupCommand: true,
  testCommand: true,
  taskTestCommand: true,
  checkCommands: true,
  commitHooks: true,
});
export type CommittedSettings = z.infer<typeof CommittedSettings>;

export const HookManagers = z
  .array(z.string().regex(/^[\w-]{1,40}$/))
  .max(10)
  .describe("The programs that manage its committed hooks");

export function offerOfHooks(repo: string, managers: string[]): string {
  return (
    `Its commit hooks (${managers.join(", ")}) do not run. To hold each change to them: ` +
    `downbeat repo set ${shellQuote(repo)} --commit-hooks`
  );
}

export const Commands = z.object({
  setup: z.string().max(8000).optional(),
  test: z.string().max(8000).optional(),
  taskTest: z.string().max(8000).optional(),
  checks: z.array(z.string().max(8000)).max(MAX_CHECKS).optional(),
  hooks: z.literal(true).optional().describe("The repository's committed hooks must pass too"),
});
export type Commands = z.infer<typeof Commands>;

/** One of the commands that must exit 0 after setup. */
export const SuiteStep = z.object({
  name: z.enum(["test", "task-test", "check", "command"]),
  command: z.string(),
});
export type SuiteStep = z.infer<typeof SuiteStep>;

export function isTest({ name }: { name: string }): boolean {
  return name === "test" || name === "task-test";
}

export const MAX_NAMED_TESTS = 50;
const TestNames = z.array(z.string().max(500)).max(MAX_NAMED_TESTS);

export const CommandRun = z.object({
  name: z.string().max(20).describe("`setup`, the name of a step, or a scenario's id"),
  command: z.string(),
  exitCode: z.number().nullable().describe("Null when a signal ended it"),
  timedOut: z.boolean(),
  seconds: z.number(),
  output: z.string().max(20_000).describe("Of a red run, an excerpt that has its failures"),
  whole: z.string().max(1_000_000).optional().describe("What that is taken from"),
  failed: TestNames.optional().describe("By its JUnit reports, and not among the known failures"),
  knownFailures: z.number().optional().describe("Set when only known failures made it red"),
  tests: z.number().optional().describe("With known failures: how many tests its reports list"),
  testsRun: z.number().optional().describe("Without those that were skipped. Absent if unknown"),
  noTests: z.literal(true).optional().describe("It is red because it ran none"),
  hiddenFailures: z.number().optional().describe("Those that it told of, though it exited with 0"),
  isWorse: z.literal(true).optional().describe("It is red because the base has fewer of those"),
  flaky: TestNames.optional().describe("Set when it was red at first: the tests that failed then"),
  passes: z.number().optional().describe("Green runs in a row, after a red one here or before"),
  unsteady: z.literal(true).optional().describe("It was red twice, and green in between"),
  unpinned: z.string().optional().describe("Why setup was not held to the baseline's versions"),
});
export type CommandRun = z.infer<typeof CommandRun>;

export function isGreen(
  run: Pick<CommandRun, "exitCode" | "knownFailures" | "noTests" | "isWorse"> & {
    timedOut?: boolean;
  },
): boolean {
  const hasPassed = run.exitCode === 0 || run.knownFailures !== undefined;
  return hasPassed && !run.timedOut && !run.noTests && !run.isWorse;
}

export function describeExit(
  run: Pick<CommandRun, "exitCode" | "timedOut" | "seconds" | "hiddenFailures">,
): string {
  if (run.hiddenFailures)
    return `exited with code 0, and told of ${plural(run.hiddenFailures, "failure")}`;
  if (run.timedOut) return `was stopped at its time limit, after ${Math.round(run.seconds)} s`;
  return run.exitCode === null ? "was killed by a signal" : `exited with code ${run.exitCode}`;
}

export function describeUnpinned(reason: string): string {
  return `not held to the baseline's versions, since ${reason}`;
}

export const FlakyTest = z
  .object({
    repo: z.string(),
    name: z.string().describe("From a JUnit report, or else the whole command"),
    count: z.number().describe("How often it failed, and then passed on the same tree"),
    lastAt: z.iso.datetime(),
    lastBeat: z.string().describe("Its log has all the runs"),
  })
  .meta({ id: "FlakyTest" });
export type FlakyTest = z.infer<typeof FlakyTest>;
