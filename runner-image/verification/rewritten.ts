import { hashesTo } from "../git/blobs.ts";
import type { Mirror } from "../git/mirror.ts";
import { isPlainFile } from "../git/tree.ts";
import { readInside } from "../process/read-inside.ts";

const MAX_BYTES = 20_000_000;
/** What a formatter or git's handling of line endings may change. */
const LAYOUT = /[\s"'`,;()]/g;

/** Those of `paths` that no longer say in the checkout what they say in `commit`. */
export async function findRewritten(
  mirror: Mirror,
  commit: string,
  checkout: string,
  paths: string[],
): Promise<string[]> {
  const watched = new Set(paths);
  const rewritten: string[] = [];
  for (const { path, mode, id } of await mirror.entries(commit)) {
    if (!watched.has(path) || !isPlainFile(mode)) continue;
    const content = await readInside(checkout, path, MAX_BYTES);
    if (content instanceof Buffer) {
      if (hashesTo(content, id)) continue;
      const committed = await mirror.git(["cat-file", "blob", id]);
      if (essence(content.toString()) === essence(committed)) continue;
    }
    rewritten.push(path);
  }
  return rewritten;
}

function essence(text: string): string {
  return text.replace(LAYOUT, "");
}
