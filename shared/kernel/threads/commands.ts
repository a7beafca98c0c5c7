import { Approvals } from "../../ledger/rows/approval.ts";
import type { HookEventOf } from "../../ledger/rows/hook.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { Threads } from "../../ledger/rows/thread.ts";
import { clip } from "../../protocol/text.ts";
import { pendingApproval } from "../approvals/gates.ts";
import { type HookResult, handled, ignored, refused, ServiceError } from "../core/connector.ts";
import { readerOf } from "../core/ports.ts";
import { isRefusal, type Refusal } from "../core/refusal.ts";
import { transact } from "../core/transact.ts";
import { decide } from "../decisions/decide.ts";
import { type GoalState, rootOf } from "../goal/state.ts";
import { askersAmong, endedBadly, isFinal } from "../goal/task.ts";
import { cancelTask } from "../intake/cancel.ts";
import { retryTask } from "../intake/retry.ts";
import { repairsOf } from "../landing/published.ts";
import { loadOrg } from "../org/org.ts";
import { activeRepos } from "../org/repositories/describe.ts";
import { Disclosure } from "../trust/disclosure.ts";
import { refusalAtForge } from "./confidential.ts";
import { readThread, SKEW_MS, type WebhookContext } from "./context.ts";
import { nameIn, readNaming } from "./repository.ts";
import { actOnRequest, forgeFor, goalOn } from "./requests.ts";
import { readSmallTalk } from "./small-talk.ts";
import { startFromIssue } from "./start.ts";
import { readSteering, type Steering } from "./steering.ts";

const MAX_NOTE_CHARACTERS = 10_000;

export const FOR_OTHERS = ignored("It is addressed to somebody else.");

type Comment = HookEventOf<"commented">;

type SteeringCommand = Comment & Steering & { state: GoalState };

/** Why a comment with no command calls for nothing, if that is so whoever wrote it. */
export async function whyIgnored(
  place: Pick<WebhookContext, "kernel" | "hook" | "repo">,
  { isReply, number, text }: Comment,
): Promise<HookResult | undefined> {
  if (!isReply && place.repo) return ignored("Its `/downbeat` is quoted, or in code.");
  const { kernel } = place;
  const { goal, asked, startingUntil = 0 } = await readThread(readerOf(kernel), place, number);
  if (startingUntil > kernel.clock.now())
    throw new ServiceError("Its goal has yet to be recorded.");
  if ((goal ?? asked) === undefined)
    return { ...ignored("Its thread has no goal."), isChatter: !/downbeat/i.test(text) };
  return isReply ? undefined : FOR_OTHERS;
}

/** Does what a comment says: steers the goal of its thread, adds to it, or starts one. */
export async function actOnComment(context: WebhookContext, comment: Comment): Promise<HookResult> {
  const request = context.tracker.commandIn(comment.text);
  const state = await goalOn(context, comment);
  if (request === undefined) return await actOnReply(context, comment, state);
  const steering = readSteering(request);
  if (steering && (steering.isPlain || (state && isAwaited(steering, state))))
    return await steer(context, { ...comment, ...steering }, state);
  const idle = context.settings && state && answerSmallTalk(comment, request, state);
  if (idle) return idle;

  if (comment.onPull) {
    return state === undefined
      ? refused("This pull request is not one of Downbeat's.")
      : await actOnRequest(context, comment, state, request);
  }
  if (state && goesOnFrom(state, request))
    return await actOnRequest(context, comment, state, request);
  return await startFromIssue(context, comment, {
    request,
    ifAtWork: (busy) => addToOpenGoal(context, comment, busy, request),
  });
}

/** Two people may answer the question of which repository, and need not agree. */
async function addToOpenGoal(
  context: WebhookContext,
  comment: Comment,
  state: GoalState,
  request: string,
): Promise<HookResult> {
  const { id, repo, issue } = state.goal;
  const named = issue?.standalone && readNaming(request, activeRepos(state.org));
  // A bare name may well be the answer to an agent's question.
  if (named && named.repo.name !== repo && nameIn(request) !== undefined)
    return refused(
      `Goal ${id} is at work in ${repo}. For ${named.repo.name}, cancel it first, or ask elsewhere.`,
    );
  const rest = named && named.repo.name === repo ? named.rest : request;
  return await actOnRequest(context, comment, state, rest);
}

/** As a message, "LGTM" would send verified work back, or pay for a repair or a linked goal. */
function answerSmallTalk(comment: Comment, text: string, state: GoalState): HookResult | undefined {
  const kind = comment.pictures?.length ? undefined : readSmallTalk(text);
  if (kind === undefined) return undefined;
  if (kind === "thanks") return ignored("It only says thanks.");
  if (askersAmong([...state.tasks.values()]).length > 0) return undefined;
  if (pendingIn(state).length > 0)
    return refused("That decides nothing. To approve, reply with the word `approve` alone.");
  return isFinal(rootOf(state))
    ? refused(`Goal ${state.goal.id} has ended. For more, say what to do.`)
    : ignored("It asks for no change.");
}

/** A chat outlasts its goal, and more that is asked there builds on what was done. */
function goesOnFrom(state: GoalState, request: string): boolean {
  const isDone = state.goal.issue?.standalone === true && rootOf(state).status === "done";
  const named = nameIn(request) ?? readNaming(request, activeRepos(state.org));
  return isDone && request !== "" && named === undefined;
}

/** People also talk to each other in a thread, so a reply starts no new spending. */
async function actOnReply(
  context: WebhookContext,
  comment: Comment,
  state: GoalState | undefined,
): Promise<HookResult> {
  const text = comment.text.trim();
  const reader = readerOf(context.kernel);
  const { asked } = await readThread(reader, context, comment.number);
  if (asked !== undefined && readNaming(text, activeRepos(await loadOrg(reader))))
    return await startFromIssue(context, comment, { request: text });
  if (state === undefined) return ignored("It names no repository.");

  const steering = readSteering(text);
  if (steering && (steering.note === "" || (steering.isFormal && isAwaited(steering, state))))
    return await steer(context, { ...comment, ...steering }, state);
  // No margin is added, since it would drop in silence what was written just before the end.
  if (isFinal(rootOf(state)) && comment.at >= finishOf(state)) {
    return steering?.verb === "retry" && endedBadly(rootOf(state))
      ? refused("To retry, reply with the word `retry` alone, or `retry: <note>`.")
      : ignored(`Goal ${state.goal.id} has ended, and the reply is not addressed to Downbeat.`);
  }
  return (
    answerSmallTalk(comment, text, state) ?? (await actOnRequest(context, comment, state, text))
  );
}

/** When people saw the goal end, which may be long before its librarian does. */
function finishOf({ goal }: GoalState): number {
  const finish = goal.finishedAt ?? goal.endedAt;
  // It was reopened between the reads of its tasks and of its row.
  if (finish === undefined) throw new ServiceError("Its goal has only just changed.");
  return finish;
}

/** Whether the goal waits for this word, so that what follows it is a note. */
function isAwaited({ verb }: Steering, state: GoalState): boolean {
  if (verb === "cancel") return false;
  return verb === "retry" ? retryable(state) !== undefined : pendingIn(state).length > 0;
}

async function steer(
  context: WebhookContext,
  given: Omit<SteeringCommand, "state">,
  state: GoalState | undefined,
): Promise<HookResult> {
  const { verb } = given;
  const takesTurn = verb === "cancel" || (verb === "retry" && state !== undefined);
  if (takesTurn && !(await takeTurn(context, given)))
    return ignored("A later event has overtaken it.");
  if (state === undefined) return refused(`There is no goal here to ${verb}.`);
  const order = { ...given, state, note: clip(given.note, MAX_NOTE_CHARACTERS) };
  const obey = { cancel, retry, approve: decideApproval, deny: decideApproval }[verb];
  const outcome = await obey(context, order);
  if (!isRefusal(outcome)) return outcome ?? handled(`Goal ${state.goal.id}: ${verb}.`);
  if (context.repo === undefined) return refused(outcome.detail);
  return refused(refusalAtForge(outcome, state, await Disclosure.of(context.kernel, state)));
}

function cancel(context: WebhookContext, { state }: SteeringCommand): Promise<Refusal | undefined> {
  return cancelTask(context.kernel, state.goal.id, context.person.name);
}

/** A cancel and a retry undo each other, and a cancel undoes a start that has yet to arrive. */
function takeTurn(context: WebhookContext, { number, at }: Comment): Promise<boolean> {
  return transact(context.kernel, async (command) => {
    const thread = await readThread(command, context, number);
    if (at < thread.at) return false;
    command.put(Threads, { ...thread, at, asked: undefined });
    return true;
  });
}

/** The goal, if it has ended badly or has a hold, or else its last repair, if that failed. */
function retryable(state: GoalState): { task: Task; since: number } | undefined {
  const root = rootOf(state);
  if (endedBadly(root)) return { task: root, since: finishOf(state) };
  const holds = [...state.tasks.values()].flatMap(({ hold }) => hold?.since ?? []);
  if (holds.length > 0) return { task: root, since: Math.min(...holds) };
  const last = repairsOf(state).at(-1);
  return last && endedBadly(last) && !isFinal(root) ? { task: last, since: 0 } : undefined;
}

async function retry(
  context: WebhookContext,
  order: SteeringCommand,
): Promise<HookResult | Refusal | undefined> {
  const found = retryable(order.state);
  if (found === undefined) return ignored("Nothing has failed, and nothing is held.");
  if (found.since > order.at + SKEW_MS) return ignored("It was written before the goal stopped.");
  const pull = order.state.goal.proposal?.pull;
  if (
    pull !== undefined &&
    (await (await forgeFor(context, order.state)).pull(pull.number)).state === "closed"
  )
    return refused("Its pull request is closed. Reopen that first.");
  const options = { note: order.note || undefined };
  return await retryTask(context.kernel, found.task.id, options, context.person.name);
}

function pendingIn({ tasks }: GoalState): string[] {
  return [...tasks.values()].flatMap((task) => pendingApproval(task)?.id ?? []);
}

/** Whoever presses a button twice must not think that the first press failed. */
async function whyNotPending(
  { kernel }: WebhookContext,
  { tasks }: GoalState,
  named: string | undefined,
): Promise<string> {
  if (named === undefined) return "Nothing waits for a decision here.";
  const approval = await readerOf(kernel).get(Approvals, named);
  const isOver = approval && approval.status !== "pending" && tasks.has(approval.task ?? "");
  const outcome = isOver ? ` It was already ${approval.status}.` : "";
  return `${named} is not waiting for a decision here.${outcome}`;
}

async function decideApproval(
  context: WebhookContext,
  { verb, isPlain, approval: named, note, state, at }: SteeringCommand,
): Promise<HookResult | Refusal | undefined> {
  const { kernel, person } = context;
  // "approve buttons should be green" must let nothing land.
  if (verb === "approve" && !isPlain)
    return refused("To approve, let the command be `approve` alone, or `approve: <note>`.");
  const pending = pendingIn(state);
  const [id, ...others] = pending.filter((one) => (named ?? one) === one);
  if (id === undefined) return refused(await whyNotPending(context, state, named));
  if (others.length > 0) return refused(`Say which: ${pending.join(", ")}.`);
  // A late delivery must not approve what its author never saw.
  const asked = await readerOf(kernel).get(Approvals, id);
  if (named === undefined && (asked?.createdAt ?? 0) > at + SKEW_MS)
    return refused(`That was written before ${id} was asked for.`);
  const decision = verb === "approve" ? "approve" : "deny";
  const decided = await decide(kernel, id, { decision, note: note || undefined }, person);
  return isRefusal(decided) ? decided : undefined;
}
