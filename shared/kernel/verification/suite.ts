import type { Task } from "../../ledger/rows/task.ts";
import { obliges } from "../../protocol/done.ts";
import type { Ran } from "../../protocol/evidence.ts";
import type { RepoView } from "../../protocol/org.ts";
import { type CommandRun, describeExit, isGreen, type SuiteStep } from "../../protocol/suite.ts";
import { clip, clipMiddle } from "../../protocol/text.ts";
import { digest } from "../digest.ts";
import { mergeBranchOf } from "../landing/refs.ts";
import type { GoalState } from "../work/goal-state.ts";

const COMMAND_CHARACTERS = 300;

export function commandKey(command: string): string {
  return digest(command).slice(0, 12);
}

/** The tests and the checks. */
export function wholeSuite({ commands: { test, checks = [] } }: RepoView): SuiteStep[] {
  const tests = test === undefined ? [] : [{ name: "test", command: test } as const];
  return [...tests, ...checks.map((command) => ({ name: "check", command }) as const)];
}

/** What must be green, by a task's definition of done, before the target moves. */
export function landingSuite({ repo, goal }: GoalState, task: Task): SuiteStep[] {
  const isWaived = ({ name, command }: SuiteStep): boolean =>
    name === "check" && goal.baseline?.redChecks.includes(commandKey(command)) === true;
  const own = task.obligations.flatMap((one): SuiteStep[] =>
    one.kind === "command" ? [{ name: "command", command: one.command }] : [],
  );
  const shared = obliges(task, "tests") ? wholeSuite(repo) : [];
  return [...shared.filter((step) => !isWaived(step)), ...own];
}

/** `taskTestCommand` may stand in only where a landing will follow, and run the whole suite. */
export function verifyingSuite(state: GoalState, task: Task): SuiteStep[] {
  const { taskTest } = state.repo.commands;
  const suite = landingSuite(state, task);
  if (taskTest === undefined || !isChange(task)) return suite;
  return suite.map((step) =>
    step.name === "test" ? { name: "task-test", command: taskTest } : step,
  );
}

/** An engineer's work on the code, and neither a document nor the sum of a manager's tasks. */
export function isChange({ outcome, delegation }: Task): boolean {
  return outcome === undefined && delegation === undefined;
}

/** Where a repository has no tests, the judge stands in for them. */
export function needsJudge(task: Task, repo: RepoView): boolean {
  return obliges(task, "review") || (obliges(task, "tests") && repo.judgeOnly);
}

/** Whether all that ran is green, and each step did run. Tests that are missing have not passed. */
export function hasPassed(
  { repo }: GoalState,
  task: Task,
  suite: SuiteStep[],
  runs: Pick<CommandRun, "name" | "exitCode" | "knownFailures">[],
): boolean {
  if (obliges(task, "tests") && repo.commands.test === undefined && !repo.judgeOnly) return false;
  const count = (list: { name: string }[], name: string): number =>
    list.filter((one) => one.name === name).length;
  return runs.every(isGreen) && suite.every(({ name }) => count(runs, name) >= count(suite, name));
}

/** As many as the baseline ran, until people may have taken some away. */
export function leastTestsFor(state: GoalState, task: Task): number {
  const tasks = [...state.tasks.values()];
  const isEdited = tasks.some(
    ({ absorbs, repairs, verdict }) =>
      absorbs || repairs || (verdict?.pass && verdict.flags?.length),
  );
  const isMerging = task.step === "land" && mergeBranchOf(state, task) !== undefined;
  return isEdited || isMerging || task.step === "baseline" ? 0 : (state.goal.baseline?.tests ?? 0);
}

/** As evidence keeps it. */
export function toRan({ name, command, exitCode, knownFailures, flaky }: CommandRun): Ran {
  const shown = clip(command, COMMAND_CHARACTERS);
  return { name, command: shown, exitCode, knownFailures, flaky: flaky && true };
}

export function describeRedRun(run: CommandRun, outputLimit = 8000): string {
  const name = { command: "required", "task-test": "test" }[run.name] ?? run.name;
  const headline = `The ${name} command \`${clip(run.command, 200)}\` ${describeExit(run)}.`;
  const names = run.failed?.map((test) => JSON.stringify(test)).join(", ");
  const failed = names && clip(`These tests failed: ${names}`, outputLimit / 2);
  return [headline, failed, clipMiddle(run.output.trim(), outputLimit)].filter(Boolean).join("\n");
}
