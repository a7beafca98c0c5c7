import type { ExecResult } from "../process/exec.ts";
import { gitFailure, joinPaths, splitPaths } from "./git.ts";
import type { Mirror, Scratch } from "./mirror.ts";
import { foldersAbove, GITLINK, isPlainFile } from "./tree.ts";
import { parseChanges } from "./vet.ts";
import { windowsOf } from "./windows.ts";

/** The name on the far side of each conflict marker, by which our own markers are known. */
const LANDED = "downbeat-landed";
/** A marker has any length: `conflict-marker-size` sets it, and git adds to it if files move. */
const MARKER_END = `> ${LANDED}`;
/** Git marks no file for these, so only its messages tell of them. */
const FOLDER_CONFLICT = /^CONFLICT \((directory rename split|implicit dir rename)\)/m;
const MERGE = ["merge", "--quiet", "--no-commit", "--no-ff", LANDED];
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
  await mirror.git(["update-ref", `refs/heads/${LANDED}`, tip]);
  return await mirror.verbatim(
    async () =>
      (await mirror.withScratch((scratch) => mergeCleanly(scratch, mirror, change))) ??
      (await mirror.withScratch((scratch) => mergeWhole(scratch, mirror, change, edit))),
  );
}

/**
 * A clean merge needs no file but the attributes, which say how the others merge. A conflict needs
 * them all: git before 2.34 does not write one that is left out, which then looks deleted.
 */
async function mergeCleanly(
  scratch: Scratch,
  mirror: Mirror,
  change: string,
): Promise<Merge | undefined> {
  const result = await tryMerge(await mirror.narrow(scratch, [".gitattributes"]), mirror, change);
  if (result.exitCode !== 0) return undefined;
  return { tree: await mirror.git(["write-tree"], scratch), conflicts: [] };
}

async function mergeWhole(
  scratch: Scratch,
  mirror: Mirror,
  change: string,
  edit: ConflictEditor | undefined,
): Promise<Merge> {
  const result = await tryMerge(scratch, mirror, change);
  const unmerged = await mirror.paths(["diff", "--name-only", "--diff-filter=U", "-z"], scratch);
  if (unmerged.length > 0) {
    await edit?.(scratch, unmerged);
    await keepSubmodules(scratch, mirror);
    await mirror.git(["add", "--update"], scratch);
  }
  const tree = await mirror.git(["write-tree"], scratch);
  const unplaced = FOLDER_CONFLICT.test(result.stdout)
    ? await strandedIn(tree, mirror, change)
    : [];
  const conflicts = [...new Set([...unmerged, ...unplaced])];
  if (conflicts.length === 0 && result.exitCode !== 0) throw gitFailure(MERGE, result);
  return { tree, conflicts };
}

async function tryMerge(scratch: Scratch, mirror: Mirror, change: string): Promise<ExecResult> {
  await mirror.git(["checkout", "--quiet", "--force", "--detach", change], scratch);
  return await mirror.tryGit(MERGE, scratch);
}

/** Each side's stranded files, but for those that followed their folder in the merged `tree`. */
async function strandedIn(tree: string, mirror: Mirror, change: string): Promise<string[]> {
  const paths = [await stranded(mirror, change, LANDED), await stranded(mirror, LANDED, change)];
  const merged = new Set(await mirror.paths(["ls-tree", "-r", "-z", "--name-only", tree]));
  return paths.flat().filter((path) => merged.has(path));
}

/**
 * The files that `adder` put in a folder which `mover` removed. If git cannot tell where they should
 * follow it, as when the folder was split, it fails and marks no file.
 */
async function stranded(mirror: Mirror, adder: string, mover: string): Promise<string[]> {
  const changed = (kind: string, range: string): Promise<string[]> =>
    mirror.paths(["diff", "--name-only", "--no-renames", "-z", `--diff-filter=${kind}`, range]);
  const gone = new Set((await changed("D", `${adder}...${mover}`)).flatMap(foldersAbove));
  const kept = await mirror.paths(["ls-tree", "-r", "-z", "--name-only", mover]);
  for (const folder of kept.flatMap(foldersAbove)) gone.delete(folder);
  const added = await changed("A", `${mover}...${adder}`);
  return added.filter((path) => foldersAbove(path).some((folder) => gone.has(folder)));
}

/** `git add` refuses a submodule that is not checked out, such as one in a folder that moved. */
async function keepSubmodules(scratch: Scratch, mirror: Mirror): Promise<void> {
  // Latin-1 keeps each byte of a name.
  const { bytes } = await mirror.checkedGit(["ls-files", "--unmerged", "-z"], scratch);
  const commits = new Map<string, string>();
  for (const entry of splitPaths(bytes.toString("latin1"))) {
    const [, mode, id = "", path = ""] = /^(\d+) (\w+) [23]\t(.*)$/s.exec(entry) ?? [];
    if (mode !== GITLINK) continue;
    if ((commits.get(path) ?? id) !== id)
      throw new Error(
        `Both sides of a merge changed the submodule ${Buffer.from(path, "latin1")}, and no agent may choose its commit. Merge the two branches by hand.`,
      );
    commits.set(path, id);
  }
  if (commits.size === 0) return;
  const entries = [...commits].map(([path, id]) => `${GITLINK} ${id}\t${path}`);
  const input = Buffer.from(joinPaths(entries), "latin1");
  await mirror.git(["update-index", "-z", "--index-info"], { ...scratch, input });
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
  for await (const { text } of windowsOf(all, MARKER_END.length))
    if (text.includes(MARKER_END)) return true;
  return false;
}

async function findMarked(mirror: Mirror, commit: string): Promise<string[]> {
  const args = ["grep", "-z", "-I", "--files-with-matches", `^>*${MARKER_END}`, commit];
  const matches = await mirror.paths(args, { answers: [1] });
  return matches.map((path) => path.slice(commit.length + 1));
}
