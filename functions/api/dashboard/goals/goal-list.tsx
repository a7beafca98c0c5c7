import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import type { GoalSummary } from "../../../../shared/protocol/org.ts";
import { clip, firstLine } from "../../../../shared/protocol/text.ts";
import { taskPath } from "../data/paths.ts";
import { Meter, SpendMeter } from "../parts/meter.tsx";
import { Caveats, StatusBadge } from "../parts/status.tsx";
import { When } from "../parts/time.tsx";

const REASON_CHARACTERS = 200;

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

function Latest({ goal: { status, createdAt, finishedAt } }: { goal: GoalSummary }): ReactNode {
  const finished = status === "in_review" ? "verified" : "ended";
  return (
    <span>
      {finishedAt ? finished : "submitted"} <When at={finishedAt ?? createdAt} />
    </span>
  );
}

/** Why it is held, or why it ended with no change. */
function Reason({ goal: { status, hold, reason, noChange } }: { goal: GoalSummary }): ReactNode {
  const why = status === "done" ? noChange : (hold?.detail ?? reason);
  return why && <span className="reason">{clip(firstLine(why), REASON_CHARACTERS)}</span>;
}

function GoalRow({ goal }: { goal: GoalSummary }): ReactNode {
  const { id, title, repo, assignee, tasksDone, tasksTotal, spentUsd, budgetUsd } = goal;
  return (
    <Link href={taskPath(id)} className="goal-row">
      <span className="stack">
        <strong>{title}</strong>
        <span className="meta">
          <code>{id}</code>
          <span>{repo}</span>
          {assignee && <span>{assignee}</span>}
          <Latest goal={goal} />
          <Caveats task={goal} />
        </span>
        <Reason goal={goal} />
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
