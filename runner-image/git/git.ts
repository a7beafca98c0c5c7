import { errorCode } from "../../shared/protocol/text.ts";
import type { Environment } from "../process/environment.ts";
import { type ExecOptions, type ExecResult, streamExec, tryExec } from "../process/exec.ts";

const TIMEOUT_MS = 15 * 60_000;
const NO_ROOM = /^(fatal|error): .*(No space left on device|quota exceeded|Out of diskspace)$/m;

export interface GitOptions extends Pick<ExecOptions, "input" | "maxBytes"> {
  cwd: string;
  env: Environment;
  answers?: number[];
}

/**
 * Returns git's exit code, which is an answer, such as that git will not take a file. Throws if git
 * gave no answer, because it was killed or the disk is full.
 */
export async function tryGit(args: string[], options: GitOptions): Promise<ExecResult> {
  const result = await tryExec("git", args, { ...options, timeoutMs: TIMEOUT_MS }).catch(cannotRun);
  if (result.signalCode) throw new Error(`git ${args[0]} was ended by ${result.signalCode}`);
  if (result.exitCode !== 0 && NO_ROOM.test(result.stderr)) throw gitFailure(args, result);
  return result;
}

function cannotRun(cause: unknown): never {
  const advice = errorCode(cause) === "ENOENT" ? ". Install it, and put it on PATH" : "";
  throw new Error(`Cannot run git${advice}`, { cause });
}

export function gitFailure(args: string[], { stderr, exitCode }: ExecResult): Error {
  return new Error(`git ${args[0]} failed: ${stderr || `exit code ${exitCode}`}`);
}

/** Throws on any exit code but 0 and `answers`, such as the 1 of a `grep` that finds nothing. */
export async function checkedGit(args: string[], options: GitOptions): Promise<ExecResult> {
  const result = await tryGit(args, options);
  if (result.exitCode === 0 || options.answers?.includes(result.exitCode ?? 0)) return result;
  throw gitFailure(args, result);
}

/** The output, without its last line ending. */
export async function git(args: string[], options: GitOptions): Promise<string> {
  return (await checkedGit(args, options)).stdout.replace(/\n$/, "");
}

/** For output that may be larger than memory. Throws at its end if git has failed. */
export function streamGit(args: string[], options: GitOptions): AsyncIterable<Buffer> {
  return streamExec("git", args, { ...options, timeoutMs: TIMEOUT_MS });
}

/** Splits the output of a command that was given `-z`. */
export function splitPaths(output: string): string[] {
  return output.split("\0").filter((path) => path !== "");
}

/** The input of a command that is given `-z`. */
export function joinPaths(paths: string[]): string {
  return paths.map((path) => `${path}\0`).join("");
}
