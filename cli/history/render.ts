import { clip, clipMiddle, plural } from "../../shared/protocol/text.ts";
import { type Colors, oneLine, plain } from "../output.ts";
import { indented, paragraphs, textTable } from "../render/table.ts";
import { isAsItShouldBe, OUTCOMES, type Outcome } from "./outcome.ts";
import type { HistoryReport, Replayed, ReplayTerms } from "./replay.ts";

const WHY_CHARACTERS = 1200;
const SUBJECT_CHARACTERS = 72;

export const ASSUMED =
  "No model was called. It is assumed that the author declares every edit to old tests, and that " +
  "the judge accepts those and passes the change.";

const SETTINGS = {
  none: "detected, since there is no org here",
  local: "the org's",
  deployed: "the deployed org's, on this machine",
};

export function renderBeginning(terms: ReplayTerms, count: number, colors: Colors): string {
  const { repo, org, commands, landing, sandbox } = terms;
  const facts = [
    ["settings", SETTINGS[org]],
    ["setup", commands.setup ?? "none"],
    ["tests", commands.test ?? "none"],
    ...(commands.checks ?? []).map((check) => ["check", check]),
    ["landing", landing],
    ["sandbox", sandbox],
  ];
  const title = `Replaying ${plural(count, "commit")} of ${oneLine(repo)}, oldest first`;
  return `${colors.bold(title)}\n${textTable(facts, "  ")}\n`;
}

export function commitLine(commit: string, subject: string, colors: Colors): string {
  return `${colors.dim(commit.slice(0, 10))}  ${clip(oneLine(subject), SUBJECT_CHARACTERS)}`;
}

/** `earlier` is the commit before it. A cause that stops them all is spelled out only once. */
export function renderReplayed(
  one: Replayed,
  earlier: Replayed | undefined,
  colors: Colors,
): string {
  const { outcome, why, mend, testsRun, acceptedEdits, skippedChecks } = one;
  const isRepeat =
    mend !== undefined && earlier?.mend === mend && headline(earlier) === headline(one);
  const remarks = [
    colorOf(outcome, colors)(OUTCOMES[outcome]),
    testsRun !== undefined && `${plural(testsRun, "test")} ran`,
    outcome === "landed" && testsRun === undefined && "number of tests unknown",
    `${Math.round(one.seconds)} s`,
  ];
  const details = [
    acceptedEdits.length > 0 && `Edits assumed to be accepted: ${acceptedEdits.join(", ")}`,
    skippedChecks.length > 0 && `Skipped, as its parent fails them: ${skippedChecks.join(", ")}`,
    isRepeat ? headline(one) : why && clipMiddle(why, WHY_CHARACTERS),
    !isRepeat && mend && `To mend it: ${mend}`,
  ];
  const body = [
    remarks.filter(Boolean).join(", "),
    ...details.flatMap((text) => (text ? indented(plain(text)) : [])),
  ];
  return indented(body.join("\n"));
}

/** How many commits had each outcome, in the order of `OUTCOMES`. */
export function tally(commits: Replayed[]): Partial<Record<Outcome, number>> {
  const counts = Object.keys(OUTCOMES).map(
    (name) => [name, commits.filter(({ outcome }) => outcome === name).length] as const,
  );
  return Object.fromEntries(counts.filter(([, count]) => count > 0));
}

export function renderSummary({ commits, interrupted }: HistoryReport, colors: Colors): string {
  const { landed = 0, ...others } = tally(commits);
  const rows = Object.entries(others).map(([name, count]) => [
    `${count}`,
    OUTCOMES[name as Outcome],
  ]);
  const title = `${landed} of ${plural(commits.length, "commit")} would have landed with no person.`;
  return paragraphs(
    `\n${colors.bold(interrupted ? `Interrupted. So far, ${title}` : title)}`,
    textTable(rows, "  "),
    ASSUMED,
  );
}

function headline({ why = "" }: Replayed): string {
  return why.split("\n")[0] ?? "";
}

function colorOf(outcome: Outcome, colors: Colors): (text: string) => string {
  if (outcome === "landed") return colors.green;
  return isAsItShouldBe(outcome) ? colors.yellow : colors.red;
}
