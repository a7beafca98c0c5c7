import * as z from "zod";
import { parseJson } from "../../shared/protocol/validation.ts";
import { type Dialect, NOTHING_READ, type ReplyState, writtenBytes } from "./dialect.ts";
import { MaybeTokens, Tokens, type Usage } from "./pricing.ts";

// Gemini takes each field under two spellings, so that no list of dear fields could be whole. These
// are the fields whose cost is bounded, and any other is refused.

const only = (...fields: string[]): z.ZodObject =>
  z.strictObject(Object.fromEntries(fields.map((field) => [field, z.unknown().optional()])));

const Part = only("text", "thought", "thoughtSignature", "functionCall").extend({
  functionResponse: only("id", "name", "response").optional(),
  inlineData: z
    .strictObject({ mimeType: z.string().regex(/^image\//), data: z.string() })
    .optional(),
});
const Content = only("role").extend({ parts: z.array(Part) });

const GenerationConfig = only(
  ...["temperature", "topP", "topK", "seed", "stopSequences", "thinkingConfig"],
  ...["presencePenalty", "frequencyPenalty"],
  ...["responseMimeType", "responseSchema", "responseJsonSchema"],
).extend({ maxOutputTokens: z.number().int().positive().optional() });

const Meterable = only("model", "stream", "max_tokens", "safetySettings").extend({
  contents: z.array(Content),
  systemInstruction: Content.optional(),
  generationConfig: GenerationConfig.optional(),
  tools: z.array(only("functionDeclarations")).optional(),
  toolConfig: only("functionCallingConfig").optional(),
});

const Limited = z.looseObject({
  generationConfig: z.looseObject({ maxOutputTokens: z.unknown().optional() }).optional(),
});

const ReportedUsage = z.object({
  promptTokenCount: Tokens,
  cachedContentTokenCount: Tokens,
  candidatesTokenCount: Tokens,
  thoughtsTokenCount: Tokens,
  totalTokenCount: MaybeTokens,
});

const Reply = z.object({
  candidates: z
    .array(
      z.object({
        content: z.object({ parts: z.unknown().optional() }).nullish(),
        finishReason: z.string().nullish(),
      }),
    )
    .default([]),
  promptFeedback: z.object({ blockReason: z.string().nullish() }).nullish(),
  usageMetadata: ReportedUsage.nullish(),
});

const REFUSALS = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED_CONTENT|SPII/;

export const gemini: Dialect = {
  family: "gemini",
  route: "/v1beta/models/:call{.+:(?:streamG|g)enerateContent}",

  path: ({ model, stream }) =>
    `/models/${encodeURIComponent(model.replace(/^models\//, ""))}:` +
    (stream ? "streamGenerateContent?alt=sse" : "generateContent"),

  open(body, url) {
    const [, model, method] = /\/models\/(.+):(\w+)$/.exec(new URL(url).pathname) ?? [];
    const request = Limited.safeParse(body).data;
    const limit = request?.generationConfig?.maxOutputTokens;
    return (
      request && { ...request, model, stream: method !== "generateContent", max_tokens: limit }
    );
  },

  headers: (key): Record<string, string> => (key === undefined ? {} : { "x-goog-api-key": key }),

  unmeterable(request) {
    const [issue] = Meterable.safeParse(request).error?.issues ?? [];
    const unknown = issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
    return issue && [...issue.path, ...unknown].join(".").slice(0, 100);
  },

  cacheWrite: () => "none",

  limit: ({ model: _, stream: __, max_tokens: ___, ...request }, maxOutputTokens) => ({
    ...request,
    generationConfig: { ...Limited.parse(request).generationConfig, maxOutputTokens },
  }),

  readBody(body) {
    const state = read(body, NOTHING_READ);
    return { ...state, complete: state.mayEnd };
  },

  readEvent: (data, before) => read(parseJson(data), before),

  errorBody: (type, message) => ({ error: { code: null, status: type, message } }),
};

function read(json: unknown, before: ReplyState): ReplyState {
  const reply = Reply.safeParse(json).data;
  if (reply === undefined) return before;
  const { candidates, promptFeedback, usageMetadata: usage } = reply;
  const reason = candidates[0]?.finishReason ?? "";
  const isBlocked = /^(?!.*UNSPECIFIED)./.test(promptFeedback?.blockReason ?? "");
  const mayEnd = before.mayEnd || reason !== "" || isBlocked;
  return {
    ...before,
    started: before.started || candidates.length > 0,
    mayEnd,
    usage: usage ? toUsage(usage) : before.usage,
    // The counts before the last chunk are running ones.
    hasOutputCount: before.hasOutputCount || (mayEnd && typeof usage?.totalTokenCount === "number"),
    streamedBytes: before.streamedBytes + writtenBytes(candidates[0]?.content?.parts),
    cutShort: before.cutShort || reason === "MAX_TOKENS",
    refusal: isBlocked
      ? promptFeedback?.blockReason
      : (REFUSALS.exec(reason)?.input ?? before.refusal),
  };
}

/** The prompt's count includes the cached tokens. The reply's leaves out the thoughts. */
function toUsage(reported: z.infer<typeof ReportedUsage>): Usage {
  const { promptTokenCount: prompt, cachedContentTokenCount: cacheRead } = reported;
  const written = reported.candidatesTokenCount + reported.thoughtsTokenCount;
  return {
    input: Math.max(0, prompt - cacheRead),
    cacheRead,
    cacheWrite: 0,
    cacheWriteHour: 0,
    output: Math.max(written, (reported.totalTokenCount ?? 0) - prompt),
  };
}
