import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Tree } from "../../shared/detection/tree.ts";
import { type Identities, unaddressed } from "../../shared/protocol/commits.ts";
import type { Environment } from "../process/environment.ts";
import type { ExecResult } from "../process/exec.ts";
import { removeFolder } from "../process/remove.ts";
import { checkedGit, type GitOptions, git, splitPaths, streamGit, tryGit } from "./git.ts";
import type { LargeFiles } from "./large-files.ts";
import type { Shape } from "./shape.ts";
import { type Entry, listEntries, readTree } from "./tree.ts";

/** Git neither compares a larger file by lines nor holds it whole, which can take 17 times its size. */
export const LARGE_BYTES = 20_000_000;
/** A beat looks at its base and its change again and again. */
const KEPT_LISTINGS = 3;

const CONFIG = [
  // The remote was registered by a person, so it is trusted even when another user owns it.
  "[safe]\n\tdirectory = *\n",
  "[gc]\n\tauto = 0\n",
  "[maintenance]\n\tauto = false\n",
  "[http]\n\tproxyAuthMethod = basic\n",
  "[core]\n\tquotePath = false\n",
  `[core]\n\tbigFileThreshold = ${LARGE_BYTES}\n`,
  "[core]\n\tpackedGitWindowSize = 32m\n\tpackedGitLimit = 128m\n",
].join("");
/** These attributes override `.gitattributes`, by which a change could have text called binary. */
const ATTRIBUTES = "* !diff\n";
const VERBATIM = "* -text !eol !ident !working-tree-encoding !filter\n";
const SHA256_LENGTH = 64;
export const MIRROR_FOLDER = "mirror.git";

export interface MirrorOptions {
  directory: string;
  /** Any commit of the remote, which shows its hash function. */
  sample: string;
  author: string;
  env: Environment;
}

/** A shallow boundary: the descendants of `commit` are whole, and older commits may not be. */
export interface Cut {
  commit: string;
  fetchTheRest(): Promise<void>;
}

export type GitOverrides = Partial<GitOptions>;
export type Scratch = Pick<GitOptions, "cwd" | "env">;

/**
 * The supervisor's own bare repository. Every git command that it runs uses this one's config, and
 * never the user's or a checkout's, so no hook or filter that an agent planted can run.
 */
export class Mirror {
  readonly home: string;
  readonly gitDirectory: string;
  readonly formatFlags: string[];
  /** The environment for git, without `GIT_DIR`. */
  readonly env: Environment;
  /** Set by a remote that fetched only part of the history. */
  cut: Cut | undefined;
  /** Set for a beat's own repository. */
  lfs: LargeFiles | undefined;
  /** Set once a file over `LARGE_BYTES` may be pushed. */
  hasLargeFile = false;
  /** By blob. A beat lists its change several times, and a large file takes seconds to read. */
  readonly shapes = new Map<string, Shape>();
  private readonly listings = new Map<string, Entry[]>();

  private constructor({ directory, sample, author, env }: MirrorOptions) {
    this.home = directory;
    this.gitDirectory = join(directory, MIRROR_FOLDER);
    this.formatFlags = sample.length === SHA256_LENGTH ? ["--object-format=sha256"] : [];

    this.env = {
      ...env,
      HOME: directory,
      XDG_CONFIG_HOME: directory,
      LC_ALL: "C",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_TERMINAL_PROMPT: "0",
      ...identityEnv(unaddressed(author)),
    };
  }

  static async create(options: MirrorOptions): Promise<Mirror> {
    const mirror = new Mirror(options);
    await mkdir(mirror.home, { recursive: true, mode: 0o700 });
    await writeFile(join(mirror.home, ".gitconfig"), CONFIG);
    await mirror.git(["init", "--quiet", "--bare", "--template=", ...mirror.formatFlags]);
    await mkdir(join(mirror.gitDirectory, "info"), { recursive: true });
    await mirror.setAttributes(ATTRIBUTES);
    return mirror;
  }

  git(args: string[], extras: GitOverrides = {}): Promise<string> {
    return git(args, this.options(extras));
  }

  /** The paths that a command prints, if it is given `-z`. */
  async paths(args: string[], extras: GitOverrides = {}): Promise<string[]> {
    return splitPaths(await this.git(args, extras));
  }

  /** A file that has moved is there by both its names. */
  changedPaths(base: string, commit: string): Promise<string[]> {
    return this.paths(["diff", "--name-only", "--no-renames", "-z", base, commit]);
  }

  checkedGit(args: string[], extras: GitOverrides = {}): Promise<ExecResult> {
    return checkedGit(args, this.options(extras));
  }

  tryGit(args: string[], extras: GitOverrides = {}): Promise<ExecResult> {
    return tryGit(args, this.options(extras));
  }

  stream(args: string[], extras: GitOverrides = {}): AsyncIterable<Buffer> {
    return streamGit(args, this.options(extras));
  }

  /** Fetches more history if need be, so a shallow mirror never gives a wrong "no". */
  async contains(commit: string, ancestor: string): Promise<boolean> {
    if (await this.isKnownToContain(commit, ancestor)) return true;
    await this.requireHistoryOf(ancestor);
    const args = ["merge-base", "--is-ancestor", ancestor, commit];
    return (await this.checkedGit(args, { answers: [1] })).exitCode === 0;
  }

  /** Answers from the history already fetched. Either commit may be missing. */
  async isKnownToContain(commit: string, ancestor: string): Promise<boolean> {
    if (commit === ancestor) return true;
    return (await this.tryGit(["merge-base", "--is-ancestor", ancestor, commit])).exitCode === 0;
  }

  /** Fetches all of the history, unless each of these descends from the cut. */
  async requireHistoryOf(...commits: string[]): Promise<void> {
    for (const commit of commits) {
      const { cut } = this;
      if (cut && !(await this.isKnownToContain(commit, cut.commit))) await this.completeHistory();
    }
  }

  async completeHistory(): Promise<void> {
    await this.cut?.fetchTheRest();
    this.cut = undefined;
  }

  /** The given commits that the mirror lacks, each once. */
  async lacking(commits: string[]): Promise<string[]> {
    const input = [...new Set(commits)].map((commit) => `${commit}\n`).join("");
    const listing = await this.git(["cat-file", "--batch-check"], { input });
    return [...listing.matchAll(/^(\w+) missing$/gm)].map(([, commit = ""]) => commit);
  }

  /** Lends an empty work tree with an index of its own. */
  async withScratch<T>(use: (scratch: Scratch) => Promise<T>): Promise<T> {
    const folder = await mkdtemp(join(this.home, "scratch-"));
    const cwd = join(folder, "files");
    await mkdir(cwd);
    try {
      return await use({ cwd, env: { GIT_WORK_TREE: cwd, GIT_INDEX_FILE: join(folder, "index") } });
    } finally {
      await removeFolder(folder);
    }
  }

  /** The same work tree, in which git writes only the files that match. */
  async narrow({ cwd, env }: Scratch, patterns: string[]): Promise<Scratch> {
    await writeFile(join(this.gitDirectory, "info", "sparse-checkout"), `${patterns.join("\n")}\n`);
    return { cwd, env: { ...env, GIT_CONFIG_PARAMETERS: "'core.sparseCheckout=true'" } };
  }

  /**
   * Runs `action` with git converting no file, so take no snapshot meanwhile. A file committed with
   * CRLF before its attributes said `text` would otherwise look edited once checked out.
   */
  verbatim<T>(action: () => Promise<T>): Promise<T> {
    return this.withAttributes(VERBATIM, action);
  }

  /** Runs `action` with these attributes overriding any `.gitattributes`. */
  async withAttributes<T>(text: string, action: () => Promise<T>): Promise<T> {
    await this.setAttributes(ATTRIBUTES + text);
    try {
      return await action();
    } finally {
      await this.setAttributes(ATTRIBUTES);
    }
  }

  /** `commit` is an id, and never the name of a ref, which could move. */
  async entries(commit: string): Promise<Entry[]> {
    const { listings } = this;
    const entries = listings.get(commit) ?? (await listEntries((args) => this.git(args), commit));
    listings.set(commit, entries);
    for (const old of [...listings.keys()].slice(0, -KEPT_LISTINGS)) listings.delete(old);
    return [...entries];
  }

  tree(commit: string): Promise<Tree> {
    return readTree((args) => this.git(args), commit, this.entries(commit));
  }

  treeOf(commit: string): Promise<string> {
    return this.git(["rev-parse", `${commit}^{tree}`]);
  }

  commit(tree: string, parents: string[], message: string, by?: Identities): Promise<string> {
    return this.git(["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])], {
      input: message,
      env: by && identityEnv(by),
    });
  }

  /** A file's text at a commit, following a link to another of its files. */
  async readFile(commit: string, path: string, maxBytes: number): Promise<string | undefined> {
    const args = ["cat-file", "--batch", "--follow-symlinks"];
    const output = await this.git(args, { input: `${commit}:${path}\n`, maxBytes });
    const header = /^[0-9a-f]+ blob \d+\n/.exec(output);
    return header === null ? undefined : output.slice(header[0].length);
  }

  private setAttributes(text: string): Promise<void> {
    return writeFile(join(this.gitDirectory, "info", "attributes"), text);
  }

  private options(extras: GitOverrides): GitOptions {
    const env = { ...this.env, GIT_DIR: this.gitDirectory, ...extras.env };
    return { cwd: this.home, ...extras, env };
  }
}

export function identityEnv({ author, committer }: Identities): Environment {
  return {
    GIT_AUTHOR_NAME: author.name,
    GIT_AUTHOR_EMAIL: author.email,
    GIT_COMMITTER_NAME: committer.name,
    GIT_COMMITTER_EMAIL: committer.email,
  };
}
