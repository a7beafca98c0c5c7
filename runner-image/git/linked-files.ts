import { posix } from "node:path";
import type { Mirror } from "./mirror.ts";
import { type Entry, isPlainFile } from "./tree.ts";

const LINK = "120000";
const MAX_LINK_DEPTH = 4;

/**
 * The files at or below a path of a commit, as one who follows its links sees them: each name with
 * the plain file that it stands for. A link that leaves the commit, or goes round, leads to none.
 */
export async function* linkedFiles(
  mirror: Mirror,
  entries: Entry[],
  path: string,
  followed: string[] = [],
): AsyncGenerator<{ name: string; source: string }> {
  for (const entry of entries) {
    const isBelow = entry.path === path || entry.path.startsWith(`${path}/`);
    if (isBelow && isPlainFile(entry.mode)) yield { name: entry.path, source: entry.path };
    if (entry.mode !== LINK || !(isBelow || path.startsWith(`${entry.path}/`))) continue;
    if (followed.includes(entry.path) || followed.length === MAX_LINK_DEPTH) continue;

    const text = await mirror.git(["cat-file", "blob", entry.id]);
    const target = posix.join(posix.dirname(entry.path), text).replace(/\/$/, "");
    if (posix.isAbsolute(text) || entry.path.startsWith(`${target}/`)) continue;
    const onward = target + path.slice(entry.path.length);
    for await (const file of linkedFiles(mirror, entries, onward, [...followed, entry.path]))
      yield { name: entry.path + file.name.slice(target.length), source: file.source };
  }
}
