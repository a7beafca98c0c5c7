import type { Goal } from "../../ledger/rows/goal.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { OutcomeOf } from "../../protocol/runner.ts";
import { carriedOften } from "../goal/hold-texts.ts";
import type { Decision } from "../goal/lifecycle.ts";
import type { GoalState } from "../goal/state.ts";
import { advance, reject } from "../goal/transitions.ts";
import { delegateMerge } from "../planning/delegate.ts";
import { holdNext, sentBack } from "./queue.ts";

const MAX_PATHS = 50;
/** Each carry costs a verification and uses no attempt, so this bounds them. */
const CARRIES_TO_HOLD = 3;

/** Why work was carried, for people and then for the agent that resolves its conflicts. */
const CAUSES = {
  rewritten: {
    event: "its base was rewritten",
    note:
      "The history that it was built on was rewritten, and it has been carried onto the new one. " +
      "What was taken out of that history must not come back.",
  },
  behind: {
    event: "the host would not take it on its old base",
    note: "Its base branch has moved on, and has been brought in.",
  },
};

/**
 * A change that cannot stay on its base goes on as if it had been made on the new one, from the ref
 * of the beat that carried it there. It is verified again, and uses no attempt.
 */
export function afterCarry(
  state: GoalState,
  before: Task,
  beat: string,
  outcome: OutcomeOf<"carried">,
): Decision {
  const carries = (before.carries ?? 0) + 1;
  const decision = carry(state, { ...before, carries }, beat, outcome);
  if (carries % CARRIES_TO_HOLD !== 0) return decision;
  return holdNext(decision, (task) => carriedOften(task, carries, outcome.behind), state.now);
}

function carry(
  state: GoalState,
  before: Task,
  beat: string,
  outcome: OutcomeOf<"carried">,
): Decision {
  const { base, commit, conflicts, behind } = outcome;
  const cause = CAUSES[behind ? "behind" : "rewritten"];
  const isPlanned = before.delegation !== undefined;
  // Such a repair stays on the pull request's branch, and merges the base into that.
  const absorbs = before.repairs && behind ? base : undefined;
  const work = { workBeats: [beat], workTips: absorbs ? before.workTips : [base] };
  const task = { ...before, absorbs, verdict: undefined, ...(!isPlanned && work) };
  const tip = absorbs ? state.goal.tip : base;
  const goal = before.repairs ? { tip } : rebased(state.goal, outcome, isPlanned);
  if (conflicts.length === 0) {
    const message = `${cause.event}, so it is verified again on ${base.slice(0, 10)}`;
    return {
      task: { ...advance(task, "verify"), change: { base, commit } },
      goal: isPlanned ? { ...goal, tip: commit } : goal,
      event: { type: "work.carried", message },
    };
  }

  const note = `${cause.note} It conflicts in: ${conflicts.slice(0, MAX_PATHS).join(", ")}`;
  const bounced = sentBack(task, state.now);
  if (!isPlanned)
    return { ...reject({ ...bounced, lastAttempt: task.lastAttempt + 1 }, note), goal };
  const decision = delegateMerge(state, bounced, base, note);
  return { ...decision, goal, children: decision.children?.map((one) => ({ ...one, ...work })) };
}

function rebased(
  goal: Goal,
  { base, superseded = [] }: OutcomeOf<"carried">,
  isPlanned: boolean,
): Partial<Goal> {
  const left = new Set([...(goal.superseded ?? []), ...superseded, goal.tip]);
  return {
    base,
    tip: base,
    since: base,
    submittedBase: goal.submittedBase && base,
    superseded: isPlanned ? [...left] : undefined,
  };
}
