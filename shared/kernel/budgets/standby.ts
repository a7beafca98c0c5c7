import type { Standby } from "../../ledger/rows/standby.ts";
import { type Micros, toMicros } from "../../protocol/money.ts";
import { ORG } from "../../protocol/names.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { balanceIn, rootOf } from "../goal/state.ts";
import { bookSpend, lendCompute } from "./charge.ts";
import { OVERRUN_MS, priceOf, START_UP_MS, timeFor } from "./compute.ts";
import { WARN_AT } from "./incidents.ts";

/** Beside a beat that takes longer, the start that a standby would save is under 5%. */
const LONGEST_WAIT_MS = 15 * 60_000;
/** One with less time might be stopped before it has started. */
const SHORTEST_WAIT_MS = 2 * START_UP_MS;
/** A goal gets no more standbys while their waiting is over this share of its spend. */
const WAITING_SHARE = 0.03;

/** Sets a standby's whole wait aside, if the goal can spare it. Near a cap, the money is for work. */
export function fundStandby(draft: GoalDraft): Pick<Standby, "compute" | "expiresAt"> | undefined {
  const { spent, waiting = 0 } = draft.goal.budget;
  const perHour = toMicros(draft.command.ports.launcher.usdPerHour ?? 0);
  const share = WAITING_SHARE * spent;
  const waitMs = affordableWait(perHour, share, waiting);
  const lent = priceOf(perHour, waitMs + OVERRUN_MS);
  const isNearCap = [balanceIn(draft, undefined), balanceIn(draft, ORG)].some(
    (balance) => balance.spent + balance.lent + lent >= WARN_AT * balance.cap,
  );
  if (isNearCap || waiting > share || waitMs < SHORTEST_WAIT_MS) return undefined;
  lendCompute(draft, lent);
  return { compute: { perHour, lent, spent: 0 }, expiresAt: draft.now + waitMs };
}

/**
 * The wait whose worst case keeps the goal within its share. A goal has spent nothing when its
 * first standby starts, so its share counts as at least one whole wait.
 */
function affordableWait(perHour: Micros, share: Micros, waiting: Micros): number {
  const whole = priceOf(perHour, LONGEST_WAIT_MS + OVERRUN_MS);
  const left = Math.floor(Math.max(share, whole)) - waiting;
  return left >= whole ? LONGEST_WAIT_MS : timeFor(perHour, left) - OVERRUN_MS;
}

/** Books an ending standby's time to the goal's own task, and frees the rest. Returns the cost. */
export async function settleStandby(draft: GoalDraft, standby: Standby): Promise<Micros> {
  const { compute, createdAt, expiresAt, successor } = standby;
  const ms = Math.min(draft.now, expiresAt + OVERRUN_MS) - createdAt;
  const cost = priceOf(compute.perHour, Math.max(START_UP_MS, ms));
  if (cost === 0) return 0;
  await bookSpend(draft, { spent: 0, allowance: 0, compute }, cost);

  // The beat that it is given would have paid for a start anyway.
  const extra = cost - (successor === undefined ? 0 : priceOf(compute.perHour, START_UP_MS));
  const { budget } = draft.goal;
  draft.goal = { ...draft.goal, budget: { ...budget, waiting: (budget.waiting ?? 0) + extra } };
  const root = rootOf(draft);
  await draft.move({ ...root, spent: root.spent + cost, compute: (root.compute ?? 0) + cost });
  return cost;
}
