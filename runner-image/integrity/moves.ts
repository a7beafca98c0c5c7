import { basename } from "node:path/posix";
import type { FileChange } from "../git/changes.ts";

/** From a path at the base to the path at the head. */
export type Moves = Map<string, string>;

/** Git misses the rename of a small file that was also edited, or reports none at all. */
export function pairRenames(files: FileChange[]): FileChange[] {
  const added = files.filter(({ before }) => before === undefined);
  const deleted = files.filter(({ after }) => after === undefined);
  const origins = new Map<FileChange, FileChange>();
  const paired = new Set<FileChange>();
  const keys = [
    (file: FileChange) => (file.before ?? file.after ?? "").trim(),
    (file: FileChange) => basename(file.path),
  ];
  for (const key of keys) {
    const waiting = new Map(deleted.filter((f) => !paired.has(f)).map((f) => [key(f), f]));
    waiting.delete("");
    for (const file of added) {
      const origin = waiting.get(key(file));
      if (origin === undefined || origins.has(file) || paired.has(origin)) continue;
      origins.set(file, origin);
      paired.add(origin);
    }
  }
  return files
    .filter((file) => !paired.has(file))
    .map((file) => {
      const origin = origins.get(file);
      if (origin === undefined) return file;
      const opaque = file.opaque || origin.opaque;
      return { ...file, from: origin.path, before: origin.before, opaque };
    });
}

export function movesOf(files: FileChange[]): Moves {
  return new Map(files.flatMap(({ from, path }) => (from && from !== path ? [[from, path]] : [])));
}
