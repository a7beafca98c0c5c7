import type { Beat } from "../../ledger/rows/beat.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { Review } from "../../protocol/brief.ts";
import type { IntegrateResult } from "../../protocol/results.ts";
import type { GoalDraft } from "../goal/draft.ts";
import type { Decision } from "../goal/lifecycle.ts";
import { childrenOf, taskOf } from "../goal/state.ts";
import { reject } from "../goal/transitions.ts";
import { recollectSummary } from "../memory/records.ts";
import { afterIntegrate, delegationOf, reviewDue, teamBaseOf } from "../planning/delegate.ts";
import {
  scenarioProblems,
  tellingLabel,
  tellingObligations,
  withoutScenarios,
  withScenarios,
} from "../planning/revise.ts";
import { inForce, knownTexts, readScenarios, storeScenarios } from "../verification/scenarios.ts";
import { stripCopies } from "../verification/secrecy.ts";
import { agentJob } from "./brief.ts";
import { headline } from "./failure.ts";
import type { BeatHandler } from "./handler.ts";

export const integrate: BeatHandler<"integrate"> = {
  workspace: "env",
  isEmployeesWork: true,
  async claim(context) {
    const { state, task } = context;
    const review = reviewDue(state, task);
    const scenarios = review && (await inForce(state.command.ports.blobs, task.delegation));
    const spec = await agentJob(context, "integrate", state.goal.tip, { scenarios });
    return { ...spec, review, job: { ...spec.job, base: teamBaseOf(state, task) } };
  },
  outcomes: {
    integrated: (draft, task, { result }, { review }: Beat) =>
      review
        ? afterReview(draft, task, result, review)
        : afterIntegrate(draft, task, { ...result, revision: undefined }),
    failed: (_, task, { reason }, beat) =>
      reject(task, beat.review ? headline(reason, beat) : reason),
  },
  // No word is kept of a manager who has seen the hidden scenarios.
  recollect: (draft, task, { review }) =>
    review ? "weighed a person's message." : recollectSummary(draft, task),
};

/** The manager has read new messages beside its scenarios, and may have changed those. */
async function afterReview(
  draft: GoalDraft,
  manager: Task,
  result: IntegrateResult,
  review: Review,
): Promise<Decision> {
  const decision = await revise(draft, manager, result, review);
  if (decision.event?.type !== "work.rejected") return decision;
  // A refused answer is none, so the messages stay unread and the manager is asked again.
  return { ...decision, task: { ...decision.task, heard: taskOf(draft, manager.id).heard } };
}

async function revise(
  draft: GoalDraft,
  manager: Task,
  result: IntegrateResult,
  review: Review,
): Promise<Decision> {
  const { blobs } = draft.command.ports;
  const { revision = {}, tasks = [], reassign = [] } = result;
  const delegation = delegationOf(manager);
  const earlier = await readScenarios(blobs, delegation);
  const all = [...earlier, ...(revision.scenarios ?? [])];
  const strip = stripCopies(all, await knownTexts(blobs, draft, manager));
  const labels = [...childrenOf(draft, manager), ...tasks].map(({ label }) => label);
  const problems = [
    ...tellingLabel(tasks, strip),
    ...tellingObligations(reassign, strip),
    ...scenarioProblems(revision, earlier, labels),
  ];
  if (problems.length > 0) return reject(manager, `The plan was refused: ${problems.join("; ")}.`);

  const revised = withScenarios(delegation, await storeScenarios(blobs, manager.id, all), revision);
  return afterIntegrate(draft, manager, withoutScenarios(result, strip), { review, revised });
}
