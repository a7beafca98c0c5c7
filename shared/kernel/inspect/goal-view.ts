import { type Beat, Beats } from "../../ledger/rows/beat.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { RunSummary } from "../../protocol/evidence.ts";
import { isRemoteUrl } from "../../protocol/hosts.ts";
import { toUsd } from "../../protocol/money.ts";
import type { GoalSummary } from "../../protocol/org.ts";
import { fitPayloads } from "../../protocol/payload.ts";
import {
  type BeatView,
  countDone,
  type Hold,
  type PlanEntry,
  type TaskSummary,
  type TaskView,
} from "../../protocol/task.ts";
import { clip, firstLine } from "../../protocol/text.ts";
import { traceIdOf } from "../../protocol/trace.ts";
import { pendingApproval } from "../approvals/gates.ts";
import { type Blobs, readerOf } from "../core/ports.ts";
import { getBlob, wholeText } from "../core/texts.ts";
import { nextMove } from "../goal/change.ts";
import { isBranchDeleted } from "../goal/deleted-branch.ts";
import { leftOutWithin } from "../goal/left-out.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { payloadsOf } from "../goal/payloads.ts";
import { beatRef, integrationRef, mergeBranchOf } from "../goal/refs.ts";
import { childrenOf, type GoalState, loadSteadyGoal, rootOf, subtreeOf } from "../goal/state.ts";
import {
  attemptsMade,
  endedBadly,
  isDiscarded,
  isFinal,
  isMoving,
  questionOf,
} from "../goal/task.ts";
import { whyNot as whyNotRetry } from "../intake/retry.ts";
import type { Org } from "../org/org.ts";
import { pushesNothing, trustOf } from "../trust/posture.ts";
import { editsWithin } from "../verification/edits.ts";
import { issuesWithin } from "../verification/issues.ts";
import { noChangeOf } from "../verification/no-change.ts";
import { screenshotsWithin } from "../verification/screenshots.ts";
import { allowsNoTests, skippedChecks } from "../verification/suite.ts";
import { evidenceOf } from "./evidence.ts";

const TITLE_CHARACTERS = 100;
const PAYLOAD_CHARACTERS = 50_000;

/** A goal with its live beats, whose spend is not in the goal's rows yet. */
export interface GoalSnapshot extends GoalState {
  live: Beat[];
  /** Whether a task is running or queued, or the rules have a move to make. */
  isActive: boolean;
  isBranchDeleted?: true;
}

export async function loadSnapshot(
  kernel: Kernel,
  id: string,
  org?: Org,
): Promise<GoalSnapshot | undefined> {
  const reader = readerOf(kernel);
  const state = await loadSteadyGoal(reader, id, kernel.clock.now(), org);
  if (state === undefined) return undefined;
  const ids = [...state.tasks.values()].flatMap((task) => task.beat ?? []);
  const beats = await Promise.all(ids.map((beat) => reader.get(Beats, beat)));
  const isActive =
    [...state.tasks.values()].some(isMoving) || nextMove(kernel, state) !== undefined;
  const live = beats.flatMap((beat) => beat ?? []);
  return { ...state, live, isActive, isBranchDeleted: await isBranchDeleted(reader, state.goal) };
}

export async function viewTask(
  blobs: Blobs,
  snapshot: GoalSnapshot,
  task: Task,
): Promise<TaskView> {
  const { goal } = snapshot;
  const summary = summarise(snapshot, task);
  const payloads = task.id === goal.id ? await payloadsOf(blobs, goal) : undefined;
  return {
    ...summary,
    intent: await wholeText(blobs, task.intent),
    attachments: goal.attachments ?? [],
    payloads: payloads && fitPayloads(payloads, PAYLOAD_CHARACTERS),
    screenshots: screenshotsWithin(snapshot, task),
    criteria: task.criteria,
    goal: goal.id,
    goalTitle: titleOf(snapshot),
    parent: task.parent,
    requester: goal.requester,
    origin: goal.origin,
    traceId: traceIdOf(goal.id),
    continues: goal.continues?.goal,
    continuedBy: goal.continuedBy,
    collectedAt:
      goal.collectedAt === undefined ? undefined : new Date(goal.collectedAt).toISOString(),
    done: task.obligations,
    document: task.document && (await getBlob(blobs, task.document)),
    repo: goal.repo,
    remote: isRemoteUrl(snapshot.repo.url) ? snapshot.repo.url : undefined,
    base: goal.base,
    harness: goal.harness,
    experiment: goal.experiment,
    priority: task.priority,
    createdAt: new Date(task.createdAt).toISOString(),
    budgetUsd: toUsd(goal.budget.cap),
    ...placesOf(snapshot),
    pullRequest: goal.proposal?.pull,
    issue: goal.issue?.url,
    branch: goal.branch,
    isBranchDeleted: snapshot.isBranchDeleted,
    commit: task.landed,
    summary: task.summary && (await wholeText(blobs, task.summary)),
    notes: await Promise.all(task.notes.map((note) => wholeText(blobs, note))),
    verdict: task.verdict,
    evidence: evidenceOf(snapshot, task, summary.spentUsd),
    edits: editsWithin(snapshot, task),
    issues: issuesWithin(snapshot, task),
    skippedChecks: task.verdict?.skippedChecks ?? skippedChecks(snapshot, task),
    leftOut: leftOutWithin(snapshot, task),
    findings: task.findings,
    moving: willMove(snapshot, task),
    cannotRetry: endedBadly(task) ? whyNotRetry(snapshot, task)?.detail : undefined,
    tasks: childrenOf(snapshot, task).map((child) => summarise(snapshot, child)),
    plan: await planOf(blobs, snapshot, task),
  };
}

function planOf(blobs: Blobs, snapshot: GoalSnapshot, manager: Task): Promise<PlanEntry[]> {
  const isAtGate = pendingApproval(manager)?.gate === "plan";
  return Promise.all(
    childrenOf(snapshot, manager).map(async (task) => ({
      id: task.id,
      intent: isAtGate ? await wholeText(blobs, task.intent) : task.intent.text,
      criteria: task.criteria,
      createdAt: new Date(task.createdAt).toISOString(),
    })),
  );
}

/** A cancelled beat reports no diff, but its runner still pushes what it has. */
function keptRefOf(state: GoalState, task: Task): string | undefined {
  // Of a goal that has work on the shelf, nothing says which beats reached their refs.
  if (state.goal.collectedAt !== undefined || state.goal.shelved) return undefined;
  const [beat] = task.workBeats;
  const hasEdits = task.diff !== undefined || task.status === "cancelled";
  const isElsewhere = task.landed !== undefined || (task.status === "done" && task.outcome);
  const isKept = hasEdits && !isElsewhere && !pushesNothing(state.goal, trustOf(state, task));
  return isKept && beat !== undefined ? beatRef(state.goal, beat) : undefined;
}

function placesOf(snapshot: GoalSnapshot): Pick<TaskView, "ref" | "mergesInto"> {
  const { baseBranch, branch, proposal } = snapshot.goal;
  const root = rootOf(snapshot);
  const base = `refs/heads/${baseBranch}`;
  if (root.arrival?.target === base && branch === undefined)
    return { ref: base, mergesInto: baseBranch };
  if (proposal?.pull?.merged !== undefined) return { ref: base };
  if (branch !== undefined) return { ref: `refs/heads/${branch}` };
  const mergesInto = root.status === "done" ? undefined : mergeBranchOf(snapshot, root);
  return { ref: integrationRef(snapshot.goal), mergesInto };
}

export function viewGoal(snapshot: GoalSnapshot): GoalSummary {
  const root = rootOf(snapshot);
  const { endedAt, finishedAt = endedAt } = snapshot.goal;
  const children = childrenOf(snapshot, root).map((child) => ({
    status: child.status,
    discarded: isDiscarded(child) || undefined,
  }));
  return {
    ...summarise(snapshot, root),
    title: titleOf(snapshot),
    repo: snapshot.goal.repo,
    createdAt: new Date(root.createdAt).toISOString(),
    finishedAt: finishedAt === undefined ? undefined : new Date(finishedAt).toISOString(),
    budgetUsd: toUsd(snapshot.goal.budget.cap),
    ...countDone(children),
  };
}

function titleOf(state: GoalState): string {
  return clip(firstLine(rootOf(state).intent.text), TITLE_CHARACTERS);
}

export function viewBeat(beat: Beat): BeatView {
  return {
    id: beat.id,
    task: beat.task,
    kind: beat.kind,
    employee: beat.employee ?? null,
    startedAt: new Date(beat.createdAt).toISOString(),
    endedAt: beat.end && new Date(beat.end.at).toISOString(),
    outcome: beat.setback ?? beat.end?.outcome,
    diffOfAttempt: beat.edits?.attempt,
    spentUsd: toUsd(beat.meter.spent),
  };
}

function summarise(snapshot: GoalSnapshot, task: Task): TaskSummary {
  const subtree = subtreeOf(snapshot, task);
  const live = snapshot.live.filter((beat) => subtree.some(({ id }) => id === beat.task));
  const amounts = [...subtree.map(({ spent }) => spent), ...live.map(({ meter }) => meter.spent)];
  const hold = holdOf(snapshot, task, subtree);
  const untested = task.verdict
    ? task.verdict.pass && !task.verdict.evidence.some(isTesting)
    : snapshot.repo.judgeOnly || allowsNoTests(snapshot, task);
  return {
    id: task.id,
    label: task.label,
    status: hold === undefined ? task.status : "held",
    assignee: task.assignee ?? null,
    attempts: attemptsMade(task),
    spentUsd: toUsd(amounts.reduce((sum, amount) => sum + amount, 0)),
    computeUsd: toUsd(subtree.reduce((sum, { compute = 0 }) => sum + compute, 0)),
    dependsOn:
      (task.parent === undefined && snapshot.goal.after?.map(({ id }) => id)) || task.dependsOn,
    outcome: task.outcome ?? "code",
    running: task.beat === undefined ? undefined : task.step,
    hold,
    heldAt: task.hold && new Date(task.hold.since).toISOString(),
    reason: task.reason,
    discarded: isDiscarded(task) || undefined,
    keptAt: keptRefOf(snapshot, task),
    noChange: task.verdict?.pass ? noChangeOf(snapshot, task) : undefined,
    judgeOnly: (untested && task.outcome === undefined) || undefined,
    trust: trustOf(snapshot, task),
  };
}

function isTesting({ name, testsRun }: RunSummary): boolean {
  return name === "command" || name === "task-test" || (name === "test" && testsRun !== 0);
}

/** A manager that waits only on held work is shown as held, with the first of those holds. */
function holdOf(snapshot: GoalSnapshot, task: Task, subtree: Task[]): Hold | undefined {
  const blocked = !isFinal(task) && !willMove(snapshot, task);
  const held = task.hold || !blocked ? task : subtree.find((one) => one.hold);
  if (held?.hold === undefined) return undefined;
  const { reason, detail, next } = held.hold;
  return { reason, detail, next, question: questionOf(held) };
}

/** A task that waits its turn moves when the rest of its goal does. */
function willMove(snapshot: GoalSnapshot, task: Task): boolean {
  const isRoot = task.parent === undefined;
  if (!isRoot && (isFinal(task) || task.status === "held")) return false;
  if (rootOf(snapshot).status === "in_review" && !snapshot.goal.proposal?.pull) return true;
  return snapshot.isActive;
}
