import { setTimeout as sleep } from "node:timers/promises";
import { type ChatCompletionRequest, type FixtureResponse, LLMock } from "@copilotkit/aimock";
import type { Settings } from "../../shared/protocol/config.ts";
import { isSteered, repliesTo } from "./script.ts";

const MODEL = "scripted-demo";
const CHARACTERS_PER_TOKEN = 4;

export const DEMO_SETTINGS: Settings = {
  models: { strong: MODEL, balanced: MODEL, fast: MODEL },
  prices: { [MODEL]: { inputPerMTok: 3, outputPerMTok: 15 } },
};

/** A model server on loopback, which the real gateway and engine talk to. `speak` plays the person. */
export async function startScriptedModel(
  replyMs: number,
  speak: () => Promise<void>,
): Promise<Pick<LLMock, "url" | "stop">> {
  const server = new LLMock({ host: "127.0.0.1", port: 0, chunkSize: 500, logLevel: "silent" });
  server.on({ predicate: () => true }, async (request) => {
    await sleep(replyMs);
    return await reply(request, speak);
  });
  await server.start();
  return server;
}

async function reply(
  { messages }: ChatCompletionRequest,
  speak: () => Promise<void>,
): Promise<FixtureResponse> {
  const prompt = String(messages.find(({ role }) => role === "user")?.content);
  const turn = messages.filter(({ role }) => role === "assistant").length;
  if (turn === 0 && isSteered(prompt)) await speak();
  const calls = repliesTo(prompt)[turn];
  if (calls === undefined) return { content: "The demo's script has no reply to this." };
  const toolCalls = calls.map(({ name, input }) => ({ name, arguments: JSON.stringify(input) }));
  return {
    toolCalls,
    usage: { input_tokens: tokensIn(messages), output_tokens: tokensIn(toolCalls) },
  };
}

function tokensIn(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
}
