import type { Task } from "../../ledger/rows/task.ts";
import type { Hold } from "../../protocol/task.ts";
import { mindGates } from "../approvals/gates.ts";
import { emptyBudgetHold, hasBudgetAgain } from "../budgets/holds.ts";
import { poolFor, REVIEWERS, takersOf } from "../dispatch/pools.ts";
import { takeLandingTurn } from "../landing/queue.ts";
import { keepReadOnlyWorkOut, restartUnderNewTrust } from "../trust/posture.ts";
import {
  ancestorsOf,
  baselineTask,
  childrenOf,
  type GoalState,
  parentOf,
  rootOf,
  taskOf,
} from "./goal-state.ts";
import { NO_TEST_COMMAND, noReviewer, redBaseline } from "./holds.ts";
import {
  end,
  endedBadly,
  hold,
  isFinal,
  isMoving,
  isPastReturn,
  release,
  reopen,
} from "./transitions.ts";

/** Looks at how things stand, not at what just happened, so it is always safe to ask again. */
type Rule = (task: Task, state: GoalState) => Task | undefined;

/** A rule applies only once those above it have nothing left to do in the whole goal. */
const RULES: Rule[] = [
  finishCancelling,
  followParent,
  reopenWithCause,
  followDependencies,
  endBackoff,
  releaseClearedHold,
  restartUnderNewTrust,
  keepReadOnlyWorkOut,
  mindGates,
  holdBlockedGoal,
  becomeReady,
  takeLandingTurn,
  joinQueue,
];

/** The next change that a goal's own state calls for. */
export function nextMove(state: GoalState): Task | undefined {
  for (const rule of RULES) {
    for (const task of state.tasks.values()) {
      const moved = rule(task, state);
      if (moved !== undefined) return moved;
    }
  }
  return undefined;
}

/**
 * The rules will cancel it, because a task above it has ended. For a very large subtree that takes
 * several commits, and meanwhile it must neither start nor land.
 */
export function isDueToBeCancelled(task: Task, state: GoalState): boolean {
  return !isPastReturn(task) && ancestorsOf(state, task).some(isFinal);
}

export function attemptsFor({ org }: Pick<GoalState, "org">, step: Task["step"]): number {
  const { attempts, planRetries } = org.config.limits;
  return step === "plan" || step === "integrate" ? planRetries + 1 : attempts;
}

export function reopenAfresh(task: Task, state: GoalState): Task {
  return reopen(task, attemptsFor(state, task.delegation ? "integrate" : task.step));
}

function finishCancelling(task: Task): Task | undefined {
  if (task.cancelling === undefined || isPastReturn(task)) return undefined;
  return end(task, "cancelled", task.cancelling);
}

function followParent(task: Task, state: GoalState): Task | undefined {
  const parent = parentOf(state, task);
  if (parent === undefined || !isFinal(parent)) return undefined;
  if (isFinal(task) || isPastReturn(task)) return undefined;
  return cancelBecauseOf(task, parent, `its parent ${parent.id} ${fate(parent)}`);
}

function reopenWithCause(task: Task, state: GoalState): Task | undefined {
  if (task.cancelledBy === undefined || endedBadly(taskOf(state, task.cancelledBy)))
    return undefined;
  const parent = parentOf(state, task);
  return parent !== undefined && isFinal(parent) ? undefined : reopenAfresh(task, state);
}

function followDependencies(task: Task, state: GoalState): Task | undefined {
  if (isFinal(task)) return undefined;
  const lost = task.dependsOn.map((id) => taskOf(state, id)).find(endedBadly);
  return lost && cancelBecauseOf(task, lost, `its dependency "${lost.label}" ${fate(lost)}`);
}

function cancelBecauseOf(task: Task, cause: Task, reason: string): Task {
  return { ...end(task, "cancelled", reason), cancelledBy: cause.id };
}

function fate({ status, reason }: Task): string {
  return `${status === "failed" ? "failed" : `was ${status}`}: ${reason}`;
}

function endBackoff(task: Task, { now }: GoalState): Task | undefined {
  const over = task.notBefore !== undefined && task.notBefore <= now;
  return over ? { ...task, notBefore: undefined } : undefined;
}

/** Holds that wait for a condition. All others wait for a person's `retry`. */
function releaseClearedHold(task: Task, state: GoalState): Task | undefined {
  switch (task.hold?.reason) {
    case "baseline":
    case "no_test_command":
      return goalBlocker(state)?.reason === task.hold.reason ? undefined : release(task);
    case "no_reviewer":
      return takersOf(REVIEWERS, state.org).length > 0 ? release(task) : undefined;
    case "budget":
      return hasBudgetAgain(task.hold, state.goal) ? release(task) : undefined;
    default:
      return undefined;
  }
}

/** What keeps the whole goal from starting any beat. It shows as a hold on the goal. */
function goalBlocker(state: GoalState): Hold | undefined {
  const { commands, judgeOnly, detecting } = state.repo;
  if (rootOf(state).step === "trial") return undefined;
  if (commands.test === undefined && !judgeOnly && !detecting) return NO_TEST_COMMAND;
  const baseline = baselineTask(state);
  return endedBadly(baseline) ? redBaseline(state.goal.id, baseline) : undefined;
}

function holdBlockedGoal(task: Task, state: GoalState): Task | undefined {
  if (task.parent !== undefined || isFinal(task) || task.status === "held") return undefined;
  if (task.beat !== undefined || isPastReturn(task)) return undefined;
  const blocker = goalBlocker(state);
  return blocker && hold(task, blocker, state.now);
}

function becomeReady(task: Task, state: GoalState): Task | undefined {
  return task.status === "waiting" && !isWaiting(task, state)
    ? { ...task, status: "ready" }
    : undefined;
}

function isWaiting(task: Task, state: GoalState): boolean {
  if (task.step === "integrate") return !childrenOf(state, task).every(isFinal);
  // Planning is paid for, and would be wasted on a repository that turns out to have no tests.
  const needsBaseline = task.step === "work" || (task.step === "plan" && state.repo.detecting);
  if (needsBaseline && baselineTask(state).status !== "done") return true;
  return task.dependsOn.some((id) => taskOf(state, id).status !== "done");
}

function joinQueue(task: Task, state: GoalState): Task | undefined {
  const wantsBeat =
    task.status === "ready" ||
    task.status === "verifying" ||
    (task.status === "landing" && task.landing?.turn === true);
  if (!wantsBeat || isMoving(task)) return undefined;
  if (goalBlocker(state) !== undefined && !isPastReturn(task)) return undefined;

  const pool = poolFor(task, state);
  if (pool === REVIEWERS && takersOf(pool, state.org).length === 0) {
    return hold(task, noReviewer(task), state.now);
  }
  const broke = emptyBudgetHold(task, state.goal);
  return broke ? hold(task, broke, state.now) : { ...task, pool };
}
