import { existsSync } from "node:fs";
import { copyFile, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { checkedGit, type GitOptions, git, splitPaths } from "../../runner-image/git/git.ts";
import { credentialEnv, credentialHelperFor } from "../../runner-image/git/remote.ts";
import { type Environment, toolchainEnvironment } from "../../runner-image/process/environment.ts";
import { makeParents, removeInside } from "../../runner-image/process/write-inside.ts";
import { firstLine } from "../../shared/protocol/text.ts";
import { UsageError } from "../errors.ts";
import { Repository } from "../local/repository.ts";
import type { Source } from "./source.ts";

const MAX_MERGED_MESSAGES = 20;
const MAX_MESSAGE_BYTES = 100_000;

/** A merge counts as one change: all that it brought to its first parent. */
export interface PastCommit {
  id: string;
  parent: string;
  subject: string;
  isMerge: boolean;
}

export interface PathChange {
  path: string;
  /** Git's mode after the change, which is `000000` for a file that was deleted. */
  mode: string;
}

/** A bare clone, which takes every ref that a replay makes. The original is only read. */
export class Copy {
  readonly path: string;
  private readonly options: GitOptions;

  private constructor(folder: string, env: Environment) {
    this.path = join(folder, "repository.git");
    // Without the user's git settings, which may run hooks or filters, or change what `log` prints.
    const bare = { HOME: folder, XDG_CONFIG_HOME: folder, GIT_CONFIG_NOSYSTEM: "1" };
    this.options = {
      cwd: folder,
      env: { ...toolchainEnvironment(env), ...bare, GIT_DIR: this.path },
    };
  }

  static async of({ place }: Source, folder: string, env: Environment): Promise<Copy> {
    const copy = new Copy(folder, env);
    await (place instanceof Repository ? copy.borrowFrom(place, env) : copy.download(place, env));
    return copy;
  }

  /** The latest commits of the current branch, oldest first. One with no parent is left out. */
  async latest(count: number): Promise<PastCommit[]> {
    const args = ["log", "--first-parent", `--max-count=${count}`, "--format=%H %P%n%s", "-z"];
    const records = splitPaths(await git([...args, "HEAD", "--"], this.options));
    return records.reverse().flatMap((record) => {
      const [id = "", parent, merged] = firstLine(record).trim().split(" ");
      const subject = record.slice(record.indexOf("\n") + 1);
      return parent ? { id, parent, subject, isMerge: merged !== undefined } : [];
    });
  }

  get isShallow(): boolean {
    return existsSync(join(this.path, "shallow"));
  }

  /** What its authors said of a commit. A merge's own message often only names a branch. */
  async message({ id, parent }: PastCommit): Promise<string> {
    const args = ["log", `--max-count=${MAX_MERGED_MESSAGES}`, "--topo-order", "--format=%B", "-z"];
    const options = { ...this.options, maxBytes: MAX_MESSAGE_BYTES };
    const messages = splitPaths(await git([...args, `${parent}..${id}`, "--"], options));
    return messages
      .map((text) => text.replace(/^[\w-]+-by: .*\n?/gim, "").trim())
      .join("\n\n")
      .trim();
  }

  async changes(from: string, to: string): Promise<PathChange[]> {
    const listing = await git(["diff-tree", "-r", "-z", "--no-renames", from, to], this.options);
    const entries = listing.matchAll(/:\d+ (\d+) [^\0]+\0([^\0]+)\0/g);
    return [...entries].map(([, mode = "", path = ""]) => ({ path, mode }));
  }

  async read(commit: string, path: string): Promise<Buffer> {
    return (await checkedGit(["cat-file", "blob", `${commit}:${path}`], this.options)).bytes;
  }

  /** Makes a branch for one commit's goal to start from, and gives its name. */
  async branchBefore({ id, parent }: PastCommit): Promise<string> {
    const branch = `before-${id}`;
    await git(["update-ref", `refs/heads/${branch}`, parent], this.options);
    return branch;
  }

  /**
   * Turns a checkout of the parent into the commit, and stages that. Setup has run in the checkout,
   * so git is given nothing of its `.git` folder.
   */
  async applyTo(checkout: string, { id, parent }: PastCommit): Promise<void> {
    const index = join(this.options.cwd, "index");
    const env = { ...this.options.env, GIT_WORK_TREE: checkout, GIT_INDEX_FILE: index };
    const options = { cwd: checkout, env };
    await rm(index, { force: true });
    await git(["read-tree", parent], options);
    await git(["update-index", "-q", "--refresh"], { ...options, answers: [1] });
    await git(["read-tree", "--reset", "-u", id], options);
    await removeInside(checkout, ".git/index");
    await makeParents(checkout, ".git/index");
    await copyFile(index, join(checkout, ".git", "index"));
  }

  private async borrowFrom(original: Repository, env: Environment): Promise<void> {
    await original.requireUsable();
    await this.clone(["--shared", "--", original.root], env);
    // Submodules are fetched from the user's own copies, or by addresses relative to the origin.
    const origin = (await original.originUrl()) ?? original.root;
    await git(["config", "remote.origin.url", origin], this.options);
    const modules = join(await original.commonDir(), "modules");
    if (existsSync(modules)) await symlink(modules, join(this.path, "modules"));
  }

  private async download(
    { url, credential }: Exclude<Source["place"], Repository>,
    env: Environment,
  ): Promise<void> {
    if (credential === undefined) return await this.clone(["--", url], env);
    // The user's own helpers are passed over, since they would store the org's token.
    const helpers = ["credential.helper=", credentialHelperFor(url).join("=")];
    const settings = helpers.flatMap((setting) => ["-c", setting]);
    await this.clone(["--", url], { ...env, ...credentialEnv(credential) }, settings);
  }

  private async clone(from: string[], outer: Environment, settings: string[] = []): Promise<void> {
    const { GIT_DIR: _, GIT_WORK_TREE: __, GIT_INDEX_FILE: ___, ...rest } = outer;
    const options = { cwd: this.options.cwd, env: { ...rest, GIT_TERMINAL_PROMPT: "0" } };
    const flags = ["--quiet", "--bare", "--single-branch", "--template="];
    await git(
      ["-c", "clone.defaultRemoteName=origin", ...settings, "clone", ...flags, ...from, this.path],
      options,
    ).catch((cause) => {
      throw new UsageError(`Cannot copy ${from.at(-1)}`, { cause });
    });
  }
}
