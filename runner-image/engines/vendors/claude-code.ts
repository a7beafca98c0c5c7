import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Brief } from "../../../shared/protocol/brief.ts";
import { NEVER } from "../../mcp/time-limit.ts";
import type { Environment } from "../../process/environment.ts";
import type { EngineContext } from "../engine.ts";
import { showText } from "../shown.ts";
import { CallLog } from "./call-log.ts";
import { freshConfigFolder, runVendor, unavailable } from "./run-vendor.ts";

/** Left out: the web, and all that would schedule, message or outlive this one run. */
const TOOLS = { read: "Bash,Read,Glob,Grep", write: "Bash,Read,Glob,Grep,Edit,Write,NotebookEdit" };
const MAX_RETRIES = 6;

const Block = z.object({
  type: z.string(),
  text: z.string().optional(),
  name: z.string().optional(),
  input: z.unknown().optional(),
  content: z.unknown().optional(),
  id: z.string().optional(),
  tool_use_id: z.string().optional(),
  is_error: z.boolean().optional(),
});
type Block = z.infer<typeof Block>;
const Parts = z.array(z.object({ text: z.string().optional() }));
const BashInput = z.object({ command: z.string() });
/** When `grep`, `diff` or the like exits 1, Claude Code shows that only in this field. */
const HarmlessFailure = z.object({
  tool_use_result: z.object({ returnCodeInterpretation: z.string() }),
});
const Ending = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean(),
  stop_reason: z.string().nullish(),
  terminal_reason: z.string().nullish(),
  api_error_status: z.number().nullish(),
  structured_output: z.unknown().optional(),
});
type Ending = z.infer<typeof Ending>;
const Turn = z.object({ message: z.object({ content: z.array(Block) }) });

export async function claudeCode(context: EngineContext): Promise<unknown> {
  const { brief } = context;
  const tools = TOOLS[brief.access];
  const { mcpServers = {} } = brief;
  const allowed = [tools, ...Object.keys(mcpServers).map((name) => `mcp__${name}`)].join(",");
  const home = freshConfigFolder();
  // In a file, since any user can read a command line.
  const mcpConfig = join(home, "mcp.json");
  writeFileSync(mcpConfig, JSON.stringify({ mcpServers }));
  let ending: Ending | undefined;
  const noteCommand = commandWatcher(context);
  const logStep = stepLogger(context);
  const exitCode = await runVendor("claude-code", {
    args: [
      ...["--print", "--verbose", "--output-format=stream-json", "--no-session-persistence"],
      // Loads no hook, setting, skill or server from the checkout. The prompt has the instructions.
      ...["--setting-sources=", "--strict-mcp-config", "--disable-slash-commands"],
      // As root, Claude Code refuses to skip permission checks, so the tools are allowed by name.
      ...["--permission-mode=dontAsk", `--tools=${tools}`, `--allowedTools=${allowed}`],
      ...[`--model=${brief.model}`, `--max-turns=${brief.limits.steps}`],
      ...["--input-format=stream-json", `--mcp-config=${mcpConfig}`],
      `--json-schema=${JSON.stringify(brief.resultSchema)}`,
    ],
    env: environmentFor(context, home),
    prompt: `${JSON.stringify(firstMessage(brief))}\n`,
    onEvent(event) {
      ending = Ending.safeParse(event).data ?? ending;
      const blocks = Turn.safeParse(event).data?.message.content ?? [];
      for (const block of blocks) logStep(block);
      for (const block of blocks) noteCommand(block, event);
    },
  });
  return resultOf(ending, exitCode);
}

function firstMessage({ prompt, pictures = [] }: Brief): object {
  const images = pictures.map(({ path, mediaType }) => ({
    type: "image",
    source: { type: "base64", media_type: mediaType, data: readFileSync(path, "base64") },
  }));
  const content = [...images, { type: "text", text: prompt }];
  return { type: "user", message: { role: "user", content } };
}

/** Pairs each shell call with its result, whose text starts with the exit code if it failed. */
function commandWatcher({ ran }: EngineContext): (block: Block, event: unknown) => void {
  const commands = new Map<string | undefined, string | undefined>();
  return ({ type, name, id, input, tool_use_id, is_error, content }, event) => {
    if (type === "tool_use" && name === "Bash")
      commands.set(id, BashInput.safeParse(input).data?.command);
    const command = type === "tool_result" ? commands.get(tool_use_id) : undefined;
    if (command === undefined) return;
    const quietCode = HarmlessFailure.safeParse(event).success ? "1" : "0";
    const code = is_error ? /^Exit code (\d+)/.exec(String(content))?.[1] : quietCode;
    ran(command, code === undefined ? null : Number(code));
  };
}

function environmentFor({ brief, gateway, env }: EngineContext, home: string): Environment {
  // The repository's own variables may be meant for its own calls to Anthropic.
  const others = Object.entries(env).filter(
    ([name]) => !/^(ANTHROPIC|CLAUDE_CODE_USE)_/.test(name),
  );
  const tiers = ["OPUS", "SONNET", "HAIKU"].map((tier) => [
    `ANTHROPIC_DEFAULT_${tier}_MODEL`,
    brief.model,
  ]);
  return {
    CLAUDE_CODE_MAX_RETRIES: String(MAX_RETRIES),
    ...Object.fromEntries([...others, ...tiers]),
    ANTHROPIC_BASE_URL: gateway.url,
    ANTHROPIC_API_KEY: gateway.token,
    CLAUDE_CONFIG_DIR: home,
    CLAUDE_CODE_TMPDIR: env.TMPDIR,
    // Safe mode would switch our own servers off too. The flags keep the checkout's out without it.
    CLAUDE_CODE_SAFE_MODE: brief.mcpServers ? undefined : "1",
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
    ...(brief.reasoningEffort && { CLAUDE_CODE_EFFORT_LEVEL: brief.reasoningEffort }),
    MCP_TOOL_TIMEOUT: String(NEVER),
    CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: "1",
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
    // The gateway reserves a call's worst case, and Claude Code's default would tie up dollars.
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(brief.limits.outputTokens),
  };
}

/** Claude Code says "success" even after a refusal, and can succeed with no result. */
function resultOf(ending: Ending | undefined, exitCode: number | null): unknown {
  if (ending === undefined)
    throw new Error(`Claude Code exited with code ${exitCode}, in mid-turn.`);
  const status = ending.api_error_status ?? undefined;
  if (ending.stop_reason === "refusal") throw new Error("The model refused the task.");
  if (ending.terminal_reason === "api_error") {
    if (status === undefined || status === 429 || status >= 500) throw unavailable("claude-code");
    throw new Error(`A model call of Claude Code's was refused (${status}).`);
  }
  if (ending.is_error || ending.subtype !== "success" || exitCode !== 0) {
    throw new Error(`Claude Code failed (${ending.terminal_reason ?? ending.subtype}).`);
  }
  if (ending.structured_output == null) throw new Error("Claude Code ended without a result.");
  return ending.structured_output;
}

function stepLogger({ print }: EngineContext): (block: Block) => void {
  const calls = new CallLog(print);
  return ({ type, text, id, name = "", input, tool_use_id, content, is_error = false }) => {
    if (type === "tool_use") calls.begin(id, name, input);
    else if (type === "tool_result") calls.end(tool_use_id, textOf(content), is_error);
    else if (text?.trim()) print(showText(text));
  };
}

function textOf(content: unknown): string {
  const parts = Parts.safeParse(content).data;
  return parts?.map(({ text = "[a picture]" }) => text).join("\n") ?? String(content ?? "");
}
