import { constants } from "node:fs";
import { appendFile, cp, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { git } from "./git.ts";
import { isShallow } from "./history.ts";
import { checkOutLfs } from "./lfs/checkout.ts";
import type { Mirror } from "./mirror.ts";

export const WORK_BRANCH = "downbeat";
const IDENTITY = "[user]\n\tname = Downbeat\n\temail = agent@downbeat.invalid\n";

/**
 * Makes a repository of its own at `path`, with no remote. Its objects are copies: through a hard
 * link, an agent could change the mirror's. `over` is the commit whose files are there already.
 */
export async function createCheckout(
  mirror: Mirror,
  commit: string,
  path: string,
  over?: string,
): Promise<void> {
  await mkdir(path, { recursive: true });
  const options = { cwd: path, env: mirror.env };
  await git(["init", "--quiet", "--template=", ...mirror.formatFlags], options);
  const copy = (name: string): Promise<void> =>
    cp(join(mirror.gitDirectory, name), join(path, ".git", name), {
      recursive: true,
      mode: constants.COPYFILE_FICLONE,
    });
  await copy("objects");
  if (isShallow(mirror)) await copy("shallow");
  const format = "--format=create %(refname) %(objectname)";
  const tags = await mirror.git(["for-each-ref", format, "refs/tags"]);
  if (tags !== "") await git(["update-ref", "--stdin"], { ...options, input: `${tags}\n` });
  await appendFile(join(path, ".git", "config"), IDENTITY);
  // Tools that install hooks, and tools that hide files, expect these folders.
  await Promise.all(["hooks", "info"].map((name) => mkdir(join(path, ".git", name))));
  if (over !== undefined) await git(["read-tree", over], options);
  await git(["checkout", "--quiet", "--force", "-b", WORK_BRANCH, commit], options);
  await checkOutLfs(mirror, commit, path);
}
