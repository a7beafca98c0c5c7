import { readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Environment } from "../../process/environment.ts";
import { git } from "../git.ts";
import { type LfsHost, LfsStore } from "./store.ts";

/** A repository on this machine. Like Git LFS, it also reads the stores of its alternates. */
export function localHost(root: string, store: LfsStore, env: Environment): LfsHost {
  return {
    async download(objects) {
      const own = await gitFolderOf(root, env);
      const folders = [own, ...(await alternatesOf(own))];
      const sources = await Promise.all(folders.map((folder) => storeOf(folder, env)));
      for (const object of objects) {
        for (const source of sources) {
          if (!(await source.has(object))) continue;
          await store.add(object.oid, source.pathOf(object.oid));
          break;
        }
      }
    },
    async upload(objects) {
      const target = await storeOf(await gitFolderOf(root, env), env);
      for (const object of objects) {
        if (!(await target.has(object)))
          await target.add(object.oid, store.pathOf(object.oid), { durably: true });
        await target.keep(object.oid);
      }
    },
    adviceFor: (commit) => `Run \`git lfs fetch --exclude= origin ${commit}\` in the repository.`,
  };
}

/** Puts back what `git lfs prune` took of agents' work. The remote reports a repository that is gone. */
export async function restorePruned(root: string, env: Environment): Promise<void> {
  const gitFolder = await gitFolderOf(root, env).catch(() => undefined);
  if (gitFolder !== undefined) await (await storeOf(gitFolder, env)).restoreKept();
}

async function gitFolderOf(root: string, env: Environment): Promise<string> {
  return resolve(root, await git(["rev-parse", "--git-common-dir"], { cwd: root, env }));
}

async function storeOf(cwd: string, env: Environment): Promise<LfsStore> {
  const args = ["--git-dir=.", "config", "--default=lfs", "--get", "lfs.storage"];
  return new LfsStore(resolve(cwd, await git(args, { cwd, env })));
}

async function alternatesOf(gitFolder: string): Promise<string[]> {
  const objects = join(gitFolder, "objects");
  const text = await readFile(join(objects, "info", "alternates"), "utf8").catch(() => "");
  return text.match(/^[^#\n].*/gm)?.map((path) => dirname(resolve(objects, path))) ?? [];
}
