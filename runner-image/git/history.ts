import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { FetchDepth } from "../../shared/protocol/runner.ts";
import type { Mirror } from "./mirror.ts";

const GROWTH = 8;

export interface Source {
  /** A quicker way to one commit, for a source that has one. */
  copy?(commit: string): Promise<void>;
  fetch(commits: string[], flags: string[]): Promise<void>;
  hasTags(): Promise<boolean>;
}

/**
 * Gives an empty mirror the horizon's commit and a little of its history, and tells the mirror how
 * to get the rest. Later fetches then bring only what is newer. A mirror that a runner has kept from
 * its last beat keeps the cut that it has.
 */
export async function cutHistory(
  mirror: Mirror,
  source: Source,
  horizon: FetchDepth,
): Promise<void> {
  const record = join(mirror.gitDirectory, "downbeat-cut");
  if (!existsSync(record)) {
    // If a fetch breaks off, the record must be there for what an earlier one has left.
    await writeFile(record, horizon.commit);
    await source.copy?.(horizon.commit).catch(() => undefined);
    // The host may not cut history, or have lost that commit. A plain fetch may still do.
    await fetchBackToTag(mirror, source, horizon).catch(() => undefined);
  }
  const commit = await readFile(record, "utf8");
  if (commit === "" || !isShallow(mirror)) return await writeFile(record, "");
  mirror.cut = {
    commit,
    async fetchTheRest() {
      await source.fetch([commit], ["--unshallow"]);
      await writeFile(record, "");
    },
  };
}

/** Builds take their versions from `git describe`, so the history goes back at least to a tag. */
async function fetchBackToTag(
  mirror: Mirror,
  source: Source,
  { commit, depth: least }: FetchDepth,
): Promise<void> {
  for (let depth = least, before = ""; ; depth *= GROWTH) {
    await source.fetch([commit], [`--depth=${depth}`]);
    if (!isShallow(mirror)) return;
    const isTagged = (await mirror.tryGit(["describe", "--tags", commit])).exitCode === 0;
    // The remote may itself be a shallow clone.
    const count = await mirror.git(["rev-list", "--count", commit]);
    if (isTagged || count === before || (before === "" && !(await source.hasTags()))) return;
    before = count;
  }
}

export function isShallow(mirror: Mirror): boolean {
  return existsSync(join(mirror.gitDirectory, "shallow"));
}
