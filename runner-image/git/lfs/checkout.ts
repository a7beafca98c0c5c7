import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { git } from "../git.ts";
import type { Mirror } from "../mirror.ts";
import { LfsStore } from "./store.ts";

/** In an image with no git-lfs, this answers as a filter that does nothing, or git would not run. */
const FILTER =
  "command -v git-lfs >/dev/null && exec git-lfs filter-process; " +
  "printf '0016git-filter-server\\n000eversion=2\\n00000000'; cat >/dev/null";

/**
 * Gives a new checkout its LFS content, and lets its own git treat that as a clone would. The
 * supervisor never runs the checkout's filter, which would follow the checkout's `.lfsconfig`.
 */
export async function checkOutLfs(mirror: Mirror, commit: string, path: string): Promise<void> {
  const filled = await mirror.lfs?.fill(path, commit);
  if (filled === undefined) return;
  // Git takes a file whose size is not the one in its index for edited, without a look.
  const input = filled.entries.map((one) => `${one.mode} ${one.id}\t${one.path}\0`).join("");
  await git(["update-index", "-z", "--index-info"], { cwd: path, env: mirror.env, input });
  const store = new LfsStore(join(path, ".git", "lfs"));
  for (const [oid, file] of filled.objects) await store.add(oid, file);
  const config = `[filter "lfs"]\n\tprocess = ${JSON.stringify(FILTER)}\n`;
  await appendFile(join(path, ".git", "config"), config);
}
