import { Charters } from "../../ledger/rows/org.ts";
import { Slots } from "../../ledger/rows/slot.ts";
import { readerOf } from "../core/ports.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import { transact } from "../core/transact.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { interruptBeat } from "../leases/lose.ts";
import { announce } from "../org/announce.ts";
import { NOT_FOUNDED } from "../org/found.ts";
import { ORG_SLOTS } from "./slots.ts";

// A paused org takes goals and messages, and starts nothing. The rules hold its tasks, and a beat
// that was recorded just as the pause came is ended in place of its launch.

export const RESTORING: Refusal = refuse(
  "conflict",
  "This org has only part of a backup. Run `downbeat restore` again, with the same folder.",
);

export async function pauseOrg(
  kernel: Kernel,
  by: string,
  { now = false }: { now?: boolean },
): Promise<Refusal | undefined> {
  const refusal = await setPaused(kernel, by, true);
  if (refusal === undefined && now) await interruptAll(kernel, `${by} paused the org`);
  return refusal;
}

export function unpauseOrg(kernel: Kernel, by: string): Promise<Refusal | undefined> {
  return setPaused(kernel, by, false);
}

export async function interruptAll(kernel: Kernel, why: string): Promise<void> {
  for (const { beat } of await readerOf(kernel).all(Slots, ORG_SLOTS))
    await interruptBeat(kernel, beat, why);
}

function setPaused(kernel: Kernel, by: string, isPaused: boolean): Promise<Refusal | undefined> {
  return transact(kernel, async (command) => {
    const charter = await command.get(Charters, "");
    if (charter === undefined) return NOT_FOUNDED;
    if (charter.restoring !== undefined) return RESTORING;
    if ((charter.paused !== undefined) === isPaused) return undefined;
    command.put(Charters, { ...charter, paused: isPaused ? { by, at: command.now } : undefined });
    announce(command, isPaused ? "org.paused" : "org.unpaused", "org", `by ${by}`);
    await command.oweAnew({ kind: "review-goals" });
    return undefined;
  });
}
