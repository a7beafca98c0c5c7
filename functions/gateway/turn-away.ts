import { flagMeter } from "../../shared/kernel/budgets/calls.ts";
import type { Limit } from "../../shared/kernel/budgets/provider-pause.ts";
import type { Ports } from "../../shared/kernel/core/ports.ts";
import type { Beat, MeterStop } from "../../shared/ledger/rows/beat.ts";
import type { Denial } from "./denial.ts";

// Each denial here also notes its cause on the beat, so that it is not taken for the agent's failure.

/** An agent waits out a pause this long, and keeps its conversation. A longer one shows as a hold. */
const LONGEST_WAIT_MS = 300_000;
/** Clients take no notice of a longer `retry-after`. */
const LONGEST_RETRY_SECONDS = 60;

export const ENDED: Denial = {
  status: 401,
  type: "authentication_error",
  message: "This token is not that of a live beat.",
};

export const OUT_OF_MONEY: Denial = {
  status: 402,
  type: "billing_error",
  message: "Downbeat's spending cap is reached. Stop now: your edits are kept.",
};

/** A trial goes on to its other models. */
export async function stopBeat(ports: Ports, beat: Beat, stop: MeterStop): Promise<void> {
  if (beat.kind !== "trial") await flagMeter(ports, beat.id, { stop });
}

/** If the agent then fails, its task is held for a person with this reason. */
export async function denyForPerson(ports: Ports, beat: Beat, denial: Denial): Promise<Denial> {
  await flagMeter(ports, beat.id, { trouble: { detail: denial.message, needsPerson: true } });
  return denial;
}

/** An agent waits out a short pause, and keeps its context. For a long one its beat is ended. */
export async function denyForNow(
  ports: Ports,
  beat: Beat,
  { detail, forMs }: Limit,
): Promise<Denial> {
  if (forMs > LONGEST_WAIT_MS) {
    await stopBeat(ports, beat, { kind: "paused" });
    return { ...OUT_OF_MONEY, message: `${detail} Stop now: your edits are kept.` };
  }
  await flagMeter(ports, beat.id, { trouble: { detail, needsPerson: false, limited: true } });
  return {
    status: 429,
    type: "rate_limit_error",
    message: detail,
    retryAfterSeconds: Math.min(Math.ceil(forMs / 1000), LONGEST_RETRY_SECONDS),
  };
}
