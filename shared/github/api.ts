import type { ListedComment } from "../connector/comments.ts";
import type { Tree } from "../detection/tree.ts";
import type { Forge, Pull } from "../kernel/core/forge.ts";
import type { Ticket, Tracker } from "../kernel/core/tracker.ts";
import type { Repository } from "../ledger/rows/hook.ts";
import type { NewCommit } from "../protocol/commits.ts";

export const GITHUB = { name: "github", title: "GitHub" };

export interface GitHubAccess {
  apiUrl: string;
  /** As the App, in one of its installations, or else with a plain token. */
  as: { appId: number; privateKey: string; installation?: number } | { token: string };
  /** No call goes on past this. */
  signal?: AbortSignal;
}

export interface Attempt {
  id: number | bigint;
  /** The same for every attempt at one delivery. */
  delivery: string;
  at: number;
  status: number;
}

/** One repository, a method for each thing that is asked of the API. */
export interface RepositoryApi
  extends Pick<Tracker, "isPrivate" | "download">,
    Pick<Forge, "openPull" | "review" | "queuePlace" | "branch" | "mergeBase" | "checks" | "pass"> {
  canWrite(login: string): Promise<boolean>;
  /** Whether a plain token's user may. A fine-grained token can have less than its user. */
  mayPush(): Promise<boolean>;
  /** Why the credential is not shown check runs, if it is not. */
  whyChecksAreHidden(): Promise<string | undefined>;
  /** As it is called now. */
  describe(): Promise<Repository & { url: string }>;
  /** The default branch's. Undefined if there are none, or too many to list. */
  files(): Promise<Tree | undefined>;
  /** Undefined where the App is not installed. */
  installation(): Promise<{ id: number; account: string } | undefined>;
  /** A token with half of its life left, for the repository with this id, even if renamed. */
  gitToken(may: { id: number; push: boolean; workflows: boolean }): Promise<string>;
  /** By a ruleset, or by the branch's protection. */
  requiresSignatures(branch: string): Promise<boolean>;
  signCommit(commit: NewCommit): Promise<string>;

  issue(number: number): Promise<Omit<Ticket, "isAssigned"> & { labels: string[] }>;
  comments(number: number): Promise<(Omit<ListedComment, "id"> & { id: number })[]>;
  addComment(number: number, body: string): Promise<number>;
  /** False if it is gone. */
  editComment(id: number, body: string): Promise<boolean>;
  pull(number: number): Promise<Pull & { body: string }>;
  editPull(number: number, body: string): Promise<void>;
}

/** The App's webhook, or one of a repository's. */
export interface Webhook {
  /** Newest first, back to `since`. */
  attempts(since: number): Promise<Attempt[]>;
  /** Does nothing if GitHub will not repeat that one. */
  redeliver(attempt: Attempt["id"]): Promise<void>;
}

/** Every call throws a `ServiceError` when it fails. */
export interface GitHubApi {
  repository(access: GitHubAccess, fullName: string): RepositoryApi;
  webhook(access: GitHubAccess, of?: { fullName: string; id: number }): Webhook;
}
