import { expect, it } from "vitest";
import { openAiChat } from "../../functions/gateway/openai-chat.ts";
import { relay } from "../../functions/gateway/relay.ts";

/** What a client gets of a stream that comes a byte at a time. */
async function relayed(text) {
  const body = ReadableStream.from([...Buffer.from(text)].map((byte) => Uint8Array.of(byte)));
  const reply = await relay({
    dialect: openAiChat,
    url: "http://127.0.0.1/v1",
    key: "the-key",
    fetch: async () => new Response(body, { headers: { "content-type": "text/event-stream" } }),
    signal: new AbortController().signal,
    now: () => 0,
    onWriting: async () => undefined,
    settle: async () => undefined,
  });
  return await reply.text();
}

const said = (content) => `data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`;
const ERROR = 'data: {"error":{"message":"Bad key the-key"}}';

it.each([
  ["an error", `: ping\n${ERROR}\n\n`],
  ["an error after output", `${said("Hi")}${ERROR}\r\n\r\n`],
  ["an error that is never ended", said("Hi") + ERROR],
  ["plain text", "error: Bad key the-key\n\n"],
])("does not repeat the provider's key from %s in a stream", async (_, text) => {
  expect(await relayed(text)).toBe(text.replace("the-key", "[key]"));
});

it("leaves what the model writes as it is, though the key is in it", async () => {
  const text = `${said("é the-key")}${said("the-key")}data: [DONE]\n\n`;
  expect(await relayed(text)).toBe(text);
});
