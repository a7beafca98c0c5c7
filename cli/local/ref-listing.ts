import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { git, tryGit } from "../../runner-image/git/git.ts";
import type { RefListing } from "../../shared/kernel/core/ports.ts";
import type { Repository } from "./repository.ts";

const HEADS = "refs/heads/";
/** During a rebase or a bisection HEAD is detached, and these name the branches that it ends on. */
const PENDING_FILES = [
  "rebase-merge/head-name",
  "rebase-merge/update-refs",
  "rebase-apply/head-name",
  "BISECT_START",
];

export async function listRefs(repository: Repository): Promise<RefListing> {
  const trees = await git(["worktree", "list", "--porcelain"], repository.options);
  const current = [...trees.matchAll(/^branch (.+)$/gm)].map(([, ref = ""]) => ref);
  const pending = await pendingBranches(await repository.commonDir());
  const refs = await repository.refs();
  const head = (await defaultBranches(repository, /^bare$/m.test(trees))).find((ref) =>
    refs.has(ref),
  );
  return { refs, head, checkedOut: [...current, ...pending.filter((ref) => refs.has(ref))] };
}

async function pendingBranches(commonDir: string): Promise<string[]> {
  const linked = await readdir(join(commonDir, "worktrees")).catch(() => []);
  const folders = [commonDir, ...linked.map((name) => join(commonDir, "worktrees", name))];
  const paths = folders.flatMap((folder) => PENDING_FILES.map((name) => join(folder, name)));
  const texts = await Promise.all(paths.map((path) => readFile(path, "utf8").catch(() => "")));
  const lines = texts.flatMap((text) => text.split("\n"));
  return lines.map((line) => (line.startsWith(HEADS) ? line : HEADS + line));
}

/** Likeliest first. A work tree's HEAD is not one: it may be a scratch branch for trying a goal out. */
async function defaultBranches({ options }: Repository, isBare: boolean): Promise<string[]> {
  const ask = async (...args: string[]): Promise<string> =>
    (await tryGit(args, options)).stdout.trim();
  if (isBare) return [await ask("symbolic-ref", "--quiet", "HEAD")];
  const origin = await ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD");
  const names = [
    origin.replace("refs/remotes/origin/", ""),
    await ask("config", "init.defaultBranch"),
    "main",
    "master",
  ];
  return names.map((name) => HEADS + name);
}
