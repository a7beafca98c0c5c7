import { basename } from "node:path";
import type { OwnGitFiles } from "../../shared/protocol/change.ts";
import { filtersAt } from "./attributes.ts";
import { splitPaths } from "./git.ts";
import { LFS, readPointers } from "./lfs/pointers.ts";
import { isPlainFile } from "./tree.ts";
import type { Change } from "./vet.ts";
import type { Withheld, WorkIndex } from "./work-index.ts";

// No clean filter but that of Git LFS is ever run. A filter may encrypt, so a file that needs one is
// not committed.

export interface FilterRules {
  /** What the work is measured against. */
  tip: string;
  /** More commits whose attributes hold, even if the work has removed them. */
  bases: string[];
  ownGitFiles?: OwnGitFiles;
  /** The filters that the user can do without. */
  skippedFilters?: string[];
}

type Filters = Map<string, string>;

/**
 * The files of an index that a filter should have cleaned. All of the work is looked at each time,
 * since attributes may be part of it.
 */
export async function findRaw(index: WorkIndex, rules: FilterRules): Promise<Withheld> {
  const changes = await index.changesSince(rules.tip);
  // Git reads its attributes as they are stored.
  const written = changes.filter(
    ({ path, mode, blob, earlier }) =>
      isPlainFile(mode) && blob !== earlier && basename(path) !== ".gitattributes",
  );
  if (written.length === 0) return { reasons: [], undo: [] };

  const paths = changes.map(({ path }) => path);
  const now = await filtersIn(index, rules, await index.git(["write-tree"]), paths);
  const ever = new Map([...now, ...(await filtersBefore(index, rules, paths))]);

  const gone = changes.filter(({ path, mode }) => ever.has(path) && Number(mode) === 0);
  const sources = await sourcesOf(index, rules.tip, written, gone);
  const filterOf = ({ path }: Change): string | undefined =>
    ever.get(path) ?? ever.get(sources.get(path)?.path ?? "");
  const filtered = written.filter((change) => filterOf(change) !== undefined);
  if (filtered.length === 0) return { reasons: [], undo: [] };

  const blobs = filtered.map(({ blob }) => blob);
  const pointers = await readPointers(index.mirror, blobs);
  const cleaned = await cleanedBy(index, rules, new Set(blobs));
  const isClean = (change: Change): boolean =>
    filterOf(change) === LFS
      ? pointers.has(change.blob)
      : cleaned.has(change.blob) && cleaned.get(change.blob) === now.get(change.path);
  const converts = index.mirror.lfs?.converts === true;
  const raw = filtered.filter((change) => !isClean(change));
  return {
    reasons: raw.map((change) => `${change.path} (${whyNot(filterOf(change), converts)})`),
    // A moved file's source is restored too, or the move would become a deletion.
    undo: raw
      .flatMap((change) => [change, sources.get(change.path) ?? []].flat())
      .map(({ undo }) => undo),
  };
}

/** The filters that the paths had before the work, in any commit or in the user's work tree. */
async function filtersBefore(
  index: WorkIndex,
  rules: FilterRules,
  paths: string[],
): Promise<Filters> {
  const found: Filters[] = [];
  for (const commit of new Set([...rules.bases, rules.tip]))
    found.push(await filtersIn(index, rules, commit, paths));
  const workTree = rules.ownGitFiles?.workTreeAttributes ?? {};
  if (Object.keys(workTree).length > 0)
    found.push(await filtersIn(index, rules, rules.tip, paths, workTree));
  return new Map(found.flatMap((filters) => [...filters]));
}

async function filtersIn(
  { mirror }: WorkIndex,
  { ownGitFiles, skippedFilters = [] }: FilterRules,
  tree: string,
  paths: string[],
  workTreeAttributes: Record<string, string> = {},
): Promise<Filters> {
  const filters = await filtersAt(mirror, tree, paths, { ...ownGitFiles, workTreeAttributes });
  return new Map([...filters].filter(([, filter]) => !skippedFilters.includes(filter)));
}

/** By blob, the filter under which the tip has it. Such a file may move within that filter's paths. */
async function cleanedBy(index: WorkIndex, rules: FilterRules, ids: Set<string>): Promise<Filters> {
  const stored = (await index.mirror.entries(rules.tip)).filter(({ id }) => ids.has(id));
  const paths = stored.map(({ path }) => path);
  const filters = await filtersIn(index, rules, rules.tip, paths);
  return new Map(
    stored.flatMap(({ path, id }) => {
      const filter = filters.get(path);
      return filter === undefined ? [] : [[id, filter] as const];
    }),
  );
}

/**
 * By new path, the deleted file that it was. Clear text is nothing like its cipher, so a file that
 * has kept its name counts too.
 */
async function sourcesOf(
  index: WorkIndex,
  tip: string,
  written: Change[],
  gone: Change[],
): Promise<Map<string, Change>> {
  const sources = new Map<string, Change>();
  if (gone.length === 0) return sources;
  const flags = ["--cached", "-z", "--find-renames", "--diff-filter=R", "--name-status"];
  // Three fields for each: its status, the old path, and the new.
  const fields = splitPaths(await index.git(["diff-index", ...flags, tip]));
  const renamed = new Map(fields.flatMap((to, at) => (at % 3 === 2 ? [[to, fields[at - 1]]] : [])));
  const byPath = new Map(gone.map((change) => [change.path, change]));
  const byName = new Map(gone.map((change) => [basename(change.path), change]));
  for (const { path } of written.filter(({ earlier }) => earlier === undefined)) {
    const from = renamed.get(path);
    const source = from === undefined ? byName.get(basename(path)) : byPath.get(from);
    if (source !== undefined) sources.set(path, source);
  }
  return sources;
}

function whyNot(filter: string | undefined, converts: boolean): string {
  if (filter === LFS && converts)
    return "Git LFS tracked this file, and only a person can take it out; list it in .gitattributes";
  return filter === LFS
    ? "Git LFS tracks this path, and `lfsPointers` is set or git-lfs is missing; a person must add it"
    : `git stores this file through the filter "${filter}", which Downbeat does not run, so this ` +
        "was dropped; a person must make the edit, or list that filter in `skippedFilters`";
}
