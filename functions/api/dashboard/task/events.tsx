import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Event } from "../../../../shared/protocol/events.ts";
import type { TaskView } from "../../../../shared/protocol/task.ts";
import { taskPath } from "../data/paths.ts";
import { CitedMark } from "../learning/citations.tsx";
import { Card } from "../parts/page.tsx";
import { Loaded } from "../parts/states.tsx";
import type { Tone } from "../parts/status.tsx";
import { Prose } from "../parts/text.tsx";
import { useEvents } from "./history.ts";
import { Moment } from "./moment.tsx";

const TONES: [RegExp, Tone][] = [
  [/\.(failed|rejected|faulted|denied)$/, "bad"],
  [/\.(held|flagged|flaky|warning|reached|requested|returned)$/, "warn"],
  [/\.(done|verified|passed|accepted|approved|published|merged)$/, "good"],
];

export function EventsTab({ task }: { task: TaskView }): ReactNode {
  return (
    <Card title="Events" aside="Newest first">
      <Loaded reading={useEvents(task)}>
        {({ events }) => <Feed events={events.toReversed()} of={task.id} />}
      </Loaded>
    </Card>
  );
}

function Feed({ events, of }: { events: Event[]; of: string }): ReactNode {
  if (events.length === 0) return <p className="muted">Nothing has happened to it yet.</p>;
  return (
    <ol className="feed">
      {events.map(({ id, type, at, task, label, message, detail = message }) => (
        <li key={id} className={TONES.find(([pattern]) => pattern.test(type))?.[1] ?? "idle"}>
          <p className="spread">
            <span>
              <CitedMark event={id} />
              <strong>{type.replace(".", " ")}</strong>{" "}
              {task !== of && <Link href={taskPath(task)}>{label}</Link>}
            </span>
            <Moment at={at} />
          </p>
          <Prose text={detail} />
        </li>
      ))}
    </ol>
  );
}
