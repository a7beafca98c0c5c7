import { readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Environment } from "../../process/environment.ts";
import { checkedGit, type GitOptions, git } from "../git.ts";
import { MAX_POINTER_BYTES } from "./pointers.ts";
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

interface Pruning {
  before: number;
  dryRun: boolean;
  /** Refs to count as gone. */
  sparedRefs(): Promise<string[]>;
}

/** Releases the old content that no ref outside people's own needs, and returns each one's size. */
export async function pruneKept(
  root: string,
  env: Environment,
  { before, dryRun, sparedRefs }: Pruning,
): Promise<number[]> {
  const store = await storeOf(await gitFolderOf(root, env), env);
  const kept = await store.keptBefore(before);
  if (kept.length === 0) return [];
  const gone = (await sparedRefs()).map((ref) => `--exclude=${ref}`);
  const range = [...gone, "--all", "--not", "--exclude=*downbeat*", "--branches"];
  const needed = await pointedAt(range, { cwd: root, env });
  const spent = kept.filter(({ oid }) => !needed.has(oid));
  if (!dryRun) for (const { oid } of spent) await store.release(oid);
  return spent.map(({ size }) => size);
}

/** The content that the pointers which are new in these commits name. */
async function pointedAt(range: string[], options: GitOptions): Promise<Set<string>> {
  const whole = async (args: string[], input?: string): Promise<string> => {
    const { stdout, droppedBytes } = await checkedGit(args, { ...options, input });
    if (droppedBytes > 0) throw new Error("Too much is unmerged to tell what of Git LFS it needs.");
    return stdout;
  };
  const filter = `--filter=blob:limit=${MAX_POINTER_BYTES}`;
  const objects = await whole(["rev-list", "--objects", "--no-object-names", filter, ...range]);
  const blobs = (await whole(["cat-file", "--batch-check"], objects)).match(/^\w+(?= blob )/gm);
  const texts = await whole(["cat-file", "--batch"], blobs?.join("\n") ?? "");
  return new Set(texts.match(/(?<=oid sha256:)[0-9a-f]{64}/g));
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
