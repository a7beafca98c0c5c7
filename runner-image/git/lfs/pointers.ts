import { filtersAt } from "../attributes.ts";
import { readBlobs } from "../blobs.ts";
import type { LfsObject } from "../large-files.ts";
import type { Mirror } from "../mirror.ts";
import { type Entry, isPlainFile } from "../tree.ts";

export const LFS = "lfs";
/** Git LFS itself takes nothing larger for a pointer. */
export const MAX_POINTER_BYTES = 1024;
const POINTER = /^version \S+\r?\n(ext-.*\r?\n)*oid sha256:[0-9a-f]{64}\r?\nsize \d+\s*$/;
/** What a merge makes of two pointers. */
const CONFLICT =
  /^(?=[\s\S]*^>{7} )((version \S+|oid sha256:[0-9a-f]{64}|size \d+|={7}|[<>]{7} .*)\n)+(?![\s\S])/my;

export interface Pointer {
  /** One, or else the sides of a conflict. */
  objects: LfsObject[];
  isConflict: boolean;
  /** It needs a program of the team's own, which may encrypt. */
  hasExtension: boolean;
}

export function parsePointer(bytes: Buffer | undefined): Pointer | undefined {
  if (bytes === undefined || bytes.length > MAX_POINTER_BYTES) return undefined;
  const text = bytes.toString();
  const isConflict = text.search(CONFLICT) === 0;
  if (!isConflict && !POINTER.test(text)) return undefined;
  const sizes = [...text.matchAll(/^size (\d+)/gm)].map(([, size]) => Number(size));
  const objects = [...text.matchAll(/^oid sha256:(\w+)/gm)].map(([, oid = ""], at) => ({
    oid,
    size: sizes[at] ?? sizes[0] ?? 0,
  }));
  return { objects, isConflict, hasExtension: /^ext-/m.test(text) };
}

export function formatPointer({ oid, size }: LfsObject): string {
  return `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${size}\n`;
}

/** Those of the blobs that are pointers, or are empty. An empty file is its own pointer. */
export async function readPointers(mirror: Mirror, ids: string[]): Promise<Map<string, Pointer>> {
  const limits = { eachBytes: MAX_POINTER_BYTES, allBytes: Number.POSITIVE_INFINITY };
  const pointers = new Map<string, Pointer>();
  for (const [id, bytes] of await readBlobs(mirror, ids, limits)) {
    const empty = { objects: [], isConflict: false, hasExtension: false };
    const pointer = bytes.length === 0 ? empty : parsePointer(bytes);
    if (pointer !== undefined) pointers.set(id, pointer);
  }
  return pointers;
}

/** The pointers that a commit has at the paths which Git LFS tracks. Undefined if it tracks none. */
export async function findLfs(
  mirror: Mirror,
  commit: string,
): Promise<(Entry & Pointer)[] | undefined> {
  const entries = await mirror.entries(commit);
  if (!entries.some(({ path }) => path.endsWith(".gitattributes"))) return undefined;
  const args = ["grep", "--quiet", "-F", "filter=lfs", commit, "--", ":(glob)**/.gitattributes"];
  if ((await mirror.checkedGit(args, { answers: [1] })).exitCode === 1) return undefined;
  const files = entries.filter(({ mode }) => isPlainFile(mode));
  const paths = files.map(({ path }) => path);
  const filters = await filtersAt(mirror, commit, paths);
  const tracked = files.filter(({ path }) => filters.get(path) === LFS);
  const ids = tracked.map(({ id }) => id);
  const pointers = await readPointers(mirror, ids);
  return tracked.flatMap((entry) => {
    const pointer = pointers.get(entry.id);
    return pointer?.objects.length ? { ...entry, ...pointer } : [];
  });
}
