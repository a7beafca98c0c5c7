import * as z from "zod";
import type { Micros } from "../../shared/protocol/money.ts";
import { parseJson } from "../../shared/protocol/validation.ts";
import { type Dialect, NOTHING_READ, type ReplyState, writtenBytes } from "./dialect.ts";
import { CacheCounts, findPremium, OPENAI, usageOf } from "./openai.ts";
import { MaybeTokens, roundUp, Tokens, type Usage } from "./pricing.ts";

const Dollars = z.number().nonnegative().nullish().catch(undefined);

const ReportedUsage = z.object({
  prompt_tokens: Tokens,
  completion_tokens: MaybeTokens,
  total_tokens: Tokens,
  prompt_tokens_details: CacheCounts,
  // OpenRouter's, in dollars. With a key of the team's own, `cost` is only its fee.
  cost: Dollars,
  is_byok: z.unknown().optional(),
  cost_details: z.object({ upstream_inference_cost: Dollars }).nullish().catch(undefined),
});

const Completion = z.object({
  choices: z.array(
    z.object({
      finish_reason: z.string().nullish(),
      delta: z.unknown().optional(),
      message: z.unknown().optional(),
    }),
  ),
  usage: ReportedUsage.nullish(),
  x_groq: z.object({ usage: ReportedUsage.nullish() }).nullish(),
  // Only llama.cpp sends these.
  timings: z.object({ predicted_per_second: z.number() }).nullish().catch(undefined),
});

const Refusing = z.object({ refusal: z.string().min(1) });

/** These models refuse `max_tokens`, which is all that some compatible servers understand. */
const REASONING_MODEL = /(^|openai\.)(o\d|gpt-([5-9]|\d\d)\b)/;

export const openAiChat: Dialect = {
  ...OPENAI,
  route: "/v1/chat/completions",
  path: () => "/chat/completions",

  unmeterable(request) {
    if ((request.n ?? 1) !== 1) return "n";
    if ((request.best_of ?? 1) !== 1) return "best_of";
    if ([request.modalities ?? []].flat().some((kind) => kind !== "text")) return "modalities";
    const tool = request.tools?.find(
      ({ type }) => type && type !== "function" && type !== "custom",
    );
    if (tool !== undefined) return `the provider-side tool ${tool.type}`;
    return (
      findPremium(request) ??
      ["web_search_options", "audio", "prediction", "models", "plugins"].find(
        (field) => request[field],
      )
    );
  },

  limit({ max_tokens: _, max_completion_tokens, ...request }, outputTokens, provider) {
    const modern = max_completion_tokens || REASONING_MODEL.test(request.model);
    const field = provider?.limitField ?? (modern ? "max_completion_tokens" : "max_tokens");
    return {
      ...request,
      [field]: outputTokens,
      ...(request.stream &&
        !provider?.reportsUnasked && { stream_options: { include_usage: true } }),
    };
  },

  readBody(body) {
    const completion = Completion.safeParse(body).data;
    return completion ? { ...read(completion, NOTHING_READ), complete: true } : NOTHING_READ;
  },

  readEvent(data, before) {
    if (data.trim() === "[DONE]") return { ...before, complete: true };
    const chunk = Completion.safeParse(parseJson(data)).data;
    return chunk ? read(chunk, before) : before;
  },
};

function read(completion: z.infer<typeof Completion>, before: ReplyState): ReplyState {
  const { choices, timings } = completion;
  const usage = completion.usage ?? completion.x_groq?.usage;
  const isRefused = choices.some(
    ({ finish_reason: reason, delta, message }) =>
      reason === "content_filter" || Refusing.safeParse(delta ?? message).success,
  );
  const written = writtenBytes(choices.map(({ delta }) => delta));
  const isCounted = usage
    ? typeof usage.completion_tokens === "number" || usage.total_tokens > usage.prompt_tokens
    : before.hasOutputCount;
  // Some servers keep a running count, which is not the last word while the model still writes.
  const isWriting = written > 0 && !(usage && choices.some((choice) => choice.finish_reason));
  return {
    ...before,
    started: true,
    usage: usage ? toUsage(usage) : before.usage,
    hasOutputCount: isCounted && !isWriting,
    streamedBytes: before.streamedBytes + written,
    cutShort: before.cutShort || choices.some((choice) => choice.finish_reason === "length"),
    refusal: isRefused ? "content_filter" : before.refusal,
    reportedCost: usage ? reportedCost(usage) : before.reportedCost,
    isSelfHosted: before.isSelfHosted || Boolean(timings),
  };
}

function reportedCost(usage: z.infer<typeof ReportedUsage>): Micros | undefined {
  const upstream = usage.is_byok ? usage.cost_details?.upstream_inference_cost : 0;
  if (typeof usage.cost !== "number" || typeof upstream !== "number") return undefined;
  return roundUp((usage.cost + upstream) * 1e6);
}

function toUsage(reported: z.infer<typeof ReportedUsage>): Usage {
  const { prompt_tokens: prompt, completion_tokens: completion, total_tokens: total } = reported;
  // Some compatible servers count reasoning in the total alone.
  return usageOf(prompt, reported.prompt_tokens_details, Math.max(completion ?? 0, total - prompt));
}
