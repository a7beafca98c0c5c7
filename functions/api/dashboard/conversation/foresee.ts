import type { TaskView } from "../../../../shared/protocol/task.ts";

/** What a message would do now. The org decides as it arrives, and then says what it did. */
export interface Foresight {
  text: string;
  /** The words on the button that sends it. */
  verb: string;
  /** The question that it would answer. */
  question?: string;
  startsGoal?: boolean;
  offersRetry?: boolean;
}

export function foresee(task: TaskView, goal: TaskView): Foresight {
  if (goal.status === "done") return afterGoal(goal);
  const asked = new Set([task, ...task.tasks].flatMap(({ hold }) => hold?.question ?? []));
  const [question] = asked;
  if (asked.size === 1)
    return {
      text: "This answers the open question, and the work goes on.",
      verb: "Send the answer",
      question,
    };
  const ended = [task, goal].find(({ status }) => status === "failed" || status === "cancelled");
  const isOut = goal.pullRequest !== undefined && (task.id === goal.id || task.status === "done");
  if (ended && (!goal.pullRequest || goal.status === "failed" || goal.status === "cancelled")) {
    const text = goal.collectedAt
      ? "The work has stopped and cannot be retried, so no agent will read this."
      : "The work has stopped, so nobody reads this until it is retried.";
    return { text, verb: "Send", offersRetry: ended.id === task.id && !task.cannotRetry };
  }
  if (isOut || ended)
    return {
      text: "This becomes a repair, which goes onto the same pull request.",
      verb: "Ask for a repair",
    };
  const rest = asked.size > 1 ? " It answers none of the open questions: use Answer for each." : "";
  return { text: whileOpen(task) + rest, verb: "Send" };
}

function afterGoal({ continuedBy }: TaskView): Foresight {
  if (continuedBy !== undefined) {
    const text = `This goes on to the linked goal ${continuedBy}. If that has ended, it starts another, which costs money.`;
    return { text, verb: "Send" };
  }
  return {
    text: "The goal is done, so this starts a linked goal from its result. That costs money, under a cap of its own.",
    verb: "Start a linked goal",
    startsGoal: true,
  };
}

function whileOpen({ status, tasks, verdict, hold }: TaskView): string {
  if (status === "done")
    return "This task is done, so this goes to its manager, who may add tasks.";
  if (status === "verifying" || status === "landing" || (hold && verdict?.pass))
    return "This sends the work back, unless its push has begun. It uses no attempt.";
  const stays = hold ? " It does not clear the hold." : "";
  if (tasks.length > 0)
    return `This reaches its engineers, and its manager, who may change the plan.${stays}`;
  return status === "working"
    ? "The agent reads this before its work is checked."
    : `This goes into its next brief.${stays}`;
}
