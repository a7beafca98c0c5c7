import { existsSync } from "node:fs";
import { appendFile, mkdir, readFile, realpath } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { type GitOptions, git, tryGit } from "../../runner-image/git/git.ts";
import { readTree } from "../../runner-image/git/tree.ts";
import type { Environment } from "../../runner-image/process/environment.ts";
import type { Tree } from "../../shared/detection/tree.ts";
import { UsageError } from "../errors.ts";

class NoRepository extends UsageError {}

/** The user's own repository. Nothing that a person made in it is changed. */
export class Repository {
  readonly root: string;
  readonly options: GitOptions;

  constructor(root: string, env: Environment) {
    this.root = root;
    // In a git hook these name another repository. Optional locks let `status` write the index.
    const { GIT_DIR: _, GIT_WORK_TREE: __, GIT_INDEX_FILE: ___, ...rest } = env;
    this.options = { cwd: root, env: { ...rest, GIT_OPTIONAL_LOCKS: "0", LC_ALL: "C" } };
  }

  /** The repository that a folder is in. */
  static async around(cwd: string, env: Environment): Promise<Repository> {
    const found = await tryGit(["rev-parse", "--show-toplevel"], new Repository(cwd, env).options);
    if (found.exitCode === 0) return new Repository(found.stdout.replace(/\n$/, ""), env);
    if (!found.stderr.includes("not a git repository"))
      throw new UsageError(`Git cannot work in ${cwd}: ${found.stderr}`);
    throw new NoRepository(
      `${cwd} is not in a git repository. Go to one, or make one with \`git init\` and a first commit.`,
    );
  }

  static aroundIfAny(cwd: string, env: Environment): Promise<Repository | undefined> {
    return Repository.around(cwd, env).catch((error: unknown) => {
      // Where git refuses a repository that is there, its org must not be taken for absent.
      if (error instanceof NoRepository || !existsSync(cwd)) return undefined;
      throw error;
    });
  }

  /** The git folder that all its work trees share. */
  async commonDir(): Promise<string> {
    const usual = join(this.root, ".git");
    // This spares each command a process.
    if (existsSync(join(usual, "objects"))) return await realpath(usual);
    const named = await git(["rev-parse", "--git-common-dir"], this.options);
    return await realpath(resolve(this.root, named));
  }

  /** The repository's work trees, the main one first. */
  async workTrees(): Promise<string[]> {
    if (!existsSync(join(await this.commonDir(), "worktrees"))) return [this.root];
    const listed = await git(["worktree", "list", "--porcelain"], this.options);
    const paths = listed.split("\n").flatMap((line) => /^worktree (.+)/.exec(line)?.[1] ?? []);
    return [...new Set([...paths, this.root])];
  }

  async resolve(revision: string): Promise<string | undefined> {
    if (revision.startsWith("-") || revision.includes("\0")) return undefined;
    const found = await tryGit(
      ["rev-parse", "--quiet", "--verify", `${revision}^{commit}`],
      this.options,
    );
    return found.exitCode === 0 ? /^[0-9a-f]+$/.exec(found.stdout.trim())?.[0] : undefined;
  }

  async branch(revision: string): Promise<string | undefined> {
    if ((await this.resolve(revision)) === undefined) return undefined;
    const found = await tryGit(["rev-parse", "--symbolic-full-name", revision], this.options);
    return /^refs\/heads\/(.+)$/.exec(found.stdout.trim())?.[1];
  }

  /** The refs that match, with their commits. */
  async refs(...patterns: string[]): Promise<Map<string, string>> {
    const args = ["for-each-ref", "--format=%(refname) %(objectname)", ...patterns];
    const lines = (await git(args, this.options)).split("\n").filter((line) => line !== "");
    return new Map(lines.map((line) => line.split(" ") as [string, string]));
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    const args = ["merge-base", "--is-ancestor", ancestor, commit];
    return (await tryGit(args, this.options)).exitCode === 0;
  }

  /** Deletes the ref only while it is at `commit`, which the ref `keeper` then holds instead. */
  async removeRef(ref: string, commit: string, keeper?: string): Promise<void> {
    const input = `${keeper ? `create ${keeper} ${commit}\n` : ""}delete ${ref} ${commit}\n`;
    await git(["update-ref", "--no-deref", "--stdin"], { ...this.options, input });
  }

  /** The current branch, or else the one that HEAD was detached from, to let a goal move it. */
  async homeBranch(): Promise<string | undefined> {
    const current = await this.branch("HEAD");
    if (current !== undefined) return current;
    return (await this.contains("@{-1}", "HEAD")) ? await this.branch("@{-1}") : undefined;
  }

  /** A runner needs a commit, with all of its history's files. */
  async requireUsable(): Promise<void> {
    if ((await this.resolve("HEAD")) === undefined) {
      throw new UsageError(
        `${this.root} has no commits, and work must start from one. Run \`git add -A && git commit\` first.`,
      );
    }
    const filters = await tryGit(
      ["config", "--get-regexp", "^remote\\..*\\.partialclonefilter$"],
      this.options,
    );
    const [setting] = filters.stdout.split(" ");
    if (!setting) return;
    throw new UsageError(
      `${this.root} is a partial clone, which a runner cannot fetch from. Fill it in with ` +
        `\`git config --unset ${setting} && git fetch --refetch\`.`,
    );
  }

  async hasUncommittedEdits(): Promise<boolean> {
    const isBare = (await git(["rev-parse", "--is-bare-repository"], this.options)) === "true";
    if (isBare) return false;
    return (await git(["status", "--porcelain"], { ...this.options, maxBytes: 100 })) !== "";
  }

  committedTree(): Promise<Tree> {
    return readTree((args) => git(args, this.options), "HEAD");
  }

  async originUrl(): Promise<string | undefined> {
    return (await tryGit(["remote", "get-url", "origin"], this.options)).stdout.trim() || undefined;
  }

  async exclude(pattern: string): Promise<void> {
    const path = resolve(
      this.root,
      await git(["rev-parse", "--git-path", "info/exclude"], this.options),
    );
    await mkdir(dirname(path), { recursive: true });
    const text = await readFile(path, { encoding: "utf8", flag: "a+" });
    if (text.split(/\r?\n/).includes(pattern)) return;
    await appendFile(path, `${text === "" || text.endsWith("\n") ? "" : "\n"}${pattern}\n`);
  }
}
