import { z } from "zod";
import { Commit } from "../../protocol/task.ts";
import { goalPartition } from "../ids.ts";
import { sortable, type Table } from "../table.ts";

/**
 * What a goal's tasks share. Every commit that changes one of them also writes this row, so its
 * version guards the whole goal.
 */
export const Goal = z.object({
  id: z.string(),
  repo: z.string(),
  base: Commit,
  /** The last commit known to have landed on the integration ref. */
  tip: Commit,
  branch: z.string().optional(),
  refPrefix: z.string(),
  /** Set once a read-only beat may have put commits on the shelf. */
  shelved: z.literal(true).optional(),
  harness: z.string(),
  requester: z.string(),
  createdAt: z.number(),
  /** Set while all its tasks are final. */
  endedAt: z.number().optional(),
  /** The number of its latest batch of events. */
  sequence: z.number(),
  budget: z.object({
    cap: z.number().int(),
    /** By beats that have ended. */
    spent: z.number().int(),
    /** The allowances of live beats. */
    lent: z.number().int(),
  }),
});
export type Goal = z.infer<typeof Goal>;

export const OPEN_GOALS = { index: "agenda", partition: "goals#open" } as const;
export const ENDED_GOALS = { index: "agenda", partition: "goals#ended" } as const;
export const ALL_GOALS = { index: "catalog", partition: "goals" } as const;

export const Goals: Table<Goal> = {
  schema: Goal,
  key: (id) => ({ pk: goalPartition(id), sk: "goal" }),
  id: (goal) => goal.id,
  indexes: ({ id, createdAt, endedAt }) => ({
    agenda: {
      partition: (endedAt === undefined ? OPEN_GOALS : ENDED_GOALS).partition,
      sort: `${sortable(endedAt ?? createdAt)}#${id}`,
    },
    catalog: { partition: ALL_GOALS.partition, sort: `${sortable(createdAt)}#${id}` },
  }),
};
