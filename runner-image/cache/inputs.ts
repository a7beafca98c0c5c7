import { lutimesSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { type Entry, foldersAbove, GITLINK } from "../git/tree.ts";
import { entriesOf, lstatOf } from "../sandbox/paths.ts";
import { MANIFEST } from "./manifests.ts";

// What setup installs may depend on more than the manifests: a patch, a schema, a script. Access
// times show which files setup read.

const EDITS = ["mtimeMs", "mode", "ino"] as const;

/** The committed files that setup read, and the folders that it listed. */
export const Inputs = z.object({ files: z.array(z.string()), folders: z.array(z.string()) });
export type Inputs = z.infer<typeof Inputs>;

export type Reads = Inputs | { unknown: string };

/** All that setup can tell of a commit: a path's content, or "" if it knows only the name. */
export const View = z.array(z.tuple([z.string(), z.string()]));
export type View = z.infer<typeof View>;

/** Call this before setup, and the returned function after. */
export function watchReads(checkout: string, entries: Entry[]): () => Reads {
  const files = entries.map(({ path }) => path);
  const folders = [...new Set(files.flatMap(foldersAbove))];
  const packs = entriesOf(join(checkout, ".git/objects/pack")).map(
    ({ name }) => `.git/objects/pack/${name}`,
  );
  const look = (path: string): Stats | undefined => lstatOf(join(checkout, path));
  const before = new Map<string, Stats | undefined>();
  for (const path of [...files, ...packs, ...folders]) {
    const stats = look(path);
    if (stats) lutimesSync(join(checkout, path), 0, stats.mtimeMs / 1000);
    before.set(path, look(path));
  }

  return () => {
    const after = new Map([...before.keys()].map((path) => [path, look(path)]));
    const differs = (field: keyof Stats) => (path: string) =>
      before.get(path)?.[field] !== after.get(path)?.[field];
    // Making a hard link changes a file's ctime, and not its access time.
    const read = files.filter((path) => differs("atimeMs")(path) || differs("ctimeMs")(path));
    const edited = read.find((path) => EDITS.some((field) => differs(field)(path)));
    if (edited !== undefined) return { unknown: `it changes ${edited}` };
    if (entries.some(({ mode }) => mode === GITLINK))
      return { unknown: "the repository has submodules" };
    if (packs.some(differs("atimeMs"))) return { unknown: "it reads git's history" };
    if (!files.some(differs("atimeMs")))
      return { unknown: "it read no committed file, or the disk keeps no access times" };
    return { files: read, folders: folders.filter(differs("atimeMs")) };
  };
}

/**
 * A file that setup only looked for leaves no trace, so a listed folder counts with all its files,
 * and the root with their names.
 */
export function viewOf(entries: Entry[], inputs: Inputs): View {
  const [files, folders] = [new Set(inputs.files), new Set(inputs.folders)];
  const counted = entries.filter(
    ({ path }) => files.has(path) || folders.has(dirname(path)) || MANIFEST.test(path),
  );
  const names = entries
    .flatMap(({ path }) => [path, ...foldersAbove(path)])
    .filter((path) => dirname(path) === "." || folders.has(dirname(path)));
  const view = new Map(names.map((path) => [path, ""]));
  for (const { path, mode, id } of counted) view.set(path, `${mode} ${id}`);
  return [...view];
}

/** A path that the two views do not agree on. */
export function firstDifference(one: View, other: View): string | undefined {
  const [first, second] = [new Map(one), new Map(other)];
  return [...one, ...other].find(([path]) => first.get(path) !== second.get(path))?.[0];
}
