import { spawn } from "node:child_process";
import { once } from "node:events";
import { clip, errorCode } from "../../shared/protocol/text.ts";
import type { Environment } from "../process/environment.ts";

const TIMEOUT_MS = 15 * 60_000;
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const MAX_ERROR_CHARACTERS = 2000;
const NO_ROOM = /^(fatal|error): .*(No space left on device|quota exceeded|Out of diskspace)$/m;

export interface GitOptions {
  cwd: string;
  env: Environment;
  input?: string | Buffer;
  /** Output beyond this is dropped, and counted. */
  maxBytes?: number;
}

export interface GitResult {
  exitCode: number | null;
  stdout: string;
  /** The same, before it was taken for UTF-8. */
  bytes: Buffer;
  stderr: string;
  droppedBytes: number;
}

/**
 * An exit code is git's answer, such as that it will not take a file. When git was killed or had no
 * room it gave none, and this throws.
 */
export async function tryGit(args: string[], options: GitOptions): Promise<GitResult> {
  const { cwd, env, input, maxBytes = MAX_OUTPUT_BYTES } = options;
  const child = spawn("git", args, { cwd, env });
  // Git may exit without reading its input, and its exit code then says why.
  child.stdin.on("error", () => undefined).end(input);

  const chunks: Buffer[] = [];
  let bytes = 0;
  child.stdout.on("data", (chunk: Buffer) => {
    if (bytes < maxBytes) chunks.push(chunk.subarray(0, maxBytes - bytes));
    bytes += chunk.length;
  });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = clip(stderr + text, MAX_ERROR_CHARACTERS);
  });

  const timer = setTimeout(() => child.kill(), TIMEOUT_MS);
  try {
    await once(child, "close");
  } catch (cause) {
    const missing = errorCode(cause) === "ENOENT";
    throw new Error(missing ? "Cannot run git. Install it, and put it on PATH" : "Cannot run git", {
      cause,
    });
  } finally {
    clearTimeout(timer);
  }
  const output = Buffer.concat(chunks);
  const result = {
    exitCode: child.exitCode,
    stdout: output.toString(),
    bytes: output,
    stderr: stderr.trim(),
    droppedBytes: Math.max(0, bytes - maxBytes),
  };
  if (child.signalCode !== null) throw new Error(`git ${args[0]} was ended by ${child.signalCode}`);
  if (result.exitCode !== 0 && NO_ROOM.test(stderr)) throw gitFailure(args, result);
  return result;
}

export function gitFailure(args: string[], { stderr, exitCode }: GitResult): Error {
  return new Error(`git ${args[0]} failed: ${stderr || `exit code ${exitCode}`}`);
}

/** The output, without its last line ending. Throws if git fails. */
export async function git(args: string[], options: GitOptions): Promise<string> {
  const result = await tryGit(args, options);
  if (result.exitCode !== 0) throw gitFailure(args, result);
  return result.stdout.replace(/\n$/, "");
}

/** Splits the output of a command that was given `-z`. */
export function splitPaths(output: string): string[] {
  return output.split("\0").filter((path) => path !== "");
}

/** The input of a command that is given `-z`. */
export function joinPaths(paths: string[]): string {
  return paths.map((path) => `${path}\0`).join("");
}
