import { isStandby } from "../../ledger/ids.ts";
import type { Beat } from "../../ledger/rows/beat.ts";
import { Standbys } from "../../ledger/rows/standby.ts";
import { readerOf } from "../core/ports.ts";
import { applyDecision } from "../goal/change.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { fault } from "../goal/faults.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { advance } from "../goal/transitions.ts";
import { closeBeat } from "./close.ts";
import { currentBeatOf, underLease } from "./lease.ts";
import { dismissStandby } from "./standby.ts";

/**
 * Ends a beat whose runner will not report. `cause` sees the beat as it is at the commit, and may
 * call the whole thing off. Returns whether this call ended it.
 */
export async function loseBeat(
  kernel: Kernel,
  id: string,
  cause: (beat: Beat, now: number) => string | undefined,
): Promise<boolean> {
  const lost = await underLease(kernel, id, async (draft, _task, beat) => {
    const reason = cause(beat, draft.now);
    if (reason === undefined) return false;
    if (beat.inherited?.standby && beat.claim === undefined) {
      await interrupt(draft, beat, "its standby runner was lost");
      return true;
    }
    const task = await closeBeat(draft, beat, { outcome: "lost", reported: false });
    await applyDecision(draft, fault(draft, task, reason));
    return true;
  });
  return lost === true;
}

/** Ends what a runner that is gone was doing: its wait as a standby, or its beat. */
export async function loseRunner(
  kernel: Kernel,
  runner: string,
  cause: (beat: Beat) => string | undefined,
): Promise<void> {
  const reader = readerOf(kernel);
  const standby = isStandby(runner) ? await reader.get(Standbys, runner) : undefined;
  if (standby && standby.endedAt === undefined) await dismissStandby(kernel, runner);
  const beat = await currentBeatOf(reader, runner);
  if (beat === undefined || beat.end !== undefined) return;
  if (await loseBeat(kernel, beat.id, cause)) return;
  // A report that it sent as it died may have got there first, and handed it another beat.
  const next = await currentBeatOf(reader, runner);
  if (next?.id !== beat.id) await loseRunner(kernel, runner, cause);
}

/** Ends a beat through nobody's fault. Its runner pushes a checkpoint, and its step goes again. */
export async function interruptBeat(kernel: Kernel, id: string, why: string): Promise<void> {
  await underLease(kernel, id, (draft, _task, beat) => interrupt(draft, beat, why));
}

export async function interrupt(draft: GoalDraft, beat: Beat, message: string): Promise<undefined> {
  const task = await closeBeat(draft, beat, { outcome: "fenced", reported: false });
  await applyDecision(draft, {
    task: advance(task, task.step),
    event: { type: "beat.interrupted", message },
  });
}

export function expiry(beat: Beat, now: number): string | undefined {
  if (beat.expiresAt > now) return undefined;
  if (beat.claim === undefined) return "its runner never started";
  return beat.expiresAt === beat.claim.deadline
    ? "its runner went on far past its time limits"
    : "its runner stopped renewing its lease";
}
