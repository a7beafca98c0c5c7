import type { Source } from "../../protocol/landing.ts";
import { extendsBranch } from "./refs.ts";
import { type GoalState, rootOf } from "./state.ts";

/** Where a goal's work left the history that people keep. */
export function sourceOf(state: GoalState): Source {
  const { source, baseBranch, since, submittedBase, base, unbranched } = state.goal;
  return {
    ref: source ?? (baseBranch && `refs/heads/${baseBranch}`),
    since: rootOf(state).absorbs ?? since ?? submittedBase ?? base,
    unbranched,
  };
}

/** The same for all that its work is built on, which for a linked goal may be an unmerged branch. */
export function originOf(state: GoalState): Source {
  return (extendsBranch(state.goal) && state.goal.continues?.origin) || sourceOf(state);
}

/** By the commit of each one's work. */
export function sourcesOfFollowed({ goal }: GoalState): Record<string, Source> {
  const known = (goal.after ?? []).flatMap(({ commit, source }) =>
    commit && source ? [[commit, source] as const] : [],
  );
  return Object.fromEntries(known);
}

/** Whether some of its tasks may have landed on another base than the one that it has now. */
export function hasMovedBase({ goal, tasks }: GoalState): boolean {
  return goal.superseded !== undefined || [...tasks.values()].some(({ absorbs }) => absorbs);
}
