import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { RESULTS } from "../../../shared/protocol/results.ts";
import { parseJson } from "../../../shared/protocol/validation.ts";
import { qualifiedName } from "../../mcp/names.ts";
import { NEVER } from "../../mcp/time-limit.ts";
import type { EngineContext } from "../engine.ts";
import { outline } from "../outline.ts";
import { parseLeniently, resultInText } from "../result.ts";
import { showText } from "../shown.ts";
import { CallLog } from "./call-log.ts";
import resultRequest from "./codex-result.md";
import { freshConfigFolder, runVendor, unavailable } from "./run-vendor.ts";

/** Codex does not check its answer against a schema, so an invalid one is sent back this often. */
const CORRECTIONS = 2;
/** Each of these would load the checkout's code, run at the provider, or outlive the run. */
const FEATURES_OFF = [
  ...["hooks", "plugins", "apps", "multi_agent", "goals", "image_generation", "fast_mode"],
  ...["shell_snapshot", "enable_request_compression", "unbounded_connection_retries"],
];
const TRANSIENT_ERROR = /\b(429|5\d\d)\b|error sending request|stream disconnected|high demand/i;

const Item = z.object({
  id: z.string().optional(),
  status: z.string().optional(),
  type: z.string(),
  text: z.string().optional(),
  message: z.string().optional(),
  command: z.string().optional(),
  aggregated_output: z.string().optional(),
  exit_code: z.number().nullish(),
  server: z.string().optional(),
  tool: z.string().optional(),
  arguments: z.unknown().optional(),
  result: z.object({ content: z.array(z.object({ text: z.string().optional() })) }).nullish(),
  error: z.object({ message: z.string() }).nullish(),
  changes: z.array(z.object({ path: z.string() })).optional(),
});
type Item = z.infer<typeof Item>;
const Event = z.object({
  type: z.string(),
  item: Item.optional(),
  error: z.object({ message: z.string() }).optional(),
});

export async function codex(context: EngineContext): Promise<unknown> {
  const { brief } = context;
  const home = freshConfigFolder();
  writeFileSync(join(home, "config.toml"), configFor(context));
  // Not --output-schema: the provider's strict mode refuses a schema that has optional fields.
  const request = `${resultRequest}\n${JSON.stringify(brief.resultSchema)}`;
  const images = (brief.pictures ?? []).map(({ path }) => `--image=${path}`);
  let answer = await takeTurn(context, home, images, `${brief.prompt}\n\n${request}`);
  for (let left = CORRECTIONS; ; left--) {
    const result = resultInText(answer);
    const checked = parseLeniently(RESULTS[brief.kind] as z.ZodType, result);
    if ("value" in checked) return checked.value;
    if (left === 0) throw new Error("Codex ended without a valid result.");
    const problem = result === undefined ? "it is not JSON" : checked.problem;
    const correction = `That is no valid result: ${problem}.\n\n${request}`;
    answer = await takeTurn(context, home, ["resume", "--last"], correction);
  }
}

/** Returns Codex's last message. */
async function takeTurn(
  { env, print, ran }: EngineContext,
  home: string,
  more: string[],
  prompt: string,
): Promise<string> {
  const turn = { answer: "", completed: false, failure: "" };
  const logItem = itemLogger(print);
  const exitCode = await runVendor("codex", {
    args: ["exec", "--json", "--ignore-rules", "--skip-git-repo-check", ...more, "-"],
    env: { ...env, CODEX_HOME: home },
    prompt,
    onEvent(raw) {
      const { type, item, error } = Event.safeParse(raw).data ?? {};
      if (type === "turn.completed") turn.completed = true;
      if (type === "turn.failed") turn.failure = error?.message ?? "no reason was given";
      if (item !== undefined) logItem(item, type === "item.completed");
      if (type !== "item.completed" || item === undefined) return;
      if (item.type === "agent_message") turn.answer = item.text ?? "";
      if (item.command !== undefined) ran(item.command, item.exit_code ?? null);
    },
  });
  if (turn.failure !== "") print(showText(turn.failure));
  if (TRANSIENT_ERROR.test(turn.failure)) throw unavailable("codex");
  if (turn.failure !== "") throw new Error("A model call of Codex's was refused.");
  if (exitCode !== 0 || !turn.completed)
    throw new Error(`Codex exited with code ${exitCode}, in mid-turn.`);
  return turn.answer;
}

/** A JSON string is a TOML string too. */
function configFor({ brief, gateway }: EngineContext): string {
  const text = JSON.stringify;
  return [
    `model = ${text(brief.model)}`,
    ...(brief.reasoningEffort ? [`model_reasoning_effort = ${text(brief.reasoningEffort)}`] : []),
    'model_provider = "downbeat"',
    `model_auto_compact_token_limit = ${brief.limits.contextTokens}`,
    // Codex's own sandbox cannot be nested in ours, or run on Fargate.
    'sandbox_mode = "danger-full-access"',
    'approval_policy = "never"',
    'web_search = "disabled"',
    // The repository's instructions are in the prompt, as the base commit has them.
    "project_doc_max_bytes = 0",
    "check_for_update_on_startup = false",
    // A login shell would set PATH afresh, and lose the user's toolchains.
    "allow_login_shell = false",
    "analytics.enabled = false",
    // The newer models choose sub-agents whatever `features.multi_agent` says.
    "agents.enabled = false",
    "skills.include_instructions = false",
    "shell_environment_policy.ignore_default_excludes = true",
    'shell_environment_policy.exclude = ["DOWNBEAT_*"]',
    ...FEATURES_OFF.map((feature) => `features.${feature} = false`),
    // Distrust keeps Codex from loading the checkout's own .codex folder.
    `projects.${text(process.cwd())}.trust_level = "untrusted"`,
    "[model_providers.downbeat]",
    'name = "Downbeat"',
    `base_url = ${text(`${gateway.url}/v1`)}`,
    'env_key = "DOWNBEAT_MODEL_TOKEN"',
    'wire_api = "responses"',
    ...Object.entries(brief.mcpServers ?? {}).flatMap(([name, { url, headers }]) => [
      `[mcp_servers.${text(name)}]`,
      `url = ${text(url)}`,
      ...Object.entries(headers).map(
        ([key, value]) => `http_headers.${text(key)} = ${text(value)}`,
      ),
      "required = true",
      `tool_timeout_sec = ${Math.floor(NEVER / 1000)}`,
      'default_tools_approval_mode = "approve"',
    ]),
    "",
  ].join("\n");
}

function itemLogger(print: EngineContext["print"]): (item: Item, hasEnded: boolean) => void {
  const calls = new CallLog(print);
  return (item, hasEnded) => {
    const call = callOf(item);
    if (call !== undefined) calls.begin(item.id, call.tool, call.input);
    if (!hasEnded) return;
    if (call === undefined) print(showText(wordsOf(item)));
    else calls.end(item.id, call.output, item.status === "failed");
  };
}

function callOf(item: Item): { tool: string; input: unknown; output: string } | undefined {
  const { command, aggregated_output: output = "", changes, status = "" } = item;
  if (command !== undefined) return { tool: "shell", input: { command }, output };
  if (changes !== undefined) {
    const paths = changes.map(({ path }) => path);
    return { tool: "edit", input: { path: paths.join(" ") }, output: status };
  }
  if (item.tool === undefined) return undefined;
  const parts = (item.result?.content ?? []).map((part) => part.text ?? "[a picture]");
  return {
    tool: qualifiedName(item.server ?? "", item.tool),
    input: item.arguments,
    output: item.error?.message ?? parts.join("\n"),
  };
}

/** Codex's last message is its result, as JSON. */
function wordsOf({ type, text, message }: Item): string {
  const words = text ?? message ?? `[${type}]`;
  return outline(parseJson(words) ?? words);
}
