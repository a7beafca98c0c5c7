import type { Breakdown } from "../../shared/protocol/breakdown.ts";
import { describeLeftOut } from "../../shared/protocol/change.ts";
import { describeObligation } from "../../shared/protocol/done.ts";
import type { Estimate } from "../../shared/protocol/estimate.ts";
import { describeEdit, describeIssue, EDITS_TITLE } from "../../shared/protocol/evidence.ts";
import type { MessageView } from "../../shared/protocol/message.ts";
import { formatUsd } from "../../shared/protocol/money.ts";
import { describePicture, describeScreenshot } from "../../shared/protocol/pictures.ts";
import { publishedRef } from "../../shared/protocol/published.ts";
import {
  type Hold,
  hasEnded,
  type Origin,
  type Status,
  type TaskSummary,
  type TaskView,
} from "../../shared/protocol/task.ts";
import { clip, firstLine, plural } from "../../shared/protocol/text.ts";
import { type Colors, oneLine, plain } from "../output.ts";
import { renderBreakdown } from "./breakdown.ts";
import { renderEstimate } from "./estimate.ts";
import { renderEvidence, renderVerdict } from "./evidence.ts";
import { renderMessages } from "./messages.ts";
import { indented, paragraphs, table, titled } from "./table.ts";

const JUDGE_ONLY = "judge only: no tests check this work";

export function renderStatus(status: Status, colors: Colors): string {
  return toneOf(status, colors)(status);
}

export function toneOf(status: Status, colors: Colors): (text: string) => string {
  if (status === "done" || status === "in_review") return colors.green;
  if (status === "failed" || status === "cancelled") return colors.red;
  if (status === "held") return colors.yellow;
  return status === "waiting" || status === "ready" ? colors.dim : colors.cyan;
}

export function renderSpend(work: Pick<TaskView, "spentUsd" | "budgetUsd">): string {
  return `${formatUsd(work.spentUsd)} of ${formatUsd(work.budgetUsd)}`;
}

export function renderChildren(tasks: TaskSummary[], colors: Colors): string {
  const rows = tasks.map((task) => [
    colors.dim(task.id),
    oneLine(task.label),
    renderStatus(task.status, colors),
    oneLine(task.assignee ?? "-"),
    plural(task.attempts, "attempt"),
    formatUsd(task.spentUsd),
    ...(task.noChange === undefined ? [] : ["no change"]),
  ]);
  return table(rows, "  ");
}

export function renderHeadline(task: TaskView, colors: Colors): string {
  const isGoal = task.id === task.goal;
  const name = isGoal ? `Goal ${task.id}` : `Task ${task.id} (${oneLine(task.label)})`;
  const spend = isGoal ? renderSpend(task) : formatUsd(task.spentUsd);
  const parts = [
    colors.bold(name),
    renderStatus(task.status, colors),
    spend,
    task.judgeOnly && colors.yellow(JUDGE_ONLY),
    task.trust !== "standard" && colors.yellow(`trust: ${task.trust}`),
  ];
  return parts.filter(Boolean).join("  ");
}

export function renderHold(hold: Hold, colors: Colors): string {
  return `${plain(hold.detail)}\nNext: ${colors.bold(plain(hold.next))}`;
}

/** How a task stands, and what to do about it: the end of `run`. */
export function renderOutcome(task: TaskView, colors: Colors): string {
  return paragraphs(
    renderHeadline(task, colors),
    renderEdits(task, colors),
    renderChildren(task.tasks, colors),
    ["done", "in_review"].includes(task.status) && plain(task.document ?? task.summary ?? ""),
    renderNoChange(task, colors),
    renderReservations(task, colors),
    renderNextSteps(task, colors),
  );
}

/** With all the messages of its goal. */
export interface TaskDetails extends TaskView {
  messages: MessageView[];
  /** On a goal. */
  breakdown?: Breakdown;
  /** On an open goal that has spent nothing yet. */
  estimate?: Estimate;
}

export function renderDetails(task: TaskDetails, colors: Colors): string {
  const section = (title: string, body = ""): string => titled(title, plain(body), colors);
  return paragraphs(
    renderHeadline(task, colors),
    renderEdits(task, colors),
    indented(plain(task.intent).trim()),
    table(factsOf(task), "  "),
    listed("Pictures", task.attachments.map(describePicture), colors),
    ...(task.payloads ?? []).map(({ receivedAt, text }) =>
      section(`Payload of ${receivedAt} (untrusted)`, text),
    ),
    section("Criteria", task.criteria.map((criterion) => `- ${criterion}`).join("\n")),
    task.tasks.length > 0 && `${colors.bold("Tasks")}\n${renderChildren(task.tasks, colors)}`,
    renderPlan(task, colors),
    section("Summary", task.summary),
    renderNoChange(task, colors),
    section(task.outcome === "finding" ? "Finding" : "Document", task.document),
    task.evidence
      ? section("Evidence", renderEvidence(task.evidence))
      : section("Verdict", task.verdict && renderVerdict(task.verdict)),
    renderScreenshots(task, colors),
    renderReservations(task, colors),
    renderMessages(task.messages, colors),
    section("Notes", task.notes.join("\n\n")),
    task.breakdown && renderBreakdown(task.breakdown, colors),
    renderEstimate(task.id, task.estimate, colors),
    renderNextSteps(task, colors),
  );
}

function factsOf(task: TaskView): string[][] {
  return [
    ["repository", `${oneLine(task.repo)} at ${task.base.slice(0, 10)}`],
    ["assignee", oneLine(task.assignee ?? "any engineer")],
    ["attempts", String(task.attempts)],
    ["done when", oneLine(task.done.map(describeObligation).join("; ")) || "it is accepted"],
    ...(task.origin ? [["from", describeOrigin(task.origin, task.requester)]] : []),
    ...(task.continuedBy ? [["goes on as", task.continuedBy]] : []),
    ...(task.harness ? [["harness", task.harness]] : []),
    ...(task.computeUsd > 0 && task.traceId ? [["trace", task.traceId]] : []),
    ...(task.computeUsd > 0 ? [["Fargate time", formatUsd(task.computeUsd)]] : []),
    ...(task.running ? [["running", task.running]] : []),
    ...(task.dependsOn.length > 0
      ? [[task.continues ? "continues" : "depends on", task.dependsOn.join(", ")]]
      : []),
    ...(task.mergesInto ? [["merges into", oneLine(task.mergesInto)]] : []),
    ...(task.keptAt ? [["kept at", task.keptAt]] : []),
    ...(task.collectedAt ? [["collected", task.collectedAt.slice(0, 10)]] : []),
  ];
}

/** What whoever approves it agrees to. */
function renderPlan({ hold, tasks, plan }: TaskView, colors: Colors): string {
  if (hold?.reason !== "approval") return "";
  const labelOf = (id: string): string => tasks.find((one) => one.id === id)?.label ?? id;
  const parts = tasks
    .filter((one) => !hasEnded(one))
    .map(({ id, label, dependsOn }) => {
      const { intent = "", criteria = [] } = plan.find((one) => one.id === id) ?? {};
      const after = dependsOn.length > 0 ? `, after ${dependsOn.map(labelOf).join(", ")}` : "";
      const text = [intent.trim(), ...criteria.map((criterion) => `- ${criterion}`)].join("\n");
      return `${oneLine(label + after)}\n${indented(plain(text))}`;
    });
  return titled("Plan", parts.join("\n"), colors);
}

/** The refs that hold what it and its tasks wrote, and that has not landed. */
export function renderKept(task: TaskView): string {
  const rows = [task, ...task.tasks].flatMap(({ label, keptAt }) =>
    keptAt === undefined ? [] : [[oneLine(label), keptAt]],
  );
  return rows.length === 0 ? "" : `Any edits are kept at:\n${table(rows, "  ")}`;
}

/** These come first, since whoever merges the work may be the only person to see them. */
function renderEdits({ edits }: TaskView, colors: Colors): string {
  return listed(EDITS_TITLE, edits.map(describeEdit), colors);
}

function renderScreenshots({ id, screenshots }: TaskView, colors: Colors): string {
  const lines = screenshots.map((one) => describeScreenshot(one, id));
  return listed(
    `Screenshots (to save them: downbeat show ${id} --save-pictures DIR)`,
    lines,
    colors,
  );
}

function renderNoChange({ noChange = "" }: TaskView, colors: Colors): string {
  return titled("Nothing needs changing", plain(noChange), colors);
}

/** What a person should know before they merge work that has passed. */
function renderReservations({ issues, skippedChecks, leftOut }: TaskView, colors: Colors): string {
  return paragraphs(
    listed("Flaws that the judge listed", issues.map(describeIssue), colors),
    listed("Checks left out, since the base fails them", skippedChecks, colors),
    listed("Written, and left out of the change", leftOut.map(describeLeftOut), colors),
  );
}

function listed(title: string, items: string[], colors: Colors): string {
  return titled(title, items.map((item) => `- ${oneLine(item)}`).join("\n"), colors);
}

function describeOrigin({ kind, id }: Origin, requester: string | undefined): string {
  return oneLine(`${kind} ${id ?? ""} ${requester ? `(${requester})` : ""}`);
}

function renderNextSteps(task: TaskView, colors: Colors): string | undefined {
  if (task.hold !== undefined) {
    const isOver = task.hold.next === `downbeat cancel ${task.goal}`;
    return renderHold(task.hold, colors) + (isOver ? "" : `\nThen: downbeat resume ${task.goal}`);
  }
  if (task.experiment !== undefined) {
    const reason = task.reason === undefined ? "" : `Reason: ${plain(task.reason)}\n`;
    return `${reason}It is part of an experiment, and lands nothing: downbeat show ${task.experiment}`;
  }
  if (task.status === "failed" || task.status === "cancelled") return renderBadEnd(task);
  if (task.noChange !== undefined) return undefined;
  if (task.status === "done" && task.trust === "read_only" && task.outcome === "code") {
    return `It is read-only, so nothing was pushed. Read its change: downbeat diff ${task.id}`;
  }
  if (task.id !== task.goal) return undefined;
  if (task.pullRequest !== undefined) {
    const { url, merged } = task.pullRequest;
    return `${merged ? "Merged" : "Pull request"}: ${colors.bold(oneLine(url))}`;
  }
  if (task.mergesInto !== undefined && task.commit !== undefined) {
    return `Merged into ${colors.bold(oneLine(task.mergesInto))} as ${task.commit.slice(0, 10)}`;
  }
  if (task.branch === undefined) return undefined;
  return renderBranch(task, task.branch, colors);
}

function renderBranch(task: TaskView, branch: string, colors: Colors): string {
  const { ref, fetch } = publishedRef(branch, task);
  const toTake = [
    ...(fetch ? [["Fetch:", fetch]] : []),
    ["Review:", `git log -p ${task.base.slice(0, 10)}..${ref}`],
    ["Merge:", `git merge ${ref}`],
  ];
  const commands = [
    ...(task.isBranchDeleted ? [["Review:", `downbeat diff ${task.id}`]] : toTake),
    ["Follow up:", `downbeat tell ${task.id} "<what to change>"`],
  ];
  const fate = task.isBranchDeleted ? ", which was merged, and which `downbeat gc` deleted" : "";
  return `Published ${colors.bold(branch)}${fate}\n${table(commands, "  ")}`;
}

function renderBadEnd(task: TaskView): string {
  const failures = task.tasks
    .filter(({ status }) => status === "failed")
    .map(
      ({ label, reason = "" }) => `  ${oneLine(label)}: ${clip(oneLine(firstLine(reason)), 200)}`,
    );
  const landed = task.tasks.some(({ status }) => status === "done");
  const commands = [
    [
      "See why:",
      task.collectedAt ? `downbeat events --goal ${task.goal}` : `downbeat logs ${task.id}`,
    ],
    ...(landed ? [["What landed:", `downbeat diff ${task.id}`]] : []),
    task.cannotRetry === undefined
      ? ["Try again:", `downbeat retry ${task.id} && downbeat resume ${task.goal}`]
      : ["No retry:", oneLine(task.cannotRetry)],
  ];
  return [`Reason: ${plain(task.reason ?? "")}`, ...failures, table(commands, "  ")].join("\n");
}
