import type { Task } from "../../ledger/rows/task.ts";
import { clip } from "../../protocol/text.ts";
import { childrenOf, type GoalState } from "../goal/state.ts";

const MAX_CHARACTERS = 4000;

/** Why a task changes nothing: by its author, or for a manager by each task that was done. */
export function noChangeOf(state: GoalState, task: Task): string | undefined {
  if (task.delegation === undefined) return task.noChange;
  const done = childrenOf(state, task).filter(({ status }) => status === "done");
  const reasons = done.flatMap((child) => {
    const reason = noChangeOf(state, child);
    return reason === undefined ? [] : `${child.label}: ${reason}`;
  });
  const isWhole = done.length > 0 && reasons.length === done.length;
  return isWhole ? clip(reasons.join("\n"), MAX_CHARACTERS) : undefined;
}
