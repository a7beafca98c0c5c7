import { spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { VendorEngine } from "../../../shared/protocol/config.ts";
import { explainMissingEngine, VENDOR_ENGINES } from "../../../shared/protocol/engines.ts";
import { errorCode } from "../../../shared/protocol/text.ts";
import { parseJson } from "../../../shared/protocol/validation.ts";
import type { Environment } from "../../process/environment.ts";
import { findProgram } from "../../process/find-program.ts";
import { EngineError, EXIT_MISSING, EXIT_UNAVAILABLE } from "../result.ts";

/** The program may leave a child behind that holds its output open. */
const DRAIN_MS = 1000;

export interface Invocation {
  args: string[];
  env: Environment;
  /** Sent by standard input, since a prompt can be longer than an argument may be. */
  prompt: string;
  onEvent(event: unknown): void;
}

/** Even with no sandbox, the program sees neither the user's login nor their settings. */
export function freshConfigFolder(): string {
  return mkdtempSync(join(tmpdir(), "engine-"));
}

/** Runs a vendor's program, which prints a JSON event on each line. Returns its exit code. */
export async function runVendor(
  engine: VendorEngine,
  { args, env, prompt, onEvent }: Invocation,
): Promise<number | null> {
  const [program = "", ...first] = await commandFor(VENDOR_ENGINES[engine].program, env);
  const child = spawn(program, [...first, ...args], {
    env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  child.stdin.on("error", () => undefined).end(prompt);
  const lines = createInterface({ input: child.stdout });
  lines.on("line", (line) => onEvent(parseJson(line)));
  const read = new Promise((resolve) => lines.on("close", resolve));
  try {
    await once(child, "exit");
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
    throw new EngineError(explainMissingEngine(engine), EXIT_MISSING);
  }
  const timer = setTimeout(() => lines.close(), DRAIN_MS);
  await read;
  clearTimeout(timer);
  child.stdout.destroy();
  return child.exitCode;
}

/** The Node on PATH is the repository's, which may be too old for a launcher that npm installed. */
async function commandFor(name: string, env: Environment): Promise<string[]> {
  const path = findProgram(name, env);
  if (path === undefined) return [name];
  const start = await text(createReadStream(path, { end: 30 }));
  return start.startsWith("#!/usr/bin/env node\n") ? [process.execPath, path] : [name];
}

/** A gateway that is down or throttled never sees the call, so the engine reports it. */
export function unavailable(engine: VendorEngine): EngineError {
  const message = `${VENDOR_ENGINES[engine].title} could not get through to a model.`;
  return new EngineError(message, EXIT_UNAVAILABLE);
}
