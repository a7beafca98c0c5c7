import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import type { Environment } from "../../runner-image/process/environment.ts";

/** The one that macOS gives is so long that a test could not put a Unix socket in it. */
export function temporaryFolder(env: Environment): string {
  const folder = env.TMPDIR || tmpdir();
  return realpathSync(folder.startsWith("/var/folders/") ? "/tmp" : folder);
}
