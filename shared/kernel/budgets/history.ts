import type { BudgetHistory } from "../../protocol/budget.ts";
import { toUsd } from "../../protocol/money.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import type { Refusal } from "../core/refusal.ts";
import { balanceOf, NOTHING } from "../org/accounts.ts";
import { loadOrg } from "../org/org.ts";
import { daysIn, nextRenewal } from "../org/windows.ts";
import { accountNamed, noSuchAccount } from "./caps.ts";
import { inUsd, viewBalance } from "./list.ts";

export async function readHistory(ports: Ports, scope: string): Promise<BudgetHistory | Refusal> {
  const org = await loadOrg(readerOf(ports));
  // What a terminated employee spent can still be read.
  const account = accountNamed({ ...org, employees: [...org.employees, ...org.former] }, scope);
  if (account === undefined) return noSuchAccount(scope);
  const now = ports.clock.now();
  const balance = balanceOf(account, now);
  const counted = daysIn(balance.window, now);
  const daily = counted.map((day) => ({ day, ...(account.days[day] ?? NOTHING) }));
  const earlierDays = daysIn("month", now)
    .filter((day) => !counted.includes(day))
    .map((day) => ({ day, ...inUsd(account.days[day] ?? NOTHING) }));
  // Counted back from today, because `total` has spend from before the first day that is kept.
  const days = daily.map(({ day, ...spend }, at) => {
    const later = daily.slice(at + 1).reduce((sum, { spent }) => sum + spent, 0);
    return { day, ...inUsd(spend), soFarUsd: toUsd(balance.spent - later) };
  });
  const renewal = nextRenewal(balance.window, now);
  const renewsAt = renewal === undefined ? undefined : new Date(renewal).toISOString();
  return { ...viewBalance(balance), renewsAt, days, earlierDays };
}
