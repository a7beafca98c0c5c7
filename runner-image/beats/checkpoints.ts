import pRetry from "p-retry";
import { describeError } from "../../shared/protocol/text.ts";
import { pushOrThrow } from "../git/remote.ts";
import { Snapshots } from "../git/snapshot.ts";
import type { BeatContext } from "./context.ts";

/** The last save is of work that exists nowhere else. */
const LAST_SAVE_RETRIES = { onDisk: 3, inContainer: 6 };

/**
 * Pushes a work beat's files to its own ref: now and then while the agent works, and at the end.
 */
export class Checkpoints {
  private readonly context: BeatContext;
  private readonly snapshots: Snapshots;
  private head: string;
  private pushed: string;
  private timer: NodeJS.Timeout | undefined;
  private saving: Promise<unknown> | undefined;

  private constructor(context: BeatContext, snapshots: Snapshots, start: string, tip: string) {
    this.context = context;
    this.snapshots = snapshots;
    this.head = start;
    this.pushed = tip;
  }

  /** `start` is the commit that is checked out, which is `tip` unless it carries earlier work. */
  static async begin(
    context: BeatContext,
    { start, tip, everySeconds }: { start: string; tip: string; everySeconds: number },
  ): Promise<Checkpoints> {
    const { mirror, sandbox, redactor } = context;
    const snapshots = await Snapshots.begin(mirror, sandbox.box.paths.checkout, start, redactor);
    const checkpoints = new Checkpoints(context, snapshots, start, tip);
    checkpoints.timer = setInterval(() => checkpoints.saveMeanwhile(), everySeconds * 1000);
    return checkpoints;
  }

  /** Returns the commit that has the files as the agent left them. */
  async finish(): Promise<{ head: string; unadded: string[] }> {
    clearInterval(this.timer);
    await this.saving;
    const { sandbox } = this.context;
    const retries = LAST_SAVE_RETRIES[sandbox.box.outlivesBeat ? "onDisk" : "inContainer"];
    try {
      const unadded = await pRetry(() => this.save(), { retries });
      return { head: this.head, unadded };
    } catch (cause) {
      const fate = sandbox.box.outlivesBeat
        ? `are left in ${await sandbox.box.keep()}`
        : "are lost";
      throw new Error(`The edits since the last checkpoint could not be pushed, and ${fate}`, {
        cause,
      });
    }
  }

  private saveMeanwhile(): void {
    // Files come and go under a snapshot while the agent runs. The next one will do.
    this.saving ??= this.save()
      .catch((error: unknown) => this.context.log.note(`no checkpoint: ${describeError(error)}`))
      .finally(() => {
        this.saving = undefined;
      });
  }

  private async save(): Promise<string[]> {
    const { mirror, remote, assignment } = this.context;
    const { tree, unadded } = await this.snapshots.take();
    if (tree !== (await mirror.treeOf(this.head))) {
      this.head = await mirror.commit(tree, [this.head], `Unverified work of ${assignment.beat}\n`);
    }
    if (this.head !== this.pushed) await pushOrThrow(remote, this.head, assignment.ownRef);
    this.pushed = this.head;
    return unadded;
  }
}
