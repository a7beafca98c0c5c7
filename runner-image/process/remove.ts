import { lstat, rm, rmdir } from "node:fs/promises";
import { exec } from "./exec.ts";

/** Removes whatever is at a path. For a checkout, `rm` takes a fifth of the time that Node does. */
export async function removeFolder(path: string): Promise<void> {
  const found = await lstat(path).catch(() => undefined);
  if (found?.isDirectory() === false) return await rm(path, { force: true });
  await rmdir(path).catch(async ({ code }: NodeJS.ErrnoException) => {
    if (code !== "ENOENT") await exec("rm", ["-rf", "--", path]).catch(() => removeLocked(path));
  });
}

/** Some tools, Go's among them, leave folders that even their owner may not write to. */
async function removeLocked(path: string): Promise<void> {
  await Promise.allSettled([exec("chmod", ["-R", "u+rwX", path])]);
  await rm(path, { recursive: true, force: true, maxRetries: 3 });
}
