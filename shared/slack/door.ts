import * as z from "zod";
import {
  type Answer,
  type Arrival,
  CHATTER,
  DELIVERY_ID,
  type Door,
  eventTime,
  hasHmac,
  isRecent,
  jsonOrForm,
  MAX_COMMENT_CHARACTERS,
  malformed,
  NOT_HANDLED,
  type Reading,
} from "../connector/door.ts";
import { digest } from "../kernel/core/digest.ts";
import type { Refusal } from "../kernel/core/refusal.ts";
import type { HookEventOf } from "../ledger/rows/hook.ts";
import { SLACK } from "../protocol/slack.ts";
import { clipAtWord } from "../protocol/text.ts";
import { parseJson } from "../protocol/validation.ts";
import { authorOf, Message, picturesOf, readable, threadId } from "./message.ts";

const SIGNATURE = "x-slack-signature";

const Id = z.string().regex(/^\w{1,50}$/);
const Kind = z.looseObject({ type: z.string().regex(/^[\w.]{1,60}$/) });
const Ts = Message.shape.ts;

const Challenge = z.object({ challenge: z.string() });
const Callback = z.object({ event_id: z.string().regex(DELIVERY_ID), event: Kind });
const Posted = Message.extend({
  channel: Id,
  channel_type: z.string().optional(),
  thread_ts: Ts.nullish(),
  edited: z.unknown().optional(),
});
const InThread = z.object({ thread_ts: Ts.optional() });
const Press = z.object({
  user: z.object({ id: Id }),
  channel: z.object({ id: Id }),
  container: InThread.optional(),
  message: InThread.optional(),
  actions: z.tuple([z.object({ value: z.string().max(2000), action_ts: Ts })]),
});

export const slackDoor: Door = {
  name: SLACK.name,
  secretSetting: "slack.signingSecret",
  signatureHeaders: [SIGNATURE],
  accepted: 200,
  secretOf: ({ slack }) => slack.signingSecret,

  isSigned({ headers, body, now }, secret) {
    const sentAt = headers.get("x-slack-request-timestamp") ?? "";
    const signed = [`v0:${sentAt}:`, body];
    return (
      isRecent(sentAt, now) && hasHmac(headers.get(SIGNATURE), { secret, prefix: "v0=" }, ...signed)
    );
  },

  read(delivery) {
    const json = jsonOrForm(delivery);
    const { data: payload, error } = Kind.safeParse(parseJson(json));
    if (error) return malformed("a payload of Slack's", error);
    if (payload.type === "event_callback") return readCallback(payload, delivery.now);
    if (payload.type === "url_verification") {
      const { data: answer, error: fault } = Challenge.safeParse(payload);
      return fault ? malformed("a challenge", fault) : { answer };
    }
    // Only an event has an id.
    const reading = payload.type === "block_actions" && readPress(payload, delivery.now);
    return { id: digest(json).slice(0, 20), event: payload.type, ...(reading || NOT_HANDLED) };
  },
};

function readCallback(payload: unknown, now: number): Arrival | Answer | Refusal {
  const { data, error } = Callback.safeParse(payload);
  if (error) return malformed("an event", error);
  const { event_id: id, event } = data;
  if (event.type !== "app_mention" && event.type !== "message")
    return { id, event: event.type, ...NOT_HANDLED };
  const { data: message, error: fault } = Posted.safeParse(event);
  if (fault) return malformed("a message", fault);
  const reading = readMessage(message, event.type === "app_mention", now);
  return reading ? { id, event: event.type, ...reading } : CHATTER;
}

function readMessage(
  message: z.infer<typeof Posted>,
  isMention: boolean,
  now: number,
): Reading | undefined {
  const { channel, channel_type, ts, thread_ts, edited } = message;
  const sender = authorOf(message);
  if (sender === undefined || edited)
    return isMention ? { reason: "It is no new message from a person." } : undefined;
  const isReply = (thread_ts ?? ts) !== ts;
  const isDirect = channel_type === "im" && !isReply;
  if (!isMention && !isReply && !isDirect) return undefined;

  // Downbeat shows a command as code, and a copy of it keeps that style.
  const text = readable(message.text ?? "").replace(
    /^`((?:repo|approve|deny|cancel|retry)\b[\w ./-]*)`$/,
    "$1",
  );
  const signal = {
    ...commentBy(sender, threadId({ channel, ts: thread_ts ?? ts }), ts, now),
    text: clipAtWord(isDirect ? `/downbeat\n\n${text}` : text, MAX_COMMENT_CHARACTERS),
    // One that opens with a name is for that person, unless it mentions Downbeat too.
    isReply: channel_type === "im" || !/^\s*(cc:? )?<@/i.test(text),
    pictures: picturesOf(message),
  };
  // A mention comes as both kinds of event, with two ids.
  return { signal, identity: `message ${channel} ${ts}` };
}

/** Slack sends an app the presses of its own buttons only, and each of ours holds a command. */
function readPress(payload: unknown, now: number): Reading | undefined {
  const press = Press.safeParse(payload).data;
  const ts = press?.container?.thread_ts ?? press?.message?.thread_ts;
  if (press === undefined || ts === undefined) return undefined;
  const { user, channel } = press;
  const [{ value, action_ts }] = press.actions;
  const thread = threadId({ channel: channel.id, ts });
  return {
    signal: { ...commentBy(user.id, thread, action_ts, now), text: `/downbeat ${value}` },
    identity: `press ${user.id} ${channel.id} ${action_ts}`,
  };
}

function commentBy(
  sender: string,
  number: string,
  ts: string,
  now: number,
): Omit<HookEventOf<"commented">, "text"> {
  const at = eventTime(Math.floor(Number(ts) * 1000), now);
  return { kind: "commented", number, sender, at, onPull: false };
}
