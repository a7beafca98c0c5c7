import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { attachLfs } from "../../runner-image/git/lfs/lfs.ts";
import { LfsStore } from "../../runner-image/git/lfs/store.ts";
import { Mirror } from "../../runner-image/git/mirror.ts";
import { type Environment, toolchainEnvironment } from "../../runner-image/process/environment.ts";
import type { GitCredential } from "../../shared/protocol/runner.ts";
import type { Copy, PastCommit } from "./copy.ts";

/** A clone of an address comes without its Git LFS content, so that is fetched as a runner would. */
export async function fetchLfsInto(
  copy: Copy,
  { url, credential }: { url: string; credential?: GitCredential },
  commits: PastCommit[],
  env: Environment,
): Promise<void> {
  const sample = commits[0]?.parent ?? "";
  const directory = join(dirname(copy.path), "lfs");
  const options = { directory, sample, author: "downbeat", env: toolchainEnvironment(env) };
  const mirror = await Mirror.create(options);
  await writeFile(join(mirror.gitDirectory, "objects/info/alternates"), join(copy.path, "objects"));
  await attachLfs(
    mirror,
    { remote: url, trustedBase: sample, lfsPointers: false },
    async () => credential,
  );
  const store = new LfsStore(join(copy.path, "lfs"));
  for (const commit of [sample, ...commits.map(({ id }) => id)]) {
    for (const [oid, file] of (await mirror.lfs?.fetch(commit))?.objects ?? [])
      await store.add(oid, file);
  }
}
