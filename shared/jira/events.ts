import * as z from "zod";
import {
  type Answer,
  type Arrival,
  CHATTER,
  eventTime,
  MAX_COMMENT_CHARACTERS,
  malformed,
  NOT_HANDLED,
  type Reading,
} from "../connector/door.ts";
import { isNamed } from "../connector/names.ts";
import type { Refusal } from "../kernel/core/refusal.ts";
import type { JiraSettings } from "../protocol/jira.ts";
import { clip } from "../protocol/text.ts";
import { replySignal } from "../tickets/delivery.ts";
import { looksOurs, PROPERTY, Properties } from "./own-comments.ts";
import { personIn, User } from "./people.ts";
import { linkByName } from "./picture-links.ts";
import { adfToMarkdown } from "./read-adf.ts";
import { imagesIn, wikiToMarkdown } from "./read-wiki.ts";

const Id = z.union([z.string().regex(/^\d{1,20}$/), z.int().nonnegative().transform(String)]);

const Kind = z.object({ webhookEvent: z.string().regex(/^[\w:]{1,60}$/) });

/** One that lacks `toString` has the function of that name, as every object does. */
const Words = z.string().catch("");
const Change = z.object({ field: z.string(), fromString: Words, toString: Words });

const IssueEvent = z.object({
  timestamp: z.number(),
  webhookEvent: z.string(),
  issue_event_type_name: z.string().optional(),
  user: User.nullish(),
  issue: z.object({
    id: Id,
    fields: z.object({ labels: z.array(z.string()).nullish(), assignee: User.nullish() }),
  }),
  changelog: z.object({ id: Id.optional(), items: z.array(Change) }).nullish(),
});
type IssueEvent = z.infer<typeof IssueEvent>;

const CommentEvent = z.object({
  timestamp: z.number(),
  issue: z.object({ id: Id }).optional(),
  comment: z.object({
    id: Id,
    author: User.nullish(),
    body: z.union([z.string(), z.looseObject({})]),
    visibility: z.object({}).nullish(),
    properties: Properties.catch([]),
  }),
});
type CommentEvent = z.infer<typeof CommentEvent>;

const CREATED = "jira:issue_created";
const NO_PERSON: Reading = { reason: "It is an app's or an automation's doing." };

/** A comment may also come as a change to its issue, which is left alone. */
export function readEvent(
  payload: unknown,
  settings: JiraSettings,
  now: number,
): Omit<Arrival, "id"> | Answer | Refusal {
  const kind = Kind.safeParse(payload);
  if (!kind.success) return malformed("an event of Jira's", kind.error);
  const event = kind.data.webhookEvent;
  if (event === CREATED || event === "jira:issue_updated") {
    const { success, data, error } = IssueEvent.safeParse(payload);
    if (success && !touchesMarks(data)) return CHATTER;
    return success ? { event, ...readIssue(data, settings, now) } : malformed(event, error);
  }
  if (event !== "comment_created") return { event, ...NOT_HANDLED };
  const { success, data, error } = CommentEvent.safeParse(payload);
  return success ? { event, ...readComment(data, now) } : malformed(event, error);
}

/** Any label or assignee counts, since the record is how a person finds a wrong name. */
function touchesMarks(event: IssueEvent): boolean {
  const { webhookEvent, issue_event_type_name: type, issue, changelog } = event;
  if (webhookEvent === CREATED)
    return Boolean(issue.fields.labels?.length || issue.fields.assignee);
  const fields = (changelog?.items ?? []).map(({ field }) => field);
  return type === "issue_assigned" || fields.includes("labels") || fields.includes("assignee");
}

function readIssue(event: IssueEvent, settings: JiraSettings, now: number): Reading {
  const { timestamp, webhookEvent, user, issue, changelog } = event;
  if (!gainedLabel(event, settings) && !wasGiven(event, settings))
    return { reason: `It neither adds the label ${settings.label} nor names \`jira.assignee\`.` };
  const sender = personIn(user);
  if (sender === undefined) return NO_PERSON;
  const change = webhookEvent === CREATED ? "created" : (changelog?.id ?? timestamp);
  return {
    identity: `labeled ${issue.id} ${change}`,
    signal: { kind: "labeled", number: issue.id, sender, at: eventTime(timestamp, now) },
  };
}

/** A change lists all the labels before and after it, with spaces between them. */
function gainedLabel(
  { webhookEvent, issue, changelog }: IssueEvent,
  { label }: JiraSettings,
): boolean {
  const hasOurs = (labels: string[]): boolean => labels.some((one) => isNamed(one, label));
  if (webhookEvent === CREATED) return hasOurs(issue.fields.labels ?? []);
  return (changelog?.items ?? []).some(
    ({ field, fromString: before, toString: after }) =>
      field === "labels" && hasOurs(after.split(" ")) && !hasOurs(before.split(" ")),
  );
}

/** An assignment can come with an empty changelog. */
function wasGiven(event: IssueEvent, { assignee }: JiraSettings): boolean {
  const { webhookEvent, issue_event_type_name: type, issue, changelog } = event;
  if (assignee === undefined || issue.fields.assignee?.accountId !== assignee) return false;
  const isChanged = (changelog?.items ?? []).some(({ field }) => field === "assignee");
  return webhookEvent === CREATED || type === "issue_assigned" || isChanged;
}

function readComment({ timestamp, issue, comment }: CommentEvent, now: number): Reading {
  const { id, author, body, visibility, properties } = comment;
  const wiki = typeof body === "string" ? clip(body, MAX_COMMENT_CHARACTERS) : undefined;
  const text = wiki === undefined ? adfToMarkdown(body) : wikiToMarkdown(wiki);
  if (looksOurs(text) || properties.some(({ key }) => key === PROPERTY))
    return { reason: "It is Downbeat's own comment." };
  if (issue === undefined) return { reason: "It names no issue." };
  const sender = personIn(author);
  if (sender === undefined) return NO_PERSON;
  if (visibility) return { reason: "It is restricted to a role or a group, and a goal is not." };
  const pictures = imagesIn(wiki ?? "").map((name) => linkByName(issue.id, name));
  const from = { number: issue.id, sender, at: eventTime(timestamp, now) };
  return {
    identity: `comment ${id}`,
    signal: { ...replySignal(from, text, pictures), comment: id },
  };
}
