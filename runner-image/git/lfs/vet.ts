import { filtersAt } from "../attributes.ts";
import type { LfsObject } from "../large-files.ts";
import type { Mirror } from "../mirror.ts";
import { LFS, readPointers } from "./pointers.ts";

export interface StoredObject extends LfsObject {
  /** Whether the tree's own attributes say so. Git also goes by files that are no part of it. */
  isTracked: boolean;
}

/** By path, the object that each changed file of a tree points at. */
export async function objectsIn(
  mirror: Mirror,
  writeTree: () => Promise<string>,
  changes: { path: string; blob: string }[],
): Promise<Map<string, StoredObject>> {
  if (!mirror.lfs?.converts) return new Map();
  const blobs = changes.map(({ blob }) => blob);
  const pointers = await readPointers(mirror, blobs);
  const found = changes.flatMap(({ path, blob }) => {
    const { objects: [object] = [], isConflict } = pointers.get(blob) ?? {};
    return object && !isConflict ? { path, object } : [];
  });
  if (found.length === 0) return new Map();
  const paths = found.map(({ path }) => path);
  const filters = await filtersAt(mirror, await writeTree(), paths);
  return new Map(
    found.map(({ path, object }) => [path, { ...object, isTracked: filters.get(path) === LFS }]),
  );
}

/** The file that has an object, if it can be had and is not too large. */
export async function obtainObject(
  mirror: Mirror,
  object: LfsObject,
  maxBytes: number,
): Promise<string | undefined> {
  if (object.size > maxBytes) return undefined;
  // A host that is away must not cost the snapshot all its other files.
  return await mirror.lfs?.obtain(object).catch(() => undefined);
}
