import { depthOf } from "../../ledger/ids.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { subtract, unite } from "../../protocol/done.ts";
import type { Employee } from "../../protocol/org.ts";
import { CODE_DONE, doneFor } from "../../roles/roles.ts";
import { roleOf } from "../org/org.ts";
import type { Ports } from "../ports.ts";
import { isRefusal, type Refusal, refuse } from "../refusal.ts";
import { chooseAssignee } from "../workforce/chart.ts";
import { changeTask, moveTask } from "./change-goal.ts";
import type { GoalState } from "./goal-state.ts";
import { attemptsFor } from "./rules.ts";
import { advance, isFinal, makesSomething } from "./transitions.ts";

type Terms = Pick<Task, "assignee" | "step" | "outcome" | "obligations" | "lastAttempt">;

/** What a task takes from its assignee's role, at intake. With no assignee it is any engineer's. */
export function termsFor(state: GoalState, assignee: Employee | undefined): Terms {
  const role = assignee && roleOf(state.org, assignee);
  const step = role?.duty === "manage" ? "plan" : "work";
  return {
    assignee: assignee?.name,
    step,
    outcome: role?.outcome === "code" ? undefined : role?.outcome,
    obligations: role ? doneFor(role) : CODE_DONE,
    lastAttempt: attemptsFor(state, step),
  };
}

export function mayPlanAt({ org }: GoalState, task: string): boolean {
  return depthOf(task) < org.config.limits.depth;
}

/**
 * The task in another's hands, or why it cannot be. Until it has work or a plan of its own, it
 * becomes what that role makes. No obligation is lost, but for tests of what is no longer code.
 */
export function reassign(state: GoalState, task: Task, assignee: Employee): Task | string {
  const terms = termsFor(state, assignee);
  if (task.delegation !== undefined && terms.step !== "plan") {
    return `${task.id} has been planned, so only a manager can take it`;
  }
  if (
    task.delegation !== undefined ||
    task.diff !== undefined ||
    (task.beat !== undefined && task.step === "work")
  ) {
    return { ...task, assignee: assignee.name };
  }
  if (terms.step === "plan" && !mayPlanAt(state, task.id))
    return `${task.id} is too deep to be planned again`;
  const kept =
    terms.outcome === undefined
      ? task.obligations
      : subtract(task.obligations, [{ kind: "tests" }]);
  const isSameKind = terms.outcome === task.outcome;
  const added = isSameKind ? subtract(terms.obligations, CODE_DONE) : terms.obligations;
  const { step, outcome } = terms;
  return {
    ...task,
    assignee: assignee.name,
    step,
    outcome,
    // Planning and building each have their own number of attempts.
    lastAttempt: step === task.step ? task.lastAttempt : task.attempt + terms.lastAttempt - 1,
    obligations: unite(isSameKind ? task.obligations : kept, added),
  };
}

export function assignTask(
  ports: Ports,
  id: string,
  name: string,
  person: string,
): Promise<undefined | Refusal> {
  return changeTask(ports, id, async (draft, task) => {
    const assignee = chooseAssignee(draft.org, name);
    if (isRefusal(assignee)) return assignee;
    if (task.status === "done") return refuse("conflict", `${id} is done.`);
    if (task.landed !== undefined) return refuse("conflict", `${id} has been published.`);
    if (!makesSomething(task)) return refuse("invalid", `${id} is no work that can be assigned.`);
    if (task.assignee === name) return undefined;
    const moved = reassign(draft, task, assignee);
    if (typeof moved === "string") return refuse("conflict", `${moved}.`);
    draft.emit("task.assigned", task, `${person} gave it to ${name}`);
    // A review or a landing is not the assignee's, and goes on. So does a hold that is not about them.
    const isTheirs = ["plan", "work", "integrate"].includes(task.step);
    await moveTask(
      draft,
      isTheirs && !isFinal(task) && !task.hold ? advance(moved, moved.step) : moved,
    );
    return undefined;
  });
}
