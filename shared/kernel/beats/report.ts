import { type Beat, Beats } from "../../ledger/rows/beat.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { LandOutcome } from "../../protocol/landing.ts";
import type { Handover, Outcome, Report } from "../../protocol/runner.ts";
import { widenPauses } from "../budgets/provider-pause.ts";
import { meterHold } from "../budgets/shortage.ts";
import { readerOf } from "../core/ports.ts";
import type { Reach } from "../core/reach.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { policyOf } from "../goal/beat-kinds.ts";
import { applyDecision } from "../goal/change.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { block, fault } from "../goal/faults.ts";
import { providerRefusal } from "../goal/hold-texts.ts";
import type { Decision, Kernel } from "../goal/lifecycle.ts";
import { taskOf } from "../goal/state.ts";
import { advance, hold } from "../goal/transitions.ts";
import { tellOtherGoals } from "../landing/after-land.ts";
import { closeBeat } from "../leases/close.ts";
import { underLease } from "../leases/lease.ts";
import { keepRedOutputs } from "../leases/red-output.ts";
import { beatToken } from "../leases/tokens.ts";
import { markHeard } from "../messages/unread.ts";
import { noteFlakes } from "../verification/flakes.ts";
import { afterAgent } from "./after-agent.ts";
import type { OutcomeHandler, OutcomeHandlers } from "./handler.ts";
import { HANDLERS } from "./handlers.ts";
import { recordResult } from "./record.ts";
import { handRunnerOn } from "./succession.ts";

/** The pause may be over and another call probing, which must not make this task spin. */
const AFTER_LIMIT_MS = 2000;

const ANY_BEATS: OutcomeHandlers = {
  faulted: (draft, task, { reason }) => fault(draft, task, reason),
  blocked: (draft, task, { by, reason }) => block(draft, task, by, reason),
  interrupted: (_, task) => ({
    task: advance(task, task.step),
    event: { type: "beat.interrupted", message: `${task.step} was interrupted` },
  }),
};

/** One commit records the result, frees the slots, settles the money and readies the next step. */
export async function reportBeat(
  kernel: Kernel,
  id: string,
  report: Report,
  reach: Reach,
): Promise<Handover | Refusal> {
  const { outcome, diff, document, leftOut, heard, staysOn } = report;
  await keepRedOutputs(kernel, id, outcome);
  const landing = LandOutcome.safeParse(outcome).data;
  if (landing !== undefined) await tellOtherGoals(kernel, id, landing);
  const result = await underLease(kernel, id, async (draft, _task, beat) => {
    // The table's own type pairs each handler with its outcome.
    const handle = { ...ANY_BEATS, ...HANDLERS[beat.kind].outcomes }[outcome.kind] as
      | OutcomeHandler<Outcome["kind"]>
      | undefined;
    if (handle === undefined)
      return refuse("invalid", `A ${beat.kind} beat cannot end as "${outcome.kind}".`);
    const task = await closeBeat(draft, beat, { outcome: outcome.kind, reported: true });
    await noteFlakes(draft, beat, outcome);
    const decision =
      (await overrule(draft, task, beat, outcome)) ??
      (await handle(draft, withHeard(draft, task, beat, outcome, heard), outcome, beat));
    // The count is of faults in a row.
    const broke = decision.task.faults > task.faults || outcome.kind === "interrupted";
    await applyDecision(
      draft,
      broke ? decision : { ...decision, task: { ...decision.task, faults: 0 } },
    );
    await recordResult(draft, id, report, task, decision);
    if (diff !== undefined) await keepDiff(draft, beat, diff);
    if (document !== undefined)
      await draft.move({ ...taskOf(draft, beat.task), document: await draft.putBlob(document) });
    if (leftOut !== undefined) await draft.move({ ...taskOf(draft, beat.task), leftOut });
    if (beat.meter.stop === undefined) await afterAgent(draft, beat, outcome, decision);
    if (staysOn) await handRunnerOn(draft, beat, outcome, reach);
    return undefined;
  });
  if (!isRefusal(result) && !staysOn) return {};
  // A repeat of the report that ended the beat is answered as the first was, and changes nothing.
  const reader = readerOf(kernel);
  const { end, successor } = (await reader.get(Beats, id)) ?? {};
  if (isRefusal(result) && !end?.reported) return result;
  const next = successor === undefined ? undefined : await reader.get(Beats, successor);
  return { next: next && beatToken(next, "claim") };
}

/** A manager that was not shown its scenarios must weigh a message again, beside those. */
function withHeard(draft: GoalDraft, task: Task, beat: Beat, outcome: Outcome, heard = 0): Task {
  const isAuthors = ["worked", "planned"].includes(outcome.kind);
  const hasRead = isAuthors || (outcome.kind === "integrated" && beat.review !== undefined);
  const read = Math.min(heard, draft.goal.messages ?? 0);
  return hasRead && read > 0 ? markHeard(task, draft, read) : task;
}

/** What the gateway saw of the beat's calls comes before the runner's word. */
async function overrule(
  draft: GoalDraft,
  task: Task,
  beat: Beat,
  outcome: Outcome,
): Promise<Decision | undefined> {
  const { meter } = beat;
  if (policyOf(task).diagnostic) return undefined;
  // An agent that was refused a call may still claim success, and is not believed. A landing has no
  // agent, and what git has done stands.
  const stopped = LandOutcome.safeParse(outcome).success
    ? undefined
    : meterHold(task, meter, draft);
  if (stopped !== undefined) return { task: hold(task, stopped, draft.now) };

  const { stop, trouble } = meter;
  const hasBroken = outcome.kind === "failed" || outcome.kind === "faulted";
  if (stop?.kind === "paused" || (hasBroken && trouble?.limited))
    return await awaitProvider(draft, task, beat);
  // The failure is the agent's own only if the provider was well.
  if (outcome.kind !== "failed" || trouble === undefined) return undefined;
  return trouble.needsPerson
    ? { task: hold(task, providerRefusal(task, trouble), draft.now) }
    : fault(draft, task, trouble.detail);
}

/** Neither an attempt nor a fault. The rules keep all work back until the pause ends. */
async function awaitProvider(draft: GoalDraft, task: Task, beat: Beat): Promise<Decision> {
  draft.org = { ...draft.org, pauses: widenPauses(draft.command, draft.org, beat) };
  await draft.command.oweAnew({ kind: "review-goals" });
  const event = { type: "beat.delayed", message: "the model provider's limit is reached" } as const;
  return { task: { ...advance(task, task.step), notBefore: draft.now + AFTER_LIMIT_MS }, event };
}

async function keepDiff(draft: GoalDraft, beat: Beat, diff: string): Promise<void> {
  const owner = taskOf(draft, beat.kind === "land" ? draft.goal.id : beat.task);
  await draft.move({ ...owner, diff: await draft.putBlob(diff) });
}
