import type { Task } from "../../ledger/rows/task.ts";
import type { Branch, Pull } from "../core/forge.ts";
import { changeGoal } from "../goal/change.ts";
import type { GoalState } from "../goal/state.ts";
import { release } from "../goal/transitions.ts";
import { repairsOf } from "../landing/published.ts";
import type { PullContext } from "./context.ts";
import { repairForChecks } from "./failing-checks.ts";
import type { Repair } from "./repairs.ts";

/** Git and the forge's API may disagree for a while, and each further push costs a runner. */
const SHORTEST_HOLD_MS = 60_000;

function waitingIn(state: GoalState): Task[] {
  return repairsOf(state).filter(({ hold }) => hold?.reason === "merge_queue");
}

/** Lets repairs land whose push was refused because the pull request was in the forge's queue. */
export async function releaseDequeued(
  { kernel, goal, forge, lookAgainIn }: PullContext,
  state: GoalState,
  pull: Pull,
): Promise<void> {
  const times = waitingIn(state).map(({ hold }) => hold?.since ?? 0);
  if (times.length === 0 || (await forge.queuePlace(pull.number)).isQueued) return;
  const wait = Math.max(...times) + SHORTEST_HOLD_MS - state.now;
  if (wait > 0) return lookAgainIn(wait);
  await changeGoal(kernel, goal, async (draft) => {
    for (const repair of waitingIn(draft)) await draft.move(release(repair));
  });
}

/** The queue tests a merge with the base, so its checks can fail while the pull request's pass. */
export async function repairForQueue(
  context: PullContext,
  pull: Pull,
  base: Branch,
): Promise<Repair | undefined> {
  const { forge } = context;
  const { rejected } = await forge.queuePlace(pull.number);
  const repair = rejected && (await repairForChecks(context, rejected, base));
  if (!repair) return undefined;
  const isBehind = (await forge.mergeBase(pull.head, base.tip)) !== base.tip;
  return { ...repair, absorbs: isBehind ? base.tip : undefined };
}
