import type { Goal } from "../../ledger/rows/goal.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { GoalState } from "./state.ts";
import { isLanding, isPastReturn } from "./task.ts";

/** Outside `refs/heads/`, so that unverified work starts no CI and clutters no branch list. */
export const DEFAULT_REF_PREFIX = "refs/downbeat";

/** The ref is not named as the goal's branch is, or git would take that name for this ref. */
export function newIntegrationRef(refPrefix: string, goal: string): string {
  return `${refPrefix}/${goal}/tip`;
}

export function integrationRef({ ref, refPrefix, id }: Goal): string {
  return ref ?? `${refPrefix}/${id}/integration`;
}

/** The base branch, if that is where a task lands. Once it is recorded, no setting changes that. */
export function mergeBranchOf({ goal, repo }: GoalState, task: Task): string | undefined {
  if (task.parent !== undefined || task.trust === "read_only" || task.outcome) return undefined;
  if (goal.proposal !== undefined) return undefined;
  const isWanted = repo.landing === "merge" || extendsBranch(goal);
  return (isPastReturn(task) ? task.landing?.merges : isWanted) ? goal.baseBranch : undefined;
}

/** Whether its base branch is the one that an earlier goal published, which a person has yet to merge. */
export function extendsBranch({ baseBranch, continues }: Goal): boolean {
  return baseBranch !== undefined && baseBranch === continues?.branch;
}

export function targetOf(state: GoalState, task: Task): string {
  const branch = task.repairs ? state.goal.branch : mergeBranchOf(state, task);
  return branch === undefined ? integrationRef(state.goal) : `refs/heads/${branch}`;
}

export function beatRef({ refPrefix, id }: Goal, beat: string): string {
  return `${refPrefix}/${id}/beats/${beat}`;
}

export function beatRefsOf(goal: Goal, task: string): string {
  return beatRef(goal, `${task}_*`);
}

/** Git cannot have both a branch of this name and branches below it. */
export const BRANCH_FOLDER = "downbeat";

export function publishedBranch(goal: string): string {
  return `${BRANCH_FOLDER}/${goal}/integration`;
}

/** Whether a task's next beat lands it on the base branch. */
export function isMerging(state: GoalState, task: Task): boolean {
  return isLanding(task) && mergeBranchOf(state, task) !== undefined;
}

/** The goal that would publish a branch of this name. */
export function goalOfBranch(branch: string): string | undefined {
  const [, id = ""] = branch.split("/");
  return /^g\w{1,40}$/.test(id) && branch === publishedBranch(id) ? id : undefined;
}
