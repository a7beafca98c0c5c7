import { isWithin } from "../../../../shared/ledger/ids.ts";
import { readAll, readEvents } from "../../../../shared/protocol/client.ts";
import type { Event } from "../../../../shared/protocol/events.ts";
import type { BeatView, TaskView } from "../../../../shared/protocol/task.ts";
import { type Loadable, useRead, whileMoving } from "../data/read.ts";

const limit = 100;

export function useTask(id: string): Loadable<TaskView> {
  return useRead(["task", id], (api) => api.getTask({ params: { id } }), whileMoving);
}

/** The beats of the task and of those below it, in the order in which they began. */
export function useBeats(task: TaskView): Loadable<BeatView[]> {
  const params = { id: task.id };
  const events = useEvents(task).data?.events ?? [];
  const reading = useRead(
    ["beats", task.id],
    async (api) => {
      const beats = await readAll((cursor) => api.listBeats({ params, query: { cursor, limit } }));
      return beats.sort((a, b) => a.startedAt.localeCompare(b.startedAt));
    },
    whileMoving(task),
  );
  if (reading.data === undefined) return reading;
  return { ...reading, data: reading.data.map((beat) => withOldRejection(beat, events)) };
}

/** Format 4 tells of a rejection only in an event, which has the time of the beat's end. */
function withOldRejection(one: BeatView, events: Event[]): BeatView {
  const isRejected =
    one.outcome === "verified" &&
    events.some(
      ({ type, task, at, beat }) =>
        type === "work.rejected" && !beat && task === one.task && at === one.endedAt,
    );
  return isRejected ? { ...one, outcome: "rejected" } : one;
}

interface History {
  /** Those of the task and of those below it. */
  events: Event[];
  ofGoal: Event[];
  cursor?: string;
}

/** Only new events are read. */
export function useEvents(task: TaskView): Loadable<History> {
  return useRead<History>(
    ["events", task.id],
    async (api, last) => {
      const { items, cursor } = await readEvents(
        (from) => api.events({ query: { goal: task.goal, cursor: from, limit } }),
        last?.cursor,
      );
      const ofGoal = [...(last?.ofGoal ?? []), ...items];
      return { events: ofGoal.filter((event) => isWithin(event.task, task.id)), ofGoal, cursor };
    },
    whileMoving(task),
  );
}

/** Gives a task's label by its id. Only events name those below its children. */
export function useLabels(task: TaskView): (id: string) => string {
  const events = useEvents(task).data?.ofGoal ?? [];
  const labels = new Map(events.map((event) => [event.task, event.label]));
  return (id) => labels.get(id) ?? id;
}
