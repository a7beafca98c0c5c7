import pRetry from "p-retry";
import { describeError } from "../../shared/protocol/text.ts";
import { pushOrThrow } from "../git/remote.ts";
import { type Snapshot, Snapshots } from "../git/snapshot.ts";
import type { BeatContext } from "./context.ts";

/** The last save is of work that exists nowhere else. */
const LAST_SAVE_RETRIES = { onDisk: 3, inContainer: 6 };
const MAX_NAMED = 100;

export interface CheckpointsOrder {
  /** The commit that is checked out, which is `tip` unless it carries earlier work. */
  start: string;
  tip: string;
  everySeconds: number;
  /** The patterns that `findLeftovers` gave for the goal's base. */
  leftovers?: string[];
}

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

  static async begin(
    context: BeatContext,
    { start, tip, everySeconds, leftovers }: CheckpointsOrder,
  ): Promise<Checkpoints> {
    const { mirror, sandbox, redactor } = context;
    const { checkout } = sandbox.box.paths;
    const submodules = await context.submodules.of(start);
    const surroundings = { leftovers, submodules };
    const snapshots = await Snapshots.begin(mirror, checkout, start, redactor, surroundings);
    const checkpoints = new Checkpoints(context, snapshots, start, tip);
    checkpoints.timer = setInterval(() => checkpoints.saveMeanwhile(), everySeconds * 1000);
    return checkpoints;
  }

  /** Returns the commit that has the files as the agent left them. */
  async finish(): Promise<{ head: string; unadded: string[] }> {
    clearInterval(this.timer);
    await this.saving;
    const { unadded, leftOut } = await this.saveLast();
    if (leftOut.length > 0) this.context.log.note(describeLeftOut(leftOut));
    const inSubmodules = await this.snapshots.editsInSubmodules();
    return { head: this.head, unadded: [...inSubmodules, ...unadded] };
  }

  private async saveLast(): Promise<Snapshot> {
    const { sandbox } = this.context;
    const retries = LAST_SAVE_RETRIES[sandbox.box.outlivesBeat ? "onDisk" : "inContainer"];
    try {
      return await pRetry(() => this.save(), {
        retries,
        onFailedAttempt: () => sandbox.box.shed(),
      });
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

  private async save(): Promise<Snapshot> {
    const { mirror, remote, assignment } = this.context;
    const snapshot = await this.snapshots.take();
    const { tree } = snapshot;
    if (tree !== (await mirror.treeOf(this.head))) {
      this.head = await mirror.commit(tree, [this.head], `Unverified work of ${assignment.beat}\n`);
    }
    if (this.head !== this.pushed) await pushOrThrow(remote, this.head, assignment.ownRef);
    this.pushed = this.head;
    return snapshot;
  }
}

function describeLeftOut(paths: string[]): string {
  // Those near the root first, or one folder of dependencies would crowd out all the others.
  const depth = (path: string): number => path.split("/").length;
  const named = [...paths].sort((a, b) => depth(a) - depth(b)).slice(0, MAX_NAMED);
  const more = paths.length > MAX_NAMED ? `, and ${paths.length - MAX_NAMED} more` : "";
  const remedy = "A line `!<path>` in .gitignore keeps one";
  return `left out as build output: ${named.join(", ")}${more}. ${remedy}`;
}
