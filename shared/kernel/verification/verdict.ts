import type { Task } from "../../ledger/rows/task.ts";
import type { Scenario } from "../../protocol/brief.ts";
import { describeFlag, isBelowFloor, type Verdict } from "../../protocol/evidence.ts";
import type { JudgeResult } from "../../protocol/results.ts";
import type { OutcomeOf } from "../../protocol/runner.ts";
import { isGreen } from "../../protocol/suite.ts";
import type { Hold } from "../../protocol/task.ts";
import { clip, firstLine } from "../../protocol/text.ts";
import { brokenContract, faultyScenario } from "../goal/hold-texts.ts";
import type { GoalState } from "../goal/state.ts";
import { thresholdOf } from "../org/harness/rules.ts";
import { isContractBroken } from "./contract.ts";
import { withVotes } from "./edits.ts";
import { issuesToKeep } from "./issues.ts";
import { hiddenTexts, type Strip, stripQuotations } from "./secrecy.ts";
import {
  describeRedRun,
  hasPassed,
  isMonitored,
  mutationFor,
  needsJudge,
  skippedChecks,
  summariseRun,
  verifyingSuite,
} from "./suite.ts";

const MAX_SUMMARY_CHARACTERS = 1000;
const MAX_NOTE_CHARACTERS = 20_000;

type Evidence = OutcomeOf<"verified">;

/** With an objection, which is the repair note, the change does not pass. */
interface Conclusion {
  result?: JudgeResult;
  objection?: string;
}

/** Exit codes decide first. The judge can turn green work down, and can never pass red work. */
export function weighEvidence(
  state: GoalState,
  task: Task,
  evidence: Evidence,
  review: { scenarios: Scenario[]; known: string[] },
): Conclusion | { fault: string } | { hold: Hold } {
  if (evidence.commit !== task.change?.commit) {
    return { fault: "the runner verified another commit than the task's" };
  }
  if (isContractBroken(task)) return { hold: brokenContract(task) };

  if (evidence.flags?.some(({ asked }) => !asked)) return { objection: flagsIn(evidence) };
  const red = evidence.runs.find((run) => !isGreen(run));
  if (red !== undefined) return { objection: describeRedRun(red) };

  const weak = weakTestsIn(state, task, evidence);
  if (weak !== undefined) return { objection: weak };

  const missing = missingStep(state, task, evidence, review.scenarios);
  if (missing !== undefined)
    return { fault: `verification was incomplete: ${missing} did not run` };
  if (evidence.result === undefined) return { objection: redChecksIn(evidence) };

  const outputs = evidence.checks.flatMap(({ output }) => output.split("\n"));
  const strip = stripQuotations([...hiddenTexts(review.scenarios), ...outputs], review.known);
  const result = withoutSecrets(evidence.result, strip);

  const doubt = result.faultyScenario;
  if (doubt !== undefined && review.scenarios.some(({ id }) => id === doubt.id)) {
    return { hold: faultyScenario(task, doubt.id, doubt.reason) };
  }
  return {
    result,
    objection: objectionTo(result, evidence, thresholdOf(state.org.config, state.goal)),
  };
}

function missingStep(
  state: GoalState,
  task: Task,
  evidence: Evidence,
  scenarios: Scenario[],
): string | undefined {
  const { runs, checks, flags, mutation, result } = evidence;
  if (flags === undefined && isMonitored(state, task)) return "the integrity monitor";
  if (!hasPassed(state, task, verifyingSuite(state, task), runs)) return "the test command";
  // A probe that the base gives no steady answer to is left out.
  const skipped = scenarios.find(
    ({ id, check, probe }) =>
      check !== undefined && !probe && !checks.some(({ name }) => name === id),
  );
  if (skipped !== undefined) return `the check ${skipped.id}`;
  if (mutation === undefined && checks.every(isGreen) && mutationFor(state, task))
    return "mutation testing";
  return result === undefined && needsJudge(state, task) ? "the judge" : undefined;
}

function flagsIn({ flags = [], regraded = [] }: Evidence): string {
  const lines = [
    "The integrity monitor flagged edits that it did not declare.",
    "Do the task in a way that clears these:",
    ...flags.filter(({ asked }) => !asked).map((flag) => `- ${describeFlag(flag)}`),
    "If the task truly needs an edit, keep it, and list its file and why in `gradingEdits`.",
    ...regraded.filter((run) => !isGreen(run)).map((run) => describeRedRun(run, 4000)),
  ];
  return lines.join("\n");
}

function weakTestsIn(state: GoalState, task: Task, { mutation }: Evidence): string | undefined {
  const floor = mutationFor(state, task)?.floor ?? 0;
  if (mutation === undefined || !isBelowFloor(mutation, floor)) return undefined;
  const { killed, mutants, survivors } = mutation;
  const headline =
    `The tests caught ${killed} of ${mutants} faults that were put into the changed lines, and ` +
    `must catch ${Math.round(floor * 100)}%.\nAdd tests that would fail on these:`;
  return [headline, ...survivors].join("\n- ");
}

function withoutSecrets(result: JudgeResult, strip: Strip): JudgeResult {
  const { summary, issues, faultyScenario: doubt } = result;
  return {
    ...result,
    summary: strip(summary),
    issues: issues.map(strip),
    faultyScenario: doubt && { ...doubt, reason: strip(doubt.reason) },
  };
}

function redChecksIn({ checks }: Evidence): string | undefined {
  const names = checks.filter((check) => !isGreen(check)).map(({ name }) => name);
  return names.length > 0 ? `It failed hidden checks (${names.join(", ")}).` : undefined;
}

/** The repair note, if the change does not pass. */
function objectionTo(
  result: JudgeResult,
  evidence: Evidence,
  threshold: number,
): string | undefined {
  const red = redChecksIn(evidence);
  let headline: string;
  if (red !== undefined) headline = red;
  else if (!result.pass) headline = "The reviewer rejected it.";
  else if (result.score < threshold)
    headline = `It scored ${result.score}, and needs ${threshold}.`;
  else return undefined;
  const lines = [`${headline} ${result.summary}`, ...result.issues.map((issue) => `- ${issue}`)];
  return clip(lines.join("\n"), MAX_NOTE_CHARACTERS);
}

export function toVerdict(
  state: GoalState,
  task: Task,
  { commit, runs, checks, flags, size, mutation, opinions, regraded, testFiles }: Evidence,
  { result, objection, reviewer }: Conclusion & { reviewer: string },
): Verdict {
  return {
    commit,
    pass: objection === undefined,
    reviewer,
    score: result?.score,
    summary: clip(result?.summary ?? firstLine(objection ?? ""), MAX_SUMMARY_CHARACTERS),
    evidence: [
      ...runs.map(summariseRun),
      ...checks.map(({ name, exitCode }) => ({ name, exitCode })),
    ],
    regraded: regraded?.map(summariseRun),
    flags: flags && withVotes(flags, result),
    issues: objection === undefined ? issuesToKeep(task, result?.issues ?? []) : undefined,
    skippedChecks: skippedChecks(state, task),
    testFiles,
    size,
    mutation: mutation && { mutants: mutation.mutants, killed: mutation.killed },
    opinions,
  };
}
