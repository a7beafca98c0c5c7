import { spawn } from "node:child_process";
import { once } from "node:events";
import { clipAtWord } from "../../shared/protocol/text.ts";
import type { Environment } from "./environment.ts";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const MAX_ERROR_CHARACTERS = 2000;

export interface ExecOptions {
  cwd?: string;
  env?: Environment;
  input?: string | Buffer;
  /** Output beyond this is dropped, and counted. */
  maxBytes?: number;
  timeoutMs?: number;
  signal?: AbortSignal;
  killSignal?: NodeJS.Signals;
}

export interface ExecResult {
  exitCode: number | null;
  signalCode: NodeJS.Signals | null;
  stdout: string;
  /** The standard output before it was decoded as UTF-8. */
  bytes: Buffer;
  stderr: string;
  droppedBytes: number;
}

/**
 * Runs a trusted program to its end, whatever its exit code. Untrusted code goes through
 * `runProcess`, which also ends all that the code started.
 */
export async function tryExec(
  program: string,
  args: string[],
  { input, maxBytes = MAX_OUTPUT_BYTES, timeoutMs, signal, ...options }: ExecOptions = {},
): Promise<ExecResult> {
  signal?.throwIfAborted();
  const child = spawn(program, args, options);
  // The program may exit without reading its input, and its exit code then says why.
  child.stdin.on("error", () => undefined).end(input);

  const chunks: Buffer[] = [];
  let length = 0;
  child.stdout.on("data", (chunk: Buffer) => {
    if (length < maxBytes) chunks.push(chunk.subarray(0, maxBytes - length));
    length += chunk.length;
  });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    if (stderr.length <= MAX_ERROR_CHARACTERS) stderr += text;
  });

  const stop = (): void => {
    child.kill(options.killSignal);
    // The program's own children may hold its output open.
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  };
  const timer = timeoutMs && setTimeout(stop, timeoutMs);
  signal?.addEventListener("abort", stop);
  const [exitCode, signalCode] = await once(child, "close").finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
  });
  signal?.throwIfAborted();
  const bytes = Buffer.concat(chunks);
  const output = { stdout: bytes.toString(), bytes, droppedBytes: length - bytes.length };
  return {
    exitCode,
    signalCode,
    stderr: clipAtWord(stderr, MAX_ERROR_CHARACTERS).trim(),
    ...output,
  };
}

/** Gives a trusted program's output, and throws if the program fails. */
export async function exec(
  program: string,
  args: string[],
  options?: ExecOptions,
): Promise<string> {
  const { exitCode, stdout, stderr } = await tryExec(program, args, options);
  if (exitCode === 0) return stdout;
  throw new Error(`Command failed: ${[program, ...args].join(" ")}\n${stderr}`);
}
