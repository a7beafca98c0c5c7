import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import { countDone, type TaskSummary } from "../../../../shared/protocol/task.ts";
import { taskPath } from "../data/paths.ts";
import { Graph } from "../graph/graph.tsx";
import { Card } from "../parts/page.tsx";
import { StatusIcon, toneOf } from "../parts/status.tsx";

export function TaskGraph({ tasks }: { tasks: TaskSummary[] }): ReactNode {
  const { tasksDone, tasksTotal } = countDone(tasks);
  const labelOf = (id: string): string => tasks.find((task) => task.id === id)?.label ?? id;
  return (
    <Card title="Tasks" aside={`${tasksDone} of ${tasksTotal} done`}>
      <Graph
        nodes={tasks.map((task) => ({ ...task, after: task.dependsOn }))}
        directions={["LR", "TB"]}
      >
        {({ id, label, status, attempts, spentUsd, after }) => (
          <Link href={taskPath(id)} className={`node ${toneOf(status)}`}>
            <span className="node-name">
              <StatusIcon status={status} />
              <strong>{label}</strong>
            </span>
            <span className="spread">
              <span>
                {status}
                {attempts > 1 && `, try ${attempts}`}
              </span>
              {spentUsd > 0 && <span>{formatUsd(spentUsd)}</span>}
            </span>
            {after.length > 0 && (
              <span className="unseen">after {after.map(labelOf).join(", ")}</span>
            )}
          </Link>
        )}
      </Graph>
    </Card>
  );
}
