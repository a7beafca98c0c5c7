import { z } from "zod";
import { goalPartition } from "../ids.ts";
import type { Table } from "../table.ts";

/** An issue or a pull request, as `<repository>/<number>`. */
const Thread = z.object({
  id: z.string(),
  /** Its latest goal. */
  goal: z.string().optional(),
  /** When the latest event that started or steered one happened. An older one is overtaken. */
  at: z.number(),
  /** The identity of the event that started it. */
  cause: z.string().optional(),
});
export type Thread = z.infer<typeof Thread>;

export const Threads: Table<Thread> = {
  schema: Thread,
  key: (id) => ({ pk: `thread#${id}`, sk: "thread" }),
  id: (thread) => thread.id,
};

/** What GitHub has been told of a goal. Only the holder of its lease may tell it more. */
const Bulletin = z.object({
  goal: z.string(),
  lease: z.object({ holder: z.string(), until: z.number() }).optional(),
  comment: z.number().optional(),
  /** Hashes of the status comment, of our part of the description, and of how the goal stood. */
  shown: z.object({ comment: z.string(), pull: z.string(), stage: z.string() }).partial(),
  editedAt: z.number(),
  /** The latest commit that has our check. */
  checked: z.string().optional(),
  /** A hash of the latest trouble that the goal was told of, so that it is told once. */
  complaint: z.string().optional(),
  /** While its pull request is open: its repository, and its base branch. */
  watching: z.object({ repo: z.string(), base: z.string() }).optional(),
});
export type Bulletin = z.infer<typeof Bulletin>;

export function pullsOnto(repo: string, base: string): { index: "agenda"; partition: string } {
  return { index: "agenda", partition: `pulls#${repo}#${base}` };
}

export const Bulletins: Table<Bulletin> = {
  schema: Bulletin,
  key: (goal) => ({ pk: goalPartition(goal), sk: "bulletin" }),
  id: (bulletin) => bulletin.goal,
  indexes: ({ goal, watching }) =>
    watching
      ? { agenda: { partition: pullsOnto(watching.repo, watching.base).partition, sort: goal } }
      : {},
};

/** A time that the org keeps about GitHub: the end of a rate limit, or a webhook's next sweep. */
const Mark = z.object({ id: z.string(), until: z.number(), since: z.number().optional() });
export type Mark = z.infer<typeof Mark>;

export const Marks: Table<Mark> = {
  schema: Mark,
  key: (id) => ({ pk: "github", sk: `mark#${id}` }),
  id: (mark) => mark.id,
};
