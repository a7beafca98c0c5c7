import type { Beat } from "../../ledger/rows/beat.ts";
import type { Goal } from "../../ledger/rows/goal.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { Config } from "../../protocol/config.ts";
import { describeFlag } from "../../protocol/evidence.ts";
import { MAX_PICTURES } from "../../protocol/pictures.ts";
import type { JobOf, OutcomeOf } from "../../protocol/runner.ts";
import { type Judging, SENSITIVE_PATHS } from "../../protocol/verification.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { fault } from "../goal/faults.ts";
import type { Decision } from "../goal/lifecycle.ts";
import { changeOf } from "../goal/state.ts";
import { advance, hold, joinLandingQueue, reject } from "../goal/transitions.ts";
import { commitOf } from "../landing/message.ts";
import { thresholdOf } from "../org/harness/rules.ts";
import { otherJudgesOf } from "../org/models-in-use.ts";
import { afterRedGate } from "../planning/delegate.ts";
import { countVerification } from "../stats/count.ts";
import { monitoringOf } from "../verification/edits.ts";
import { flakyOnBaseline } from "../verification/flakes.ts";
import { issuesWithin } from "../verification/issues.ts";
import { noChangeOf } from "../verification/no-change.ts";
import { knownTexts, scenariosFor } from "../verification/scenarios.ts";
import { screenshotsWithin, withScreenshots } from "../verification/screenshots.ts";
import {
  facesHooks,
  isMonitored,
  mutationFor,
  skippedChecks,
  verifyingSuite,
} from "../verification/suite.ts";
import { toVerdict, weighEvidence } from "../verification/verdict.ts";
import { gateTermsOf, isWholeGoal, subjectOf } from "../verification/whole-goal.ts";
import { agentSpec } from "./brief.ts";
import { suiteCommands } from "./commands.ts";
import { faultForWantOf } from "./failure.ts";
import type { BeatHandler, ClaimContext, JobSpec } from "./handler.ts";

type VerifyJob = JobOf<"verify">;

export const verify: BeatHandler<"verify"> = {
  workspace: "all",
  isEmployeesWork: true,
  claim,
  outcomes: { verified: afterVerify, failed: faultForWantOf("verdict") },
  // No word of a judge's is kept, since it knows the hidden scenarios.
  recollect: (_, { verdict }) =>
    verdict ? `${verdict.pass ? "passed" : "rejected"} it.` : "gave no verdict.",
};

async function claim(context: ClaimContext): Promise<JobSpec<"verify">> {
  const { state, agentConfig } = context;
  const gateTerms = gateTermsFor(context);
  const task = subjectOf(state, context.task, gateTerms !== undefined);
  const job = await verifyJob({ ...context, task });
  const { cheapModel, panel = [], agentic } = job.judging;
  const otherJudges = [cheapModel ?? [], panel].flat();
  const hasChecks = job.scenarios.some(({ check }) => check !== undefined);
  return {
    job,
    gateTerms,
    ...suiteCommands(state, task, verifyingSuite(state, task), hasChecks),
    knownFlaky: await flakyOnBaseline(state),
    models: agentConfig && otherJudges,
    // Each agentic judge may be asked twice.
    runs: {
      agents: (1 + otherJudges.length) * (agentic ? 2 : 1),
      suites: 5 + (job.mutation?.mutants ?? 0),
    },
  };
}

/** A repeated claim keeps the first one's, since the runner may go by either reply. */
function gateTermsFor({ state, task, beat }: ClaimContext): string | undefined {
  if (beat.claim !== undefined) return beat.gateTerms;
  return isWholeGoal(state, task) ? gateTermsOf(state) : undefined;
}

async function verifyJob(context: ClaimContext): Promise<VerifyJob> {
  const { state, task, agentConfig } = context;
  const { config } = state.org;
  const { riskTiers } = config.oversight;
  const scenarios = await scenariosFor(state.command.ports.blobs, state, task);
  const facts = {
    scenarios,
    issues: issuesWithin(state, task),
    noChange: noChangeOf(state, task),
    isWholeGoal: task.isWhole,
  };
  const shown = screenshotsWithin(state, task).filter(({ by }) => by === "author");
  return {
    kind: "verify",
    ...changeOf(task),
    agent: agentConfig && (await agentSpec(context, "judge", facts)),
    scenarios,
    screenshots: shown.length > 0 ? shown.slice(-MAX_PICTURES) : undefined,
    integrity: isMonitored(state, task) ? monitoringOf(state, task) : undefined,
    // Measured even while the tiers are off, so that turning them on holds what is verified too.
    sensitivePaths: riskTiers ? riskTiers.paths : SENSITIVE_PATHS,
    mutation: mutationFor(state, task),
    judging: judgingBy(agentConfig?.config ?? config, state.goal),
    publishedAs: facesHooks(state, task)
      ? await commitOf(state.command.ports, state, task)
      : undefined,
    isUnsteady: task.unsteady === true,
    skippedChecks: task.parent === undefined || task.isWhole ? skippedChecks(state, task) : [],
  };
}

function judgingBy(config: Config, goal: Goal): Judging {
  const agentic = config.verification.agenticJudge;
  return { threshold: thresholdOf(config, goal), ...otherJudgesOf(config), agentic };
}

async function afterVerify(
  draft: GoalDraft,
  before: Task,
  evidence: OutcomeOf<"verified">,
  beat: Beat,
): Promise<Decision> {
  countVerification(draft, evidence);
  const { blobs } = draft.command.ports;
  const reviewer = beat.employee ?? "";
  const subject = subjectOf(draft, before, beat.gateTerms !== undefined);
  const scenarios = await scenariosFor(blobs, draft, subject);
  const known = await knownTexts(blobs, draft, before);
  const finding = weighEvidence(draft, subject, evidence, { scenarios, known });
  if ("fault" in finding) return afterIncomplete(draft, before, beat, finding.fault);
  if ("hold" in finding) return { task: hold(before, finding.hold, draft.now) };

  const { result, objection } = finding;
  const task = {
    ...withScreenshots(before, "judge", evidence.screenshots),
    verdict: toVerdict(draft, subject, evidence, { ...finding, reviewer }),
    gateTerms: beat.gateTerms,
    unsteady: before.unsteady || evidence.runs.some((run) => run.unsteady) || undefined,
  };
  if (objection === undefined) {
    const message = result
      ? `passed by ${reviewer}, with a score of ${result.score}`
      : "its commands are green";
    const detail = result && `${message}\n${task.verdict.summary}`;
    const event = { type: "work.verified", message, detail } as const;
    return { task: joinLandingQueue(task, draft), event };
  }
  if (task.delegation) return afterRedGate(draft, task, objection);
  const flagged = (evidence.flags ?? [])
    .filter(({ asked }) => !asked)
    .map(describeFlag)
    .join("; ");
  if (!flagged) return reject(task, objection);
  const event = { type: "work.flagged", message: flagged } as const;
  return { ...reject(withReminder(draft, task), objection), event };
}

/** A runner is not at fault for leaving out what its goal came to ask after the claim. */
function afterIncomplete(draft: GoalDraft, task: Task, beat: Beat, cause: string): Decision {
  if (beat.gateTerms === undefined || beat.gateTerms === gateTermsOf(draft))
    return fault(draft, task, cause);
  const message = "verify runs again, since what its goal asks has changed";
  return { task: advance(task, "verify"), event: { type: "beat.interrupted", message } };
}

/** An author cannot know all that the monitor will flag, so the first such return is free. */
function withReminder({ goal }: GoalDraft, task: Task): Task {
  if (task.reminded || goal.replay?.ablation === "no-repair") return task;
  return { ...task, reminded: true, lastAttempt: task.lastAttempt + 1 };
}
