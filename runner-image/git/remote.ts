import { setTimeout } from "node:timers/promises";
import { isRemoteUrl } from "../../shared/protocol/hosts.ts";
import type { FetchDepth, GitCredential } from "../../shared/protocol/runner.ts";
import type { Environment } from "../process/environment.ts";
import type { ExecResult } from "../process/exec.ts";
import { gitFailure } from "./git.ts";
import { cutHistory } from "./history.ts";
import { copyCommit } from "./local-copy.ts";
import type { GitOverrides, Mirror } from "./mirror.ts";
import { UNDECIDED } from "./workflows.ts";

/** Git asks this helper only about the remote's host, so a redirect gets no credential. */
const CREDENTIAL_HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$REMOTE_USERNAME" "$REMOTE_PASSWORD"; }; f`;

/** Whatever the repository's own config allows, a branch that is checked out must not move. */
const SPARE_CHECKED_OUT = "-c receive.denyCurrentBranch=refuse";
/** Git maps the whole of a loose object into memory, and of a pack only a window. */
const KEEP_PACKED = "-c receive.unpackLimit=1";

const UNDECIDED_WAITS_MS = [1000, 5000, 15_000];

/** A compare-and-swap: git moves the ref only while it is at `from`, or absent if that is unset. */
export interface Swap {
  ref: string;
  from: string | undefined;
  to: string;
}

/** Where a beat's commits come from, and go to. */
export interface Remote {
  fetch(...commits: string[]): Promise<void>;
  /** The refs that match, with their commits. */
  refs(...patterns: string[]): Promise<Map<string, string>>;
  /** Never forced. Returns the remote's reason if it refuses. */
  tryPush(commit: string, ref: string): Promise<string | undefined>;
  /** Makes all the swaps or none. Returns the reason if the remote refuses. */
  trySwap(...swaps: Swap[]): Promise<string | undefined>;
  /** Whether the host can move several refs as one. Found out by a dry run. */
  isAtomic(commit: string, ref: string): Promise<boolean>;
  deleteRefs(...patterns: string[]): Promise<void>;
}

/** The remote was reached, and said no. */
export class PushRefused extends Error {
  constructor(reason: string) {
    super(`git push was refused: ${reason}`);
  }
}

export async function pushOrThrow(remote: Remote, commit: string, ref: string): Promise<void> {
  const refusal = await remote.tryPush(commit, ref);
  if (refusal !== undefined) throw new PushRefused(refusal);
}

/** Asked before each use of an HTTP remote. */
export type CredentialSource = () => Promise<GitCredential | undefined>;

/** The name and the value of the setting by which git is given the credential in `credentialEnv`. */
export function credentialHelperFor(url: string): [string, string] {
  return [`credential.${new URL(url).origin}.helper`, CREDENTIAL_HELPER];
}

export function credentialEnv(credential: GitCredential | undefined): Environment {
  return { REMOTE_USERNAME: credential?.username, REMOTE_PASSWORD: credential?.password };
}

/** The real repository, as against the bundles that the org keeps. */
export class GitRemote implements Remote {
  private readonly mirror: Mirror;
  private readonly url: string;
  private readonly credential: CredentialSource;
  /** Set until the first fetch. */
  private horizon: FetchDepth | undefined;

  private constructor(mirror: Mirror, url: string, credential: CredentialSource) {
    this.mirror = mirror;
    this.url = url;
    this.credential = credential;
  }

  static async connect(
    mirror: Mirror,
    url: string,
    credential: CredentialSource,
    horizon?: FetchDepth,
  ): Promise<GitRemote> {
    if (isRemoteUrl(url)) await mirror.git(["config", ...credentialHelperFor(url)]);
    const remote = new GitRemote(mirror, url, credential);
    remote.horizon = horizon;
    return remote;
  }

  async fetch(...commits: string[]): Promise<void> {
    const { mirror, url, horizon } = this;
    this.horizon = undefined;
    if (horizon !== undefined) {
      const hasTags = async (): Promise<boolean> => (await this.refs("refs/tags/*")).size > 0;
      const copy = isRemoteUrl(url)
        ? undefined
        : (commit: string) => copyCommit(mirror, url, commit);
      await cutHistory(mirror, { copy, fetch: this.download.bind(this), hasTags }, horizon);
    }
    const lacking = await mirror.lacking(commits);
    if (lacking.length > 0) await this.download(lacking, []);
  }

  async refs(...patterns: string[]): Promise<Map<string, string>> {
    if (patterns.length === 0) return new Map();
    const args = ["ls-remote", "--", this.url, ...patterns];
    const listing = await this.mirror.git(args, await this.access());
    const lines = listing.split("\n").filter((line) => line !== "");
    return new Map(lines.map((line) => line.split("\t").reverse() as [string, string]));
  }

  async tryPush(commit: string, ref: string): Promise<string | undefined> {
    await this.mirror.lfs?.upload([commit]);
    return await this.push([], [`${commit}:${ref}`]);
  }

  async trySwap(...swaps: Swap[]): Promise<string | undefined> {
    await this.mirror.lfs?.upload(swaps.map(({ to }) => to));
    const leases = swaps.map(({ ref, from = "" }) => `--force-with-lease=${ref}:${from}`);
    const refspecs = swaps.map(({ ref, to }) => `${to}:${ref}`);
    return await this.push(swaps.length > 1 ? ["--atomic", ...leases] : leases, refspecs);
  }

  async isAtomic(commit: string, ref: string): Promise<boolean> {
    const args = ["push", "--dry-run", "--atomic", "--force", "--", this.url, `${commit}:${ref}`];
    const result = await this.mirror.tryGit(args, await this.access());
    if (result.stderr.includes("does not support --atomic")) return false;
    if (result.exitCode !== 0) throw gitFailure(args, result);
    return true;
  }

  async deleteRefs(...patterns: string[]): Promise<void> {
    const refs = [...(await this.refs(...patterns)).keys()];
    if (refs.length === 0) return;
    const args = ["push", "--porcelain", "--delete", "--", this.url, ...refs];
    const refusal = refusalOf(args, await this.mirror.tryGit(args, await this.access()));
    if (refusal !== undefined) throw new PushRefused(refusal);
  }

  private async push(flags: string[], refspecs: string[]): Promise<string | undefined> {
    const settings = [SPARE_CHECKED_OUT, ...(this.mirror.hasLargeFile ? [KEEP_PACKED] : [])];
    const receiver = `--receive-pack=git ${settings.join(" ")} receive-pack`;
    const local = isRemoteUrl(this.url) ? [] : [receiver];
    const args = ["push", "--porcelain", ...flags, ...local, "--", this.url, ...refspecs];
    const send = async (): Promise<string | undefined> =>
      refusalOf(args, await this.mirror.tryGit(args, await this.access()));
    let refusal = await send();
    for (const ms of UNDECIDED_WAITS_MS) {
      if (!refusal?.includes(UNDECIDED)) break;
      await setTimeout(ms);
      refusal = await send();
    }
    // No remote ref leads to the shallow boundary any more, as when the base's branch was deleted.
    if (!refusal?.includes("shallow update not allowed") || !this.mirror.cut) return refusal;
    await this.mirror.completeHistory();
    return await this.push(flags, refspecs);
  }

  private async download(commits: string[], depth: string[]): Promise<void> {
    const refspecs = commits.map((commit) => `${commit}:refs/fetched/${commit}`);
    // Tags in the history come too, since builds take their versions from them. The objects stay in
    // one pack, which is far quicker to copy into a checkout than loose objects.
    const flags = ["--quiet", "--update-shallow", "--keep", "--no-recurse-submodules", ...depth];
    await this.mirror.git(["fetch", ...flags, "--", this.url, ...refspecs], await this.access());
  }

  /** The credential is only ever in the environment of the git command that needs it. */
  private async access(): Promise<GitOverrides> {
    return { env: credentialEnv(isRemoteUrl(this.url) ? await this.credential() : undefined) };
  }
}

/** Throws if the push failed with no answer, after which its refs may or may not have moved. */
function refusalOf(args: string[], result: ExecResult): string | undefined {
  if (result.exitCode === 0) return undefined;
  const rejections = [
    ...result.stdout.matchAll(/^!\t[^:\t]*:(\S+)\t(\[(?:remote )?rejected\].*)$/gm),
  ];
  if (rejections.length === 0) throw gitFailure(args, result);
  const remarks = result.stderr.split("\n").filter((line) => line.startsWith("remote:"));
  return [...rejections.map(([, ref, why]) => `${ref} ${why}`), ...remarks].join("\n");
}
