import type { GoalReport } from "../../kernel/core/tracker.ts";
import { describeStanding, EDITS_TITLE } from "../../protocol/evidence.ts";
import { describeReaders } from "../../protocol/message.ts";
import { formatUsd } from "../../protocol/money.ts";
import type { Hold, TaskView } from "../../protocol/task.ts";
import { firstLine, plural } from "../../protocol/text.ts";
import { markerOf } from "../own-comments.ts";
import { inline, prose, table, verbatim } from "./markdown.ts";

const TABLE_CHARACTERS = 15_000;
const EDITS_CHARACTERS = 8000;

/** The one comment that an issue gets. */
export function describeStatus(report: GoalReport): string {
  const { goal, issue } = report;
  const omitted = issue?.omitted ?? 0;
  const parts = [
    `${markerOf("status", goal.id)}\n**Downbeat:** ${headlineOf(goal)}`,
    describeEdits(report),
    (goal.status === "failed" || goal.status === "cancelled") && prose(goal.reason ?? "", 1500),
    goal.status === "done" && prose(goal.document ?? goal.noChange ?? goal.summary ?? "", 15_000),
    describeTasks(report),
    describeLastRepair(report),
    describeConversation(report),
    goal.hold && describeHold(goal.hold),
    goal.trust === "low" &&
      "This goal is low-trust, as is any whose issue is by someone without write permission. Its agents get no secrets and no network, and its result needs an approval.",
    omitted > 0 && `Left out: ${plural(omitted, "comment")} by people without write permission.`,
    issue?.unseen && `Its agents do not see every picture. ${inline(issue.unseen.join(" "), 2000)}`,
    `<sub>Goal \`${goal.id}\` · ${formatUsd(goal.spentUsd)} of ${formatUsd(goal.budgetUsd)} spent${goal.judgeOnly ? " · judge only: no tests check this work" : ""}</sub>`,
  ];
  return parts.filter(Boolean).join("\n\n");
}

function headlineOf(goal: TaskView): string {
  const { status, pullRequest, branch, mergesInto, moving, noChange } = goal;
  const pull = pullRequest && `#${pullRequest.number}`;
  if (status === "held") return "this needs a person.";
  if (status === "in_review" && pull && moving) return `at work on ${pull}.`;
  if (status === "in_review")
    return pull ? `${pull} is ready for review.` : "verified. The pull request is on its way.";
  if (status === "failed" || status === "cancelled") {
    const first = pull ? `With ${pull} open, comment` : "Comment";
    return `${status}. ${first} \`/downbeat retry\` to go on from here.`;
  }
  if (status !== "done") return "at work. Comment `/downbeat cancel` to stop it.";
  if (pull) return `done. ${pull} was merged.`;
  if (noChange) return "done. Nothing needs changing, so there is no pull request.";
  if (mergesInto) return `done, and merged into ${inline(mergesInto, 250)}.`;
  return branch ? `done, on the branch \`${branch}\`.` : "done.";
}

export function describeEdits({ goal: { edits } }: GoalReport): string | undefined {
  if (edits.length === 0) return undefined;
  const rows = edits.map((edit) => [
    inline(edit.path, 200),
    inline(edit.rules.join(", "), 100),
    inline(edit.reason, 400),
    inline(describeStanding(edit), 100),
  ]);
  const heads = ["File", "Flagged as", "Its author's reason", "Review"];
  return `**${EDITS_TITLE}**\n\n${table(heads, rows, EDITS_CHARACTERS)}`;
}

export function describeTasks({ tasks }: GoalReport): string {
  const rows = tasks.map(({ label, intent, status, attempts, spentUsd }) => [
    `**${inline(label, 60)}**: ${inline(firstLine(intent), 120)}`,
    status,
    String(attempts),
    formatUsd(spentUsd),
  ]);
  return table(["Task", "Status", "Attempts", "Cost"], rows, TABLE_CHARACTERS);
}

/** The goal stays in review, so nothing else would say that what was asked for is not coming. */
export function describeLastRepair({ goal, lastRepair }: GoalReport): string | undefined {
  if (goal.status !== "in_review") return undefined;
  if (lastRepair?.status === "done" && lastRepair.noChange !== undefined)
    return `**The last repair found nothing to change**\n\n${prose(lastRepair.noChange, 1000)}`;
  if (lastRepair?.status !== "failed") return undefined;
  const reason = prose(lastRepair.reason ?? "", 500);
  return `**The last repair failed**\n\n${reason}\n\nTo try again, comment \`/downbeat retry\`.`;
}

export function describeConversation({ goal, lastMessage }: GoalReport): string | undefined {
  if (goal.continuedBy !== undefined) return `The work goes on as goal \`${goal.continuedBy}\`.`;
  if (lastMessage === undefined) return undefined;
  const readers = inline(describeReaders(lastMessage), 400);
  return `The last message, from ${inline(lastMessage.from, 100)}: ${readers}.`;
}

export function describeHold({ reason, detail, next }: Hold): string {
  const [, verb, id] = /^downbeat (approve|retry) (\S+)$/.exec(next) ?? [];
  let advice = `An operator can clear it with:\n\n${verbatim(next, 500)}`;
  if (verb === "approve")
    advice = `Comment \`/downbeat approve ${id}\`, or \`/downbeat deny ${id}\`.`;
  else if (reason === "merge_queue") advice = "";
  else if (verb === "retry") advice = "Once that is mended, comment `/downbeat retry`.";
  else if (reason === "needs_human") advice = "Answer with a comment: `/downbeat <your answer>`.";
  const text = detail.includes("\n") ? verbatim(detail, 2000) : prose(detail, 2000);
  return `**Held**\n\n${text}\n\n${advice}`.trimEnd();
}
