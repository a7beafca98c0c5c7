import { checkBlocks } from "./blocks.ts";
import { APP, BOT, BOT_ID, TEAM } from "./people.ts";

const MAX_TEXT_CHARACTERS = 4000;

/** An answer with the status 200, and `ok: false`. */
export class NotOk extends Error {
  constructor(error, more) {
    super(error);
    this.more = more;
  }
}

function refuse(error) {
  throw new NotOk(error);
}

/** A private conversation that the app is not in does not exist for it. */
function channelOf(slack, id, scope) {
  const channel = slack.channels.find((one) => one.id === id);
  if (channel === undefined || (!channel.isMember && channel.kind !== "channels"))
    refuse("channel_not_found");
  slack.need(scope.replace("*", channel.kind));
  return channel;
}

function joined(slack, id, scope) {
  const channel = channelOf(slack, id, scope);
  return channel.isMember ? channel : refuse("not_in_channel");
}

function contentOf(slack, { text = "", blocks }) {
  const parsed = (value) => (typeof value === "string" ? JSON.parse(value) : value);
  if (text === "" && blocks === undefined) refuse("no_text");
  if (text.length > MAX_TEXT_CHARACTERS) refuse("msg_too_long");
  const fault = blocks && checkBlocks(parsed(blocks));
  if (fault) refuse(fault);
  const withId = (block) => ({ ...block, block_id: block.block_id ?? slack.nextId("b") });
  return {
    text,
    ...(blocks && { blocks: parsed(blocks).map(withId) }),
  };
}

export const METHODS = {
  "auth.test": (slack, _, token) => ({
    ...{ url: `${slack.url}/`, team: "Acme", team_id: TEAM, is_enterprise_install: false },
    ...{ user: "downbeat", user_id: BOT, bot_id: BOT_ID },
    ...(slack.rotation?.tellsExpiry && { expires_in: slack.rotation.secondsLeft(token) }),
    ...slack.identity,
  }),

  "users.info"(slack, { user: id }) {
    slack.need("users:read");
    const user = structuredClone(slack.users[id]) ?? refuse("user_not_found");
    if (!slack.scopes.includes("users:read.email")) user.profile.email = undefined;
    return { user };
  },

  "conversations.info": (slack, { channel }) => ({
    channel: channelOf(slack, channel, "*:read").view(),
  }),

  /** Every page begins with the thread's first message. */
  "conversations.replies"(slack, { channel, ts, cursor, limit = 1000 }) {
    const [first, ...replies] = joined(slack, channel, "*:history").thread(ts);
    if (first === undefined) refuse("thread_not_found");
    const from = cursor ? /^next_ts:(.+)$/.exec(atob(cursor))?.[1] : "";
    if (from === undefined) refuse("invalid_cursor");
    const rest = replies.filter((one) => one.ts >= from);
    const size = Math.min(limit, slack.pageSize);
    const next = rest[size] && btoa(`next_ts:${rest[size].ts}`);
    return {
      messages: [first, ...rest.slice(0, size)],
      has_more: next !== undefined,
      ...(next && { response_metadata: { next_cursor: next } }),
    };
  },

  "files.info"(slack, { file: id }) {
    slack.need("files:read");
    const { content: _, ...file } = slack.files.get(id) ?? refuse("file_not_found");
    return { file };
  },

  "chat.postMessage"(slack, args) {
    const channel = joined(slack, args.channel, "chat:write");
    if (channel.isArchived) refuse("is_archived");
    // A reply to a message that is gone is posted to the channel.
    const isReply = channel.messages.some(({ ts }) => ts === args.thread_ts);
    const message = channel.add({
      ...{ user: BOT, bot_id: BOT_ID, app_id: APP, ...contentOf(slack, args) },
      ...(isReply && { thread_ts: args.thread_ts }),
    });
    channel.announce(message);
    return { channel: channel.id, ts: message.ts, message };
  },

  "chat.update"(slack, args) {
    const channel = joined(slack, args.channel, "chat:write");
    const message =
      channel.messages.find(({ ts }) => ts === args.ts) ?? refuse("message_not_found");
    if (message.user !== BOT) refuse("cant_update_message");
    if (channel.isArchived) refuse("is_inactive");
    channel.change(message, contentOf(slack, args));
    return { channel: channel.id, ts: message.ts, text: message.text, message };
  },
};
