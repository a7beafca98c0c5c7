import type { TaskView } from "../../protocol/task.ts";
import { firstLine } from "../../protocol/text.ts";
import { mapStrings } from "../../secrets/fields.ts";
import type { Refusal } from "../core/refusal.ts";
import type { GoalReport } from "../core/tracker.ts";
import type { GoalState } from "../goal/state.ts";
import { saysNothing } from "../landing/message.ts";
import type { Disclosure } from "../trust/disclosure.ts";

/** The fields of a report that hold a person's name and nothing else. */
const NAMES = ["requester", "decider", "approvedBy", "from"];

/** The report as a forge may be shown it. */
export function forForge(report: GoalReport, disclosure: Disclosure): Promise<GoalReport> {
  const shown = disclosure.isConfidential ? withoutConversation(report) : report;
  return mapStrings(shown, async (text, path) =>
    NAMES.includes(path.at(-1) ?? "") ? disclosure.name(text) : disclosure.text(text),
  );
}

/** A refusal to decide says who may, or who has. */
export function refusalAtForge(
  { refused, detail }: Refusal,
  { goal }: GoalState,
  disclosure: Disclosure,
): string {
  return disclosure.isConfidential && refused === "forbidden"
    ? `Somebody else must decide that. An operator can see who with: downbeat show ${goal.id}`
    : disclosure.text(detail);
}

/** What is left describes the change: the agents wrote it knowing that it may be public. */
function withoutConversation(report: GoalReport): GoalReport {
  const tasks = report.tasks.map(asChange);
  const goal = asChange(report.goal);
  const intent = [goal, ...tasks].find((one) => one.intent !== "")?.intent ?? "";
  return {
    goal: { ...goal, intent },
    tasks,
    lastRepair: tasks.find(({ id }) => id === report.lastRepair?.id),
    lastMessage: report.lastMessage,
    issue: undefined,
    head: report.head,
  };
}

/** A manager may copy the request into a task, and until work has landed its summary may be a question. */
function asChange(task: TaskView): TaskView {
  const { id, commit, hold, reason, noChange } = task;
  const summary =
    commit === undefined || saysNothing(task.summary ?? "") ? undefined : task.summary;
  const pointer = `The details are not shown here. An operator can read them with: downbeat show ${id}`;
  return {
    ...task,
    summary,
    intent: firstLine(summary?.trim() ?? ""),
    reason: reason && pointer,
    noChange: noChange && pointer,
    hold: hold && {
      ...hold,
      detail: `Its hold is "${hold.reason}". ${pointer}`,
      question: undefined,
    },
  };
}
