import * as z from "zod";
import { parseJson } from "../../shared/protocol/validation.ts";
import type { Mirror } from "./mirror.ts";

// A conflict in a binary, moved or deleted file has no markers. If the agent that was told of it
// dies, only this record tells the next one, who would else undo the other side's work unawares.

const PREFIX = "Conflicts: ";
/** Each path, with the blob that the merge left there. */
const Conflicts = z.array(z.tuple([z.string(), z.string().nullable()]));

/** The end of a commit message that records the files which conflict in `commit`, if any do. */
export async function conflictRecord(
  mirror: Mirror,
  commit: string,
  paths: string[],
): Promise<string> {
  if (paths.length === 0) return "";
  const blobAt = await blobsIn(mirror, commit);
  return `\n${PREFIX}${JSON.stringify([...new Set(paths)].map((path) => [path, blobAt(path)]))}\n`;
}

/** The files in the record of `earlier` that `commit` still has as the merge left them. */
export async function untouchedConflicts(
  mirror: Mirror,
  earlier: string,
  commit: string,
): Promise<string[]> {
  const body = await mirror.git(["show", "--no-patch", "--format=%b", earlier]);
  if (!body.startsWith(PREFIX)) return [];
  const recorded = Conflicts.safeParse(parseJson(body.slice(PREFIX.length))).data ?? [];
  const blobAt = await blobsIn(mirror, commit);
  return recorded.flatMap(([path, blob]) => (blobAt(path) === blob ? path : []));
}

async function blobsIn(mirror: Mirror, commit: string): Promise<(path: string) => string | null> {
  const blobs = new Map((await mirror.entries(commit)).map(({ path, id }) => [path, id]));
  return (path) => blobs.get(path) ?? null;
}
