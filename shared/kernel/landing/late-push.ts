import type { GoalState } from "../goal/state.ts";

/** Far longer than any host takes over a push. */
export const LATE_PUSH_MS = 3_600_000;

/**
 * Whether a push with no fence may still arrive. Only its target's being there refuses one that was
 * to make that ref, so the goal's `tip` and branch must stay.
 */
export function awaitsUnfencedPush({ goal, now }: GoalState): boolean {
  return goal.unfencedAt !== undefined && now - goal.unfencedAt < LATE_PUSH_MS;
}
