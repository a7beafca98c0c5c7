import { Messages, type StoredMessage } from "../../ledger/rows/message.ts";
import { OwedWork, owedId } from "../../ledger/rows/owed.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { Gate } from "../../protocol/approvals.ts";
import { toUsd } from "../../protocol/money.ts";
import { clipMiddle } from "../../protocol/text.ts";
import { copyPictures } from "../core/pictures.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { isRefusal, type Refusal } from "../core/refusal.ts";
import { getBlob, putBlob, wholeText } from "../core/texts.ts";
import { changeGoal } from "../goal/change.ts";
import { isBranchDeleted } from "../goal/deleted-branch.ts";
import type { GoalDraft } from "../goal/draft.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { payloadsOf } from "../goal/payloads.ts";
import { extendsBranch, goalOfBranch } from "../goal/refs.ts";
import { originOf, sourceOf } from "../goal/source.ts";
import { type GoalState, loadSteadyGoal, repoOf, rootOf } from "../goal/state.ts";
import { type NewGoal, type ResolvedBase, recordGoal, resolveGoalBase } from "../intake/submit.ts";
import { repairsOf } from "../landing/published.ts";
import { isSetAside, storedMessages, unreadBy, withText } from "../messages/read.ts";
import { isBehind, isOvertaken } from "../messages/unread.ts";
import { employeeNamed } from "../org/org.ts";
import { accessTo } from "../org/repositories/remote.ts";
import { trustOf } from "../trust/posture.ts";

const MAX_HISTORY_CHARACTERS = 100_000;

/** A goal is done with a message left over if that came too late for its landing or its merge. */
function isOwedFollowUp(state: GoalState): boolean {
  const root = rootOf(state);
  if (root.status !== "done") return false;
  return isBehind(root, state) || repairsOf(state).some((one) => isOvertaken(one, state));
}

export async function oweFollowUp(draft: GoalDraft): Promise<void> {
  if (draft.goal.messages === undefined || !isOwedFollowUp(draft)) return;
  const action = { kind: "continue", goal: draft.goal.id } as const;
  if ((await draft.command.get(OwedWork, owedId(action))) === undefined) draft.command.owe(action);
}

/** As owed work, which is tried again if it throws. */
export async function startFollowUp(kernel: Kernel, id: string): Promise<void> {
  const refusal = await continueGoal(kernel, id);
  if (refusal !== undefined) throw new Error(`Goal ${id} cannot be continued: ${refusal.detail}`);
}

/** Starts a linked goal from what a finished goal has been told and has not read. */
export async function continueGoal(kernel: Kernel, id: string): Promise<Refusal | undefined> {
  const before = await loadSteadyGoal(readerOf(kernel), id, kernel.clock.now());
  const resolved = before && isOwedFollowUp(before) ? await resolve(kernel, before) : undefined;
  if (isRefusal(resolved)) return resolved;
  return await changeGoal(kernel, id, async (draft) => {
    const { command } = draft;
    if (isOwedFollowUp(draft)) {
      const refusal = resolved && (await start(draft, resolved));
      if (refusal !== undefined || isOwedFollowUp(draft)) return refusal;
    }
    await command.oweAt({ kind: "continue", goal: id }, Number.POSITIVE_INFINITY);
    return undefined;
  });
}

/** The branch that people keep. Only a runner can tell whether the goal's work is in it. */
function homeOf(state: GoalState): string | undefined {
  return extendsBranch(state.goal) ? state.goal.continues?.source : sourceOf(state).ref;
}

/** Where the conversation's work waits to be merged. A goal that changed nothing leaves it there. */
function branchOf(state: GoalState): { branch?: string; commit?: string } {
  const { goal } = state;
  const { landed } = rootOf(state);
  if (extendsBranch(goal)) return { branch: goal.baseBranch, commit: landed ?? goal.base };
  const isPublished = goal.proposal === undefined && goal.branch !== undefined && landed;
  return isPublished ? { branch: goal.branch, commit: landed } : {};
}

async function resolve(ports: Ports, state: GoalState): Promise<ResolvedBase | Refusal> {
  const { repo, base, submittedBase = base } = state.goal;
  const home = homeOf(state);
  const taker = home === undefined ? await branchWithWork(ports, state) : undefined;
  if (isRefusal(taker)) return taker;
  if (taker !== undefined) return await offerTo(ports, repo, nameOf(taker));
  const resolved = await resolveGoalBase(ports, {
    repo,
    base: home ? nameOf(home) : submittedBase,
  });
  // The branch that it started from may have been merged and deleted since.
  if (!isRefusal(resolved) || resolved.refused !== "invalid") return resolved;
  return await offerTo(ports, repo);
}

/** Nobody named this branch, so the work is offered to it and is not merged. */
async function offerTo(ports: Ports, repo: string, base?: string): Promise<ResolvedBase | Refusal> {
  const resolved = await resolveGoalBase(ports, { repo, base });
  if (isRefusal(resolved) || resolved.proposal !== undefined) return resolved;
  return { ...resolved, baseBranch: undefined };
}

/**
 * The default or checked-out branch into which a goal's work was merged. It is for a goal that names
 * no branch, as one from a tag or from format 4 does, and whose base will never have that work.
 */
async function branchWithWork(
  ports: Ports,
  state: GoalState,
): Promise<string | undefined | Refusal> {
  const { git } = ports;
  const { branch, commit } = branchOf(state);
  if (commit === undefined) return undefined;
  const access = await accessTo(ports, repoOf(state.org, state.goal));
  if (isRefusal(access)) return access;
  const listing = await git.listRefs(access);
  if (isRefusal(listing)) return listing;
  const { refs, head, checkedOut } = listing;
  // `gc` found it in the default branch, and git may have dropped a squashed commit since.
  if (await isBranchDeleted(readerOf(ports), state.goal, branch)) return head;
  // While the goal's branch is there, one that is checked out may only be trying it out.
  const others = refs.has(`refs/heads/${branch}`) ? [] : checkedOut;
  for (const ref of new Set([head ?? [], others].flat())) {
    const tip = refs.get(ref);
    if (tip === undefined || goalOfBranch(nameOf(ref)) !== undefined) continue;
    if (await git.contains(access, tip, commit)) return ref;
    if (await git.hasChangesOf?.(access, tip, commit)) return ref;
  }
  return undefined;
}

function nameOf(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes)\//, "");
}

async function start(draft: GoalDraft, resolved: ResolvedBase): Promise<Refusal | undefined> {
  const { command, goal } = draft;
  const { blobs } = command.ports;
  const root = rootOf(draft);
  const unread = await unreadBy(command, draft);
  const fresh = await Promise.all(unread.map((row) => withText(blobs, row)));
  const { branch, commit } = branchOf(draft);
  const history = await putBlob(blobs, resolved.id, await historyOf(draft, fresh[0]?.number ?? 0));
  const pictures = fresh.flatMap(({ attachments }) => attachments);

  const refusal = await recordGoal(command, {
    ...resolved,
    requester: fresh[0]?.from ?? goal.requester,
    coauthors: fresh.map(({ from }) => from),
    env: goal.env,
    confidential: goal.confidential,
    issue: goal.issue?.standalone && { ...goal.issue, omitted: 0, unseen: undefined },
    payloads: await payloadsOf(blobs, goal),
    attachments: await copyPictures(blobs, goal.id, resolved.id, pictures),
    continues: { goal: goal.id, history, branch, source: resolved.source, origin: originOf(draft) },
    after: [{ id: goal.id, status: "done", commit }],
    submission: {
      ...termsOf(draft, root),
      intent: fresh.map(({ text }) => text).join("\n\n"),
      budgetUsd: unread.findLast((row) => row.budgetUsd)?.budgetUsd ?? capAfter(draft),
      origin: { kind: "message", id: goal.id },
    },
  });
  if (refusal !== undefined) return refusal;
  for (const row of unread) command.put(Messages, { ...row, became: resolved.id });
  draft.goal = { ...goal, continuedBy: resolved.id };
  await draft.move({ ...root, heard: unread.at(-1)?.number ?? goal.messages });
  draft.emit("goal.continued", root, `as ${resolved.id}`);
  return undefined;
}

/** All that the first goal was held to still holds. */
function termsOf(state: GoalState, root: Task): Omit<NewGoal["submission"], "intent"> {
  return {
    assignee: employeeNamed(state.org, root.assignee)?.name,
    priority: root.priority,
    trust: trustOf(state, root),
    done: root.obligations,
    gates: root.gates?.flatMap(({ gate }) => Gate.safeParse(gate).data ?? []),
  };
}

/** A cap that was raised for the first goal's sake is not handed down. */
function capAfter({ goal, org }: GoalState): number {
  return Math.min(toUsd(goal.budget.cap), org.config.goalBudgetUsd);
}

/** All that people have asked and said, before the message with this number. */
async function historyOf(draft: GoalDraft, before: number): Promise<string> {
  const { blobs } = draft.command.ports;
  const rows = (await storedMessages(draft.command, draft.goal)).slice(0, before - 1);
  const messages = await Promise.all(rows.map((row) => retell(draft, row)));
  const { id, continues, requester } = draft.goal;
  const parts = [
    continues && (await getBlob(blobs, continues.history)),
    `${requester} asked, in goal ${id}:\n${await wholeText(blobs, rootOf(draft).intent)}`,
    ...messages,
  ];
  return clipMiddle(parts.filter(Boolean).join("\n\n"), MAX_HISTORY_CHARACTERS);
}

async function retell(draft: GoalDraft, row: StoredMessage): Promise<string> {
  const { from, answers, text } = await withText(draft.command.ports.blobs, row);
  if (isSetAside(row, draft.tasks))
    return `${from} asked for this separately, in ${row.became}. It is background only, and does not hold here:\n${text}`;
  return answers
    ? `To the question "${answers}", ${from} said:\n${text}`
    : `${from} added:\n${text}`;
}
