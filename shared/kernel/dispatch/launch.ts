import { goalOf } from "../../ledger/ids.ts";
import { Beats, runnerOf } from "../../ledger/rows/beat.ts";
import { Goals } from "../../ledger/rows/goal.ts";
import { Charters, Repos } from "../../ledger/rows/org.ts";
import type { Owed, OwedActionOf } from "../../ledger/rows/owed.ts";
import { describeError } from "../../protocol/text.ts";
import { clearOwed, postpone } from "../core/owed.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { BEAT_KINDS } from "../goal/beat-kinds.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { underLease } from "../leases/lease.ts";
import { interruptBeat, loseBeat } from "../leases/lose.ts";
import { beatToken } from "../leases/tokens.ts";

/** A container can take minutes to start. */
export const CLAIM_WAIT_MS = 10 * 60_000;
/** A wait this long for capacity counts as a fault, so that in the end a person hears of it. */
const CAPACITY_WAIT_MS = 60 * 60_000;

export async function launchRunner(
  kernel: Kernel,
  action: OwedActionOf<"launch">,
  owed: Owed,
): Promise<void> {
  if ((await launchBeat(kernel, action.beat, owed.tries)) === "done")
    await clearOwed(kernel, action);
  else await postpone(kernel, owed);
}

export async function stopRunner(ports: Ports, action: OwedActionOf<"stop">): Promise<void> {
  const beat = await readerOf(ports).get(Beats, action.beat);
  await ports.launcher.stop(beat ? runnerOf(beat) : action.beat);
  await clearOwed(ports, action, (command) =>
    command.hint({ kind: "dispatch", goal: goalOf(action.beat) }),
  );
}

/** A failed launch is a fault of its task, which brings the back-off, the bound and the hold. */
async function launchBeat(kernel: Kernel, id: string, round: number): Promise<"done" | "wait"> {
  const beat = await readerOf(kernel).get(Beats, id);
  if (beat === undefined || beat.claim !== undefined || beat.end !== undefined) return "done";
  const { diagnostic } = BEAT_KINDS[beat.kind];
  if (!diagnostic && (await readerOf(kernel).get(Charters, ""))?.paused) {
    await interruptBeat(kernel, id, "the org is paused");
    return "done";
  }
  const giveUpAt = beat.createdAt + (diagnostic ? CLAIM_WAIT_MS : CAPACITY_WAIT_MS);
  const order = {
    beat: id,
    claimToken: beatToken(beat, "claim"),
    image: await imageFor(kernel, id),
    round,
    validUntil: giveUpAt + 2 * CLAIM_WAIT_MS,
  };
  const result = await kernel.launcher.launch(order).catch((error: unknown) => ({ error }));
  if (result === undefined) {
    if (round > 0) await restartClaimWait(kernel, id);
    return "done";
  }
  if ("wait" in result && kernel.clock.now() < giveUpAt) {
    await restartClaimWait(kernel, id, round === 0 ? result.wait : undefined);
    return "wait";
  }
  const why =
    "wait" in result ? `in time: ${result.wait}` : `at all: ${describeError(result.error)}`;
  await loseBeat(kernel, id, ({ claim }) =>
    claim ? undefined : `its runner could not be started ${why}`,
  );
  return "done";
}

async function imageFor(ports: Ports, beat: string): Promise<string | undefined> {
  const reader = readerOf(ports);
  const goal = await reader.get(Goals, goalOf(beat));
  if (goal === undefined || goal.replay?.fixture) return undefined;
  return (await reader.get(Repos, goal.repo))?.settings.image;
}

async function restartClaimWait(kernel: Kernel, id: string, announcement?: string): Promise<void> {
  await underLease(kernel, id, async (draft, task, beat) => {
    if (beat.claim !== undefined) return;
    draft.command.put(Beats, { ...beat, expiresAt: draft.now + CLAIM_WAIT_MS });
    if (announcement !== undefined) draft.emit("beat.delayed", task, announcement);
  });
}
