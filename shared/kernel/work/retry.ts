import type { Task } from "../../ledger/rows/task.ts";
import type { RetryOptions } from "../../protocol/task.ts";
import type { Ports } from "../ports.ts";
import { type Refusal, refuse } from "../refusal.ts";
import { passBaseline } from "../repositories/baseline.ts";
import { dropScenario } from "../verification/scenarios.ts";
import { changeTask, moveTask } from "./change-goal.ts";
import type { GoalDraft } from "./goal-draft.ts";
import {
  ancestorsOf,
  baselineTask,
  childrenOf,
  type GoalState,
  subtreeOf,
  taskOf,
} from "./goal-state.ts";
import { reopenAfresh } from "./rules.ts";
import {
  addNote,
  advance,
  endedBadly,
  forgetRejection,
  isPastReturn,
  release,
} from "./transitions.ts";

/**
 * Reopens a task that failed or was cancelled, or else clears the holds in its subtree. The rules
 * then reopen whatever its end had cancelled.
 */
export function retryTask(
  ports: Ports,
  id: string,
  options: RetryOptions,
  person: string,
): Promise<undefined | Refusal> {
  return changeTask(ports, id, async (draft, task) => {
    const obstacle = whyNot(draft, task) ?? (await applyWaivers(draft, task, options, person));
    if (obstacle !== undefined) return obstacle;

    const targets = endedBadly(task)
      ? [task, ...failedChildren(draft, task)]
      : subtreeOf(draft, task).filter(({ status }) => status === "held");
    if (targets.length === 0) return undefined;

    draft.emit("task.retried", task, `retried by ${person}`);
    if (endedBadly(task)) await recallManagers(draft, task);
    const baseline = baselineTask(draft);
    if (endedBadly(baseline)) draft.put(reopenAfresh(baseline, draft));
    const note = options.note && `From ${person}: ${options.note}`;
    for (const target of targets) goOn(draft, taskOf(draft, target.id), note);
    return undefined;
  });
}

function goOn(draft: GoalDraft, task: Task, note: string | undefined): void {
  // A red baseline may have just been accepted.
  if (task.status === "done") return;
  const opened = endedBadly(task) ? reopenAfresh(task, draft) : release(forgetRejection(task));
  draft.put(note ? addNote(opened, note) : opened);
}

function whyNot(state: GoalState, task: Task): Refusal | undefined {
  const lineage = [task, ...ancestorsOf(state, task)];
  const done = lineage.find(({ status }) => status === "done");
  if (done !== undefined) {
    return refuse("conflict", `${done.id} is done. Submit a new goal for further work.`);
  }
  if (!endedBadly(task)) return undefined;
  if (lineage.some(isPastReturn)) {
    return refuse("conflict", "Its goal is being published. Submit a new goal for further work.");
  }
  const lost = task.dependsOn.map((id) => taskOf(state, id)).find(endedBadly);
  return lost && refuse("conflict", `It depends on ${lost.id}. Run \`downbeat retry ${lost.id}\`.`);
}

async function applyWaivers(
  draft: GoalDraft,
  task: Task,
  options: RetryOptions,
  person: string,
): Promise<Refusal | undefined> {
  const baseline = baselineTask(draft);
  if (options.acceptRedBaseline && endedBadly(baseline)) {
    const { task: passed } = passBaseline(baseline, `${person} accepted a red baseline`);
    draft.put({ ...passed, cancelledBy: undefined });
  }
  if (options.dropScenario === undefined) return undefined;
  return await dropScenario(draft, task, options.dropScenario, person);
}

/** Those of earlier rounds stay as they are: the manager has dealt with them. */
function failedChildren(state: GoalState, task: Task): Task[] {
  const latest = childrenOf(state, task).slice((task.delegation?.latestFrom ?? 1) - 1);
  return latest.filter(({ status }) => status === "failed");
}

/** Whatever its managers made of its end no longer stands, so they wait for it again. */
async function recallManagers(draft: GoalDraft, task: Task): Promise<void> {
  for (const manager of ancestorsOf(draft, task)) {
    if (endedBadly(manager)) draft.put(reopenAfresh(manager, draft));
    else if (manager.delegation !== undefined) {
      await moveTask(draft, { ...advance(manager, "integrate"), landing: undefined });
    }
  }
}
