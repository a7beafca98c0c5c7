import type { Brief, Delivery } from "../../shared/protocol/brief.ts";
import type { Message } from "../../shared/protocol/message.ts";
import { describeError, firstLine } from "../../shared/protocol/text.ts";
import type { BeatContext } from "../beats/context.ts";
import { serveToAgent } from "../egress/own-path.ts";
import { describeMessage } from "./messages.ts";
import liveNotice from "./notices/message-live.md";

const INBOX_PATH = "/inbox";

/**
 * Lets a running author ask for the messages that came after `briefed`. A message counts as heard
 * only once the agent has asked for what follows it, so one that is lost on the way is not.
 */
export async function withInbox<Run>(
  context: BeatContext,
  briefed: number | undefined,
  run: (inbox: Brief["inbox"]) => Promise<Run>,
): Promise<Run> {
  if (briefed === undefined) return await run(undefined);
  let handed = briefed;
  const answer = async (address = ""): Promise<Delivery> => {
    const asked = new URLSearchParams(address.split("?")[1]).get("after") ?? "";
    const after = /^\d+$/.test(asked) ? Math.min(Number(asked), handed) : briefed;
    context.heard = Math.max(context.heard ?? 0, after);
    const { messages, latest } = await context.lease.call((api) =>
      api.readMessages({ body: { after: Math.max(after, briefed) } }),
    );
    const delivered = await Promise.all(messages.map((one) => deliver(context, one)));
    handed = Math.max(handed, latest);
    // What was said to other tasks leaves nothing to confirm.
    if (messages.length === 0) context.heard = Math.max(context.heard, latest);
    return { messages: delivered, latest };
  };
  const { url, token, close } = await serveToAgent(
    INBOX_PATH,
    (request, response) =>
      void answer(request.url).then(
        (delivery) => response.end(JSON.stringify(delivery)),
        (error: unknown) => response.writeHead(503).end(firstLine(describeError(error))),
      ),
    context.sandbox.spec.relays,
  );
  try {
    return await run({ url: `${url}?after=${briefed}`, token });
  } finally {
    close();
  }
}

async function deliver(
  { lease, log }: BeatContext,
  message: Message,
): Promise<Delivery["messages"][number]> {
  const pictures = await Promise.all(
    message.attachments.map(async ({ id, mediaType }) => ({
      mediaType,
      ...(await lease.call((api) => api.readPicture({ params: { picture: id } }))),
    })),
  );
  log.note(`a message from ${message.from}: ${message.text}`);
  return { prompt: `${liveNotice}\n${describeMessage(message)}`, pictures };
}
