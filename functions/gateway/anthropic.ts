import * as z from "zod";
import { parseJson } from "../../shared/protocol/validation.ts";
import { type Dialect, NOTHING_READ, type ReplyState, writtenBytes } from "./dialect.ts";
import { MaybeTokens, Tokens, type Usage } from "./pricing.ts";

const Counts = z.object({
  input_tokens: Tokens,
  output_tokens: MaybeTokens,
  cache_read_input_tokens: Tokens,
  cache_creation_input_tokens: Tokens,
  cache_creation: z.object({ ephemeral_1h_input_tokens: Tokens }).nullish(),
});

/** Each iteration is a pass of the model's, and the totals beside them leave some kinds out. */
const ReportedUsage = Counts.extend({ iterations: z.array(Counts).nullish() });

const Stop = z.object({
  stop_reason: z.string().nullish(),
  stop_details: z.object({ category: z.string().nullish() }).nullish(),
});

const Message = Stop.extend({
  content: z.array(z.unknown()),
  usage: ReportedUsage.optional(),
});

const StreamEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message_start"), message: z.object({ usage: ReportedUsage }) }),
  z.object({
    type: z.literal("message_delta"),
    delta: Stop,
    usage: ReportedUsage.optional(),
  }),
  z.object({ type: z.literal("content_block_delta"), delta: z.unknown() }),
  z.object({ type: z.literal("message_stop") }),
]);

/** Tools that the provider defines and the client runs. The provider runs any other typed tool. */
const CLIENT_TOOL = /^(custom$|bash_|text_editor_|memory_)/;

/** A message can add a tool too. Within a text the quotes would be escaped, and do not match. */
const PROVIDER_TOOL = /"type":"((web_search|web_fetch|code_execution)_\d{8})"/;

/** Each compaction is a call of its own, which the request's output limit does not cover. */
const Compacting = z.object({
  edits: z
    .array(z.object({ type: z.string() }))
    .refine((edits) => edits.some(({ type }) => type.startsWith("compact"))),
});

export const anthropic: Dialect = {
  family: "anthropic",
  route: "/v1/messages",
  path: () => "/messages",
  counter: { path: "/count_tokens", field: "messages" },

  headers(key, incoming) {
    const beta = incoming.get("anthropic-beta");
    return {
      "anthropic-version": incoming.get("anthropic-version") ?? "2023-06-01",
      ...(beta !== null && { "anthropic-beta": beta }),
      ...(key !== undefined && { "x-api-key": key }),
    };
  },

  unmeterable(request, text) {
    const tool =
      request.tools?.find(({ type }) => type && !CLIENT_TOOL.test(type))?.type ??
      PROVIDER_TOOL.exec(text)?.[1];
    if (tool) return `the provider-side tool ${tool}`;
    if (request.speed === "fast") return "speed";
    if (Compacting.safeParse(request.context_management).success)
      return "compaction at the provider";
    return ["mcp_servers", "container", "inference_geo", "fallbacks", "compaction"].find(
      (field) => request[field],
    );
  },

  buffers: ({ tools }) => (tools ?? []).some((tool) => !tool.eager_input_streaming),

  cacheWrite(text) {
    if (!text.includes('"cache_control"')) return "none";
    return text.includes('"ttl":"1h"') ? "hour" : "short";
  },

  limit: (request, outputTokens) => ({ ...request, max_tokens: outputTokens }),

  readBody(body) {
    const message = Message.safeParse(body).data;
    if (message === undefined) return NOTHING_READ;
    return {
      ...NOTHING_READ,
      usage: message.usage && toUsage(message.usage),
      hasOutputCount: typeof message.usage?.output_tokens === "number",
      started: true,
      complete: true,
      ...readStop(message),
    };
  },

  readEvent(data, before): ReplyState {
    const event = StreamEvent.safeParse(parseJson(data)).data;
    switch (event?.type) {
      case "message_start":
        return { ...before, started: true, usage: toUsage(event.message.usage) };
      case "content_block_delta":
        return { ...before, streamedBytes: before.streamedBytes + writtenBytes(event.delta) };
      case "message_delta": {
        const usage = event.usage ? toUsage(event.usage, before.usage) : before.usage;
        // The count in `message_start` is only of the first token or so.
        const hasOutputCount =
          before.hasOutputCount || typeof event.usage?.output_tokens === "number";
        return {
          ...before,
          usage,
          hasOutputCount,
          ...readStop(event.delta),
        };
      }
      case "message_stop":
        return { ...before, complete: true };
      default:
        return before;
    }
  },

  errorBody: (type, message) => ({ type: "error", error: { type, message } }),
};

function readStop({
  stop_reason: reason,
  stop_details: details,
}: z.infer<typeof Stop>): Pick<ReplyState, "cutShort" | "refusal"> {
  const refusal = reason === "refusal" ? (details?.category ?? "refusal") : undefined;
  return { cutShort: reason === "max_tokens", refusal };
}

/** A stream's counts are running totals, and a later event may leave some of them out. */
function toUsage(reported: z.infer<typeof ReportedUsage>, before?: Usage): Usage {
  const most = (count: (counts: z.infer<typeof Counts>) => number, earlier = 0): number => {
    const passes = (reported.iterations ?? []).reduce((sum, pass) => sum + count(pass), 0);
    return Math.max(count(reported), passes, earlier);
  };
  const hour = most(
    (counts) => counts.cache_creation?.ephemeral_1h_input_tokens ?? 0,
    before?.cacheWriteHour,
  );
  const written = most((counts) => counts.cache_creation_input_tokens);
  return {
    input: most((counts) => counts.input_tokens, before?.input),
    cacheRead: most((counts) => counts.cache_read_input_tokens, before?.cacheRead),
    cacheWrite: Math.max(written - hour, before?.cacheWrite ?? 0),
    cacheWriteHour: hour,
    output: most((counts) => counts.output_tokens ?? 0, before?.output),
  };
}
