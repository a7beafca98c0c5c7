import type { ThreadId, Tracker } from "../kernel/core/tracker.ts";
import { readTypedCommand } from "./command.ts";

const FIRST_MENTION = /^\s*(@|https:)[^\s,:]+[,:]?\s*/;

/** A ticket's comment, and its place among the others. */
export interface Remark {
  id: string;
  /** The first comment of the comment thread that it is nested in. */
  parent?: string;
  author?: string;
  body: string;
  isOurs: boolean;
}

export interface Mentions {
  opensWith?: "downbeat" | "colleague";
  hasDownbeat: boolean;
}

export interface Conversation<One extends Remark> {
  /** Oldest first. */
  list(thread: ThreadId): Promise<One[]>;
  mentionsIn(comment: One): Promise<Mentions>;
}

/** Whom a comment's first mention addresses, given the text before it. A copy is for a colleague. */
export function openingOf(before: string, isOurs: boolean): Mentions["opensWith"] {
  if (isOurs) return before.trim() ? undefined : "downbeat";
  return /^(cc:?)?$/i.test(before.trim()) ? "colleague" : undefined;
}

/** People also talk to each other on a ticket, and that must steer nothing and pay for no repair. */
export function addressedIn<One extends Remark>(
  conversation: Conversation<One>,
): NonNullable<Tracker["spellOut"]> {
  return async (text, { thread, id }) => {
    if (readTypedCommand(text) !== undefined) return text;
    const all = await conversation.list(thread);
    const at = all.findIndex((one) => one.id === id);
    const comment = all[at];
    if (comment === undefined) return text;
    const mentions = await conversation.mentionsIn(comment);
    // Jira puts that mention before each reply to our comment, even before `approve`.
    if (mentions.opensWith === "downbeat") return text.replace(FIRST_MENTION, "");
    const isOurs = isForDownbeat(mentions) ?? (await followsOurs(conversation, all, comment));
    return isOurs ? text : undefined;
  };
}

/** Undefined if its mentions do not say. */
function isForDownbeat({ opensWith, hasDownbeat }: Mentions): boolean | undefined {
  if (hasDownbeat) return true;
  return opensWith === "colleague" ? false : undefined;
}

/**
 * A nested reply goes to whoever the latest mention in its comment thread chose. With none, it goes
 * to whoever began that thread, and people who reply only to themselves still speak to Downbeat.
 */
async function followsOurs<One extends Remark>(
  conversation: Conversation<One>,
  all: One[],
  reply: One,
): Promise<boolean> {
  const { parent, author } = reply;
  if (parent === undefined) return true;
  const earlier = all
    .slice(0, all.indexOf(reply))
    .filter((one) => one.id === parent || one.parent === parent);
  for (const one of earlier.toReversed()) {
    if (one.isOurs) return true;
    // Whoever answers a colleague's request speaks to the colleague.
    if (one.id === parent && earlier.some((other) => other.author !== author)) return false;
    if (readTypedCommand(one.body) !== undefined) return true;
    const chosen = isForDownbeat(await conversation.mentionsIn(one));
    if (chosen !== undefined) return chosen;
  }
  return earlier.length > 0;
}
