import type { Task } from "../../ledger/rows/task.ts";
import type { Scenario } from "../../protocol/brief.ts";
import type { JudgeResult } from "../../protocol/results.ts";
import { isGreen, type OutcomeOf } from "../../protocol/runner.ts";
import type { Verdict } from "../../protocol/task.ts";
import { clip, firstLine } from "../../protocol/text.ts";
import { joinLandingQueue } from "../landing/queue.ts";
import { fault } from "../leases/faults.ts";
import { afterRedGate } from "../planning/delegate.ts";
import { reject } from "../work/after-work.ts";
import type { Decision } from "../work/decision.ts";
import type { GoalState } from "../work/goal-state.ts";
import { faultyScenario } from "../work/holds.ts";
import { hold } from "../work/transitions.ts";
import { describeRedRun, needsJudge, testsPassed } from "./runs.ts";
import { hiddenTexts, type Strip, stripQuotations } from "./secrecy.ts";

const MAX_SUMMARY_CHARACTERS = 1000;
const MAX_NOTE_CHARACTERS = 20_000;

export interface Review {
  reviewer: string;
  scenarios: Scenario[];
  known: string[];
}

type Evidence = OutcomeOf<"verified">;

/** Exit codes decide first. The judge can turn green work down, and can never pass red work. */
export function afterVerify(
  state: GoalState,
  task: Task,
  evidence: Evidence,
  review: Review,
): Decision {
  if (evidence.commit !== task.change?.commit) {
    return fault(state, task, "the runner verified another commit than the task's");
  }
  const conclude = concluder(state, task, evidence, review.reviewer);
  const red = evidence.runs.find((run) => !isGreen(run));
  if (red !== undefined) return conclude({ objection: describeRedRun(red) });

  const missing = missingStep(state, task, evidence, review.scenarios);
  if (missing !== undefined)
    return fault(state, task, `verification was incomplete: ${missing} did not run`);
  if (evidence.result === undefined) return conclude({ objection: redChecksIn(evidence) });

  const outputs = evidence.checks.flatMap(({ output }) => output.split("\n"));
  const strip = stripQuotations([...hiddenTexts(review.scenarios), ...outputs], review.known);
  const result = withoutSecrets(evidence.result, strip);

  const doubt = result.faultyScenario;
  if (doubt !== undefined && review.scenarios.some(({ id }) => id === doubt.id)) {
    return { task: hold(task, faultyScenario(task, doubt.id, doubt.reason), state.now) };
  }
  return conclude({
    result,
    objection: objectionTo(result, evidence, state.org.config.passThreshold),
  });
}

function missingStep(
  state: GoalState,
  task: Task,
  { runs, checks, result }: Evidence,
  scenarios: Scenario[],
): string | undefined {
  if (!testsPassed(runs, task, state.repo)) return "the test command";
  const skipped = scenarios.find(
    ({ id, check }) => check !== undefined && !checks.some(({ name }) => name === id),
  );
  if (skipped !== undefined) return `the check ${skipped.id}`;
  return result === undefined && needsJudge(task, state.repo) ? "the judge" : undefined;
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

function concluder(
  state: GoalState,
  task: Task,
  { commit, runs, checks }: Evidence,
  reviewer: string,
): (finding: { result?: JudgeResult; objection?: string }) => Decision {
  return ({ result, objection }) => {
    const verdict: Verdict = {
      commit,
      pass: objection === undefined,
      reviewer,
      score: result?.score,
      summary: clip(result?.summary ?? firstLine(objection ?? ""), MAX_SUMMARY_CHARACTERS),
      evidence: [...runs, ...checks].map(({ name, exitCode }) => ({ name, exitCode })),
    };
    const judged = { ...task, verdict };
    if (objection !== undefined) {
      return task.delegation ? afterRedGate(state, judged, objection) : reject(judged, objection);
    }
    const message = result
      ? `passed by ${reviewer}, with a score of ${result.score}`
      : "its commands are green";
    return { task: joinLandingQueue(judged, state), event: { type: "work.verified", message } };
  };
}
