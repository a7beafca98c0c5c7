import { gitFailure } from "./git.ts";
import { literal } from "./leftovers/exclusions.ts";
import type { Mirror, Scratch } from "./mirror.ts";
import { isPlainFile } from "./tree.ts";
import { parseChanges } from "./vet.ts";
import { windowsOf } from "./windows.ts";

/** The name on the far side of each conflict marker, by which our own markers are known. */
const LANDED = "downbeat-landed";
const MARKER = `>>>>>>> ${LANDED}`;
/** A conflict of our own merge, from its first marker to its last. */
export const CONFLICT = new RegExp(`^<+ HEAD\\b.*?^>+ ${LANDED}`, "gms");

export interface Merge {
  /** With conflict markers, if there are conflicts. */
  tree: string;
  conflicts: string[];
}

/** May edit the files that conflict, while the index still has each side of them. */
export type ConflictEditor = (scratch: Scratch, paths: string[]) => Promise<void>;

/** Merges in a scratch folder, since many users' git has no `merge-tree --write-tree`. */
export async function mergeLanded(
  mirror: Mirror,
  change: string,
  tip: string,
  edit?: ConflictEditor,
): Promise<Merge> {
  if (await mirror.contains(change, tip))
    return { tree: await mirror.treeOf(change), conflicts: [] };
  await mirror.requireHistoryOf(change, tip);
  return await mirror.verbatim(() =>
    mirror.withScratch((scratch) => mergeIn(scratch, mirror, change, tip, edit)),
  );
}

async function mergeIn(
  scratch: Scratch,
  mirror: Mirror,
  change: string,
  tip: string,
  edit: ConflictEditor | undefined,
): Promise<Merge> {
  await mirror.git(["update-ref", `refs/heads/${LANDED}`, tip]);
  // Only these files can conflict, and the attributes say how they merge.
  const differing = (await mirror.changedPaths(change, tip)).map(literal);
  const sparse = await mirror.narrow(scratch, [".gitattributes", ...differing]);
  await mirror.git(["checkout", "--quiet", "--force", "--detach", change], sparse);

  const args = ["merge", "--quiet", "--no-commit", "--no-ff", LANDED];
  const result = await mirror.tryGit(args, sparse);
  const conflicts = await mirror.paths(["diff", "--name-only", "--diff-filter=U", "-z"], scratch);
  if (result.exitCode !== 0 && conflicts.length === 0) throw gitFailure(args, result);
  if (conflicts.length > 0) {
    await edit?.(scratch, conflicts);
    await mirror.git(["add", "--update"], scratch);
  }
  return { tree: await mirror.git(["write-tree"], scratch), conflicts };
}

/**
 * Of the files that differ from `tip`, those with our markers, and those that git set aside since a
 * folder had taken their name.
 */
export async function unresolvedFiles(
  mirror: Mirror,
  tip: string,
  commit: string,
): Promise<string[]> {
  const diff = await mirror.git(["diff-tree", "-r", "-z", "--no-renames", tip, commit]);
  const written = parseChanges(diff).filter(({ mode }) => Number(mode) !== 0);
  const paths = new Set(written.map(({ path }) => path));
  const blobs = written.flatMap(({ mode, blob }) => (isPlainFile(mode) ? blob : []));
  const marked = (await hasMarker(mirror, blobs)) ? await findMarked(mirror, commit) : [];
  const setAside = [...paths].filter(
    (path) => path.endsWith("~HEAD") || path.endsWith(`~${LANDED}`),
  );
  return [...marked.filter((path) => paths.has(path)), ...setAside];
}

/** This spares nearly every change the search, which reads the whole tree and holds each file whole. */
async function hasMarker(mirror: Mirror, blobs: string[]): Promise<boolean> {
  const input = blobs.map((blob) => `${blob}\n`).join("");
  const all = mirror.stream(["cat-file", "--batch"], { input });
  for await (const { text } of windowsOf(all, MARKER.length))
    if (text.includes(MARKER)) return true;
  return false;
}

async function findMarked(mirror: Mirror, commit: string): Promise<string[]> {
  const args = ["grep", "-z", "-I", "--files-with-matches", `^${MARKER}`, commit];
  const matches = await mirror.paths(args, { answers: [1] });
  return matches.map((path) => path.slice(commit.length + 1));
}
