import { constants } from "node:fs";
import { type FileHandle, open, readlink } from "node:fs/promises";
import { join } from "node:path";

/** macOS can refuse a link anywhere in a path. Node has no name for that flag. */
const O_NOFOLLOW_ANY = 0x2000_0000;

/**
 * Lends a plain file that untrusted code controls, and may be swapping for a link at this moment.
 * Gives undefined unless what was opened is really that file. `root` must have no link in it.
 */
export async function openInside<T>(
  root: string,
  path: string,
  use: (file: FileHandle, bytes: number) => Promise<T>,
): Promise<T | undefined> {
  const isMac = process.platform === "darwin";
  const place = join(root, path);
  // Without O_NONBLOCK, opening a pipe would wait for ever.
  const flags = constants.O_NONBLOCK | (isMac ? O_NOFOLLOW_ANY : constants.O_NOFOLLOW);
  const file = await open(place, flags).catch(() => undefined);
  if (file === undefined) return undefined;
  try {
    const stats = await file.stat();
    const opened = isMac ? place : await readlink(`/proc/self/fd/${file.fd}`);
    if (!stats.isFile() || opened !== place) return undefined;
    return await use(file, stats.size);
  } finally {
    await file.close();
  }
}

/** The content of such a file. */
export function readInside(
  root: string,
  path: string,
  maxBytes: number,
): Promise<Buffer | "too large" | undefined> {
  return openInside(root, path, async (file, bytes) =>
    bytes > maxBytes ? "too large" : await file.readFile(),
  );
}
