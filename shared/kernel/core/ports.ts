import * as z from "zod";
import { Reader } from "../../ledger/reader.ts";
import type { Store } from "../../ledger/store.ts";
import type { OwnGitFiles } from "../../protocol/change.ts";
import type { OwnCommitter } from "../../protocol/commits.ts";
import type { Removed } from "../../protocol/gc.ts";
import type { GitCredential } from "../../protocol/runner.ts";
import type { Connector } from "./connector.ts";
import type { CodeHost } from "./forge.ts";
import type { Refusal } from "./refusal.ts";

/** A hint that something can happen now. Any of them may be lost, doubled or late. */
export const Message = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("dispatch"), goal: z.string() }),
  z.object({ kind: z.literal("owed"), id: z.string() }),
  z.object({ kind: z.literal("runner-exited"), beat: z.string(), detail: z.string() }),
]);
export type Message = z.infer<typeof Message>;

export interface Queue {
  send(message: Message, delayMs: number): Promise<void>;
}

/** For longer waits than the queue's. Never early, and up to a minute late. */
export interface Timers {
  set(message: Message, at: number): Promise<void>;
}

export interface Blobs {
  put(key: string, text: string): Promise<void>;
  get(key: string): Promise<string | undefined>;
  /** In order. A page shorter than its limit is the last one. A prefix ends with a slash. */
  list(range: {
    prefix?: string;
    after?: string;
    limit: number;
  }): Promise<{ key: string; bytes: number }[]>;
  /** Does nothing if there is no such blob. */
  remove(key: string): Promise<void>;
}

/** What an org on its user's machine keeps there, beside its rows and blobs. */
export interface Disk {
  /** Removes what nothing needs, and gives the ledger's free pages back. */
  tidy(order: {
    /** Of the org's repositories. */
    urls: string[];
    cutoff: number;
    dryRun: boolean;
    isCollected(goal: string): Promise<boolean>;
    /** The refs that a dry run has left in place, and a real one would have deleted. */
    sparedRefs(): Promise<string[]>;
  }): Promise<Removed[]>;
}

/** Files that are too large for the API, and that may go at any time. */
export interface Cache {
  /** A `file:` address, or one that is signed for a GET or a PUT. */
  addressOf(key: string, use: "read" | "write"): Promise<string>;
}

export interface Runner {
  /** The one that it was launched for. It may have gone on to others. */
  beat: string;
  /** How it ended, once it has. */
  exit?: string;
}

export interface LaunchRequest {
  /** For a standby, these are its own id and token. */
  beat: string;
  claimToken: string;
  /** Set if the beat's repository names its own. */
  image?: string;
  /** How often this launch has been told to wait. A request never changes within a round. */
  round: number;
  /** The beat will have been claimed or given up by then. */
  validUntil: number;
}

/** Why a runner cannot be started yet. */
export interface Wait {
  wait: string;
  /** The wait is for something that is on its way, so it is worth asking again soon. */
  isBrief?: boolean;
}

export interface Launcher {
  /** What a runner's time costs, where it is paid for. */
  readonly usdPerHour?: number;
  /** Set if a start takes so long that a goal's next runner should be started ahead, as a standby. */
  readonly startsSlowly?: boolean;
  /** A text that changes whenever the programs that a runner would find do. */
  toolchain?(image?: string): Promise<string>;
  /** Starts at most one runner for a beat, however often it is asked. */
  launch(order: LaunchRequest): Promise<Wait | undefined>;
  /** Sends SIGTERM, and SIGKILL after time for a checkpoint. Does nothing if there is no runner. */
  stop(beat: string): Promise<void>;
  /** May lag: a beat that is missing from the list is not yet a lost one. */
  list(): Promise<Runner[]>;
}

export interface RepoAccess {
  url: string;
  credential?: GitCredential;
}

export interface RefListing {
  refs: Map<string, string>;
  /** The default branch's ref. */
  head?: string;
  /** The branches that a work tree is on, or is rebasing or bisecting. A host gives its default one. */
  checkedOut: string[];
}

export interface GitHost {
  /** The address from which a runner fetches a repository. */
  remote(url: string): string;
  /** The commit that a revision names, by default the current one. */
  resolve(repo: RepoAccess, revision: string | undefined): Promise<string | undefined | Refusal>;
  /** Whether no branch has a commit, where that can be asked. */
  isUnbranched?(repo: RepoAccess, commit: string): Promise<boolean>;
  /** The branch that it names, if it names one. */
  branch(repo: RepoAccess, revision: string | undefined): Promise<string | undefined | Refusal>;
  listRefs(repo: RepoAccess): Promise<RefListing | Refusal>;
  /** Whether `commit` is known to be in the history of `tip`. */
  contains(repo: RepoAccess, tip: string, commit: string): Promise<boolean>;
  /** Deletes each ref only while it is at its commit. By ref, gives the reason for each that stays. */
  deleteRefs(repo: RepoAccess, refs: Map<string, string>): Promise<Map<string, string>>;
  /** Only an org on its user's machine has these. The first finds a squash or a rebase. */
  hasChangesOf?(repo: RepoAccess, tip: string, commit: string): Promise<boolean>;
  ownGitFiles?(url: string): Promise<OwnGitFiles>;
  ownCommitter?(url: string): Promise<OwnCommitter>;
}

export interface Secrets {
  resolve(reference: string): Promise<string | undefined>;
  /** Sets what `ref:secret/<name>` resolves to. */
  put(name: string, value: string): Promise<void>;
  remove(name: string): Promise<void>;
}

export interface Webhooks {
  /** Says what went wrong, if anything, and never with the address, which is a secret. */
  post(url: string, body: object): Promise<string | undefined>;
}

export interface Clock {
  now(): number;
  sleep(ms: number): Promise<void>;
}

export interface Random {
  /** Lower-case letters and digits, with five bits in each. */
  text(length: number): string;
  /** From 0 up to 1. */
  fraction(): number;
}

/** All that the rules can touch. */
export interface Ports {
  store: Store;
  blobs: Blobs;
  cache: Cache;
  disk?: Disk;
  queue: Queue;
  timers: Timers;
  launcher: Launcher;
  git: GitHost;
  codeHosts: CodeHost[];
  connectors: Connector[];
  secrets: Secrets;
  webhooks: Webhooks;
  clock: Clock;
  random: Random;
}

/** For reads outside a command, which no commit depends on. */
export function readerOf({ store }: Pick<Ports, "store">): Reader {
  return new Reader(store);
}
