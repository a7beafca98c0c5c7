import * as z from "zod";
import {
  type Answer,
  type Arrival,
  CHATTER,
  eventTime,
  malformed,
  NOT_HANDLED,
  type Reading,
} from "../connector/door.ts";
import { isNamed } from "../connector/names.ts";
import type { Refusal } from "../kernel/core/refusal.ts";
import type { LinearSettings } from "../protocol/linear.ts";
import { replySignal } from "../tickets/delivery.ts";
import { isOurs } from "./comment-ids.ts";
import { uploadsIn } from "./uploads.ts";

const Id = z.string().regex(/^[\w-]{1,100}$/);
const Word = z.string().regex(/^\w{1,60}$/);

const Kind = z.object({ type: Word, action: Word });

const IssueEvent = z.object({
  action: z.string(),
  createdAt: z.string(),
  actor: z.object({ id: Id, type: z.string().default("user") }).nullish(),
  data: z.object({
    id: Id,
    updatedAt: z.string(),
    labels: z.array(z.object({ id: z.string(), name: z.string() })).default([]),
    assigneeId: z.string().nullish(),
    delegateId: z.string().nullish(),
  }),
  /** It has only the fields that changed. One that was empty is null. */
  updatedFrom: z
    .object({
      labelIds: z.array(z.string()).nullish(),
      assigneeId: z.string().nullish(),
      delegateId: z.string().nullish(),
      teamId: z.string().nullish(),
    })
    .nullish(),
});
type IssueEvent = z.infer<typeof IssueEvent>;

const CommentEvent = z.object({
  actor: z.object({ type: z.string().default("user") }).nullish(),
  data: z.object({
    id: Id,
    createdAt: z.string(),
    body: z.string(),
    issueId: Id.nullish(),
    userId: Id.nullish(),
    externalUserId: z.string().nullish(),
    botActor: z.unknown().optional(),
  }),
});
type CommentEvent = z.infer<typeof CommentEvent>;

const NO_PERSON: Reading = { reason: "It is a bot's or an integration's doing." };

export function readEvent(
  payload: unknown,
  settings: LinearSettings,
  now: number,
): Omit<Arrival, "id"> | Answer | Refusal {
  const kind = Kind.safeParse(payload);
  if (!kind.success) return malformed("an event of Linear's", kind.error);
  const event = `${kind.data.type}.${kind.data.action}`;
  if (event === "Issue.create" || event === "Issue.update") {
    const { success, data, error } = IssueEvent.safeParse(payload);
    if (success && !touchesMarks(data)) return CHATTER;
    return success ? { event, ...readIssue(data, settings, now) } : malformed(event, error);
  }
  if (event !== "Comment.create") return { event, ...NOT_HANDLED };
  const { success, data, error } = CommentEvent.safeParse(payload);
  return success ? { event, ...readComment(data, settings, now) } : malformed(event, error);
}

/** Any label or assignee counts, since the record is how a person finds a wrong name. */
function touchesMarks({ action, data, updatedFrom }: IssueEvent): boolean {
  const { labelIds, assigneeId, delegateId } = updatedFrom ?? {};
  return action === "create"
    ? data.labels.length > 0 || Boolean(data.assigneeId ?? data.delegateId)
    : [labelIds, assigneeId, delegateId].some((before) => before !== undefined);
}

function readIssue(event: IssueEvent, settings: LinearSettings, now: number): Reading {
  const { actor, data, createdAt } = event;
  if (!gainedLabel(event, settings) && !wasGiven(event, settings))
    return { reason: `It neither adds the label ${settings.label} nor names \`linear.assignee\`.` };
  if (actor?.type !== "user") return NO_PERSON;
  const at = eventTime(Date.parse(createdAt), now);
  return {
    identity: `labeled ${data.id} ${data.updatedAt}`,
    signal: { kind: "labeled", number: data.id, sender: actor.id, at },
  };
}

function gainedLabel({ action, data, updatedFrom }: IssueEvent, settings: LinearSettings): boolean {
  const labels = data.labels.filter(({ name }) => isNamed(name, settings.label));
  if (action === "create") return labels.length > 0;
  const before = updatedFrom?.labelIds;
  // In another team, the same label can have another id.
  if (before === undefined || updatedFrom?.teamId !== undefined) return false;
  return labels.some(({ id }) => !before?.includes(id));
}

function wasGiven(
  { action, data, updatedFrom }: IssueEvent,
  { assignee }: LinearSettings,
): boolean {
  return (["assigneeId", "delegateId"] as const).some(
    (field) =>
      assignee !== undefined &&
      data[field] === assignee &&
      (action === "create" || updatedFrom?.[field] !== undefined),
  );
}

function readComment(
  { actor, data }: CommentEvent,
  settings: LinearSettings,
  now: number,
): Reading {
  const { id, body, issueId, userId } = data;
  if (isOurs(id)) return { reason: "It is Downbeat's own comment." };
  if (!issueId) return { reason: "It is not on an issue." };
  if (!userId || data.botActor || data.externalUserId || (actor && actor.type !== "user"))
    return NO_PERSON;
  const from = { number: issueId, sender: userId, at: eventTime(Date.parse(data.createdAt), now) };
  const signal = { ...replySignal(from, body, uploadsIn(body, settings)), comment: id };
  return { identity: `comment ${id}`, signal };
}
