import type { Goal } from "../../ledger/rows/goal.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { EventType } from "../../protocol/events.ts";

/** What a rule makes of something that happened to a task. */
export interface Decision {
  task: Task;
  /** Holds and endings need none: they announce themselves. */
  event?: { type: EventType; message: string };
  /** New ones, and those that it reopens. */
  children?: Task[];
  goal?: Partial<Goal>;
}
