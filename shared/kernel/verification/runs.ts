import type { Task } from "../../ledger/rows/task.ts";
import { obliges } from "../../protocol/done.ts";
import type { RepoView } from "../../protocol/org.ts";
import { type CommandRun, describeExit, isGreen } from "../../protocol/runner.ts";
import { clip, clipMiddle } from "../../protocol/text.ts";

export function requiredCommands({ obligations }: Task): string[] {
  return obligations.flatMap((one) => (one.kind === "command" ? one.command : []));
}

/** Where a repository has no tests, the judge stands in for them. */
export function needsJudge(task: Task, repo: RepoView): boolean {
  return obliges(task, "review") || (obliges(task, "tests") && repo.judgeOnly);
}

/** Whether setup, the tests and the task's own commands are green. One that is missing is not. */
export function testsPassed(runs: CommandRun[], task: Task, repo: RepoView): boolean {
  const tests = obliges(task, "tests") && !repo.judgeOnly ? 1 : 0;
  const count = (name: string): number => runs.filter((run) => run.name === name).length;
  return (
    runs.every(isGreen) &&
    count("test") >= tests &&
    count("command") >= requiredCommands(task).length
  );
}

export function describeRedRun(run: CommandRun, outputLimit = 8000): string {
  const headline = `The ${run.name === "command" ? "required" : run.name} command \`${clip(run.command, 200)}\` ${describeExit(run)}.`;
  return `${headline}\n${clipMiddle(run.output.trim(), outputLimit)}`.trim();
}
