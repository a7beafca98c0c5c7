import { type ReactNode, useRef, useState } from "react";
import { Link } from "wouter";
import { readAll } from "../../../../shared/protocol/client.ts";
import type { MessageView } from "../../../../shared/protocol/message.ts";
import type { TaskView } from "../../../../shared/protocol/task.ts";
import { taskPath } from "../data/paths.ts";
import { type Loadable, useRead, whileMoving } from "../data/read.ts";
import { Card } from "../parts/page.tsx";
import { Loaded } from "../parts/states.tsx";
import { useBeats, useEvents, useLabels } from "../task/history.ts";
import { AtWork } from "./at-work.tsx";
import { Composer } from "./composer.tsx";
import { type Entry, entriesOf } from "./entries.ts";
import { EventTurn } from "./happened.tsx";
import { MessageTurn, RequestTurn } from "./said.tsx";
import { useForesight } from "./use-foresight.ts";

/** Of a long conversation, only this many of the latest events start unfolded. */
const LATEST = 12;
const LIVE_LOGS = 3;

export function Conversation({ task }: { task: TaskView }): ReactNode {
  const [events, messages] = [useEvents(task), useMessages(task)];
  const foresight = useForesight(task);
  const box = useRef<HTMLTextAreaElement>(null);
  const shortcut = foresight && (
    <button type="button" className="link" onClick={() => box.current?.focus()}>
      Write a message
    </button>
  );
  return (
    <Card title="Conversation" aside={shortcut}>
      <Loaded reading={events}>
        {({ ofGoal }) => (
          <Loaded reading={messages}>
            {(said) => <Turns task={task} entries={entriesOf(task.id, ofGoal, said)} />}
          </Loaded>
        )}
      </Loaded>
      {foresight && <Composer task={task} foresight={foresight} box={box} />}
    </Card>
  );
}

function useMessages(task: TaskView): Loadable<MessageView[]> {
  const params = { id: task.goal };
  return useRead(
    ["messages", task.goal],
    (api) => readAll((cursor) => api.listMessages({ params, query: { cursor, limit: 100 } })),
    whileMoving(task),
  );
}

function Turns({ task, entries }: { task: TaskView; entries: Entry[] }): ReactNode {
  const beats = useBeats(task).data ?? [];
  const labelOf = useLabels(task);
  // Chosen once, so that nothing folds away while it is being read.
  const [from, setFrom] = useState(entries.length > 2 * LATEST ? entries.length - LATEST : 0);
  const folded = entries.slice(0, from).filter(isFoldable);
  const linkTo = (id: string): ReactNode =>
    id !== task.id && (
      <>
        · <Link href={taskPath(id)}>{labelOf(id)}</Link>
      </>
    );
  return (
    <ol className="turns">
      <RequestTurn task={task} />
      {entries.map((entry) => {
        if (entry === folded[0]) {
          return (
            <li key="folded">
              <button type="button" className="link" onClick={() => setFrom(0)}>
                Show {folded.length} earlier results and verdicts
              </button>
            </li>
          );
        }
        if (folded.includes(entry)) return null;
        if ("message" in entry) {
          const { message } = entry;
          const addressee = linkTo(message.task);
          return <MessageTurn key={message.number} message={message} addressee={addressee} />;
        }
        const { event } = entry;
        const beat = beats.find(({ id }) => id === event.beat);
        const subject = linkTo(event.task);
        return <EventTurn key={event.id} event={event} task={task} beat={beat} subject={subject} />;
      })}
      {beats
        .filter(({ outcome }) => outcome === undefined)
        .map((beat, at) => (
          <AtWork
            key={beat.id}
            beat={beat}
            subject={linkTo(beat.task)}
            showsSteps={at < LIVE_LOGS}
          />
        ))}
    </ol>
  );
}

function isFoldable(entry: Entry): boolean {
  return "event" in entry && entry.event.type.startsWith("work.");
}
