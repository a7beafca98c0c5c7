import { readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Environment } from "../../process/environment.ts";
import { git } from "../git.ts";
import { type LfsHost, LfsStore } from "./store.ts";

/** A repository on this machine. Like Git LFS, it also reads the stores of its alternates. */
export function localHost(root: string, store: LfsStore, env: Environment): LfsHost {
  const gitFolder = async (): Promise<string> =>
    resolve(root, await git(["rev-parse", "--git-common-dir"], { cwd: root, env }));
  const storeOf = async (cwd: string): Promise<LfsStore> => {
    const args = ["--git-dir=.", "config", "--default=lfs", "--get", "lfs.storage"];
    return new LfsStore(resolve(cwd, await git(args, { cwd, env })));
  };
  return {
    async download(objects) {
      const own = await gitFolder();
      const sources = await Promise.all([own, ...(await alternatesOf(own))].map(storeOf));
      for (const object of objects) {
        for (const source of sources) {
          if (!(await source.has(object))) continue;
          await store.add(object.oid, source.pathOf(object.oid));
          break;
        }
      }
    },
    async upload(objects) {
      const target = await storeOf(await gitFolder());
      for (const object of objects) {
        if (await target.has(object)) continue;
        await target.add(object.oid, store.pathOf(object.oid), { durably: true });
      }
    },
    adviceFor: (commit) => `Run \`git lfs fetch --exclude= origin ${commit}\` in the repository.`,
  };
}

async function alternatesOf(gitFolder: string): Promise<string[]> {
  const objects = join(gitFolder, "objects");
  const text = await readFile(join(objects, "info", "alternates"), "utf8").catch(() => "");
  return text.match(/^[^#\n].*/gm)?.map((path) => dirname(resolve(objects, path))) ?? [];
}
