import type { GoalReport } from "../../kernel/core/tracker.ts";
import {
  describeFlag,
  describeResult,
  describeTestFiles,
  type Evidence,
} from "../../protocol/evidence.ts";
import { formatUsd } from "../../protocol/money.ts";
import { clip, firstLine } from "../../protocol/text.ts";
import { GITHUB } from "../api.ts";
import { defuse, inline, prose, table } from "./markdown.ts";
import {
  describeConversation,
  describeEdits,
  describeHold,
  describeLastRepair,
  describeTasks,
} from "./status.ts";

// With the limits below, and every character escaped, a description stays within GitHub's 65,536.
const SUMMARY_CHARACTERS = 4000;
/** A check's summary has that limit in bytes, of which a character takes up to three. */
const EVIDENCE_CHARACTERS = 14_000;
const ISSUES_CHARACTERS = 5000;
const SKIPPED_CHARACTERS = 500;
const START = "<!-- downbeat:start -->";
const END = "<!-- downbeat:end -->";

export function pullTitle({ goal }: GoalReport): string {
  return defuse(clip(firstLine(goal.intent), 120)).trim() || `Goal ${goal.id}`;
}

export function describePull(report: GoalReport): string {
  const { goal, issue } = report;
  // The hold for a pull request that will not open is of no use to one that has.
  const hold = goal.pullRequest && goal.hold;
  const parts = [
    START,
    describeEdits(report),
    issue?.service === GITHUB.name && `Closes #${issue.number}`,
    prose(goal.summary ?? "", SUMMARY_CHARACTERS),
    describeTasks(report),
    describeLastRepair(report),
    describeConversation(report),
    hold && describeHold(hold),
    `### Evidence\n\n${describeEvidence(report)}`,
    "To have something changed, request changes in a review, or comment `/downbeat <request>`.",
    `<sub>Downbeat goal \`${goal.id}\` · ${formatUsd(goal.spentUsd)}</sub>`,
    END,
  ];
  return parts.filter(Boolean).join("\n\n");
}

/** What people have written around it stays. If they took our part out, it stays out. */
export function withOurPart(description: string, part: string): string {
  const start = description.indexOf(START);
  const end = description.indexOf(END, start);
  if (start === -1 || end === -1) return description;
  return description.slice(0, start) + part + description.slice(end + END.length);
}

/** A hidden check is only counted. Of a judge's words, only the flaws in passed work are given. */
export function describeEvidence({ goal, tasks }: GoalReport): string {
  const rows = [goal, ...tasks].flatMap(({ label, evidence }) =>
    evidence ? [[inline(label, 60), ...cellsOf(evidence)]] : [],
  );
  const skipped = goal.skippedChecks.join(", ");
  const issues = goal.issues.map(({ label, text }) => [inline(label, 60), inline(text, 500)]);
  const parts = [
    goal.judgeOnly && "**Judge only:** no tests check this work.",
    skipped &&
      `**Checks left out, since the base fails them:** ${inline(skipped, SKIPPED_CHARACTERS)}`,
    table(["Task", "Flaw that the judge listed"], issues, ISSUES_CHARACTERS),
    table(["Task", "Commit", "Commands", "Review"], rows, EVIDENCE_CHARACTERS),
  ];
  return parts.filter(Boolean).join("\n\n");
}

function cellsOf(evidence: Evidence): string[] {
  return [evidence.commit.slice(0, 10), commandsIn(evidence), reviewIn(evidence)];
}

function commandsIn({ commands }: Evidence): string {
  const open = commands.flatMap((ran) =>
    ran.command === undefined
      ? []
      : `${inline(ran.command, 80)}: ${inline(describeResult(ran), 300)}`,
  );
  const hidden = commands.length - open.length;
  return [...new Set(open), ...(hidden > 0 ? [`hidden checks: ${hidden} passed`] : [])].join(
    "<br>",
  );
}

function reviewIn({ verdict, flags, approvals }: Evidence): string {
  const { score, reviewer, testFiles, mutation } = verdict;
  const lines = [
    score === undefined ? "no judge" : `${inline(reviewer, 40)}, score ${score}`,
    ...(testFiles ? [`tests ${inline(describeTestFiles(testFiles), 300)}`] : []),
    ...(mutation ? [`${mutation.killed} of ${mutation.mutants} mutants killed`] : []),
    ...flags.slice(0, 5).map((flag) => `flagged: ${inline(describeFlag(flag), 150)}`),
    ...approvals.map(
      ({ kind, decider = "a person" }) => `${kind} approved by ${inline(decider, 100)}`,
    ),
  ];
  return lines.join("<br>");
}
