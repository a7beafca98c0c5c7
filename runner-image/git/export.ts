import { join } from "node:path";
import { joinPaths } from "./git.ts";
import type { Mirror } from "./mirror.ts";
import { GITLINK } from "./tree.ts";

/**
 * Writes some of a commit's files to a scratch folder, as a checkout would: with their modes, and
 * the line endings that its attributes ask for. `take` is handed each that the commit has.
 */
export async function exportFiles(
  mirror: Mirror,
  commit: string,
  paths: string[],
  take: (path: string, file: string) => Promise<void>,
): Promise<void> {
  if (paths.length === 0) return;
  const wanted = new Set(paths);
  const found = (await mirror.entries(commit)).flatMap(({ path, mode }) =>
    wanted.has(path) && mode !== GITLINK ? path : [],
  );
  await mirror.withScratch(async (scratch) => {
    await mirror.git(["read-tree", commit], scratch);
    await mirror.git(["checkout-index", "-z", "--stdin"], { ...scratch, input: joinPaths(found) });
    await mirror.lfs?.fill(scratch.cwd, commit, found);
    for (const path of found) await take(path, join(scratch.cwd, path));
  });
}
