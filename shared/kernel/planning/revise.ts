import type { Delegation, HeldTask, OpenTask, Task } from "../../ledger/rows/task.ts";
import type { Scenario } from "../../protocol/brief.ts";
import type {
  IntegrateResult,
  PlannedTask,
  Reassignment,
  Revision,
} from "../../protocol/results.ts";
import type { GoalState } from "../goal/state.ts";
import { isFinal, isPastReturn, withdrawnBy } from "../goal/task.ts";
import { addNote, advance } from "../goal/transitions.ts";
import { isHandedIn } from "../messages/unread.ts";
import { contractOf } from "../verification/contract.ts";
import type { Strip } from "../verification/secrecy.ts";
import { criteriaProblems } from "./check-plan.ts";
import { childLabelled } from "./reassign.ts";

// What a manager may change in its plan, once a person's message has given it cause.

export interface Revised {
  /** The open tasks that it withdraws or amends. */
  children: Task[];
  problems: string[];
}

export function reviseChildren(
  state: GoalState,
  manager: Task,
  { withdraw = [], amend = [] }: Revision = {},
): Revised {
  const revised: Revised = { children: [], problems: [] };
  const change = (label: string, how: (child: OpenTask | HeldTask) => Task): void => {
    const child = childLabelled(state, manager, label);
    if (child === undefined || isFinal(child) || child.cancelling || isPastReturn(child))
      revised.problems.push(
        `"${label}" is not an open task, so add a task in place of changing it`,
      );
    else revised.children.push(how(child));
  };
  const cancelling = withdrawnBy(manager);
  for (const label of withdraw) change(label, (child) => ({ ...child, cancelling }));
  for (const task of amend.filter(({ label }) => !withdraw.includes(label))) {
    const needsCriteria = state.org.config.verification.contracts;
    const problems = criteriaProblems(task, needsCriteria).map((text) => `"${task.label}" ${text}`);
    revised.problems.push(...problems);
    change(task.label, (child) => amended(child, task));
  }
  return revised;
}

/** A beat that is under way has the old brief, so the task starts another, from its work so far. */
function amended(
  child: Task,
  { intent, criteria }: Pick<PlannedTask, "intent" | "criteria">,
): Task {
  const contract = child.contract && contractOf(criteria);
  const task = { ...child, intent: { text: intent }, criteria, contract, oracle: undefined };
  if (child.epoch === 0) return task;
  const step = !isHandedIn(child) ? child.step : child.delegation ? "integrate" : "work";
  const note =
    "Your manager has changed this task, after a message. Bring the work so far in line.";
  return addNote({ ...advance(task, step), landing: undefined, verdict: undefined }, note);
}

/** What is wrong with a revision's scenarios. `labels` are those of all the manager's tasks. */
export function scenarioProblems(
  { dropScenarios = [], scenarios = [] }: Revision,
  known: Scenario[],
  labels: string[],
): string[] {
  return [
    ...dropScenarios.flatMap((id) =>
      known.some((one) => one.id === id) ? [] : `there is no scenario "${id}" to drop`,
    ),
    ...scenarios.flatMap(({ task }, at) =>
      task === undefined || labels.includes(task)
        ? []
        : `new scenario ${at + 1} belongs to the unknown task "${task}"`,
    ),
  ];
}

export function withScenarios(
  delegation: Delegation,
  blob: string,
  revision: Revision,
): Delegation {
  const dropped = new Set([...delegation.droppedScenarios, ...(revision.dropScenarios ?? [])]);
  return { ...delegation, scenarios: blob, droppedScenarios: [...dropped] };
}

/** A manager who has seen the scenarios writes for those who must not. */
export function withoutScenarios(result: IntegrateResult, strip: Strip): IntegrateResult {
  const { summary, tasks, reassign, revision } = result;
  return {
    ...result,
    summary: strip(summary),
    tasks: tasks?.map((task) => stripTask(task, strip)),
    reassign: reassign?.map((one) => ({ ...one, note: one.note && strip(one.note) })),
    revision: revision && {
      ...revision,
      amend: revision.amend?.map((one) => stripTask(one, strip)),
    },
  };
}

export function stripTask(task: PlannedTask, strip: Strip): PlannedTask {
  const { intent, criteria, paths } = task;
  return {
    ...task,
    intent: strip(intent),
    criteria: criteria.map(strip),
    paths: paths?.map(strip),
  };
}

/** A label is a key, so it cannot be cut as the other texts are. */
export function tellingLabel(tasks: PlannedTask[], strip: Strip): string[] {
  const at = tasks.findIndex(({ label }) => strip(label) !== label);
  return at === -1 ? [] : [`the label of task ${at + 1} quotes a hidden scenario`];
}

/** Nor can an obligation, which may be a command to run. */
export function tellingObligations(reassign: Reassignment[], strip: Strip): string[] {
  return reassign
    .filter(({ done = [] }) => done.some((text) => strip(text) !== text))
    .map(({ label }) => `the definition of done of "${label}" quotes a hidden scenario`);
}
