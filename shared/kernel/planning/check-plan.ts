import type { Task } from "../../ledger/rows/task.ts";
import type { PlannedScenario, PlannedTask } from "../../protocol/results.ts";
import { endedBadly } from "../goal/task.ts";

/** Criteria and paths stay in the task's row, and a whole plan must fit in one commit. */
const MAX_CRITERIA_BYTES = 16_000;

export interface PlanContext {
  team: string[];
  /** Whether any of them takes a task that has no assignee. */
  hasEngineers: boolean;
  /** The labels of earlier tasks that are being opened again. */
  reopened: string[];
  maxTasks: number;
  needsCriteria: boolean;
  /** The children from earlier rounds, oldest first. */
  earlier: Task[];
}

/** All that is wrong with a plan, worded for the planner. */
export function planProblems(
  tasks: PlannedTask[],
  scenarios: PlannedScenario[],
  context: PlanContext,
): string[] {
  if (tasks.length > context.maxTasks) {
    return [`it has ${tasks.length} tasks, and the limit is ${context.maxTasks}`];
  }
  const labels = tasks.map(({ label }) => label);
  const given = [...labels, ...context.reopened];
  const repeated = new Set(given.filter((label, at) => given.indexOf(label) !== at));
  const cycle = findCycle(tasks);
  return [
    ...[...repeated].map((label) => `the label "${label}" is used more than once`),
    ...tasks.flatMap((task) => taskProblems(task, labels, context)),
    ...(cycle ? [`the dependencies form a cycle: ${cycle.join(" -> ")}`] : []),
    ...scenarios.flatMap(({ task }, at) =>
      task === undefined || labels.includes(task)
        ? []
        : [`scenario ${at + 1} belongs to the unknown task "${task}"`],
    ),
  ];
}

function taskProblems(task: PlannedTask, labels: string[], context: PlanContext): string[] {
  const problems: string[] = [];
  for (const label of task.dependsOn ?? []) {
    if (labels.includes(label) || context.reopened.includes(label)) continue;
    const status = context.earlier.findLast((earlier) => earlier.label === label)?.status;
    if (status === undefined) problems.push(`depends on the unknown label "${label}"`);
    else if (endedBadly({ status }))
      problems.push(`depends on "${label}", which ended as ${status}`);
  }
  problems.push(
    ...assigneeProblems(task.assignee, context),
    ...criteriaProblems(task, context.needsCriteria),
  );
  return problems.map((problem) => `"${task.label}" ${problem}`);
}

export function criteriaProblems(task: PlannedTask, needsCriteria: boolean): string[] {
  const problems: string[] = [];
  if (needsCriteria && task.criteria.length === 0)
    problems.push("has no criteria, and so no contract");
  if (Buffer.byteLength(JSON.stringify([task.criteria, task.paths])) > MAX_CRITERIA_BYTES) {
    problems.push("has over 16 KB of criteria and paths; move the detail into its intent");
  }
  return problems;
}

function assigneeProblems(
  assignee: string | undefined,
  { team, hasEngineers }: PlanContext,
): string[] {
  if (team.length === 0) return ["has nobody to do it: you have no reports who can take it"];
  if (assignee === undefined)
    return hasEngineers
      ? []
      : [`needs an assignee (${team.join(", ")}), since you have no engineers`];
  return team.includes(assignee)
    ? []
    : [`is assigned to "${assignee}", who is not one of your team (${team.join(", ")})`];
}

/** The labels around one cycle, with the first repeated at the end. */
function findCycle(tasks: PlannedTask[]): string[] | undefined {
  const edges = new Map(tasks.map(({ label, dependsOn = [] }) => [label, dependsOn]));
  const cleared = new Set<string>();
  const visit = (label: string, path: string[]): string[] | undefined => {
    if (path.includes(label)) return [...path.slice(path.indexOf(label)), label];
    if (cleared.has(label)) return undefined;
    for (const next of edges.get(label) ?? []) {
      const cycle = visit(next, [...path, label]);
      if (cycle !== undefined) return cycle;
    }
    cleared.add(label);
    return undefined;
  };
  return tasks.map(({ label }) => visit(label, [])).find((cycle) => cycle !== undefined);
}
