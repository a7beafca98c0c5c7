import { type MergeQueue, MergeQueues } from "../../ledger/rows/queue.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { LandJob, QueuedChange } from "../../protocol/landing.ts";
import type { Ports } from "../core/ports.ts";
import {
  beatRef,
  beatRefsOf,
  integrationRef,
  mergeBranchOf,
  publishedBranch,
  targetOf,
} from "../goal/refs.ts";
import { sourceOf } from "../goal/source.ts";
import { changeOf, type GoalState } from "../goal/state.ts";
import { afterLand } from "../landing/after-land.ts";
import { type BatchMember, gatherBatch, isTested, recordedIn, termsOf } from "../landing/batch.ts";
import { queueIdOf, readQueue } from "../landing/branch-queue.ts";
import { awaitsUnfencedPush } from "../landing/late-push.ts";
import { commitOf } from "../landing/message.ts";
import { isWithdrawn } from "../landing/queue.ts";
import { pushesNothing } from "../trust/posture.ts";
import { flakyOnBaseline } from "../verification/flakes.ts";
import { landingSuite } from "../verification/suite.ts";
import { suiteCommands } from "./commands.ts";
import type { BeatHandler, ClaimContext, JobSpec } from "./handler.ts";

export const land: BeatHandler<"land"> = {
  workspace: "all",
  isEmployeesWork: false,
  claim,
  outcomes: {
    landed: afterLand,
    bounced: afterLand,
    carried: afterLand,
    orphaned: afterLand,
    red_target: afterLand,
    overtaken: afterLand,
    refused: afterLand,
  },
};

/** A batch that was recorded comes first, and is a beat's whole work. */
async function claim(context: ClaimContext): Promise<JobSpec<"land">> {
  const { state, task, beat } = context;
  const { command, goal } = state;
  const pushOnly = beat.inherited?.pushOnly;
  const queue = await readQueue(command, queueIdOf(state, task));
  const recorded = await recordedIn(state, queue);
  // A report that was cut short may have reached every goal of the record, and not the queue.
  if (queue.record !== undefined && recorded.length === 0)
    command.put(MergeQueues, { ...queue, record: undefined });
  const fences = recorded.length > 0 ? joinFences(context, queue) : undefined;
  if (recorded.length > 0 && fences === undefined && !mergeBranchOf(state, task))
    state.goal = { ...state.goal, unfencedAt: state.now };
  const gather = (): Promise<BatchMember[]> | BatchMember[] =>
    pushOnly ? [{ state, task }] : gatherBatch(state, task, queue);
  const members = recorded.length > 0 ? [] : await gather();
  const changes = await Promise.all(members.map((one) => queuedChange(command.ports, one)));
  const terms = termsOf({ state, task });
  const absorbed = [...recorded, ...members].find((one) => one.task.absorbs)?.task.absorbs;
  return {
    job: {
      kind: "land",
      ...destinationOf(context),
      superseded: [...recorded, ...members].flatMap((one) => one.state.goal.superseded ?? []),
      changes,
      pushOnly,
      recorded: recordOf(recorded, fences),
      mergedRefs: [...recorded, ...members].flatMap(mergedRefsOf),
      keptRefs: [...recorded, ...members]
        .filter((one) => awaitsUnfencedPush(one.state))
        .flatMap(mergedRefsOf),
      lastTip: queue.tip,
      greenBase: goal.baseline?.green,
      provenTree: queue.proven?.terms === terms ? queue.proven.tree : undefined,
      // A goal that is merged has its diff already, and the branch has other people's work too.
      diffFrom: mergeBranchOf(state, task) ? undefined : (absorbed ?? goal.base),
    },
    batch: {
      queue: queue.id,
      terms,
      changes: changes.map(({ task, commit, tested }) => ({ task, commit, tested })),
      recorded: recorded.map((one) => one.task.id),
    },
    ...suiteCommands(state, task, landingSuite(state, task)),
    knownFlaky: await flakyOnBaseline(state),
    runs: { suites: 2 * changes.length + 2 },
  };
}

type Destination = Pick<LandJob, "target" | "tip" | "publish" | "isBaseBranch" | "source">;

function destinationOf({ state, task, trust }: ClaimContext): Destination {
  const { goal } = state;
  if (mergeBranchOf(state, task)) return { target: targetOf(state, task), isBaseBranch: true };
  const source = sourceOf(state);
  if (task.repairs) return { target: targetOf(state, task), source };
  // A planned goal is published as the very commit that passed its gate.
  const tip = task.delegation === undefined ? goal.tip : changeOf(task).commit;
  if (pushesNothing(goal, trust)) return { tip };
  if (task.parent !== undefined) return { tip, target: integrationRef(goal) };
  return { tip, publish: `refs/heads/${publishedBranch(goal.id)}`, source };
}

/** Tells later beats of this one's fence before it can go up, and returns the earlier ones. */
function joinFences({ state, beat }: ClaimContext, queue: MergeQueue): string[] | undefined {
  const { record } = queue;
  if (record?.fences === undefined) return undefined;
  const own = beatRef(state.goal, beat.id);
  const earlier = record.fences.filter((ref) => ref !== own);
  state.command.put(MergeQueues, { ...queue, record: { ...record, fences: [...earlier, own] } });
  return earlier;
}

function recordOf(members: BatchMember[], fences: string[] | undefined): LandJob["recorded"] {
  const { head, onto } = members[0]?.task.landing ?? {};
  if (head === undefined) return undefined;
  const withdrawn = members.some(({ state, task }) => isWithdrawn(task, state));
  return { head, onto, spentRefs: members.flatMap(spentRefsOf), fences, withdrawn };
}

async function queuedChange(ports: Ports, member: BatchMember): Promise<QueuedChange> {
  const { state, task } = member;
  const { commit } = changeOf(task);
  return {
    task: task.id,
    commit,
    ...(await commitOf(ports, state, task)),
    keeps: task.delegation ? commit : task.absorbs,
    since: sinceOf(member),
    tested: isTested(member),
    spentRefs: spentRefsOf(member),
  };
}

function sinceOf({ state, task }: BatchMember): string | undefined {
  if (task.repairs) return task.absorbs ? state.goal.tip : changeOf(task).base;
  return mergeBranchOf(state, task) && sourceOf(state).since;
}

function spentRefsOf({ state, task }: BatchMember): string[] {
  const own = beatRefsOf(state.goal, task.id);
  if (task.parent !== undefined) return [own];
  return [own, ...refsWithoutLanding(state)];
}

/** The integration ref is deleted only if it is merged, since a person may have pushed to it. */
function mergedRefsOf({ state, task }: BatchMember): string[] {
  return task.parent === undefined ? [integrationRef(state.goal)] : [];
}

/** A document is stored by now, and the merge that a goal started from is in its branch. */
function refsWithoutLanding({ goal, tasks }: GoalState): string[] {
  const isSpent = ({ step, status, outcome, noChange }: Task): boolean =>
    step === "baseline"
      ? goal.submittedBase !== undefined
      : status === "done" && !!(outcome ?? noChange);
  return [...tasks.values()].filter(isSpent).map(({ id }) => beatRefsOf(goal, id));
}
