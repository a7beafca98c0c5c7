import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type GitOptions, git, tryGit } from "../../runner-image/git/git.ts";
import type { Repository } from "./repository.ts";

/** Each one costs a merge. */
const MAX_CANDIDATES = 50;
const MAX_PATHS = 100;

/**
 * Whether `tip`, or a commit before it, would be no different for a merge of `commit`, as after a
 * squash or a rebase. Git before 2.38 cannot merge without a work tree, and then the answer is no.
 */
export async function hasChangesOf(
  repository: Repository,
  tip: string,
  commit: string,
): Promise<boolean> {
  const { options } = repository;
  const fork = await tryGit(["merge-base", tip, commit], options);
  if (fork.exitCode !== 0) return false;
  const base = fork.stdout.trim();
  const changed = await git(["diff-tree", "-r", "-z", "--name-only", base, commit], options);
  const paths = changed.split("\0").filter(Boolean).slice(0, MAX_PATHS);
  // Work that was reverted on its own branch merges as nothing, and is nowhere else.
  if (paths.length === 0) return false;
  const candidates = await editsTo(options, paths, `${base}..${tip}`);
  // The merges write their objects elsewhere, so that a dry run leaves the repository as it was.
  const objects = await mkdtemp(join(tmpdir(), "downbeat-gc-"));
  const env = {
    ...options.env,
    GIT_OBJECT_DIRECTORY: objects,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(await repository.commonDir(), "objects")),
  };
  try {
    for (const candidate of new Set([tip, ...candidates]))
      if (await absorbs({ ...options, env }, candidate, commit)) return true;
    return false;
  } finally {
    await rm(objects, { recursive: true, force: true });
  }
}

/** Oldest first. A squash is among these, even if its lines have been edited again since. */
async function editsTo(options: GitOptions, paths: string[], range: string): Promise<string[]> {
  const args = ["rev-list", "--first-parent", "--reverse", range, "--", ...paths];
  const listed = await git(["--literal-pathspecs", ...args], options);
  return listed.split("\n").filter(Boolean).slice(0, MAX_CANDIDATES);
}

/** Both ways round, since a merge driver such as `ours` drops one side's edits. */
async function absorbs(options: GitOptions, home: string, commit: string): Promise<boolean> {
  const tree = await git(["rev-parse", `${home}^{tree}`], options);
  const givesTree = async (...sides: string[]): Promise<boolean> => {
    const merge = await tryGit(["merge-tree", "--write-tree", "--no-messages", ...sides], options);
    return merge.exitCode === 0 && merge.stdout.trim() === tree;
  };
  return (await givesTree(home, commit)) && (await givesTree(commit, home));
}
