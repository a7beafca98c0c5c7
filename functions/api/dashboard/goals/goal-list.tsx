import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import type { GoalSummary } from "../../../../shared/protocol/org.ts";
import { taskPath } from "../data/paths.ts";
import { Meter, SpendMeter } from "../parts/meter.tsx";
import { Caveats, StatusBadge } from "../parts/status.tsx";
import { When } from "../parts/time.tsx";

export function GoalList({ goals }: { goals: GoalSummary[] }): ReactNode {
  return (
    <ul className="rows">
      {goals.map((goal) => (
        <li key={goal.id}>
          <GoalRow goal={goal} />
        </li>
      ))}
    </ul>
  );
}

function GoalRow({ goal }: { goal: GoalSummary }): ReactNode {
  const { id, title, repo, assignee, createdAt, tasksDone, tasksTotal, spentUsd, budgetUsd } = goal;
  return (
    <Link href={taskPath(id)} className="goal-row">
      <span className="stack">
        <strong>{title}</strong>
        <span className="meta">
          <code>{id}</code>
          <span>{repo}</span>
          {assignee && <span>{assignee}</span>}
          <When at={createdAt} />
          <Caveats task={goal} />
        </span>
      </span>
      <StatusBadge status={goal.status} />
      <span className="stack gauge">
        {tasksTotal > 0 && (
          <>
            {tasksDone} of {tasksTotal} done
            <Meter share={tasksDone / tasksTotal} tone="good" />
          </>
        )}
      </span>
      <span className="stack gauge">
        {formatUsd(spentUsd)} of {formatUsd(budgetUsd)}
        <SpendMeter spent={spentUsd} cap={budgetUsd} />
      </span>
    </Link>
  );
}
