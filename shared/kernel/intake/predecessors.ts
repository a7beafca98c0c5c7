import { goalOf } from "../../ledger/ids.ts";
import { Followers } from "../../ledger/rows/follower.ts";
import { Goals, type Predecessor } from "../../ledger/rows/goal.ts";
import type { Source } from "../../protocol/landing.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { hasMovedBase, originOf } from "../goal/source.ts";
import { type GoalState, loadGoal, noSuchTask, rootOf, whyCollected } from "../goal/state.ts";
import { describeEnd, endedBadly } from "../goal/task.ts";
import { trustOf } from "../trust/posture.ts";
import { editsToInherit } from "../verification/edits.ts";

// A goal can follow only what exists before it does, so goals cannot form a cycle.

/** Makes a new goal wait for these. Each of their goals is written, so that no end is missed. */
export async function follow(draft: GoalDraft, ids: string[]): Promise<Refusal | undefined> {
  const { command, goal } = draft;
  for (const id of ids) {
    const other = await loadGoal(command, id, draft.now, draft.org);
    const task = other?.tasks.get(id);
    if (other === undefined || task === undefined) return noSuchTask(id);
    if (other.goal.experiment !== undefined)
      return refuse("invalid", `${id} is part of an experiment, and lands nothing to follow.`);
    const collected = whyCollected(other.goal, "Leave out --after, and give --base if need be.");
    if (collected !== undefined) return collected;
    if (endedBadly(task))
      return refuse(
        "conflict",
        `${id} ended as ${task.status}, so nothing can follow it. Retry it first.`,
      );
    command.put(Goals, { ...other.goal, followed: true });
    command.put(Followers, { goal: goalOf(id), follower: goal.id });
  }
  draft.goal = { ...goal, after: ids.map((id) => ({ id, status: "open" })) };
  await lookAtPredecessors(draft);
  return undefined;
}

/** Brings what a goal knows of those that it follows up to date. The rules do the rest. */
export async function lookAtPredecessors(draft: GoalDraft): Promise<void> {
  const { command, now, org } = draft;
  for (const known of draft.goal.after ?? []) {
    const other = known.status === "done" ? undefined : await loadGoal(command, known.id, now, org);
    if (other === undefined) continue;
    const seen = await observe(draft, other, known.id);
    if (JSON.stringify(seen) === JSON.stringify(known)) continue;
    // A retry or another end may overtake this look, and the news of that may already be spent.
    command.guard(Goals, other.goal.id);
    const after = draft.goal.after?.map((one) => (one === known ? seen : one));
    draft.goal = { ...draft.goal, after };
  }
}

async function observe(draft: GoalDraft, other: GoalState, id: string): Promise<Predecessor> {
  const named = other.tasks.get(id);
  // Work in a pull request reaches the branch only with the merge, which may well be a squash.
  const isProposed = other.goal.proposal !== undefined && other.goal.repo === draft.goal.repo;
  // After a move of its base, only a goal's whole work is known to be on the base that it has now.
  const isWhole = isProposed || hasMovedBase(other);
  const task = isWhole && named?.status === "done" ? rootOf(other) : named;
  if (task !== undefined && endedBadly(task))
    return { id, status: "lost", fate: describeEnd(task) };
  if (task?.status !== "done") return { id, status: "open" };
  const trust = trustOf(other, task);
  const root = rootOf(draft);
  if (trust !== "standard" && trustOf(draft, root) === "standard") {
    await draft.move({ ...root, trust: "low" });
    draft.emit("trust.changed", root, `it is low, since it reads the output of ${id}`);
  }
  const isInGit = other.goal.repo === draft.goal.repo && trust !== "read_only";
  // A document lands nothing, but those who follow it follow all that it was written on.
  const builtOn = other.goal.submittedBase !== undefined || task.dependsOn.length > 0;
  const commit =
    other.goal.proposal?.pull?.merged ??
    task.landed ??
    (task.delegation && task.change?.commit) ??
    (builtOn ? task.change?.base : undefined);
  if (!isInGit || commit === undefined) return { id, status: "done" };
  const source = originOf(other);
  // Work that has been merged is part of the history that people keep, and they may take it out.
  return isMerged(other, source)
    ? { id, status: "done", commit, source: { ...source, since: commit } }
    : { id, status: "done", commit, source, edits: editsToInherit(other) };
}

function isMerged(other: GoalState, { ref }: Source): boolean {
  const isOnSource = ref !== undefined && rootOf(other).arrival?.target === ref;
  return isOnSource || other.goal.proposal?.pull?.merged !== undefined;
}
