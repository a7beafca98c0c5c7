import type { Task } from "../../ledger/rows/task.ts";
import { narrowest, type Trust } from "../../protocol/trust.ts";
import { ancestorsOf, type GoalState, rootOf, subtreeOf, taskOf } from "../work/goal-state.ts";
import { advance, end, isPastReturn } from "../work/transitions.ts";

/** The narrowest of a task's own posture and those of the tasks above it. */
export function inheritedTrust(state: GoalState, task: Task): Trust {
  return narrowest(...[task, ...ancestorsOf(state, task)].map(({ trust }) => trust));
}

/** The posture in force. A task that reads what low-trust work wrote is low-trust too. */
export function trustOf(state: GoalState, task: Task): Trust {
  const inherited = inheritedTrust(state, task);
  if (inherited !== "standard") return inherited;
  const isSuspect = (source: Task): boolean =>
    source.epoch > 0 && inheritedTrust(state, source) !== "standard";
  return sourcesOf(state, task).some(isSuspect) ? "low" : "standard";
}

/** Those whose output can be in its brief or its checkout. */
function sourcesOf(state: GoalState, task: Task): Task[] {
  if (task.step === "baseline") return [];
  const dependencies = [task, ...ancestorsOf(state, task)].flatMap(({ dependsOn }) => dependsOn);
  const landed = [...state.tasks.values()].filter((one) => one.landed !== undefined);
  return [
    ...dependencies.flatMap((id) => subtreeOf(state, taskOf(state, id))),
    ...subtreeOf(state, task),
    ...(task.status === "done" ? [] : landed),
  ];
}

/**
 * As its beat is claimed. What it is about to read, and its author's role, narrow it for good, so
 * that whoever reads its output in turn is narrowed too.
 */
export function assumeTrust(state: GoalState, task: Task, ofAuthor: Trust | undefined): Task {
  const ranAs = narrowest(trustOf(state, task), ofAuthor);
  return { ...task, ranAs, trust: ranAs === inheritedTrust(state, task) ? task.trust : ranAs };
}

/** A running beat was given its secrets and its network under the old posture. */
export function restartUnderNewTrust(task: Task, state: GoalState): Task | undefined {
  if (task.beat === undefined || task.ranAs === undefined || isPastReturn(task)) return undefined;
  return task.ranAs === inheritedTrust(state, task) ? undefined : advance(task, task.step);
}

/** Within a read-only goal it does land, on a tip that is never pushed. */
export function keepReadOnlyWorkOut(task: Task, state: GoalState): Task | undefined {
  if (task.status !== "landing" || isPastReturn(task)) return undefined;
  const isAlone = trustOf(state, task) === "read_only" && rootOf(state).trust !== "read_only";
  return isAlone ? end(task, "done", "verified; it is read-only, so it did not land") : undefined;
}
