import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import type { TaskView } from "../../../../shared/protocol/task.ts";
import { clip, firstLine } from "../../../../shared/protocol/text.ts";
import { RaiseGoal } from "../actions/raise.tsx";
import { Cancel, Retry } from "../actions/steer.tsx";
import { type Tab, taskPath } from "../data/paths.ts";
import { useRefreshOn } from "../data/refresh.ts";
import { DiffTab } from "../diff/diff.tsx";
import { LogTab } from "../log/log.tsx";
import { Page } from "../parts/page.tsx";
import { Loaded } from "../parts/states.tsx";
import { Caveats, StatusBadge } from "../parts/status.tsx";
import { When } from "../parts/time.tsx";
import { EventsTab } from "./events.tsx";
import { useTask } from "./history.ts";
import { TaskNeeds } from "./needs.tsx";
import { SummaryTab } from "./summary.tsx";

const TITLE_CHARACTERS = 140;

const TABS: { tab?: Tab; name: string; View(props: { task: TaskView }): ReactNode }[] = [
  { name: "Conversation", View: SummaryTab },
  { tab: "diff", name: "Diff", View: DiffTab },
  { tab: "log", name: "Log", View: LogTab },
  { tab: "events", name: "Events", View: EventsTab },
];

/** A goal is a task too, so one page serves both. */
export function TaskPage({ id, tab }: { id: string; tab?: string }): ReactNode {
  const reading = useTask(id);
  if (reading.data !== undefined) return <Task task={reading.data} tab={tab} />;
  return (
    <Page title={id} trail={<Link href="/goals">Goals</Link>}>
      <div className="card">
        <Loaded reading={reading}>{() => null}</Loaded>
      </div>
    </Page>
  );
}

function Task({ task, tab }: { task: TaskView; tab?: string }): ReactNode {
  const stands = [task, ...task.tasks].map(({ status, running, hold }) => [
    status,
    running,
    hold?.next,
  ]);
  useRefreshOn(JSON.stringify([task.moving, stands]));
  const title = task.id === task.goal ? clip(firstLine(task.intent), TITLE_CHARACTERS) : task.label;
  const shown = TABS.find((one) => one.tab === tab) ?? TABS[0];
  return (
    <Page
      title={title}
      trail={<Trail task={task} />}
      about={<About task={task} />}
      actions={<Steering task={task} />}
    >
      <TaskNeeds task={task} />
      <nav className="tabs" aria-label="Views">
        {TABS.map((one) => (
          <Link
            key={one.name}
            href={taskPath(task.id, one.tab)}
            aria-current={one === shown ? "page" : undefined}
          >
            {one.name}
          </Link>
        ))}
      </nav>
      {shown && <shown.View task={task} />}
    </Page>
  );
}

function Trail({ task: { id, goal, parent = goal } }: { task: TaskView }): ReactNode {
  const above = [...new Set([goal, parent])].filter((one) => one !== id);
  return (
    <>
      <Link href="/goals">Goals</Link>
      {above.map((one) => (
        <span key={one}>
          <ChevronRight />
          <Link href={taskPath(one)}>{one}</Link>
        </span>
      ))}
      <span>
        <ChevronRight />
        {id}
      </span>
    </>
  );
}

function About({ task }: { task: TaskView }): ReactNode {
  return (
    <>
      <StatusBadge status={task.status} />
      <Caveats task={task} />
      <span className="meta">
        <span>
          {formatUsd(task.spentUsd)}
          {task.id === task.goal && ` of ${formatUsd(task.budgetUsd)}`}
        </span>
        <span>{task.assignee ?? "any engineer"}</span>
        <When at={task.createdAt} />
      </span>
    </>
  );
}

function Steering({ task }: { task: TaskView }): ReactNode {
  const { id, goal, status, experiment, cannotRetry } = task;
  if (status === "done" || cannotRetry !== undefined) return null;
  if (status === "failed" || status === "cancelled") return <Retry id={id} />;
  return (
    <>
      {id === goal && experiment === undefined && <RaiseGoal goal={task} />}
      <Cancel id={id} />
    </>
  );
}
