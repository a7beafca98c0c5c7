import { type Brief, Delivery } from "../../../shared/protocol/brief.ts";

const TIMEOUT_MS = 10_000;

/** Gives the messages that have come since it was last called. */
export type Inbox = () => Promise<Delivery["messages"]>;

/** An inbox that does not answer stops no work: a further beat then reads what was missed. */
export function openInbox(inbox: Brief["inbox"]): Inbox {
  if (inbox === undefined) return async () => [];
  const url = new URL(inbox.url);
  const headers = { authorization: `Bearer ${inbox.token}` };
  return async () => {
    const delivery = await fetch(url, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) })
      .then(async (reply) => Delivery.parse(await reply.json()))
      .catch(() => undefined);
    if (delivery !== undefined) url.searchParams.set("after", String(delivery.latest));
    return delivery?.messages ?? [];
  };
}
