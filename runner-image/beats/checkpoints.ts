import { rm } from "node:fs/promises";
import pRetry from "p-retry";
import type { LeftOut } from "../../shared/protocol/change.ts";
import type { FileCredential } from "../../shared/protocol/credentials.ts";
import type { JobOf } from "../../shared/protocol/runner.ts";
import { describeError } from "../../shared/protocol/text.ts";
import { shelveWhole } from "../git/bundle.ts";
import { EXCLUDE_FILE } from "../git/leftovers/ignores.ts";
import { PushRefused } from "../git/remote.ts";
import { type Snapshot, Snapshots } from "../git/snapshot.ts";
import { markerIn } from "../process/unsaved.ts";
import type { BeatContext } from "./context.ts";
import { trySave } from "./own-ref.ts";
import type { Start } from "./save-start.ts";
import { snapshotOptionsFor } from "./snapshot-options.ts";
import { markUnsaved } from "./unsaved.ts";

/** The last save is retried, since its work exists nowhere else. */
const LAST_SAVE_RETRIES = { onDisk: 3, inContainer: 6 };

export interface Saved {
  /** The commit that has the files as the agent left them. */
  head: string;
  unadded: string[];
  credentials: FileCredential[];
  leftOut: LeftOut[];
}

/** Pushes a work beat's files to its own ref, at intervals and at the end. */
export class Checkpoints {
  private readonly context: BeatContext;
  private readonly snapshots: Snapshots;
  private readonly message: string;
  private head: string;
  private pushed: string | undefined;
  /** Set while the remote refuses `head`. The next checkpoint is made on these, in its place. */
  private parents: string[] | undefined;
  private readonly timer: NodeJS.Timeout;
  private saving: Promise<unknown> | undefined;

  private constructor(context: BeatContext, snapshots: Snapshots, start: Start, seconds: number) {
    this.context = context;
    this.snapshots = snapshots;
    this.message = `Unverified work of ${context.assignment.beat}\n${start.record}`;
    this.head = start.commit;
    this.pushed = start.refused ? undefined : start.commit;
    this.parents = start.refused?.parents;
    this.timer = setInterval(() => this.saveMeanwhile(), seconds * 1000);
  }

  /** `from` is checked out and set up. */
  static async begin(context: BeatContext, job: JobOf<"work">, from: Start): Promise<Checkpoints> {
    const { commit: start } = from;
    const { mirror, redactor, assignment } = context;
    const { volume } = context.sandbox;
    const { root, checkout } = volume.paths;
    const options = await snapshotOptionsFor(context, job, start);
    const snapshots = await Snapshots.begin(mirror, checkout, start, redactor, options);
    await volume.overwrite(EXCLUDE_FILE, await snapshots.ignores.forCheckout());
    const { beat, ownRef: ref } = assignment;
    await markUnsaved(root, { beat, ref, tip: job.tip, start, setup: snapshots.setup });

    return new Checkpoints(context, snapshots, from, job.checkpointSeconds);
  }

  async finish(): Promise<Saved> {
    clearInterval(this.timer);
    await this.saving;
    const { unadded, credentials } = await this.saveLast();
    await rm(markerIn(this.context.sandbox.volume.paths.root), { force: true });
    const inSubmodules = await this.snapshots.editsInSubmodules();
    const leftOut = await this.snapshots.leftOut();
    return { head: this.head, unadded: [...inSubmodules, ...unadded], credentials, leftOut };
  }

  private async saveLast(): Promise<Snapshot> {
    const { sandbox } = this.context;
    const retries = LAST_SAVE_RETRIES[sandbox.volume.outlivesBeat ? "onDisk" : "inContainer"];
    try {
      return await pRetry(() => this.save(), {
        retries,
        onFailedAttempt: () => sandbox.volume.freeSpace(),
      });
    } catch (cause) {
      const folder = sandbox.volume.outlivesBeat ? await sandbox.volume.keep() : undefined;
      const elsewhere = (await this.shelveHead()) ? "kept by the org for the next try" : "lost";
      const fate = folder ? `left in ${folder} for the next try` : elsewhere;
      const problem = `The edits since the last checkpoint could not be pushed, and are ${fate}`;
      throw new Error(problem, { cause });
    }
  }

  /** A container's disk or a temporary folder may not last. Returns whether the org has the work. */
  private async shelveHead(): Promise<boolean> {
    if (this.head === this.pushed) return false;
    const { mirror, assignment, lease, log } = this.context;
    try {
      await shelveWhole(mirror, lease, { commit: this.head, base: assignment.trustedBase });
      return true;
    } catch (error) {
      log.note(`the org could not be given the edits: ${describeError(error)}`);
      return false;
    }
  }

  private saveMeanwhile(): void {
    // Files come and go under a snapshot while the agent runs. The next snapshot will do.
    this.saving ??= this.save({ interim: true })
      .catch((error: unknown) => this.context.log.note(`no checkpoint: ${describeError(error)}`))
      .finally(() => {
        this.saving = undefined;
      });
  }

  private async save(options?: { interim: boolean }): Promise<Snapshot> {
    const { mirror } = this.context;
    const snapshot = await this.snapshots.take(options);
    const { tree } = snapshot;
    const parents = this.parents ?? [this.head];
    if (tree !== (await mirror.treeOf(this.head))) {
      this.head = await mirror.commit(tree, parents, this.message);
    }
    if (this.head === this.pushed) return snapshot;
    const refusal = await trySave(this.context, this.head);
    this.parents = refusal === undefined ? undefined : parents;
    if (refusal !== undefined) throw new PushRefused(refusal);
    this.pushed = this.head;
    return snapshot;
  }
}
