import { beatId } from "../../ledger/ids.ts";
import { type Beat, Beats } from "../../ledger/rows/beat.ts";
import { OwedWork, owedId } from "../../ledger/rows/owed.ts";
import { Slots } from "../../ledger/rows/slot.ts";
import type { OpenTask, Task } from "../../ledger/rows/task.ts";
import { subtract, unite } from "../../protocol/done.ts";
import { toMicros } from "../../protocol/money.ts";
import { ORG } from "../../protocol/names.ts";
import { CODE_DONE, doneFor } from "../../roles/roles.ts";
import { claimBaseline } from "../baseline/share.ts";
import { lendCompute } from "../budgets/charge.ts";
import { firstPiece } from "../budgets/compute.ts";
import { openMeter } from "../budgets/meter.ts";
import { isRefusal } from "../core/refusal.ts";
import { policyOf } from "../goal/beat-kinds.ts";
import { isDueToBeCancelled } from "../goal/cascade.ts";
import { changeGoal, nextMove } from "../goal/change.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { capHold } from "../goal/hold-texts.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { balanceIn } from "../goal/state.ts";
import { isBaseline, isBuilding, isLanding, isOpen } from "../goal/task.ts";
import { end, hold } from "../goal/transitions.ts";
import { mayNeedTests } from "../landing/batch.ts";
import { takeBranchTurn } from "../landing/branch-queue.ts";
import { closeStandby } from "../leases/standby.ts";
import { freeIn, tightest } from "../org/accounts.ts";
import { roleOf } from "../org/org.ts";
import { CLAIM_WAIT_MS } from "./launch.ts";
import { avoidOverlap } from "./overlap.ts";
import { belongsInQueue } from "./rules.ts";
import { findSlots, type SlotChoice } from "./slots.ts";
import { standbyFor } from "./standby.ts";

/** Enough to reach back past a run of beats that all died before they pushed anything. */
const REMEMBERED_WORK_BEATS = 50;

/** A standby that has started asks for its beat every few seconds. */
const STANDBY_CLAIM_MS = 60_000;

export type Start =
  | { kind: "started"; beat: string }
  /** `waiting` is for a beat of another goal, whose end brings a dispatch. */
  | { kind: "needless" | "skipped" | "waiting" };

/** Takes the slots, records the beat and owes its launch, if the task is still queued. */
export async function startBeat(kernel: Kernel, id: string): Promise<Start> {
  const start = await changeGoal(kernel, id, async (draft): Promise<Start> => {
    const asked = draft.tasks.get(id);
    if (asked?.pool === undefined || isDueToBeCancelled(asked, draft)) return { kind: "skipped" };
    // Rules that are due go first, since they may cancel it, or take it out of the queue.
    if (nextMove(kernel, draft) !== undefined) return { kind: "needless" };
    const filled = await draft.command.all(Slots);
    const slotsFor = (task: Task): SlotChoice | undefined =>
      belongsInQueue(task, draft)
        ? findSlots(task.pool ?? "", { org: draft.org, now: draft.now, task }, filled)
        : undefined;
    const chosen = avoidOverlap(draft, asked, (other) => slotsFor(other) !== undefined);
    const choice = slotsFor(chosen);
    if (choice === undefined || (await isLastRunnerStopping(draft, chosen)))
      return { kind: "skipped" };

    return await beginBeat(draft, chosen, choice);
  });
  return isRefusal(start) ? { kind: "skipped" } : start;
}

/** Gives a queued task its next beat, in a seat that is free. */
export async function beginBeat(
  draft: GoalDraft,
  queued: Task,
  choice: SlotChoice,
): Promise<Start> {
  if (!isOpen(queued)) return { kind: "skipped" };
  const beat = beatId(queued.id, queued.epoch + 1);
  const task = await takeBranchTurn(draft, queued, beat);
  if (task === undefined) return { kind: "waiting" };
  const baseline = isBaseline(task) ? await claimBaseline(draft, beat) : undefined;
  if (baseline === "running") return { kind: "waiting" };
  if (baseline === "passed") {
    await draft.move(end(task, "done", "there is nothing new to run on the base commit"));
    return { kind: "needless" };
  }
  const meter = await fundBeat(draft, task, choice);
  if (meter === undefined) return { kind: "needless" };
  const standby = choice.inherited ? undefined : await standbyFor(draft, task);
  const inherited = standby ? { runner: standby.id, standby: true as const } : choice.inherited;
  const expiresAt = draft.now + (standby?.runner ? STANDBY_CLAIM_MS : CLAIM_WAIT_MS);
  await recordBeat(draft, task, { id: beat, meter, expiresAt }, { ...choice, inherited });
  if (standby !== undefined) await closeStandby(draft, { ...standby, successor: beat });
  return { kind: "started", beat };
}

/** A fenced runner pushes a checkpoint as it stops, and its successor should start from that. */
async function isLastRunnerStopping({ command }: GoalDraft, task: Task): Promise<boolean> {
  if (!isBuilding(task) || task.epoch === 0) return false;
  const stop = await command.get(
    OwedWork,
    owedId({ kind: "stop", beat: beatId(task.id, task.epoch) }),
  );
  return stop?.tries === 0;
}

async function fundBeat(
  draft: GoalDraft,
  task: Task,
  { employee, inherited }: SlotChoice,
): Promise<Beat["meter"] | undefined> {
  const meter = openMeter(task, employee && roleOf(draft.org, employee), draft.org.config);
  const { usdPerHour } = draft.command.ports.launcher;
  if (!usdPerHour) return meter;
  const testsLanding =
    isLanding(task) && !inherited?.pushOnly && mayNeedTests({ state: draft, task });
  const compute = firstPiece(toMicros(usdPerHour), draft.org.config, testsLanding);
  // The runner's first minutes are set aside, or else the task is held.
  const balance = tightest(balanceIn(draft, undefined), balanceIn(draft, ORG));
  if (freeIn(balance) < compute.lent) {
    await draft.move(hold(task, capHold(balance, compute.lent, draft.now), draft.now));
    return undefined;
  }
  lendCompute(draft, compute.lent);
  return { ...meter, compute };
}

async function recordBeat(
  draft: GoalDraft,
  task: OpenTask,
  { id, meter, expiresAt }: Pick<Beat, "id" | "meter" | "expiresAt">,
  { employee, slots, inherited }: SlotChoice,
): Promise<void> {
  const { command, now } = draft;
  const beat: Beat = {
    id,
    task: task.id,
    kind: task.step,
    employee: employee?.name,
    slots,
    seed: command.ports.random.text(40),
    createdAt: now,
    expiresAt,
    inherited,
    meter,
  };
  command.put(Beats, beat);
  for (const slot of slots) command.put(Slots, { id: slot, beat: id });
  if (inherited === undefined) command.owe({ kind: "launch", beat: id });

  const isWork = isBuilding(task);
  // Whoever takes a task that was for any engineer brings their role's own demands to it.
  const taker =
    isWork && task.assignee === undefined && employee ? doneFor(roleOf(draft.org, employee)) : [];
  await draft.move({
    ...task,
    obligations: unite(task.obligations, subtract(taker, CODE_DONE)),
    status: task.status === "ready" ? "working" : task.status,
    pool: undefined,
    epoch: task.epoch + 1,
    startedAt: task.startedAt ?? now,
    beat: id,
    ranAs: undefined,
    assignee: policyOf(task).assignsTask ? employee?.name : task.assignee,
    workBeats: isWork ? [id, ...task.workBeats].slice(0, REMEMBERED_WORK_BEATS) : task.workBeats,
    workTips: isWork
      ? [...new Set([draft.goal.tip, ...(task.workTips ?? [])])].slice(0, REMEMBERED_WORK_BEATS)
      : task.workTips,
  });
  const who = employee ? ` by ${employee.name}` : "";
  const attempt = isWork && task.attempt > 1 ? `, attempt ${task.attempt}` : "";
  draft.emit("beat.started", task, `${task.step}${who}${attempt}`);
}
