import type { Goal } from "../../ledger/rows/goal.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { EventType } from "../../protocol/events.ts";
import type { Ports } from "../core/ports.ts";
import type { Command } from "../core/transact.ts";
import type { GoalDraft } from "./draft.ts";
import type { GoalState } from "./state.ts";

/** What a rule makes of something that happened to a task. */
export interface Decision {
  task: Task;
  /** Holds and endings need none: they announce themselves. */
  event?: { type: EventType; message: string; detail?: string };
  /** New ones, and those that it reopens. */
  children?: Task[];
  goal?: Partial<Goal>;
}

/**
 * Gives a task's next state, if the goal's state calls for one. A rule looks at how things stand,
 * and not at what has just happened, so it is always safe to ask again.
 */
export type Rule = (task: Task, state: GoalState) => Task | undefined;

/** Does what follows from a move, in the same commit. For a new task, `before` is `task`. */
export type Reaction = (draft: GoalDraft, task: Task, before: Task) => void | Promise<void>;

/** All that follows from a change of a goal. `kernel.ts` has the lists, in order. */
export interface Lifecycle {
  /** A rule applies only once those before it have nothing left to do in the whole goal. */
  rules: Rule[];
  onMove: Reaction[];
  /** After those, for a task that has ended or has been reopened. */
  onEndOrReopening: Reaction[];
  /** Once the rules have done what fits in the commit. */
  beforeSave: ((draft: GoalDraft) => void | Promise<void>)[];
  /** After the draft is saved, which therefore does not learn of their writes. */
  beforeCommit: ((command: Command) => Promise<void>)[];
}

/** What a command needs to change a goal. */
export interface Kernel extends Ports {
  lifecycle: Lifecycle;
}
