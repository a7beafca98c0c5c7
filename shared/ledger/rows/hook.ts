import * as z from "zod";
import { Identity } from "../../protocol/commits.ts";
import { HookView } from "../../protocol/threads.ts";
import { FORMAT_4_SERVICE, withTextId } from "../format-4.ts";
import { sortable, type Table } from "../table.ts";

const Repository = z.object({ id: z.number(), fullName: z.string() });
export type Repository = z.infer<typeof Repository>;

/** `number` is the thread's id. */
const FromPerson = {
  number: z.string(),
  sender: z.string(),
  senderIdentity: Identity.optional(),
  at: z.number(),
};

/** What a delivery says. It may be late or out of order, so its service is asked how things are. */
export const HookEvent = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("installed"), repositories: z.array(Repository) }),
  z.object({ kind: z.literal("labeled"), ...FromPerson }),
  z.object({
    kind: z.literal("commented"),
    ...FromPerson,
    onPull: z.boolean(),
    text: z.string(),
    /** It counts without a command too, while its thread's goal is open. */
    isReply: z.boolean().optional(),
    /** Its own id, at a service that must be asked whom it is for. */
    comment: z.string().optional(),
    pictures: z.array(z.object({ name: z.string(), url: z.string() })).optional(),
    /** For a comment on a line. */
    place: z.string().optional(),
    /** The review that it is part of. */
    review: z.number().optional(),
  }),
  z.object({ kind: z.literal("reviewed"), ...FromPerson, review: z.number() }),
  /** A pull request, a branch or its checks have changed. Or else only the repository has. */
  z.object({
    kind: z.literal("stirred"),
    branches: z.array(z.string()),
    /** For a push to a pull request: the commit that it has now. */
    head: z.string().optional(),
  }),
  /** A payload for a routine. No service is behind it. */
  z.object({
    kind: z.literal("alerted"),
    routine: z.string(),
    history: z.string(),
    text: z.string(),
  }),
]);
export type HookEvent = z.infer<typeof HookEvent>;
export type HookEventOf<Kind extends HookEvent["kind"]> = Extract<HookEvent, { kind: Kind }>;

/** One webhook delivery. It has its signal until that has been acted on. */
const Hook = HookView.omit({ receivedAt: true, repository: true }).extend({
  receivedAt: z.number(),
  /** A hash of what the event itself is, whichever delivery brings it. */
  identity: z.string(),
  repository: Repository.optional(),
  installation: z.number().optional(),
  /** The id of the repository's own webhook, if that is what sent it. */
  webhook: z.number().optional(),
  signal: HookEvent.optional(),
});
export type Hook = z.infer<typeof Hook>;

/** However small an age `gc` is given. No service delivers again by itself after as long. */
export const DELIVERY_KEPT_MS = 30 * 86_400_000;

export const ALL_HOOKS = { index: "catalog", partition: "hooks" } as const;

export const Hooks: Table<Hook> = {
  schema: Hook,
  key: (id) => ({ pk: `hook#${id}`, sk: "hook" }),
  id: (hook) => hook.id,
  indexes: ({ id, receivedAt }) => ({
    catalog: { partition: ALL_HOOKS.partition, sort: `${sortable(receivedAt)}#${id}` },
  }),
  migrations: {
    5: (row) => ({
      ...row,
      service: FORMAT_4_SERVICE,
      signal: row.signal && withTextId(row.signal, "number"),
    }),
  },
};

const SeenEvent = z.object({
  identity: z.string(),
  delivery: z.string(),
  /** From then on, the same identity is a new event. */
  until: z.number().optional(),
});

export const SeenEvents: Table<z.infer<typeof SeenEvent>> = {
  schema: SeenEvent,
  key: (identity) => ({ pk: `hook#${identity}`, sk: "event" }),
  id: (event) => event.identity,
};
