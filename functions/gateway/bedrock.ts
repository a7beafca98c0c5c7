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

/** By the start of a Region's name, the most particular first. */
const AREAS = [
  ["us-gov-", "us-gov"],
  ["us-", "us"],
  ["ca-", "us"],
  ["eu-", "eu"],
  ["ap-northeast-1", "jp"],
  ["ap-northeast-3", "jp"],
  ["ap-southeast-2", "au"],
  ["ap-southeast-4", "au"],
  ["ap-", "apac"],
] as const;

/** A `global.` profile runs in a Region that the request cannot name, which such a policy denies. */
export function explainRegionDeny(
  model: string,
  region: string,
  error: string,
): string | undefined {
  if (!model.startsWith("global.") || !/explicit deny in a service control policy/i.test(error))
    return undefined;
  const [, area] = AREAS.find(([start]) => region.startsWith(start)) ?? [];
  const own = area && `Set \`models\` to this area's profile, ${model.replace("global", area)}`;
  const listed = "Set `models` to a profile from `aws bedrock list-inference-profiles`";
  return (
    `A service control policy denies ${model}, as one that limits Regions does. ${own ?? listed}, ` +
    "or have the policy exempt Bedrock's inference profiles."
  );
}
