import type { CallFailure, FailureKind } from "./failures.ts";

/**
 * How often a call is made again after each kind of failure. The first call gives up soon, and its
 * step runs again. Later calls have a conversation to lose. A broken or stalled call is paid for.
 */
const RETRIES: Partial<Record<FailureKind, { first: number; later: number }>> = {
  // The gateway ends the beat when a pause has grown past five minutes, which comes sooner.
  limit: { first: 2, later: 24 },
  outage: { first: 2, later: 9 },
  broken: { first: 2, later: 5 },
  stall: { first: 0, later: 1 },
};

const FIRST_WAIT_MS = 2000;
const LONGEST_WAIT_MS = 60_000;

/** For one call. It gives the wait before each next try, or undefined when it is time to give up. */
export function patience(isFirstCall: boolean): (failure: CallFailure) => number | undefined {
  const counts = new Map<FailureKind, number>();
  return ({ kind, retryAfterMs }) => {
    const count = counts.get(kind) ?? 0;
    if (count >= (RETRIES[kind]?.[isFirstCall ? "first" : "later"] ?? 0)) return undefined;
    counts.set(kind, count + 1);
    return Math.min(retryAfterMs ?? FIRST_WAIT_MS * 2 ** count, LONGEST_WAIT_MS);
  };
}
