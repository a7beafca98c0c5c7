import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "../../process/environment.ts";
import { Pipe } from "../../process/pipe.ts";
import { endTree, signalProcess } from "../../process/tree.ts";
import { adopt, isAlive } from "./background.ts";

/** The wait for the rest of the output, which only a process in the background uses up. */
const DRAIN_MS = 500;

export interface Command {
  command: string;
  cwd: string;
  env: Environment;
  timeoutSeconds: number;
  /** Goes on being called for what is left in the background. */
  onOutput(text: string): void;
}

export interface CommandEnd {
  exitCode: number | null;
  timedOut: boolean;
  seconds: number;
  /** The process group, if anything in it still runs. */
  group?: number;
  /** Whether more output may come. */
  isOpen: boolean;
}

/** Runs a command until its shell exits. Unlike `runProcess`, it spares what that leaves running. */
export async function runShell(options: Command): Promise<CommandEnd> {
  const { command, cwd, env, timeoutSeconds, onOutput } = options;
  const startedAt = performance.now();
  const program = existsSync("/bin/bash") ? "/bin/bash" : "sh";
  const start = (sink: number | "pipe"): ChildProcess =>
    spawn(program, ["-c", command], { cwd, env, detached: true, stdio: ["ignore", sink, sink] });
  const pipe = Pipe.open();
  const child = pipe?.handTo(start) ?? start("pipe");
  const streams = [pipe?.reader, child.stdout, child.stderr].filter(Boolean) as Socket[];
  for (const stream of streams) stream.setEncoding("utf8").on("data", onOutput);
  const closed = Promise.allSettled(streams.map((stream) => once(stream, "close")));
  await once(child, "spawn");
  const group = child.pid as number;
  adopt(group);

  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    endTree({ leader: group });
    signalProcess(-group, "SIGKILL");
  }, timeoutSeconds * 1000);
  await once(child, "exit").finally(() => clearTimeout(timer));
  const seconds = (performance.now() - startedAt) / 1000;
  const isOpen = !(await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]));
  for (const stream of streams) stream.unref();
  const end = { exitCode: child.exitCode, timedOut, seconds, isOpen };
  return !timedOut && isAlive(group) ? { ...end, group } : end;
}
