import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import type { Environment } from "../../process/environment.ts";
import type { ExecResult } from "../../process/exec.ts";
import { lstatIfAny } from "../../process/write-inside.ts";
import { type GitOptions, git, tryGit } from "../git.ts";
import { MIRROR_FOLDER, type Mirror } from "../mirror.ts";
import { LfsStore } from "./store.ts";

const FOLDER = "lfs.git";
const CONFIG =
  '[core]\n\tbare = true\n[lfs]\n\tlocksverify = false\n[lfs "transfer"]\n\tmaxretries = 3\n';
/** git-lfs takes a file of the same name in its folder for the one that it cleans. */
const EMPTY = "empty";
/** Git gives a filter the mirror's `GIT_DIR`. */
const FILTER = [
  `GIT_DIR="$GIT_DIR/${FOLDER}"`,
  "unset GIT_WORK_TREE GIT_INDEX_FILE",
  `cd "$GIT_DIR/${EMPTY}" && exec git-lfs filter-process --skip`,
].join("; ");

/**
 * Runs git-lfs in a repository of its own, which has none of the project's commits. So it reads no
 * `.lfsconfig`, and installs no hook in the mirror.
 */
export class LfsClient {
  /** Within the mirror, so that it lasts for as long as the commits that need it. */
  readonly folder: string;
  readonly store: LfsStore;
  private readonly mirror: Mirror;

  constructor(mirror: Mirror) {
    this.mirror = mirror;
    this.folder = join(mirror.gitDirectory, FOLDER);
    this.store = new LfsStore(join(this.folder, "lfs"));
  }

  /** Returns whether git-lfs is installed. */
  async open(): Promise<boolean> {
    const programs = (this.mirror.env.PATH ?? "").split(delimiter).map((at) => join(at, "git-lfs"));
    if (!(await Promise.all(programs.map(lstatIfAny))).some(Boolean)) return false;
    // Every beat would pay for a `git init`, and few repositories have any use for it.
    for (const name of ["objects", "refs", EMPTY])
      await mkdir(join(this.folder, name), { recursive: true });
    await writeFile(join(this.folder, "HEAD"), "ref: refs/heads/none\n");
    await writeFile(join(this.folder, "config"), CONFIG);
    return true;
  }

  /** From now on the mirror stores a tracked file as a pointer, with its content in the store. */
  async installFilter(): Promise<void> {
    const { home } = this.mirror;
    const filter = `[filter "lfs"]\n\tprocess = ${JSON.stringify(FILTER)}\n\trequired\n`;
    await writeFile(join(home, "lfs.config"), filter);
    const include = `[includeIf "gitdir:./${MIRROR_FOLDER}"]\n\tpath = lfs.config\n`;
    await appendFile(join(home, ".gitconfig"), include);
  }

  git(args: string[], input: string): Promise<string> {
    return git(args, { ...this.options({}), input });
  }

  tryGit(args: string[], env: Environment): Promise<ExecResult> {
    return tryGit(args, this.options(env));
  }

  private options(env: Environment): GitOptions {
    return {
      cwd: join(this.folder, EMPTY),
      env: { ...this.mirror.env, GIT_DIR: this.folder, ...env },
    };
  }
}
