import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Identities, Identity } from "../../shared/protocol/commits.ts";
import { lstatIfAny } from "../process/write-inside.ts";
import { splitPaths } from "./git.ts";
import { CONFLICT, type Merge, mergeLanded } from "./merge.ts";
import type { Mirror, Scratch } from "./mirror.ts";

const LINE_END = /(?<=\n)/;

/** What `commit` adds to `since`, to be made on `onto` with none of the history of `since`. */
export interface Carry {
  commit: string;
  since: string;
  onto: string;
}

export interface Carried {
  /** With conflict markers, if there are conflicts. */
  commit: string;
  conflicts: string[];
}

/** Carries the change as one commit. */
export async function carry(
  mirror: Mirror,
  order: Carry,
  message: string,
  by?: Identities,
): Promise<Carried> {
  const { tree, conflicts } = await carryTree(mirror, order);
  return { commit: await mirror.commit(tree, [order.onto], message, by), conflicts };
}

/** Each commit keeps its author and message. A commit that conflicts is merged with the next. */
export async function carryCommits(
  mirror: Mirror,
  order: Carry,
  committer: Identity,
): Promise<Carried> {
  const { commit: last, since } = order;
  const flags = ["--reverse", "--first-parent", "-z", "--format=%H%n%an%n%ae%n%B"];
  const log = await mirror.git(["log", ...flags, `${since}..${last}`]);
  let carried: Carried = { commit: order.onto, conflicts: [] };
  let merged: string[] = [];
  for (const entry of splitPaths(log)) {
    const [commit = "", name = "", email = "", ...lines] = entry.split("\n");
    if (!(await mirror.contains(commit, since))) continue;
    const { tree, conflicts } = await carryTree(mirror, { ...order, commit });
    merged.push(...lines);
    if (conflicts.length > 0 && commit !== last) continue;
    const parent = carried.commit;
    const by = { author: { name, email }, committer };
    const made =
      tree === (await mirror.treeOf(parent))
        ? parent
        : await mirror.commit(tree, [parent], withGoals(lines, merged), by);
    carried = { commit: made, conflicts };
    merged = [];
  }
  return carried;
}

/** An agent's work is known by its trailer, which it must not lose in a person's commit. */
function withGoals(message: string[], merged: string[]): string {
  const isLost = (line: string): boolean =>
    line.startsWith("Downbeat-Goal: ") && !message.includes(line);
  const lost = [...new Set(merged.filter(isLost))];
  return [...message, ...lost, ...(lost.length > 0 ? [""] : [])].join("\n");
}

/** The rewrite is merged in as if it had been an ordinary commit on `since`. */
async function carryTree(mirror: Mirror, { commit, since, onto }: Carry): Promise<Merge> {
  const rewrite = await mirror.commit(await mirror.treeOf(onto), [since], "The rewrite\n");
  return await mergeLanded(mirror, commit, rewrite, async (scratch, paths) => {
    for (const path of paths) await dropRemoved(mirror, scratch, path);
  });
}

/** A conflict shows the old base's lines again, and whoever resolves it might keep them. */
async function dropRemoved(mirror: Mirror, scratch: Scratch, path: string): Promise<void> {
  const side = async (stage: number): Promise<Buffer | undefined> => {
    const found = await mirror.tryGit(["cat-file", "blob", `:${stage}:${path}`], scratch);
    return found.exitCode === 0 ? found.bytes : undefined;
  };
  const [before, after] = [await side(1), await side(3)];
  const file = join(scratch.cwd, path);
  if (before === undefined || !(await lstatIfAny(file))?.isFile()) return;
  if (before.includes(0)) return await (after ? writeFile(file, after) : rm(file));

  const kept = new Set(linesOf(after).map(textOf));
  // A line of brackets or of nothing gives nothing away, and the change may have its own.
  const isRemoved = (text: string): boolean => /[\w\x80-\xff]/.test(text) && !kept.has(text);
  const removed = new Set(linesOf(before).map(textOf).filter(isRemoved));
  const drop = (text: string): string =>
    text
      .split(LINE_END)
      .filter((line) => !removed.has(textOf(line)))
      .join("");
  const merged = await readFile(file, "latin1");
  // Outside conflicts the merge has dropped the removed lines, so any left are the change's.
  const left = merged.match(CONFLICT) ? merged.replace(CONFLICT, drop) : drop(merged);
  await writeFile(file, left, "latin1");
}

/** Latin-1 keeps each byte, whatever the file's encoding. */
function linesOf(bytes: Buffer | undefined): string[] {
  return bytes?.toString("latin1").split(LINE_END) ?? [];
}

function textOf(line: string): string {
  return line.replace(/\r?\n$/, "");
}
