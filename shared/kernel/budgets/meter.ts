import type { Meter, MeterStop } from "../../ledger/rows/beat.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { Config } from "../../protocol/config.ts";
import { type Micros, toMicros } from "../../protocol/money.ts";
import type { Role } from "../../protocol/role.ts";
import { policyOf } from "../goal/beat-kinds.ts";

// A beat draws money from its goal, its employee and the org at once, and reserves it for calls:
//   beat: spent + reserved <= allowance <= cap        each of those: spent + lent <= cap
// So beats cannot jointly pass a cap, and most calls touch only their own beat's row.

/** A trial spends cents, but must be able to reserve for a call at its real output limit. */
export const TRIAL_BUDGET_USD = 5;
/** A reply shorter than this is not worth its input. */
const MIN_OUTPUT_TOKENS = 256;
/** Each call in flight holds a Lambda, which the API and the other beats need too. */
export const MAX_PARALLEL_CALLS = 8;
/** Drawn beyond a call's need, so that the next calls need not draw. */
const SPARE_DRAW = toMicros(0.5);

/** The worst that a call can cost. */
export interface Quote {
  /** The part that no lower output limit would spare. */
  input: Micros;
  perOutputToken: number;
  outputTokens: number;
  /** A limit lower than this is not trusted to shorten the reply. */
  leastOutputTokens?: number;
}

type Shortage = Extract<MeterStop, { kind: "budget" }>;

export type Grant =
  /** With `shortage`, the output limit was lowered to what still fits. */
  | { kind: "granted"; amount: Micros; outputTokens: number; draw: Micros; shortage?: Shortage }
  /** The beat's other calls are too many, or hold its money for now. */
  | { kind: "busy" }
  | { kind: "short"; shortage: Shortage };

export function openMeter(task: Task, role: Role | undefined, config: Config): Meter {
  const ofRole = role && (config.beatBudgetUsd ?? role.beatBudgetUsd);
  const standard = policyOf(task).diagnostic ? TRIAL_BUDGET_USD : ofRole;
  const cap = standard === undefined ? 0 : Math.max(task.beatCap ?? 0, toMicros(standard));
  return { cap, allowance: 0, spent: 0, reserved: {} };
}

export function worstCase({ input, perOutputToken, outputTokens }: Quote): Micros {
  return Math.ceil(input + perOutputToken * outputTokens);
}

function reservedTotal(meter: Meter): Micros {
  return Object.values(meter.reserved).reduce((sum, amount) => sum + amount, 0);
}

/** What a beat can reserve without drawing more. Negative after an overrun. */
export function inHand(meter: Meter): Micros {
  return meter.allowance - meter.spent - reservedTotal(meter);
}

/** Fits a call into the beat's allowance and what the caps above it have free. */
export function grantCall(
  meter: Meter,
  { free, scope }: { free: Micros; scope: string },
  quote: Quote,
): Grant {
  if (Object.keys(meter.reserved).length >= MAX_PARALLEL_CALLS) return { kind: "busy" };
  const wanted = worstCase(quote);
  const underCap = Math.max(0, meter.cap - meter.allowance);
  const drawable = Math.min(underCap, free);
  const lacking = Math.max(0, wanted - inHand(meter));
  if (lacking <= drawable) {
    // Spare money is taken only from plenty, since other beats may need it.
    const spare = lacking === 0 ? 0 : Math.min(SPARE_DRAW, Math.floor((free - lacking) / 8));
    const draw = Math.min(drawable, lacking + spare);
    return { kind: "granted", amount: wanted, outputTokens: quote.outputTokens, draw };
  }
  if (reservedTotal(meter) > 0) return { kind: "busy" };

  const shortage: Shortage = {
    kind: "budget",
    scope: underCap < free ? "beat" : scope,
    needs: wanted,
  };
  const forOutput = inHand(meter) + drawable - quote.input;
  const outputTokens = Math.floor(forOutput / quote.perOutputToken);
  const least = Math.max(MIN_OUTPUT_TOKENS, quote.leastOutputTokens ?? 0);
  if (!(outputTokens >= least)) return { kind: "short", shortage };
  const amount = Math.min(worstCase({ ...quote, outputTokens }), inHand(meter) + drawable);
  const draw = Math.max(0, amount - inHand(meter));
  return { kind: "granted", amount, outputTokens, draw, shortage };
}

/** A call that is still in flight when its beat ends is charged its reservation. */
export function closeMeter(meter: Meter): Meter {
  return { ...meter, spent: meter.spent + reservedTotal(meter), reserved: {} };
}
