import type { ModelRequest } from "./dialect.ts";

// Anthropic's clients send a tool field and a beta by default, and Bedrock has answered 400 to
// each. Neither changes what a reply says.

/** Does for all tools what the field does for one. Without it, a long input comes after a silence. */
const STREAMS_TOOL_INPUT = "fine-grained-tool-streaming-2025-05-14";

export function requestForBedrock(request: ModelRequest): ModelRequest {
  const tools = request.tools?.map(({ eager_input_streaming: _, ...tool }) => tool);
  return { ...request, tools };
}

export function headersForBedrock(incoming: Headers, { tools }: ModelRequest): Headers {
  const betas = (incoming.get("anthropic-beta") ?? "").split(",").map((beta) => beta.trim());
  const kept = new Set(betas.filter((beta) => beta && !beta.startsWith("structured-outputs-")));
  if (tools?.some((tool) => tool.eager_input_streaming)) kept.add(STREAMS_TOOL_INPUT);
  const headers = new Headers(incoming);
  if (kept.size === 0) headers.delete("anthropic-beta");
  else headers.set("anthropic-beta", [...kept].join(","));
  return headers;
}
