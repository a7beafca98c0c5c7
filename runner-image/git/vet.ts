import { createHash } from "node:crypto";
import type { Redactor } from "../../shared/secrets/redactor.ts";
import { readInside } from "../process/read-inside.ts";
import { hashesTo } from "./blobs.ts";
import { parsePointer } from "./lfs/pointers.ts";
import { readObject, type StoredObject } from "./lfs/vet.ts";
import type { Mirror } from "./mirror.ts";
import type { NewCredentials } from "./new-credentials.ts";
import type { Edit, WorkIndex } from "./work-index.ts";

const MAX_FILE_BYTES = 1_000_000_000;
/** Well within the longest string. */
const MAX_TEXT_BYTES = 250_000_000;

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
  const isLink = mode === "120000";
  if (!isLink && !mode.startsWith("100")) return undefined;
  const content = isLink
    ? Buffer.from(await index.git(["cat-file", "blob", blob]))
    : await readInside(index.checkout, path, MAX_FILE_BYTES);
  if (content === "too large") return { why: "it is over 1 GB" };
  if (content === undefined) return { why: "it is not a plain file with a UTF-8 name" };
  // The repository's attributes may have had git convert its line endings, or make a pointer of it.
  const isSame =
    isLink ||
    hashesTo(content, blob) ||
    (object !== undefined && createHash("sha256").update(content).digest("hex") === object.oid) ||
    (await index.git(["hash-object", "--stdin", `--path=${path}`], content)) === blob;
  if (!isSame) return { why: "it changed while it was read" };
  if (object === undefined || (!object.isTracked && hashesTo(content, blob)))
    return await findSecrets(change, content, inspector);
  if (!object.isTracked)
    return { why: "a .gitattributes that is not committed puts it in Git LFS" };

  const pointer = parsePointer(content);
  if (pointer?.isConflict) return { why: "it has the pointers of a conflict; keep one of them" };
  // The agent may have written a pointer itself, even to the content of a file that was refused.
  const stored = pointer ? await readObject(index.mirror, object, MAX_FILE_BYTES) : content;
  if (stored === undefined)
    return {
      why: "it points at LFS content that cannot be fetched; write the content itself",
    };
  const rejection = await findSecrets(change, stored, inspector);
  if (rejection === undefined) await index.mirror.lfs?.release(blob, object);
  return rejection;
}

async function findSecrets(
  { path, earlier }: Change,
  content: Buffer,
  { index, redactor, credentials }: Inspector,
): Promise<Rejection | undefined> {
  const before = async (): Promise<string> =>
    earlier === undefined ? "" : `${path}\0${await contentOf(index.mirror, earlier)}`;
  const secret =
    (await redactor.findIn(content, before)) ?? (await redactor.findIn(Buffer.from(path), before));
  if (secret !== undefined)
    return { why: `${dropped(`the value of ${secret}`)}; read secrets from the environment` };
  const kinds = await credentials.kindsIn(path, content);
  return kinds.length === 0 ? undefined : { why: dropped(kinds.join(" and ")), kinds };
}

async function contentOf(mirror: Mirror, blob: string): Promise<Buffer> {
  const { bytes } = await mirror.checkedGit(["cat-file", "blob", blob]);
  const [object] = (mirror.lfs?.converts && parsePointer(bytes)?.objects) || [];
  return (object && (await readObject(mirror, object, MAX_TEXT_BYTES))) ?? bytes;
}

function dropped(what: string): string {
  return `it holds ${what}, so its edits were dropped`;
}
