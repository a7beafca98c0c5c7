import type { Task } from "../../ledger/rows/task.ts";
import { ORG } from "../../protocol/names.ts";
import type { Employee } from "../../protocol/org.ts";
import { pauseOf } from "../budgets/provider-pause.ts";
import { exhaustedCapHold } from "../budgets/shortage.ts";
import { policyOf } from "../goal/beat-kinds.ts";
import {
  noReviewer,
  PAUSED_ORG,
  pausedEmployee,
  providerLimit,
  unassigned,
} from "../goal/hold-texts.ts";
import type { NewHold } from "../goal/holds.ts";
import { balanceIn, type GoalState } from "../goal/state.ts";
import { accountOf, balanceOf, findAccount } from "../org/accounts.ts";
import type { Org } from "../org/org.ts";
import { mayTake, poolFor, REVIEWERS, takersOf, UNSTAFFED_POOLS } from "./pools.ts";

/** Why nobody could start a task's next beat, however many slots were free. */
export function obstacleTo(task: Task, state: GoalState): NewHold | undefined {
  const { org, now } = state;
  if (org.charter?.paused && !policyOf(task).diagnostic) return PAUSED_ORG;
  const pool = poolFor(task, state);
  if (UNSTAFFED_POOLS.includes(pool)) return undefined;
  const takers = takersOf(pool, org).filter((employee) => mayTake(org, employee, task));
  if (takers.length === 0) return pool === REVIEWERS ? noReviewer() : unassigned(task);
  const absences = takers.map((employee) => absenceOf(employee, org, now, task.id));
  return (
    exhaustedCapHold(balanceIn(state, undefined), now) ??
    exhaustedCapHold(balanceIn(state, ORG), now) ??
    (absences.includes(undefined) ? undefined : absences[0])
  );
}

/** Whether a task is held by the cap of an employee who would no longer be the one to take it. */
export function isHeldByAnothersCap(task: Task, state: GoalState): boolean {
  const { account = ORG } = task.hold?.shortage ?? {};
  if (account === ORG) return false;
  return takersOf(poolFor(task, state), state.org).every(({ name }) => accountOf(name) !== account);
}

/** Why an employee can start nothing now. `task` is for the command that would clear it. */
export function absenceOf(
  employee: Employee,
  org: Org,
  now: number,
  task = "",
): NewHold | undefined {
  if (employee.status === "paused") return pausedEmployee(employee.name);
  const pause = pauseOf(org, employee, now);
  if (pause !== undefined) return providerLimit(task, pause);
  return exhaustedCapHold(balanceOf(findAccount(org.accounts, accountOf(employee.name)), now), now);
}
