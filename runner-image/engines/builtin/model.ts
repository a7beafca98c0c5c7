import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError, type LanguageModel, type ModelMessage, RetryError, streamText } from "ai";
import pRetry from "p-retry";
import type { Brief } from "../../../shared/protocol/brief.ts";
import { declare } from "./declare.ts";
import type { Tool } from "./tool.ts";

/** The first call gives up soon. Later calls have a context to lose, so they wait longer. */
const RETRIES_AT_FIRST = 2;
const RETRIES_LATER = 6;
const BROKEN_STREAM_RETRIES = 2;
const BROKEN_STREAM_WAIT_MS = 2000;

/** Providers have no common error code for a prompt that is too long. */
const OVERFLOW =
  /too long|too large|context[ _](length|window|size)|maximum context|too many tokens|exceeds? the (available )?context/i;
const CACHED = { anthropic: { cacheControl: { type: "ephemeral" } } };

// The SDK warns at every call about each model that it has not heard of.
globalThis.AI_SDK_LOG_WARNINGS = false;

export interface Question {
  system: string;
  messages: ModelMessage[];
  tools: Record<string, Tool>;
}

export interface ToolCall {
  id: string;
  name: string;
  input: unknown;
}

export interface Reply {
  kind: "reply";
  /** The reply in the form that the provider needs back, with any signed reasoning. */
  messages: ModelMessage[];
  text: string;
  calls: ToolCall[];
  cutShort: boolean;
  /** The size of the conversation with this reply, or 0 if the provider did not say. */
  tokens: number;
}

export type Answer = Reply | { kind: "overflow" };

export type Model = (question: Question) => Promise<Answer>;

export function connectModel(
  brief: Pick<Brief, "api" | "model"> & { limits: Pick<Brief["limits"], "outputTokens"> },
  gateway: { url: string; token: string },
): Model {
  const settings = { baseURL: `${gateway.url}/v1`, apiKey: gateway.token };
  const model =
    brief.api === "anthropic"
      ? createAnthropic(settings)(brief.model)
      : createOpenAICompatible({ ...settings, name: "gateway", includeUsage: true })(brief.model);
  let maxRetries = RETRIES_AT_FIRST;

  return async (question) => {
    const limits = { maxRetries, maxOutputTokens: brief.limits.outputTokens };
    try {
      const answer = await pRetry(() => ask(model, question, limits), {
        retries: BROKEN_STREAM_RETRIES,
        minTimeout: BROKEN_STREAM_WAIT_MS,
        shouldRetry: ({ error }) => isBrokenStream(error),
      });
      maxRetries = RETRIES_LATER;
      return answer;
    } catch (error) {
      if (isOverflow(error)) return { kind: "overflow" };
      throw error;
    }
  };
}

/** A gateway that is down or throttled never sees the call, so the engine reports it. */
export function isUnavailable(error: unknown): boolean {
  return RetryError.isInstance(error) && error.reason === "maxRetriesExceeded";
}

function isOverflow(error: unknown): boolean {
  if (!APICallError.isInstance(error)) return false;
  return error.statusCode === 413 || OVERFLOW.test(error.message);
}

/** The SDK has already dealt with all that fails before the stream begins. */
function isBrokenStream(error: unknown): boolean {
  if (RetryError.isInstance(error)) return false;
  return !APICallError.isInstance(error) || (error.statusCode ?? 0) < 400;
}

async function ask(
  model: LanguageModel,
  { system, messages, tools }: Question,
  limits: { maxRetries: number; maxOutputTokens: number },
): Promise<Answer> {
  const result = streamText({
    model,
    system,
    messages: withCachePoints(messages),
    tools: Object.fromEntries(Object.entries(tools).map(([name, one]) => [name, declare(one)])),
    ...limits,
    // The loop below throws the error. By default the SDK would print it too.
    onError: () => undefined,
  });
  for await (const part of result.fullStream) {
    if (part.type !== "error") continue;
    throw part.error instanceof Error ? part.error : new Error(JSON.stringify(part.error));
  }
  const [turn] = await result.steps;
  if (turn?.rawFinishReason === undefined) throw new Error("The model's reply broke off.");
  return {
    kind: "reply",
    messages: turn.response.messages.flatMap(toHistory),
    text: turn.text,
    calls: turn.toolCalls.map(({ toolCallId: id, toolName: name, input }) => ({ id, name, input })),
    cutShort: turn.finishReason === "length",
    tokens: (turn.usage.inputTokens ?? 0) + (turn.usage.outputTokens ?? 0),
  };
}

/** Models do write blank text, and Anthropic refuses to be sent it back. */
function toHistory(message: ModelMessage): ModelMessage[] {
  if (message.role !== "assistant" || typeof message.content === "string") return [];
  const content = message.content.filter((part) => part.type !== "text" || part.text.trim() !== "");
  return content.length === 0 ? [] : [{ ...message, content }];
}

/**
 * Anthropic caches up to a marked message: the brief, the end of the last call and the end of this
 * one. OpenAI caches a repeated prefix by itself, which is why the history is only ever added to.
 */
function withCachePoints(messages: ModelMessage[]): ModelMessage[] {
  const lastCallEnd = messages.findLastIndex(({ role }) => role === "assistant") - 1;
  const points = [0, lastCallEnd, messages.length - 1];
  return messages.map((message, at) =>
    points.includes(at) ? { ...message, providerOptions: CACHED } : message,
  );
}
