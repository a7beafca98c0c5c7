import { setTimeout as sleep } from "node:timers/promises";
import { findProcess, listProcesses, type ProcessEntry, workingDirectoryOf } from "./table.ts";

const MAX_ROUNDS = 20;
const GRACE_MS = 2000;
const POLL_MS = 10;

export interface ProcessTree {
  /** The leader of the tree's process group. */
  leader?: number;
  /** The tree's own folder. A daemon that has left the group is known by working there. */
  directory?: string;
}

/** Kills a process with all that it started, in rounds, to catch what was forked meanwhile. */
export function endTree(tree: ProcessTree): void {
  const killed = new Set<number>();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const members = [...membersOf(tree)].filter((pid) => !killed.has(pid));
    if (members.length === 0) return;
    for (const pid of members) {
      signalProcess(pid, "SIGKILL");
      killed.add(pid);
    }
  }
}

/**
 * Sends SIGTERM first, for a tree that may have git in it. Git then removes its locks, and a lock
 * that is left in a local repository would refuse every later push to that ref.
 */
export async function endTreeGracefully(tree: ProcessTree): Promise<void> {
  const members = [...membersOf(tree)].flatMap((pid) => findProcess(pid) ?? []);
  if (members.length === 0) return;
  const terminate = async (some: ProcessEntry[]): Promise<void> => {
    for (const { pid } of living(some)) signalProcess(pid, "SIGTERM");
    const deadline = performance.now() + GRACE_MS;
    while (living(members).length > 0 && performance.now() < deadline) await sleep(POLL_MS);
  };
  // Git leaves half-received objects behind if an end of a push dies of a signal, even of SIGPIPE
  // as it tells a dead runner of an error. So a push has time to finish, and then to fail.
  const ends = endsOfPushes(tree, members);
  const pushing = withDescendants(members, ends);
  await terminate(members.filter(({ pid }) => !pushing.has(pid)));
  if (living(ends).length > 0) await terminate(startedBy(living(ends)));
  if (living(ends).length > 0) await terminate(ends);
  // With their parents gone, survivors may no longer be found in the tree.
  for (const { pid } of living(members)) signalProcess(pid, "SIGKILL");
  endTree(tree);
}

function living(processes: ProcessEntry[]): ProcessEntry[] {
  return processes.filter(({ pid, started }) => findProcess(pid)?.started === started);
}

/** Their descendants as of now, without themselves. */
function startedBy(roots: ProcessEntry[]): ProcessEntry[] {
  const all = listProcesses();
  const found = withDescendants(all, roots);
  for (const { pid } of roots) found.delete(pid);
  return all.filter(({ pid }) => found.has(pid));
}

/** Each process that has left the folder, as the receiver of a local push does, with those above it. */
function endsOfPushes({ directory }: ProcessTree, members: ProcessEntry[]): ProcessEntry[] {
  if (directory === undefined) return [];
  const ends = new Set(
    members.filter(({ pid, parent }) => worksIn(directory, parent) && !worksIn(directory, pid)),
  );
  for (const { parent } of ends) for (const one of members) if (one.pid === parent) ends.add(one);
  return [...ends];
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // The process has ended already, or has become another user's.
  }
}

function membersOf({ leader, directory }: ProcessTree): Set<number> {
  const all = listProcesses();
  const ours = withDescendants(all, [process]);
  // A person may have opened a shell in the folder, to look.
  const isStray = ({ pid, hasTerminal }: ProcessEntry): boolean =>
    directory !== undefined && !hasTerminal && !ours.has(pid) && worksIn(directory, pid);
  const roots = all.filter((entry) => entry.group === leader || isStray(entry));
  return withDescendants(all, roots);
}

function worksIn(directory: string, pid: number): boolean {
  return `${workingDirectoryOf(pid)}/`.startsWith(`${directory}/`);
}

function withDescendants(all: ProcessEntry[], roots: { pid: number }[]): Set<number> {
  const found = new Set(roots.map(({ pid }) => pid));
  // A set's iterator also visits what is added on the way.
  for (const parent of found) {
    for (const entry of all) if (entry.parent === parent) found.add(entry.pid);
  }
  return found;
}
