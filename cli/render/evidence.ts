import {
  describeFlag,
  describeResult,
  describeTestFiles,
  type Evidence,
  type RunSummary,
  type Verdict,
} from "../../shared/protocol/evidence.ts";
import { formatUsd } from "../../shared/protocol/money.ts";
import type { FlakyTest } from "../../shared/protocol/suite.ts";
import { plural } from "../../shared/protocol/text.ts";
import { textTable } from "./table.ts";

/** For work that has not landed. */
export function renderVerdict(verdict: Verdict): string {
  const commands = verdict.evidence.map((ran) => ["ran", describeRan(ran)]);
  const regraded = (verdict.regraded ?? []).map((ran) => ["regrade", describeRan(ran)]);
  return textTable([...verdictRows(verdict), ...commands, ...regraded, ...findingRows(verdict)]);
}

export function renderEvidence(evidence: Evidence): string {
  const { verdict, approvals, contract, costUsd } = evidence;
  const decisions = approvals.map(
    ({ id, kind, decider = "a person" }) => `${kind} by ${decider} (${id})`,
  );
  return textTable([
    ...commitRows(evidence),
    ...evidence.commands.map((ran) => [ran.step, describeRan(ran)]),
    ...verdictRows(verdict),
    ...findingRows(verdict),
    ["approvals", decisions.join(", ") || "none"],
    ...(contract ? [["contract", contract]] : []),
    ["cost", formatUsd(costUsd)],
  ]);
}

/** The other rows are of the first commit. Each repair has evidence of its own. */
function commitRows({ commit, target, head = commit, repairs = [] }: Evidence): string[][] {
  const place = target ? ` on ${target}` : "";
  const batch = head === commit ? "" : `, in a batch that ended at ${head.slice(0, 10)}`;
  if (repairs.length === 0) return [["commit", `${commit}${place}${batch}`]];
  const rows = repairs.map((one, at) => [
    "repair",
    `${one.commit}${at === repairs.length - 1 ? place : ""} (downbeat show ${one.task})`,
  ]);
  return [["commit", `${commit}, before ${plural(repairs.length, "repair")}`], ...rows];
}

export function renderFlaky(tests: FlakyTest[]): string {
  const rows = tests.map(({ repo, name, count, lastAt, lastBeat }) => [
    repo,
    name,
    plural(count, "time"),
    `last on ${lastAt.slice(0, 10)}, in ${lastBeat}`,
  ]);
  return textTable(rows) || "No test has been flaky.";
}

function describeRan(ran: RunSummary): string {
  return `${ran.name}${ran.command ? ` \`${ran.command}\`` : ""}: ${describeResult(ran)}`;
}

function verdictRows(verdict: Verdict): string[][] {
  const { pass, score, reviewer, commit, summary, givenOn, opinions = [] } = verdict;
  const by = score === undefined ? "with no review" : `by ${reviewer}, score ${score}`;
  const each = opinions.map((one) => `${one.model} ${one.pass ? "yes" : "no"} ${one.score}`);
  return [
    ["verdict", `${commit.slice(0, 10)} ${pass ? "passed" : "was rejected"} ${by}`],
    ...(summary ? [["", summary]] : []),
    ...(givenOn ? [["given on", `${givenOn}, which has the same tree`]] : []),
    ...(opinions.some(({ seat }) => seat !== "strong") ? [["judges", each.join(", ")]] : []),
  ];
}

function findingRows({ flags, testFiles, mutation }: Verdict): string[][] {
  const flagged = flags?.length === 0 ? ["none"] : (flags ?? []).map(describeFlag);
  return [
    ...flagged.map((text) => ["flags", text]),
    ...(testFiles ? [["tests", describeTestFiles(testFiles)]] : []),
    ...(mutation ? [["mutants", `${mutation.killed} of ${mutation.mutants} killed`]] : []),
  ];
}
