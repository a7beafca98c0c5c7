import type { Task } from "../../ledger/rows/task.ts";
import type { Hold } from "../../protocol/task.ts";
import {
  badFile,
  emptySuite,
  NO_TEST_COMMAND,
  redBaseline,
  unmergedPredecessors,
} from "../goal/hold-texts.ts";
import { baselineTask, type GoalState, needsTests, rootOf, unmergedWork } from "../goal/state.ts";
import { endedBadly, isBaseline, isFinal, isPastReturn, makesSomething } from "../goal/task.ts";
import { hold, reopenAfresh } from "../goal/transitions.ts";
import { wantsJudgeOnly } from "../org/repositories/describe.ts";
import { settingsKey } from "./key.ts";

/** A hold for want of tests clears with a change of settings, whether or not there was a command. */
export function measureEmptySuiteAgain(task: Task, state: GoalState): Task | undefined {
  const { baseline, baselineKey } = state.goal;
  const isEmpty = isBaseline(task) && task.status === "failed" && baseline?.ranNoTests;
  if (!isEmpty || isFinal(rootOf(state))) return undefined;
  return baselineKey?.settings === settingsKey(state) ? undefined : reopenAfresh(task, state);
}

/** What keeps the whole goal from starting any beat. It shows as a hold on the goal. */
export function goalBlocker(state: GoalState): Hold | undefined {
  const { commands, judgeOnly, detecting } = state.repo;
  if (!makesSomething(rootOf(state))) return undefined;
  const baseline = baselineTask(state);
  const mayFindTests = detecting && baseline.status !== "done";
  const isUntested = commands.test === undefined && !judgeOnly && !mayFindTests;
  if (isUntested && needsTests(state)) return NO_TEST_COMMAND;
  if (!endedBadly(baseline)) return undefined;
  if (state.goal.hasBadFile) return badFile(state.goal.id, baseline);
  if (state.goal.baseline?.ranNoTests && !wantsJudgeOnly(state)) return emptySuite(state.goal.id);
  return (unmergedWork(state).length > 0 ? unmergedPredecessors : redBaseline)(
    state.goal.id,
    baseline,
  );
}

export function holdBlockedGoal(task: Task, state: GoalState): Task | undefined {
  if (task.parent !== undefined || isFinal(task) || task.status === "held") return undefined;
  if (task.beat !== undefined || isPastReturn(task)) return undefined;
  const blocker = goalBlocker(state);
  return blocker && hold(task, blocker, state.now);
}
