import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import {
  hasEnded,
  type PlanEntry,
  type TaskSummary,
  type TaskView,
} from "../../../../shared/protocol/task.ts";
import { taskPath } from "../data/paths.ts";
import { Loaded } from "../parts/states.tsx";
import { StatusBadge } from "../parts/status.tsx";
import { Prose } from "../parts/text.tsx";
import { useTask } from "./history.ts";

/** A longer plan starts folded, unless it is to be approved. */
const LISTED = 8;

/** What whoever approves a manager's plan agrees to. */
export function PendingPlan({ manager }: { manager: string }): ReactNode {
  const isOpen = (task: PlannedTask): boolean => !hasEnded(task);
  return (
    <Loaded reading={useTask(manager)}>
      {(task) => <Plan manager={task} picks={isOpen} isOpen={true} />}
    </Loaded>
  );
}

type PlannedTask = TaskSummary & PlanEntry;

interface PlanProps {
  manager: TaskView;
  /** A manager may plan several times. */
  picks(task: PlannedTask): boolean;
  isOpen: boolean;
}

export function Plan({ manager, picks, isOpen }: PlanProps): ReactNode {
  const byId = new Map(manager.tasks.map((task) => [task.id, task]));
  const labelOf = (id: string): string => byId.get(id)?.label ?? id;
  const tasks = manager.plan
    .flatMap((entry) => {
      const task = byId.get(entry.id);
      return task ? { ...task, ...entry } : [];
    })
    .filter(picks);
  if (tasks.length === 0) return null;
  const list = (
    <ol className="plan" aria-label="Plan">
      {tasks.map(({ id, label, status, assignee, dependsOn, intent, criteria }) => (
        <li key={id}>
          <details className="fold" open={isOpen}>
            <summary>
              <ChevronRight />
              <span>
                <strong>{label}</strong>{" "}
                {dependsOn.length > 0 && (
                  <span className="muted">after {dependsOn.map(labelOf).join(", ")}</span>
                )}
              </span>
              <StatusBadge status={status} />
            </summary>
            <Prose text={intent} />
            <Criteria criteria={criteria} />
            <p className="meta">
              <span>for {assignee ?? "any engineer"}</span>
              <Link href={taskPath(id)}>Open {id}</Link>
            </p>
          </details>
        </li>
      ))}
    </ol>
  );
  if (isOpen || tasks.length <= LISTED) return list;
  return (
    <details className="fold">
      <summary>
        <ChevronRight />
        List the tasks
      </summary>
      {list}
    </details>
  );
}

export function Criteria({ criteria }: { criteria: string[] }): ReactNode {
  if (criteria.length === 0) return null;
  return (
    <ul className="bullets" aria-label="Criteria">
      {[...new Set(criteria)].map((criterion) => (
        <li key={criterion}>{criterion}</li>
      ))}
    </ul>
  );
}
