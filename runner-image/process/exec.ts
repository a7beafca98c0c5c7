import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import type { FileHandle } from "node:fs/promises";
import type { Readable, Writable } from "node:stream";
import { clipAtWord } from "../../shared/protocol/text.ts";
import type { Environment } from "./environment.ts";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const MAX_ERROR_CHARACTERS = 2000;

export interface ExecOptions {
  cwd?: string;
  env?: Environment;
  input?: string | Buffer | FileHandle;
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

type Ending = Pick<ExecResult, "exitCode" | "signalCode" | "stderr">;
type Child = ChildProcessByStdio<Writable | null, Readable, Readable>;

/**
 * Runs a trusted program to its end, whatever its exit code. Untrusted code goes through
 * `runProcess`, which also ends all that the code started.
 */
export async function tryExec(
  program: string,
  args: string[],
  { maxBytes = MAX_OUTPUT_BYTES, ...options }: ExecOptions = {},
): Promise<ExecResult> {
  const child = start(program, args, options);
  const chunks: Buffer[] = [];
  let length = 0;
  child.stdout.on("data", (chunk: Buffer) => {
    if (length < maxBytes) chunks.push(chunk.subarray(0, maxBytes - length));
    length += chunk.length;
  });
  const ending = await endOf(child, options);
  const bytes = Buffer.concat(chunks);
  return { ...ending, stdout: bytes.toString(), bytes, droppedBytes: length - bytes.length };
}

/** Gives a trusted program's output, and throws if the program fails. */
export async function exec(
  program: string,
  args: string[],
  options?: ExecOptions,
): Promise<string> {
  const result = await tryExec(program, args, options);
  requireSuccess([program, ...args], result);
  return result.stdout;
}

/** The same, in chunks. The program waits for its reader. */
export async function* streamExec(
  program: string,
  args: string[],
  options: ExecOptions,
): AsyncIterable<Buffer> {
  const child = start(program, args, options);
  const ending = endOf(child, options);
  // It is awaited only once the output has been read.
  ending.catch(() => undefined);
  yield* child.stdout;
  requireSuccess([program, ...args], await ending);
}

function start(program: string, args: string[], { cwd, env, input, signal }: ExecOptions): Child {
  signal?.throwIfAborted();
  const source = typeof input === "object" && "fd" in input ? input.fd : "pipe";
  const child = spawn(program, args, { cwd, env, stdio: [source, "pipe", "pipe"] }) as Child;
  // The program may exit without reading its input, and its exit code then says why.
  child.stdin?.on("error", () => undefined).end(input);
  return child;
}

async function endOf(child: Child, options: ExecOptions): Promise<Ending> {
  const { timeoutMs, signal, killSignal } = options;
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    if (stderr.length <= MAX_ERROR_CHARACTERS) stderr += text;
  });
  const stop = (): void => {
    child.kill(killSignal);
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
  return { exitCode, signalCode, stderr: clipAtWord(stderr, MAX_ERROR_CHARACTERS).trim() };
}

function requireSuccess(argv: string[], { exitCode, stderr }: Ending): void {
  if (exitCode !== 0) throw new Error(`Command failed: ${argv.join(" ")}\n${stderr}`);
}
