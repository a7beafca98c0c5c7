import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import type { FileHandle } from "node:fs/promises";
import type { Chunks, Redactor } from "../../shared/secrets/redactor.ts";
import { openInside } from "../process/read-inside.ts";
import { hashesTo, streamBlob } from "./blobs.ts";
import { parsePointer, readPointers } from "./lfs/pointers.ts";
import { obtainObject, type StoredObject } from "./lfs/vet.ts";
import { LARGE_BYTES, type Mirror } from "./mirror.ts";
import type { NewCredentials } from "./new-credentials.ts";
import { isPlainFile } from "./tree.ts";
import type { Edit, WorkIndex } from "./work-index.ts";

const MAX_FILE_BYTES = 1_000_000_000;
const LINK = "120000";

/** Gives the same bytes each time. */
type Content = () => Chunks;

/** One entry of a raw diff. */
export interface Change {
  path: string;
  mode: string;
  blob: string;
  /** The edit of the index that takes the change back. */
  undo: Edit;
  /** Absent for a new file. */
  earlier?: string;
}

export interface Inspector {
  index: WorkIndex;
  redactor: Redactor;
  credentials: NewCredentials;
}

export interface Rejection {
  why: string;
  /** The kinds of credential that the file holds, if a person could approve of those. */
  kinds?: string[];
}

export function parseChanges(rawDiff: string): Change[] {
  const entries = rawDiff.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g);
  return [...entries].map(([, oldMode = "", mode = "", old = "", blob = "", path = ""]) => ({
    path,
    mode,
    blob,
    undo: [path, `${oldMode} ${old}`],
    earlier: /^1[02]0/.test(oldMode) ? old : undefined,
  }));
}

/**
 * Why a changed file may not leave the runner, if it may not. Git read the file with the
 * supervisor's rights, perhaps while the agent was swapping it for a link to a file that the agent
 * cannot read. So the file is read again, safely, and must turn out the same. `object` is given if
 * the blob is a pointer of Git LFS.
 */
export async function vetFile(
  change: Change,
  inspector: Inspector,
  object?: StoredObject,
): Promise<Rejection | undefined> {
  const { path, mode, blob } = change;
  const { index } = inspector;
  const { mirror } = index;
  if (mode === LINK) {
    const target = Buffer.from(await index.git(["cat-file", "blob", blob]));
    return await findSecrets(change, () => [target], inspector);
  }
  if (!isPlainFile(mode)) return undefined;
  const reread = await openInside(index.checkout, path, (file, bytes) =>
    readAgain(index, change, { file, bytes, object }),
  );
  if (reread === undefined) return { why: "it is not a plain file with a UTF-8 name" };
  if ("why" in reread) return reread;

  const { bytes } = reread;
  if (object === undefined || (!object.isTracked && bytes && hashesTo(bytes, blob))) {
    mirror.hasLargeFile ||= bytes === undefined;
    return await findSecrets(change, () => (bytes ? [bytes] : streamBlob(mirror, blob)), inspector);
  }
  if (!object.isTracked)
    return { why: "a .gitattributes that is not committed puts it in Git LFS" };
  if (parsePointer(bytes)?.isConflict)
    return { why: "it has the pointers of a conflict; keep one of them" };
  // The agent may have written a pointer itself, even to the content of a file that was refused.
  const file = await obtainObject(mirror, object, MAX_FILE_BYTES);
  if (file === undefined)
    return { why: "it points at LFS content that cannot be fetched; write the content itself" };
  const rejection = await findSecrets(change, () => createReadStream(file), inspector);
  if (rejection === undefined) await mirror.lfs?.release(blob, object);
  return rejection;
}

/** Gives the bytes of a file that is still what git took, unless it is too large to hold. */
async function readAgain(
  index: WorkIndex,
  { path, blob }: Change,
  { file, bytes: size, object }: { file: FileHandle; bytes: number; object?: StoredObject },
): Promise<{ bytes?: Buffer } | Rejection> {
  if (size > MAX_FILE_BYTES) return { why: "it is over 1 GB" };
  const bytes = size > LARGE_BYTES ? undefined : await file.readFile();
  // The repository's attributes may have had git convert its line endings, or make a pointer of it.
  const isSame =
    (bytes && hashesTo(bytes, blob)) ||
    (bytes && object && createHash("sha256").update(bytes).digest("hex") === object.oid) ||
    (await index.git(["hash-object", "--stdin", `--path=${path}`], bytes ?? file)) === blob;
  return isSame ? { bytes } : { why: "it changed while it was read" };
}

async function findSecrets(
  change: Change,
  content: Content,
  { index, redactor, credentials }: Inspector,
): Promise<Rejection | undefined> {
  const { path } = change;
  const before: Content = () => earlierOf(index.mirror, change);
  const secret =
    (await redactor.findIn(content(), before)) ??
    (await redactor.findIn([Buffer.from(path)], before));
  if (secret !== undefined)
    return { why: `${dropped(`the value of ${secret}`)}; read secrets from the environment` };
  const kinds = await credentials.kindsIn(path, content());
  return kinds.length === 0 ? undefined : { why: dropped(kinds.join(" and ")), kinds };
}

/** The name and the content that the file had, if it is not new. */
async function* earlierOf(mirror: Mirror, { path, earlier }: Change): AsyncIterable<Buffer> {
  if (earlier === undefined) return;
  yield Buffer.from(`${path}\0`);
  const pointers = mirror.lfs?.converts ? await readPointers(mirror, [earlier]) : undefined;
  const [object] = pointers?.get(earlier)?.objects ?? [];
  const file = object && (await obtainObject(mirror, object, MAX_FILE_BYTES));
  yield* file ? createReadStream(file) : streamBlob(mirror, earlier);
}

function dropped(what: string): string {
  return `it holds ${what}, so its edits were dropped`;
}
