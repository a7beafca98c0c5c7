import type { Batch } from "../../ledger/rows/beat.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { type Bounce, type LandOutcome, NO_SUCH_TARGET } from "../../protocol/landing.ts";
import {
  baseGone,
  bouncedOften,
  pullOnOldBase,
  redTarget,
  refusedPush,
  unansweredPush,
} from "../goal/hold-texts.ts";
import type { Decision } from "../goal/lifecycle.ts";
import {
  extendsBranch,
  isMerging,
  mergeBranchOf,
  publishedBranch,
  targetOf,
} from "../goal/refs.ts";
import type { GoalState } from "../goal/state.ts";
import { bouncesOf, isPastReturn } from "../goal/task.ts";
import { advance, end, hold, reject } from "../goal/transitions.ts";
import { delegateMerge } from "../planning/delegate.ts";
import { pushesNothing } from "../trust/posture.ts";
import { describeRedRun } from "../verification/suite.ts";
import { isTested } from "./batch.ts";
import { holdNext, sentBack } from "./queue.ts";
import { isInBatch, isInDoubt } from "./record.ts";

/** The repair of a change that the queue sent back uses no attempt, so this bounds such repairs. */
const BOUNCES_TO_HOLD = 5;
const MAX_PATHS = 50;

/**
 * What a land beat's outcome means for one task. Undefined if it simply stays in the queue.
 * `recorded` has those that a refusal stops, although their rows show no record.
 */
export function decisionFor(
  state: GoalState,
  task: Task,
  batch: Batch,
  outcome: LandOutcome,
  recorded: string[] = [],
): Decision | undefined {
  const { commit, head } = task.landing ?? {};
  if (outcome.kind === "landed" && commit !== undefined && head === outcome.commit) {
    return landed(state, task, commit, head);
  }
  if (outcome.kind === "refused") return afterRefusal(state, task, batch, outcome, recorded);
  if (outcome.kind === "overtaken" || outcome.kind === "carried") return undefined;
  if (!isInBatch(task, batch)) return undefined;
  if (outcome.kind === "orphaned")
    return { task: hold(task, (task.repairs ? pullOnOldBase : baseGone)(state), state.now) };
  if (outcome.kind === "red_target") {
    const why = redTarget(
      task,
      mergeBranchOf(state, task) ?? targetOf(state, task),
      outcome.commit,
      describeRedRun(outcome.run, 1200),
    );
    return { task: hold(task, why, state.now) };
  }
  const bounce = outcome.bounces.find((one) => one.task === task.id);
  return bounce && afterBounce(state, task, bounce, outcome.commit);
}

function afterRefusal(
  state: GoalState,
  task: Task,
  batch: Batch,
  outcome: Extract<LandOutcome, { kind: "refused" }>,
  recorded: string[],
): Decision | undefined {
  const isInRecord = isPastReturn(task) || [...batch.recorded, ...recorded].includes(task.id);
  const wasTried = isInBatch(task, batch) || (task.status === "landing" && isInRecord);
  if (!wasTried) return undefined;
  const refusal = refusedPush(task, mergeBranchOf(state, task), outcome);
  const why = isInDoubt(batch, outcome) ? unansweredPush(task, outcome.reason) : refusal;
  const otherwise = isInRecord ? undefined : leaveDeletedBranch(state, task, outcome.reason);
  return otherwise ?? { task: hold(task, why, state.now) };
}

/** People delete a branch as they merge it, so a linked goal then gets a branch of its own. */
function leaveDeletedBranch(state: GoalState, task: Task, cause: string): Decision | undefined {
  const { goal } = state;
  const source = extendsBranch(goal) && isMerging(state, task) ? goal.continues?.source : undefined;
  if (source === undefined || !cause.endsWith(NO_SUCH_TARGET)) return undefined;
  return { task: advance(task, "land"), goal: { source, baseBranch: undefined } };
}

function afterBounce(
  state: GoalState,
  task: Task,
  bounce: Bounce,
  tip: string,
): Decision | undefined {
  if (bounce.cause !== "rewritten") return holdIfOften(state, sendBack(state, task, bounce, tip));
  // Only a pull request's merge starts over. Any other change is carried, by a beat of its own.
  if (!task.repairs || task.absorbs === undefined) return undefined;
  return startOver({ ...task, absorbs: bounce.base ?? task.absorbs }, tip);
}

function landed(state: GoalState, task: Task, commit: string, head: string): Decision {
  const { goal } = state;
  const { commands = [] } = task.landing ?? {};
  const short = commit.slice(0, 10);
  const arrive = (target: string, reason: string): Task =>
    end({ ...task, landed: commit, arrival: { target, head, commands } }, "done", reason);

  const merged = mergeBranchOf(state, task);
  if (merged !== undefined && extendsBranch(goal)) {
    return {
      task: arrive(targetOf(state, task), `verified and added to ${merged}`),
      goal: { branch: merged },
      event: { type: "goal.published", message: `${merged} at ${short}` },
    };
  }
  if (merged !== undefined) {
    return {
      task: arrive(targetOf(state, task), `verified and merged into ${merged}`),
      event: { type: "goal.merged", message: `into ${merged} as ${short}` },
    };
  }
  if (task.parent !== undefined) {
    // The goal now builds on the later base, and its gate reads only what it adds to that.
    const { absorbs: base } = task;
    const rebased = base && { base, since: base, submittedBase: goal.submittedBase && base };
    // A merge with what a person pushed there is not the tree that was judged.
    const gateTerms = task.landing?.onto === task.change?.base ? task.gateTerms : undefined;
    return {
      task: { ...arrive(targetOf(state, task), `landed as ${short}`), gateTerms },
      goal: { tip: head, ...rebased },
    };
  }
  if (pushesNothing(goal, task.trust)) {
    const reason = `verified; it is ${goal.replay ? "a replay" : "read-only"}, so nothing was pushed`;
    return { task: end(task, "done", reason), goal: { tip: commit } };
  }
  const branch = publishedBranch(task.id);
  const target = `refs/heads/${branch}`;
  return {
    // The rules then end the goal, unless it is to have a pull request.
    task: {
      ...advance(task, "land"),
      landing: undefined,
      landed: commit,
      arrival: { target, head, commands },
    },
    goal: { tip: commit, branch },
    event: { type: "goal.published", message: `${branch} at ${short}` },
  };
}

function sendBack(
  state: GoalState,
  before: Task,
  bounce: Exclude<Bounce, { cause: "rewritten" }>,
  tip: string,
): Decision {
  const unsteady = (bounce.cause === "red" && bounce.run.unsteady) || before.unsteady;
  const task = { ...sentBack(before, state.now), unsteady };
  const mayBeOwnFault = bounce.cause === "red" && !isTested({ state, task });
  const note = noteOn(bounce, mayBeOwnFault);
  if (task.delegation !== undefined) return delegateMerge(state, task, tip, note);

  // For a change that was good on its own, the repair is an extra attempt and not one of the few.
  const repaired = { ...task, lastAttempt: task.lastAttempt + (mayBeOwnFault ? 0 : 1) };
  return mergeBranchOf(state, task) === undefined
    ? { ...reject(repaired, note), goal: { tip } }
    : reject({ ...repaired, absorbs: tip }, note);
}

/** A merge of two branches is of no use once either has been rewritten. */
function startOver(task: Task, tip: string): Decision {
  const fresh = { ...task, landing: undefined, workBeats: [], lastAttempt: task.lastAttempt + 1 };
  const note =
    "A branch of the pull request was rewritten, so this starts afresh from how they are now.";
  return { ...reject(fresh, note), goal: { tip } };
}

function noteOn(bounce: Exclude<Bounce, { cause: "rewritten" }>, mayBeOwnFault: boolean): string {
  if (bounce.cause === "conflict") {
    const paths = bounce.paths.slice(0, MAX_PATHS).join(", ");
    return `It conflicts with work that landed meanwhile, in: ${paths}`;
  }
  const headline = mayBeOwnFault
    ? "It fails the whole suite, which runs only at landing."
    : "It passed alone, but fails together with work that landed meanwhile.";
  return `${headline} ${describeRedRun(bounce.run)}`;
}

function holdIfOften({ now }: GoalState, decision: Decision): Decision {
  const bounces = bouncesOf(decision.task);
  if (bounces % BOUNCES_TO_HOLD !== 0) return decision;
  return holdNext(decision, (task) => bouncedOften(task, bounces), now);
}
