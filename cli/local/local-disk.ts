import { existsSync } from "node:fs";
import { pruneKept } from "../../runner-image/git/lfs/local-host.ts";
import type { Environment } from "../../runner-image/process/environment.ts";
import type { Disk } from "../../shared/kernel/core/ports.ts";
import type { Store } from "../../shared/ledger/store.ts";
import type { Removed } from "../../shared/protocol/gc.ts";
import { isRemoteUrl } from "../../shared/protocol/hosts.ts";
import { prune } from "./file-cache.ts";
import { cachePath, unsavedPath } from "./home.ts";
import { resolveStoredPath } from "./locate/links.ts";
import { Repository } from "./repository.ts";
import { SqliteStore } from "./sqlite-store.ts";
import { discardUnsaved } from "./unsaved-volumes.ts";

/** Content is stored just before the ref that needs it is pushed. */
const UNPUSHED_LFS_MS = 3_600_000;

export function localDisk(home: string, env: Environment, store: Store): Disk {
  return {
    async tidy({ urls, cutoff, dryRun, isCollected, sparedRefs }) {
      const removed: Removed[] = [];
      const note = (kind: Removed["kind"], sizes: number[]): void => {
        const bytes = sizes.reduce((sum, size) => sum + size, 0);
        if (sizes.length > 0) removed.push({ kind, count: sizes.length, bytes });
      };
      for (const goal of await discardUnsaved(unsavedPath(home), isCollected, dryRun))
        removed.push({ kind: "checkouts", goal, count: 1 });
      if (existsSync(cachePath(home))) note("cache", await prune(cachePath(home), { dryRun }));
      const before = Math.min(cutoff, Date.now() - UNPUSHED_LFS_MS);
      for (const url of urls.filter((one) => !isRemoteUrl(one))) {
        const { root, options } = new Repository(resolveStoredPath(home, url), env);
        if (!existsSync(root)) continue;
        note("lfs", await pruneKept(root, options.env, { before, dryRun, sparedRefs }));
      }
      if (!dryRun && store instanceof SqliteStore) store.compact();
      return removed;
    },
  };
}
