import { spawn } from "node:child_process";
import type { Socket } from "node:net";

const PRUNE_MS = 1000;
/**
 * Kills the groups on the last line that it read, once its input closes. It is an orphan, so that
 * it outlives a kill of the engine's tree: only Linux can find what that kill leaves behind.
 */
const REAPER = "(while read -r line; do last=$line; done <&3; kill -s KILL -- $last) &";

const groups = new Set<number>();
let reaper: Socket | undefined;

export function isAlive(group: number): boolean {
  try {
    return process.kill(-group, 0);
  } catch {
    return false;
  }
}

/** Lets a process group live until this process ends, however it ends. */
export function adopt(group: number): void {
  groups.add(group);
  reaper ??= startReaper();
  tellReaper();
}

function tellReaper(): void {
  // The id of a group that has ended may be given to another.
  for (const group of groups) if (!isAlive(group)) groups.delete(group);
  reaper?.write(`${[...groups].map((group) => -group).join(" ")}\n`);
}

function startReaper(): Socket {
  const child = spawn("/bin/sh", ["-c", REAPER], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  // Without a reaper, the end of the step still ends all that the supervisor can find.
  child.on("error", () => undefined);
  setInterval(() => groups.size > 0 && tellReaper(), PRUNE_MS).unref();
  return (child.stdio[3] as Socket).on("error", () => undefined).unref();
}
