import type { ReviewedChild } from "../../shared/protocol/brief.ts";
import { describeResult } from "../../shared/protocol/evidence.ts";

export function section(title: string, parts: string[]): string {
  return parts.length === 0 ? "" : [`## ${title}`, ...parts].join("\n\n");
}

/** Wraps a text in a tag that the text itself cannot close. */
export function quoted(tag: string): (text: string) => string {
  return (text) => `<${tag}>\n${text.trimEnd().replaceAll(`</${tag}>`, `<\\/${tag}>`)}\n</${tag}>`;
}

export function list(title: string, items: string[]): string[] {
  return items.length === 0 ? [] : [[title, ...items].join("\n- ")];
}

export function describeChild(child: ReviewedChild): string {
  const { label, status, assignee, attempts, intent, summary, criteria = [], verdict } = child;
  const heading = `### ${label}: ${status} (with ${assignee ?? "nobody"}; attempts: ${attempts})`;
  return [
    heading,
    quoted("task")(intent),
    ...list("Acceptance criteria:", criteria),
    quoted("outcome")(summary),
    ...(verdict ? describeVerdict(verdict) : []),
  ].join("\n");
}

function describeVerdict(verdict: NonNullable<ReviewedChild["verdict"]>): string[] {
  const { pass, reviewer, score, summary, evidence } = verdict;
  const judged = score === undefined ? "with no judge" : `by ${reviewer}, with a score of ${score}`;
  return [
    `Its last verdict: ${pass ? "passed" : "rejected"} ${judged}.`,
    ...(summary === "" ? [] : [quoted("verdict")(summary)]),
    ...list(
      "What ran:",
      evidence.map((run) => `${run.name}: ${describeResult(run)}`),
    ),
  ];
}
