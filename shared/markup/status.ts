import type { GoalReport, Reply } from "../kernel/core/tracker.ts";
import { describeStanding, EDITS_TITLE } from "../protocol/evidence.ts";
import { describeReaders } from "../protocol/message.ts";
import { formatUsd } from "../protocol/money.ts";
import type { Hold, TaskView } from "../protocol/task.ts";
import { firstLine, plural } from "../protocol/text.ts";
import { type Block, heading, line, type Span, words } from "./blocks.ts";

/** What a command starts with, unless the service has a way of its own to address Downbeat. */
export const CALL = "/downbeat";

const TABLE_CHARACTERS = 15_000;
const EDITS_CHARACTERS = 8000;
const CHOICES_NAMED = 30;

/** The one comment that a thread gets. */
export function describeStatus(report: GoalReport, call = CALL): Block[] {
  const { goal, asking } = report;
  const { hold } = asking ?? goal;
  const spend = `${formatUsd(goal.spentUsd)} of ${formatUsd(goal.budgetUsd)} spent`;
  const caveat = goal.judgeOnly ? " · judge only: no tests check this work" : "";
  return [
    describeHeadline(goal, call),
    ...describeEdits(report),
    ...describeResult(goal),
    ...describeTasks(report),
    ...describeLastRepair(report, call),
    ...describeConversation(report),
    ...(hold ? describeHold(hold, call) : []),
    ...describeIntake(report),
    { line: ["Goal ", { code: goal.id }, ` · ${spend}${caveat}`], isSmall: true },
  ];
}

export function describeHeadline(goal: TaskView, call = CALL): Block {
  return line({ strong: ["Downbeat:"] }, " ", ...standingOf(goal, call));
}

function standingOf(goal: TaskView, call: string): Span[] {
  const { status, pullRequest, branch, mergesInto, moving, noChange } = goal;
  const pull = pullRequest && { pull: pullRequest };
  if (status === "held") return ["this needs a person."];
  if (status === "in_review" && pull && moving) return ["at work on ", pull, "."];
  if (status === "in_review")
    return pull ? [pull, " is ready for review."] : ["verified. The pull request is on its way."];
  if (status === "failed" || status === "cancelled") {
    const first = pull ? ["Reopen ", pull, " if it is closed, and comment "] : ["Comment "];
    return [`${status}. `, ...first, { code: `${call} retry` }, " to go on from here."];
  }
  if (status !== "done") return ["at work. Comment ", { code: `${call} cancel` }, " to stop it."];
  if (pull) return ["done. ", pull, " was merged."];
  if (noChange) return ["done. Nothing needs changing, so there is no pull request."];
  if (mergesInto) return ["done, and merged into ", words(mergesInto, 250), "."];
  return branch ? ["done, on the branch ", { code: branch }, "."] : ["done."];
}

/** What a goal that has ended says of that. */
export function describeResult(goal: TaskView): Block[] {
  const { status, reason, document, noChange, summary } = goal;
  if (status === "failed" || status === "cancelled")
    return reason ? [{ quote: reason, limit: 1500 }] : [];
  const text = document ?? noChange ?? summary;
  return status === "done" && text ? [{ quote: text, limit: 15_000 }] : [];
}

export function describeEdits({ goal: { edits } }: GoalReport): Block[] {
  if (edits.length === 0) return [];
  const rows = edits.map((edit) => [
    [words(edit.path, 200)],
    [words(edit.rules.join(", "), 100)],
    [words(edit.reason, 400)],
    [words(describeStanding(edit), 100)],
  ]);
  const heads = ["File", "Flagged as", "Its author's reason", "Review"];
  return [heading(EDITS_TITLE), { heads, rows, limit: EDITS_CHARACTERS }];
}

export function describeTasks({ tasks }: GoalReport): Block[] {
  if (tasks.length === 0) return [];
  const rows = tasks.map(({ label, intent, status, attempts, spentUsd }) => [
    [{ strong: [words(label, 60)] }, ...(intent ? [": ", words(firstLine(intent), 120)] : [])],
    [status],
    [String(attempts)],
    [formatUsd(spentUsd)],
  ]);
  return [{ heads: ["Task", "Status", "Attempts", "Cost"], rows, limit: TABLE_CHARACTERS }];
}

/** The goal stays in review, so nothing else would say that what was asked for is not coming. */
export function describeLastRepair({ goal, lastRepair }: GoalReport, call = CALL): Block[] {
  if (goal.status !== "in_review") return [];
  if (lastRepair?.status === "done" && lastRepair.noChange !== undefined)
    return [
      heading("The last repair found nothing to change"),
      { quote: lastRepair.noChange, limit: 1000 },
    ];
  if (lastRepair?.status !== "failed") return [];
  return [
    heading("The last repair failed"),
    { quote: lastRepair.reason ?? "", limit: 500 },
    line("To try again, comment ", { code: `${call} retry` }, "."),
  ];
}

export function describeConversation({ goal, lastMessage }: GoalReport): Block[] {
  if (goal.continuedBy !== undefined)
    return [line("The work goes on as goal ", { code: goal.continuedBy }, ".")];
  if (lastMessage === undefined) return [];
  const readers = words(describeReaders(lastMessage), 400);
  return [line("The last message, from ", words(lastMessage.from, 100), ": ", readers, ".")];
}

/** The id of the approval that a hold waits for. */
export function approvalOf({ next }: Hold): string | undefined {
  return /^downbeat approve (\S+)$/.exec(next)?.[1];
}

export function describeHold(hold: Hold, call = CALL): Block[] {
  const { detail } = hold;
  const text = detail.includes("\n") ? { verbatim: detail } : { quote: detail };
  return [heading("Held"), { ...text, limit: 2000 }, ...adviceOn(hold, call)];
}

function adviceOn(hold: Hold, call: string): Block[] {
  const command = (text: string): Span => ({ code: `${call} ${text}` });
  const id = approvalOf(hold);
  if (id !== undefined)
    return [line("Comment ", command(`approve ${id}`), ", or ", command(`deny ${id}`), ".")];
  if (hold.reason === "merge_queue") return [];
  if (/^downbeat retry \S+$/.test(hold.next))
    return [line("Once that is mended, comment ", command("retry"), ".")];
  if (hold.reason === "needs_human")
    return [line("Answer with a comment: ", command("<your answer>"), ".")];
  return [line("An operator can clear it with:"), { verbatim: hold.next, limit: 500 }];
}

/** What became of the thread's texts and pictures. */
function describeIntake({ goal, issue }: GoalReport): Block[] {
  const { omitted = 0, unseen, standalone } = issue ?? {};
  const lacking = standalone ? "outside the org's operators" : "without write permission";
  const lowTrust =
    `This goal is low-trust, as is any whose ${standalone ? "thread" : "issue"} is by someone ${lacking}. ` +
    "Its agents get no secrets and no network, and its result needs an approval.";
  return [
    ...(goal.trust === "low" ? [line(lowTrust)] : []),
    ...(omitted > 0 ? [line(`Left out: ${plural(omitted, "comment")} by people ${lacking}.`)] : []),
    ...(unseen
      ? [line("Its agents do not see every picture. ", words(unseen.join(" "), 2000))]
      : []),
  ];
}

/** Why a command was not carried out, or the question that it leaves. */
export function describeReply({ reason, choices }: Reply, call = CALL): Block[] {
  if (choices === undefined)
    return [line("Downbeat did not do that."), { quote: reason, limit: 2000 }];
  const commands = choices
    .slice(0, CHOICES_NAMED)
    .flatMap(({ command }, at) => [at === 0 ? "" : ", ", { code: `${call} ${command}` }]);
  const rest = choices.length > CHOICES_NAMED ? ", and so on." : ".";
  return [line(words(reason, 500)), line("Comment one of: ", ...commands.slice(1), rest)];
}
