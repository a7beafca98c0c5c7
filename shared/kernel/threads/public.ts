import type { TaskView } from "../../protocol/task.ts";
import { ServiceError } from "../core/connector.ts";
import type { ThreadId, Tracker } from "../core/tracker.ts";
import { HOLDS } from "../goal/holds.ts";

// The output of a command can hold whatever its code could read, so only a private place is shown any.

const PLAIN_ENDS = /^(cancelled|denied) by |^its pull request was closed$/;

/** Only the service's word makes a place private. It is asked each time, since that can change. */
export async function isPrivate(tracker: Tracker, thread?: ThreadId): Promise<boolean> {
  try {
    return await tracker.isPrivate(thread);
  } catch (error) {
    if (error instanceof ServiceError && error.isLasting) return false;
    throw error;
  }
}

export function mayQuoteOutput(task: TaskView): boolean {
  return hasQuotingHold(task) || hasQuotingEnd(task);
}

/** The task, with a pointer in place of each text that may quote output. */
export function withoutOutput(task: TaskView): TaskView {
  const { id, hold, reason } = task;
  const pointer = `The details are not shown here. An operator can read them with: downbeat show ${id}`;
  return {
    ...task,
    reason: hasQuotingEnd(task) ? pointer : reason,
    hold:
      hold && hasQuotingHold(task)
        ? { ...hold, detail: `Its hold is "${hold.reason}". ${pointer}` }
        : hold,
  };
}

function hasQuotingHold({ hold }: TaskView): boolean {
  return hold !== undefined && HOLDS[hold.reason].quotesOutput;
}

/** A task that is cancelled for another's failure quotes that one's reason. */
function hasQuotingEnd({ status, reason = "" }: TaskView): boolean {
  return status === "failed" || (status === "cancelled" && !PLAIN_ENDS.test(reason));
}
