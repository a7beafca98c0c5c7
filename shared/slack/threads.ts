import type { AuthTestResponse, ConversationsRepliesResponse, WebClient } from "@slack/web-api";
import { Message, readable, type Thread } from "./message.ts";
import { unlessError } from "./refusals.ts";
import type { Content } from "./rich-text.ts";

const PAGE_SIZE = 200;
const MARKER = "downbeat ";

export type Listed = NonNullable<ConversationsRepliesResponse["messages"]>[number] & Message;

/** A message of ours, and what it is for. */
export interface Own {
  marker: string;
  ts: string;
  content: Content;
}

/** Reads threads, and writes to them. A message's marker is the id of its first block. */
export class Threads {
  private readonly api: WebClient;
  private readonly us: AuthTestResponse;

  constructor(api: WebClient, us: AuthTestResponse) {
    this.api = api;
    this.us = us;
  }

  /** Oldest first. */
  async read(thread: Thread, { limit = Number.POSITIVE_INFINITY } = {}): Promise<Listed[]> {
    // Every page begins with the thread's first message.
    const found = new Map<string, Listed>();
    const asked = { ...thread, limit: Math.min(limit, PAGE_SIZE) };
    for await (const page of this.api.paginate("conversations.replies", asked)) {
      for (const listed of (page as ConversationsRepliesResponse).messages ?? []) {
        if (Message.safeParse(listed).success) found.set(listed.ts ?? "", listed as Listed);
      }
      if (found.size >= limit) break;
    }
    return [...found.values()];
  }

  async ours(thread: Thread): Promise<Own[]> {
    return (await this.read(thread)).flatMap((message) => {
      const { ts, text = "", blocks } = message;
      const marker = this.markerOf(message);
      return marker === undefined ? [] : { marker, ts, content: { text, blocks } as Content };
    });
  }

  /** Another app can copy a marker, and cannot post as us. */
  markerOf({ user, blocks }: Listed): string | undefined {
    const id = blocks?.[0]?.block_id;
    return user === this.us.user_id && id?.startsWith(MARKER) ? id.slice(MARKER.length) : undefined;
  }

  /** Read the thread first: a reply to one that is gone would be posted to its channel. */
  async post({ channel, ts }: Thread, content: Content): Promise<string> {
    const inert = {
      mrkdwn: false,
      parse: "none",
      unfurl_links: false,
      unfurl_media: false,
    } as const;
    const posted = await this.api.chat.postMessage({
      channel,
      thread_ts: ts,
      ...content,
      ...inert,
    });
    return posted.ts ?? "";
  }

  /** False if it is gone, or was posted by an app that the org had before. */
  async edit({ channel }: Thread, ts: string, content: Content): Promise<boolean> {
    const edited = await this.api.chat
      .update({ channel, ts, ...content, parse: "none" })
      .catch(unlessError("message_not_found", "cant_update_message"));
    return edited !== undefined;
  }
}

export function marked(marker: string, { text, blocks }: Content): Content {
  const withMarker = blocks.map((one, at) =>
    at === 0 ? { ...one, block_id: MARKER + marker } : one,
  );
  return { text, blocks: withMarker };
}

/** An app, such as one that raises alerts, often has its words only in blocks or attachments. */
export function textOfApp({ text, blocks, attachments }: Listed): string {
  const parts = new Set([text ?? "", ...textsIn([blocks, attachments])]);
  return readable([...parts].filter(Boolean).join("\n\n"));
}

function textsIn(node: unknown): string[] {
  if (typeof node !== "object" || node === null) return [];
  // A message's text repeats its rich text, and buttons say nothing of the matter.
  if ("type" in node && ["rich_text", "actions", "button"].includes(String(node.type))) return [];
  return Object.entries(node).flatMap(([key, value]) =>
    typeof value === "string" && /^(pretext|title|text|value)$/.test(key) ? value : textsIn(value),
  );
}
