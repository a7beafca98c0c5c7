import type { Task } from "../../ledger/rows/task.ts";
import { obliges } from "../../protocol/done.ts";
import type { Assignment } from "../../protocol/runner.ts";
import type { SuiteStep } from "../../protocol/suite.ts";
import type { GoalState } from "../goal/state.ts";
import { landingSuite } from "../verification/suite.ts";

export type Commands = Pick<Assignment, "commands" | "suite">;

/** For an agent, which is told of all the commands, and for which the runner runs no suite. */
export function agentCommands(state: GoalState, task: Task): Commands {
  return { commands: { ...state.repo.commands, checks: checksOf(state, task) }, suite: [] };
}

/** For a beat that holds a change to its task's definition of done. */
export function suiteCommands(
  state: GoalState,
  task: Task,
  suite: SuiteStep[],
  hasHiddenChecks = false,
): Commands {
  const { commands } = state.repo;
  const runsCode = task.outcome === undefined || suite.length > 0 || hasHiddenChecks;
  const setup = runsCode ? commands.setup : undefined;
  const test = obliges(task, "tests") ? commands.test : undefined;
  return { commands: { setup, test, checks: checksOf(state, task), hooks: commands.hooks }, suite };
}

function checksOf(state: GoalState, task: Task): string[] {
  return landingSuite(state, task).flatMap(({ name, command }) =>
    name === "check" ? command : [],
  );
}
