import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Blobs } from "../../shared/kernel/core/ports.ts";
import { isDraft, readIfThere, writePrivateFile } from "./files.ts";

export function fileBlobs(root: string): Blobs {
  return {
    put: (key, text) => writePrivateFile(join(root, key), text),
    get: (key) => readIfThere(join(root, key)),
    async list({ after = "", limit }) {
      const found: Awaited<ReturnType<Blobs["list"]>> = [];
      for await (const key of existsSync(root) ? keysIn(root, "", after) : []) {
        if (found.push({ key, bytes: (await stat(join(root, key))).size }) === limit) break;
      }
      return found;
    },
  };
}

/** In order, without opening the folders that lie wholly before `after`. */
async function* keysIn(root: string, folder: string, after: string): AsyncGenerator<string> {
  const entries = await readdir(join(root, folder), { withFileTypes: true });
  const keys = entries.map((entry) => `${folder}${entry.name}${entry.isDirectory() ? "/" : ""}`);
  for (const key of keys.sort()) {
    if (key.endsWith("/") && (key > after || after.startsWith(key)))
      yield* keysIn(root, key, after);
    else if (key > after && key.startsWith("goals/") && !isDraft(key)) yield key;
  }
}
