import * as z from "zod";
import { Phase } from "../../protocol/services.ts";
import { FORMAT_4_SERVICE, withTextId } from "../format-4.ts";
import { goalPartition } from "../ids.ts";
import type { Table } from "../table.ts";

/** An issue, a pull request or another thread at a service. */
const Thread = z.object({
  id: z.string(),
  /** Its latest goal. */
  goal: z.string().optional(),
  /** When the latest event that started or steered one happened. An older one is overtaken. */
  at: z.number(),
  /** The identity of the event that started it. */
  cause: z.string().optional(),
  /** A goal is being made of it, which may have missed a reply that comes before this time. */
  startingUntil: z.number().optional(),
  /** Set while it has been asked for its repository: the request that waits for the answer. */
  asked: z.string().optional(),
});
export type Thread = z.infer<typeof Thread>;

/** `home` is its repository, or at a tracker that is no forge, `@` and the service. */
export function threadKey(home: string, thread: string): string {
  return `${home}/${thread}`;
}

export const Threads: Table<Thread> = {
  schema: Thread,
  key: (id) => ({ pk: `thread#${id}`, sk: "thread" }),
  id: (thread) => thread.id,
};

/** What a goal's thread and pull request show. Only the holder of its lease may change them. */
const SyncRecord = z.object({
  goal: z.string(),
  lease: z.object({ holder: z.string(), until: z.number() }).optional(),
  comment: z.string().optional(),
  /** Hashes of the status comment, of our part of the description, and of how the goal stood. */
  shown: z.object({ comment: z.string(), pull: z.string(), stage: z.string() }).partial(),
  editedAt: z.number(),
  /** The latest milestone that its thread may have been shown, and how many there have been. */
  milestone: z
    .object({
      digest: z.string(),
      phase: Phase,
      previous: Phase.optional(),
      count: z.number(),
      isShown: z.boolean().optional(),
      memo: z.string().optional(),
    })
    .optional(),
  /** The address of the pull request that its ticket has been given. */
  linked: z.string().optional(),
  /** The commits of its pull request and of the base, and when the two were first seen. */
  tips: z.object({ head: z.string(), base: z.string(), at: z.number() }).optional(),
  /** The latest commit that has our check. */
  checked: z.string().optional(),
  /** A hash of the latest trouble that the goal was told of, so that it is told once. */
  complaint: z.string().optional(),
  /** While its pull request is open: its repository, and its base branch. */
  watching: z.object({ repo: z.string(), base: z.string() }).optional(),
});
export type SyncRecord = z.infer<typeof SyncRecord>;

export function pullsOnto(repo: string, base: string): { index: "agenda"; partition: string } {
  return { index: "agenda", partition: `pulls#${repo}#${base}` };
}

export const SyncRecords: Table<SyncRecord> = {
  schema: SyncRecord,
  key: (goal) => ({ pk: goalPartition(goal), sk: "bulletin" }),
  id: (record) => record.goal,
  indexes: ({ goal, watching }) =>
    watching
      ? { agenda: { partition: pullsOnto(watching.repo, watching.base).partition, sort: goal } }
      : {},
  migrations: { 5: (row) => withTextId(row, "comment") },
};

/** A time that the org keeps about a service: the end of a rate limit, or a webhook's next sweep. */
const ServiceTimer = z.object({
  service: z.string(),
  id: z.string(),
  until: z.number(),
  since: z.number().optional(),
  /** Of the threads that changed at `since` itself, the number of the last that has been read. */
  after: z.number().optional(),
  /** For a renewal: why it last failed. `since` is then when it first did. */
  trouble: z.string().optional(),
});
export type ServiceTimer = z.infer<typeof ServiceTimer>;

export const ServiceTimers: Table<ServiceTimer> = {
  schema: ServiceTimer,
  key(id) {
    const [service = "", ...rest] = id.split("/");
    return { pk: service, sk: `mark#${rest.join("/")}` };
  },
  id: ({ service, id }) => `${service}/${id}`,
  migrations: { 5: (row) => ({ ...row, service: FORMAT_4_SERVICE }) },
};
