import type { Beat } from "../../ledger/rows/beat.ts";
import { ALL_CASES, EvalCases } from "../../ledger/rows/eval-case.ts";
import { Goals, OPEN_GOALS } from "../../ledger/rows/goal.ts";
import { MergeQueues } from "../../ledger/rows/queue.ts";
import { isRefusal } from "../core/refusal.ts";
import { transact } from "../core/transact.ts";
import { beatRef, goalOfBranch, integrationRef, publishedBranch } from "../goal/refs.ts";
import { type GoalState, repoOf } from "../goal/state.ts";
import { awaitsUnfencedPush, LATE_PUSH_MS } from "../landing/late-push.ts";
import { announce } from "../org/announce.ts";
import { accessTo } from "../org/repositories/remote.ts";
import { type Needs, type Remote, rowsOf, type Sweep } from "./sweep.ts";

const HEADS = "refs/heads/";

interface Scene {
  sweep: Sweep;
  state: GoalState;
  beats: Beat[];
  remote: Remote;
  /** The tips of people's branches that the goal's work may have been merged into. */
  homes: string[];
}

/** Deletes those of a collected goal's refs that nobody needs, each only while it is as it was judged. */
export async function removeRefs(sweep: Sweep, state: GoalState, beats: Beat[]): Promise<void> {
  const remote = state.goal.replay ? undefined : await remoteOf(sweep, state);
  if (remote === undefined) return;
  const { id: goal } = state.goal;
  const refs = refsOf(state, remote);
  if (refs.length === 0) return;
  const scene = { sweep, state, beats, remote, homes: homesOf(state, remote) };
  const need = await whyNeeded(scene, refs);
  const spent = new Map<string, string>();
  for (const [ref, commit] of refs) {
    const reason = (await whyRefIsKept(scene, ref, commit)) ?? need;
    if (reason === undefined) spent.set(ref, commit);
    else sweep.kept.push({ goal, ref, reason });
  }
  if (spent.size === 0) return;

  const refusals = sweep.dryRun
    ? undefined
    : await sweep.kernel.git.deleteRefs(remote.access, spent);
  for (const [ref, commit] of spent) {
    const refusal = refusals?.get(ref);
    if (refusal !== undefined) {
      sweep.kept.push({ goal, ref, reason: `git refused: ${refusal}` });
      continue;
    }
    sweep.removed.push({ kind: "ref", goal, ref, commit, count: 1 });
    if (!sweep.dryRun && ref.startsWith(HEADS)) await recordDeletion(sweep, goal, ref, commit);
  }
}

function recordDeletion({ kernel }: Sweep, id: string, ref: string, commit: string): Promise<void> {
  return transact(kernel, async (command) => {
    const goal = await command.get(Goals, id);
    if (goal?.branch !== undefined && ref === HEADS + goal.branch)
      command.put(Goals, { ...goal, isBranchDeleted: true });
    announce(command, "goal.collected", id, `deleted ${ref}, which was merged, at ${commit}`);
  });
}

/** A repository is listed once for a page, and its trouble told once. */
async function remoteOf(sweep: Sweep, { org, goal }: GoalState): Promise<Remote | undefined> {
  const { kernel, remotes } = sweep;
  const repo = repoOf(org, goal);
  if (repo.removed || remotes.has(repo.name)) return remotes.get(repo.name);
  remotes.set(repo.name, undefined);
  const access = await accessTo(kernel, repo, !sweep.dryRun);
  if (isRefusal(access)) throw new Error(`The refs of ${repo.name} stay: ${access.detail}`);
  const listing = await kernel.git.listRefs(access);
  if (isRefusal(listing)) throw new Error(`The refs of ${repo.name} stay: ${listing.detail}`);
  remotes.set(repo.name, { ...listing, access });
  return remotes.get(repo.name);
}

function refsOf({ goal }: GoalState, { refs }: Remote): [string, string][] {
  const named = [integrationRef(goal), HEADS + publishedBranch(goal.id)];
  const beats = beatRef(goal, "");
  return [...refs].filter(([ref]) => named.includes(ref) || ref.startsWith(beats));
}

function homesOf({ goal }: GoalState, { refs, head }: Remote): string[] {
  const { source, baseBranch, continues, refPrefix } = goal;
  const isOurs = (ref: string): boolean =>
    ref.startsWith(`${refPrefix}/`) || goalOfBranch(ref.slice(HEADS.length)) !== undefined;
  const names = [continues?.source, source, baseBranch && HEADS + baseBranch, head];
  return [...new Set(names.flatMap((ref) => (ref && !isOurs(ref) && refs.get(ref)) || []))];
}

async function whyRefIsKept(
  scene: Scene,
  ref: string,
  commit: string,
): Promise<string | undefined> {
  const { sweep, state, remote } = scene;
  const { goal } = state;
  if (remote.checkedOut.includes(ref)) return "it is checked out";
  const user = (await needsOf(sweep)).get(`${goal.repo} ${ref}`);
  if (user !== undefined) return `${user} starts from it`;
  if (await mayGuardPush(scene, ref)) return "it guards a push that may still arrive";
  if (!ref.startsWith(beatRef(goal, "")) && awaitsUnfencedPush(state))
    return "a push that may still arrive could make it again";
  if (ref.startsWith(HEADS))
    return (await isMerged(scene, commit)) ? undefined : "it is not known to be merged";
  const isOwn = ref !== integrationRef(goal) || commitsOf(state).includes(commit);
  return isOwn || (await isMerged(scene, commit)) ? undefined : "it has a commit of a person's";
}

/** A land beat's ref is its fence, and has the commit that a batch of several goals has recorded. */
async function mayGuardPush({ sweep, state, beats }: Scene, ref: string): Promise<boolean> {
  const { batch, end } = beats.find(({ id }) => beatRef(state.goal, id) === ref) ?? {};
  if (batch === undefined) return false;
  if (end === undefined || sweep.now - end.at < LATE_PUSH_MS) return true;
  return (await sweep.reader.get(MergeQueues, batch.queue))?.record !== undefined;
}

async function isMerged(scene: Scene, commit: string): Promise<boolean> {
  const { sweep, state, remote, homes } = scene;
  if (await isAtHome(scene, commit)) return true;
  // A forge leaves a pull request's own ref at the commit that was merged, however it was merged.
  const { number, merged } = state.goal.proposal?.pull ?? {};
  const heads = ["pull", "merge-requests"].map((folder) => `refs/${folder}/${number}/head`);
  if (merged !== undefined && heads.some((ref) => remote.refs.get(ref) === commit))
    return await isAtHome(scene, merged);
  for (const home of homes)
    if (await sweep.kernel.git.hasChangesOf?.(remote.access, home, commit)) return true;
  return false;
}

async function isAtHome({ sweep, remote, homes }: Scene, commit: string): Promise<boolean> {
  for (const home of homes)
    if (await sweep.kernel.git.contains(remote.access, home, commit)) return true;
  return false;
}

/** The goal's refs may be all that keeps a commit in git, as after a squash. */
async function whyNeeded(scene: Scene, refs: [string, string][]): Promise<string | undefined> {
  const { sweep, state } = scene;
  const needs = await needsOf(sweep);
  for (const commit of new Set([...commitsOf(state), ...refs.map(([, at]) => at)])) {
    const user = needs.get(`${state.goal.repo} ${commit}`);
    if (user !== undefined && !(await isAtHome(scene, commit)))
      return `${user} starts from ${commit.slice(0, 10)}, which its base branch lacks`;
  }
  return undefined;
}

/** Those that the goal started from, or landed. */
function commitsOf({ goal, tasks }: GoalState): string[] {
  const { base, submittedBase, tip, superseded = [] } = goal;
  const landed = [...tasks.values()].flatMap((task) => [task.landed, task.arrival?.head]);
  return [base, submittedBase, tip, ...superseded, ...landed].filter((one) => one !== undefined);
}

async function needsOf(sweep: Sweep): Promise<Needs> {
  if (sweep.needs !== undefined) return sweep.needs;
  const needs: Needs = new Map();
  for await (const { row } of rowsOf(sweep.reader, EvalCases, ALL_CASES))
    needs.set(`${row.repo} ${row.base}`, `case ${row.id}`);
  for await (const { row } of rowsOf(sweep.reader, Goals, OPEN_GOALS)) {
    const branches = [row.baseBranch, row.continues?.branch].map((name) => name && HEADS + name);
    for (const start of [row.base, row.source, ...branches])
      if (start) needs.set(`${row.repo} ${start}`, `goal ${row.id}`);
  }
  sweep.needs = needs;
  return needs;
}
