import { readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { Brief } from "../../shared/protocol/brief.ts";
import { VendorEngine } from "../../shared/protocol/config.ts";
import { describeError, firstLine } from "../../shared/protocol/text.ts";
import { spareWebAssembly } from "../short-lived.ts";
import type { Engine } from "./engine.ts";
import { ENGINE_FAILURE, EngineError } from "./result.ts";
import { TRANSCRIPT_FILE, type Transcript } from "./transcript.ts";

// The engines that Downbeat brings. To the supervisor this is a command engine like any other.

const ENGINES = {
  builtin: async ({ mcpServers }: Brief): Promise<Engine> => {
    const { builtin } = await import("./builtin/builtin.ts");
    return mcpServers ? (await import("./builtin/mcp-tools.ts")).withMcpTools(builtin) : builtin;
  },
  "claude-code": async (): Promise<Engine> => (await import("./vendors/claude-code.ts")).claudeCode,
  codex: async (): Promise<Engine> => (await import("./vendors/codex.ts")).codex,
};

const Name = z.enum(["builtin", ...VendorEngine.options]);
const Variables = z.object({
  DOWNBEAT_BRIEF: z.string(),
  DOWNBEAT_RESULT: z.string(),
  DOWNBEAT_MODEL_URL: z.string(),
  DOWNBEAT_MODEL_TOKEN: z.string(),
});

async function main(): Promise<void> {
  const variables = Variables.parse(process.env);
  const brief = Brief.parse(JSON.parse(await readFile(variables.DOWNBEAT_BRIEF, "utf8")));
  const engine = await ENGINES[Name.parse(process.argv[2])](brief);
  await spareWebAssembly();
  const transcript: Transcript = [];
  const result = await engine({
    brief,
    gateway: { url: variables.DOWNBEAT_MODEL_URL, token: variables.DOWNBEAT_MODEL_TOKEN },
    env: process.env,
    print: (text) => process.stdout.write(`${text}\n`),
    ran: (command, exitCode) => transcript.push({ command, exitCode }),
  });
  await writeFile(variables.DOWNBEAT_RESULT, JSON.stringify(result));
  const transcriptPath = join(dirname(variables.DOWNBEAT_RESULT), TRANSCRIPT_FILE);
  await writeFile(transcriptPath, JSON.stringify(transcript));
}

main().catch((error: unknown) => {
  process.stderr.write(`${ENGINE_FAILURE}${firstLine(describeError(error))}\n`);
  process.exitCode = error instanceof EngineError ? error.exitCode : 1;
});
