import type { Task } from "../../ledger/rows/task.ts";
import { employeeNamed } from "../org/org.ts";
import type { GoalState } from "../work/goal-state.ts";
import { advance, isFinal } from "../work/transitions.ts";
import { managerOf } from "./chart.ts";

/**
 * A terminated employee's task goes to their manager, with its work so far. With no manager, it is
 * held once it is due. One that is being verified or landed needs nobody, unless it comes back.
 */
export function handOver(task: Task, { org }: GoalState): Task | undefined {
  if (isFinal(task) || !["plan", "work", "integrate"].includes(task.step)) return undefined;
  if (task.assignee === undefined || employeeNamed(org, task.assignee) !== undefined)
    return undefined;
  const manager = managerOf(org, task.assignee);
  if (manager === undefined) return task.beat === undefined ? undefined : advance(task, task.step);
  return { ...(task.hold ? task : advance(task, task.step)), assignee: manager.name };
}
