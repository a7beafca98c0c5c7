import type { Repo } from "../../ledger/rows/org.ts";
import type { NewCommit } from "../../protocol/commits.ts";
import type { Config } from "../../protocol/config.ts";
import type { GitCredential } from "../../protocol/runner.ts";
import type { HoldReason } from "../../protocol/task.ts";
import type { Ports } from "./ports.ts";
import type { Refusal } from "./refusal.ts";
import type { GoalReport } from "./tracker.ts";

export interface Pull {
  number: number;
  url: string;
  state: "open" | "closed" | "merged";
  branch: string;
  head: string;
  base: string;
  mergeCommit?: string;
  /** Absent while the forge is still working it out. */
  hasConflicts?: boolean;
}

export interface Branch {
  tip: string;
  /** The checks that a pull request onto it must pass. */
  required: string[];
}

/** Where a pull request stands with the forge's own merge queue, if there is one. */
export interface QueuePlace {
  isQueued: boolean;
  /**
   * The merge with the base that failed its checks, for the pull request as it is now. That is the
   * one for which the queue threw it out, or one that CI tests in place of its head.
   */
  rejected?: string;
}

export interface PullReview {
  asksForChanges: boolean;
  body: string;
  remarks: { place: string; body: string }[];
}

export interface CommitCheck {
  name: string;
  /** `hidden` stands for all those that the credential may not read. */
  state: "passed" | "failed" | "pending" | "hidden";
  /** The end of its log, or else what it said of itself, or why it is hidden. */
  report(): Promise<string>;
}

/**
 * One repository's pull requests and checks. A call that fails throws a `ServiceError`, and may have
 * had its effect. `test/contracts/forge.ts` is the contract.
 */
export interface Forge {
  /** How many repairs a pull request gets before a person is asked, and the setting for that. */
  readonly repairLimit: { rounds: number; setting: string; holdReason?: HoldReason };
  /** How often an open pull request is looked at, if not every change brings a webhook. */
  readonly lookEveryMs?: number;
  /** How long after a push `hasConflicts` may be wrong, if the forge does not say when it is unsure. */
  readonly conflictLagMs?: number;
  /** In the forge's markup, in which people's and agents' words stay text and mention nobody. */
  pullText(report: GoalReport): { title: string; description: string; evidence: string };
  /** Opens a pull request, or adopts the one that this branch has, even a closed one. */
  openPull(wanted: { head: string; base: string; title: string; body: string }): Promise<Pull>;
  pull(number: number): Promise<Pull>;
  /** Replaces Downbeat's own description, and keeps what people have written around it. */
  showDescription(number: number, description: string): Promise<void>;
  review(number: number, id: number): Promise<PullReview>;
  queuePlace(number: number): Promise<QueuePlace>;
  branch(name: string): Promise<Branch>;
  /** For a forge whose required checks are patterns, and no names. */
  isRequiredBy?(pattern: string, check: string): boolean;
  /** The latest commit that both have. Undefined if they share none, or one is unknown. */
  mergeBase(one: string, other: string): Promise<string | undefined>;
  checks(commit: string): Promise<CommitCheck[]>;
  /** Puts a green check on a commit. It waits, at a forge that would take it for CI's own result. */
  pass(
    commit: string,
    check: { name: string; title: string; summary: string },
  ): Promise<"later" | undefined>;
}

/** What git needs of a forge. It is apart from `Connector`, so that the API need not load that. */
export interface CodeHost {
  /** The same as its `Connector`'s. */
  readonly name: string;
  /** The setting that says where it is. */
  readonly addressSetting: string;
  /** Where its repositories are, if it has been said. */
  address(config: Config): string | undefined;
  /** What it calls the repository at this address, if that is one of its own. */
  nameOf(config: Config, url: string): string | undefined;
  /** A short-lived credential for this repository alone, if it can make one. */
  mintCredential(
    ports: Ports,
    config: Config,
    repo: Repo,
    push: boolean,
  ): Promise<GitCredential | undefined | Refusal>;
  /** The reference of the token for a repository that has none of its own. */
  defaultToken(config: Config): string | undefined;
  /** A commit message that reads the same, and mentions, closes and skips nothing. */
  defuse(message: string): string;
  /** For a host whose past the org searches: a text that changes with what it searches for. */
  listensFor?(config: Config): string;
  /** For a host whose branches can require signed commits. */
  readonly signatures?: HostSignatures;
}

export interface HostSignatures {
  /** Those of the branches, existing or not, that take only signed commits. Undefined if unknown. */
  requiredOn(call: HostCall, repo: Repo, branches: string[]): Promise<string[] | undefined>;
  /** For a host that can sign commits for the org. */
  readonly signer?: HostSigner;
}

export interface HostSigner {
  /** How a person lets the host sign, as the rest of a sentence that begins with "Or". */
  readonly advice: string;
  canSign(config: Config, repo: Repo): boolean;
  /** Makes a signed commit that no ref has, and gives its id. */
  sign(call: HostCall, repo: Repo, commit: NewCommit): Promise<string | Refusal>;
}

interface HostCall {
  ports: Ports;
  config: Config;
}
