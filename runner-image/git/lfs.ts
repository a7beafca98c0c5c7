import { readBlobs } from "./blobs.ts";
import { gitFailure, joinPaths } from "./git.ts";
import type { Extras, Mirror } from "./mirror.ts";
import { type Entry, isPlainFile, listEntries } from "./tree.ts";

const POINTER = /^version \S+\r?\n(ext-.*\r?\n)*oid sha256:[0-9a-f]{64}\r?\nsize \d+\s*$/;
/** Git LFS itself takes nothing larger for a pointer. */
const LIMITS = { eachBytes: 1024, allBytes: Number.POSITIVE_INFINITY };

/** The paths at which a commit has Git LFS pointers. */
export async function findLfs(mirror: Mirror, commit: string): Promise<string[]> {
  const args = ["grep", "--quiet", "-F", "filter=lfs", commit, "--", ":(glob)**/.gitattributes"];
  const result = await mirror.tryGit(args);
  if (result.exitCode === 1) return [];
  if (result.exitCode !== 0) throw gitFailure(args, result);
  const tracked = await mirror.withScratch(async (scratch) => {
    await mirror.git(["read-tree", commit], scratch);
    return await trackedByLfs(mirror, await listEntries(mirror, commit), scratch);
  });
  return tracked.flatMap(({ path, text }) => (POINTER.test(text ?? "") ? path : []));
}

/** Of some entries of an index, those that have content where Git LFS expects a pointer. */
export async function findRawContent(
  mirror: Mirror,
  entries: Entry[],
  index: Extras,
): Promise<string[]> {
  const tracked = await trackedByLfs(mirror, entries, index);
  // An empty file is its own pointer.
  return tracked.flatMap(({ path, text }) => (text === "" || POINTER.test(text ?? "") ? [] : path));
}

/** Each has its text if it is small enough to be a pointer. */
async function trackedByLfs(
  mirror: Mirror,
  entries: Entry[],
  index: Extras,
): Promise<{ path: string; text?: string }[]> {
  const files = entries.filter(({ mode }) => isPlainFile(mode));
  if (files.length === 0) return [];
  const input = joinPaths(files.map(({ path }) => path));
  const args = ["check-attr", "--cached", "-z", "--stdin", "filter"];
  // Three fields for each: its path, the attribute, and the value.
  const fields = (await mirror.git(args, { ...index, input })).split("\0");
  const tracked = files.filter((_, at) => fields[3 * at + 2] === "lfs");
  const ids = tracked.map(({ id }) => id);
  const blobs = await readBlobs(mirror, ids, LIMITS);
  return tracked.map(({ path, id }) => ({ path, text: blobs.get(id)?.toString() }));
}
