import type { Beat, Meter } from "../../ledger/rows/beat.ts";
import type { Config } from "../../protocol/config.ts";
import type { Micros } from "../../protocol/money.ts";
import type { Command } from "../core/transact.ts";
import { readHeadroom } from "./headroom.ts";

// A runner's time is set aside ahead of its use, in pieces, as a call's worst case is. No lease
// runs past the time that is set aside, so no runner does.

const HOUR_MS = 3_600_000;
/** The pull of the image is billed, and the ledger does not see it. */
export const START_UP_MS = 60_000;
const PIECE_MS = 600_000;
/** How long a runner that is told to stop may take, before it is killed. */
export const STOPPING_MS = 120_000;
/** How long a runner may go on past its lease: until the next heartbeat, and then to stop. */
export const OVERRUN_MS = 60_000 + STOPPING_MS;

export function priceOf(perHour: Micros, ms: number): Micros {
  return Math.ceil((perHour * ms) / HOUR_MS);
}

export function timeFor(perHour: Micros, amount: Micros): number {
  return Math.floor((amount * HOUR_MS) / perHour);
}

/**
 * The first piece covers two leases, however long they are set to be. A landing keeps nothing of
 * tests that are stopped half-way, and others queue behind it, so the tests' time is set aside too.
 */
export function firstPiece(
  perHour: Micros,
  { leaseSeconds, beatTimeoutSeconds }: Config,
  testsLanding: boolean,
): NonNullable<Meter["compute"]> {
  const tests = testsLanding ? beatTimeoutSeconds : 0;
  const ms = Math.max(PIECE_MS, START_UP_MS + (tests + 2 * leaseSeconds) * 1000 + OVERRUN_MS);
  return { perHour, lent: priceOf(perHour, ms), spent: 0 };
}

/**
 * What its runner has cost by then. One that never claimed it is charged its start. One that cannot
 * renew stops by itself, so it is not charged for a heartbeat that comes late.
 */
export function computeCost(beat: Beat, time: number): Micros {
  const { meter, claim, expiresAt, createdAt, inherited } = beat;
  const end = Math.min(time, expiresAt + OVERRUN_MS);
  // A runner that goes on from another beat has no start to pay for, only the time between them.
  const start = inherited && claim ? Math.min(claim.at - createdAt, START_UP_MS) : START_UP_MS;
  return priceOf(
    meter.compute?.perHour ?? 0,
    Math.max(0, start) + Math.max(0, end - (claim?.at ?? end)),
  );
}

/** The latest that its lease may end. */
export function paidUntil({ meter: { compute }, claim }: Beat): number {
  if (!compute?.perHour || claim === undefined) return Number.POSITIVE_INFINITY;
  return claim.at + timeFor(compute.perHour, compute.lent) - START_UP_MS - OVERRUN_MS;
}

/**
 * Sets time aside until the lease ends and for one lease more, in which a runner that is stopped
 * saves its work. Returns the beat's meter, which is stopped if the caps have no room.
 */
export async function coverLease(command: Command, beat: Beat, leaseMs: number): Promise<Meter> {
  const { meter } = beat;
  const { compute } = meter;
  const lackingMs = beat.expiresAt + leaseMs - paidUntil(beat);
  if (compute === undefined || lackingMs <= 0) return meter;
  const needs = priceOf(compute.perHour, lackingMs + PIECE_MS);
  const { free, scope, lend } = await readHeadroom(command, beat.id);
  if (free < needs) return { ...meter, stop: { kind: "budget", scope, needs } };
  lend(needs);
  return { ...meter, compute: { ...compute, lent: compute.lent + needs } };
}
