import type { Meter } from "../../ledger/rows/beat.ts";
import type { StoredHold, Task } from "../../ledger/rows/task.ts";
import { formatUsd, type Micros, toUsd } from "../../protocol/money.ts";
import { ORG } from "../../protocol/names.ts";
import type { GoalState } from "../work/goal-state.ts";
import { findAccount, freeIn, goalPurse, type Purse, purseOf } from "./accounts.ts";
import { dayOf, nextRelief } from "./windows.ts";

export type NewHold = Omit<StoredHold, "since">;

/** The hold for a beat whose calls the gateway stopped. */
export function meterHold(
  task: Task,
  { stop, cap, spent }: Meter,
  state: GoalState,
): NewHold | undefined {
  if (stop === undefined || stop.kind === "paused") return undefined;
  if (stop.kind === "unpriced") return unpricedHold(task, stop.model);
  if (stop.scope !== "beat") {
    return capHold(
      purseIn(state, stop.scope === "goal" ? undefined : stop.scope),
      stop.needs,
      state.now,
    );
  }
  const flag = task.parent === undefined ? " --beat" : "";
  return {
    reason: "budget",
    detail: `A ${task.step} beat reached its cap of ${dollars(cap)}. ${shortfall(spent, stop.needs)}`,
    next: `downbeat budget raise ${task.id} ${suggestCap(cap, spent + stop.needs)}${flag}`,
  };
}

/** An account's purse, or with none the goal's own. */
export function purseIn({ org, goal, now }: GoalState, account: string | undefined): Purse {
  return account === undefined ? goalPurse(goal) : purseOf(findAccount(org.accounts, account), now);
}

/** Spares a runner that could not make one call. */
export function emptyPurseHold(purse: Purse, now: number): NewHold | undefined {
  return purse.spent >= purse.cap ? capHold(purse, 1, now) : undefined;
}

/** The cap was raised, its window has moved on, or other beats have given back enough. */
export function hasBudgetAgain({ shortage }: StoredHold, state: GoalState): boolean {
  if (shortage === undefined) return false;
  const purse = purseIn(state, shortage.account);
  return (
    purse.cap > shortage.cap || purse.spent < shortage.spent || freeIn(purse) >= shortage.needs
  );
}

export function describePurse({ name, account }: Purse): string {
  if (account === undefined) return "The goal";
  return account === ORG ? "The org" : name;
}

export function capHold(purse: Purse, needs: Micros, now: number): NewHold {
  const { name, account, cap, spent, lent, window } = purse;
  // It has been taken away since the call was refused. The rules will clear this at once.
  const limit = Number.isFinite(cap) ? cap : 0;
  const relief = nextRelief(window, now);
  const later = relief === undefined ? "" : ` Its window moves on at ${dayOf(relief)} 00:00 UTC.`;
  return {
    reason: "budget",
    detail: `${describePurse(purse)} reached its cap of ${dollars(limit)}. ${shortfall(spent + lent, needs)}${later}`,
    next: `downbeat budget raise ${name} ${suggestCap(limit, spent + needs)}`,
    shortage: { account, cap: limit, spent, needs },
  };
}

function unpricedHold(task: Task, model: string): NewHold {
  const price = '{ "inputPerMTok": <dollars>, "outputPerMTok": <dollars> }';
  // The agent chose this name, and a person will paste it into a shell.
  const name = /^[\w.:/@-]+$/.test(model) ? model : "<model>";
  return {
    reason: "unpriced_model",
    detail: `The model "${model}" has no known price, so its calls cannot be counted and were refused.`,
    next: `downbeat config set prices.${name} '${price}' && downbeat retry ${task.id}`,
  };
}

function shortfall(used: Micros, needs: Micros): string {
  const next = needs > 1 ? `, and going on could cost ${dollars(needs)}` : "";
  return `${dollars(used)} is used${next}. The work so far is kept.`;
}

/** Half as much again, in whole dollars, and at least enough for the call that did not fit. */
function suggestCap(cap: Micros, atLeast: Micros): number {
  return Math.ceil(toUsd(Math.max(cap, atLeast) * 1.5));
}

function dollars(amount: Micros): string {
  return formatUsd(toUsd(amount));
}
