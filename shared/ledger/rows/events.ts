import * as z from "zod";
import { goalPartition } from "../ids.ts";
import { sortable, type Table } from "../table.ts";

const StoredEvent = z.object({
  type: z.string(),
  task: z.string(),
  label: z.string(),
  message: z.string(),
  detail: z.string().optional(),
  hold: z.string().optional(),
  beat: z.string().optional(),
});
export type StoredEvent = z.infer<typeof StoredEvent>;

/** The events of one commit. A goal's batches are numbered without gaps, and the org's by time. */
export const EventBatch = z.object({
  goal: z.string(),
  sequence: z.number(),
  at: z.number(),
  events: z.array(StoredEvent),
});
export type EventBatch = z.infer<typeof EventBatch>;

export const FEED = { index: "catalog", partition: "events" } as const;

export function batchId(goal: string, sequence: number): string {
  return `${goal}_${sortable(sequence, 8)}`;
}

export const EventBatches: Table<EventBatch> = {
  schema: EventBatch,
  key: (id) => ({ pk: goalPartition(id), sk: `events#${id}` }),
  id: ({ goal, sequence }) => batchId(goal, sequence),
  indexes: ({ goal, sequence, at }) => ({
    catalog: { partition: FEED.partition, sort: `${sortable(at)}#${batchId(goal, sequence)}` },
  }),
};
