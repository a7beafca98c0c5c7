import type { ReactNode } from "react";
import type { TaskView } from "../../../../shared/protocol/task.ts";
import { Command } from "../parts/text.tsx";

/** Where the work of an ended task, and of its tasks, is if it did not land. */
export function KeptEdits({ task }: { task: TaskView }): ReactNode {
  const kept = [task, ...task.tasks].filter(({ keptAt }) => keptAt !== undefined);
  const { base, remote } = task;
  return kept.map(({ id, label, keptAt }) => (
    <div key={id} className="stack">
      <p>{id === task.id ? "Any edits that it made" : `Any edits of ${label}`} are kept in git:</p>
      {remote && <Command text={`git fetch origin ${keptAt}:${keptAt}`} />}
      <Command text={`git diff ${base.slice(0, 10)} ${keptAt}`} />
    </div>
  ));
}

export function hasKeptEdits({ status, keptAt, tasks }: TaskView): boolean {
  const endedBadly = status === "failed" || status === "cancelled";
  return endedBadly && (keptAt !== undefined || tasks.some((task) => task.keptAt !== undefined));
}
