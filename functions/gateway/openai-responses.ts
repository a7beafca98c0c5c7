import * as z from "zod";
import { parseJson } from "../../shared/protocol/validation.ts";
import { type Dialect, NOTHING_READ, type ReplyState, writtenBytes } from "./dialect.ts";
import { CacheCounts, findPremium, OPENAI, usageOf } from "./openai.ts";
import { MaybeTokens, Tokens } from "./pricing.ts";

const Reply = z.object({
  status: z.string().nullish(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  usage: z
    .object({ input_tokens: Tokens, output_tokens: MaybeTokens, input_tokens_details: CacheCounts })
    .nullish(),
});
const WholeReply = Reply.extend({ output: z.array(z.unknown()) });
const StreamEvent = z.object({
  type: z.string(),
  response: Reply.optional(),
  delta: z.unknown().optional(),
});

/** A tool, or an item of the input. Either can bring more tools with it. */
const Part = z.looseObject({
  type: z.string().nullish(),
  execution: z.unknown().optional(),
  tools: z.array(z.unknown()).catch([]),
});

const CLIENT_TOOLS = ["function", "custom", "namespace", "local_shell", "apply_patch"];
/** These fields draw on what the provider has stored, whose size the request does not show. */
const STORED = ["previous_response_id", "conversation", "prompt", "background"];
/** The provider refuses a smaller limit. */
const MIN_OUTPUT_TOKENS = 16;

export const openAiResponses: Dialect = {
  ...OPENAI,
  route: "/v1/responses",
  path: () => "/responses",
  counter: { path: "/input_tokens", field: "input" },
  // Codex, which speaks only this protocol, retries a 402 and stops at a 400.
  finalStatus: 400,

  unmeterable(request) {
    const premium = findPremium(request);
    if (premium !== undefined) return premium;
    if (partsOf(request.context_management).length > 0) return "compaction at the provider";
    const items = partsOf(request.input);
    if (items.some(({ type, id, role }) => type === "item_reference" || (id && !type && !role))) {
      return "item_reference";
    }
    const tool = findProviderTool([request.tools, ...items.map(({ tools }) => tools)].flat());
    return tool ? `the provider-side tool ${tool}` : STORED.find((field) => request[field]);
  },

  limit: ({ max_tokens: _, max_completion_tokens: __, ...request }, outputTokens) => ({
    ...request,
    max_output_tokens: Math.max(outputTokens, MIN_OUTPUT_TOKENS),
  }),

  readBody(body) {
    const reply = WholeReply.safeParse(body).data;
    if (reply === undefined) return NOTHING_READ;
    const failed = reply.status === "failed";
    return { ...readEnd(reply, NOTHING_READ), started: !failed || reply.output.length > 0, failed };
  },

  readEvent(data, before) {
    const { type = "", response, delta } = StreamEvent.safeParse(parseJson(data)).data ?? {};
    if (response && /^response\.(completed|incomplete|failed)$/.test(type))
      return readEnd(response, before);
    // The provider announces a response before its model has begun, and may then fail it.
    const started = before.started || type.startsWith("response.output");
    const refusal = type.startsWith("response.refusal") ? "refusal" : before.refusal;
    const streamedBytes = before.streamedBytes + writtenBytes(delta);
    return { ...before, started, refusal, streamedBytes };
  },
};

function partsOf(list: unknown): z.infer<typeof Part>[] {
  return Array.isArray(list) ? list.flatMap((one) => Part.safeParse(one).data ?? []) : [];
}

function findProviderTool(tools: unknown[]): string | undefined {
  for (const { type, execution, tools: inner } of partsOf(tools)) {
    const isOurs =
      CLIENT_TOOLS.includes(type ?? "") || (type === "tool_search" && execution === "client");
    const found = isOurs ? findProviderTool(inner) : (type ?? "with no type");
    if (found !== undefined) return found;
  }
  return undefined;
}

function readEnd(
  { usage, incomplete_details: why }: z.infer<typeof Reply>,
  before: ReplyState,
): ReplyState {
  return {
    ...before,
    complete: true,
    hasOutputCount: typeof usage?.output_tokens === "number",
    cutShort: why?.reason === "max_output_tokens",
    refusal: why?.reason === "content_filter" ? why.reason : before.refusal,
    usage: usageOf(
      usage?.input_tokens ?? 0,
      usage?.input_tokens_details,
      usage?.output_tokens ?? 0,
    ),
  };
}
