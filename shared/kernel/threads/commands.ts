import { Approvals } from "../../ledger/rows/approval.ts";
import type { HookEventOf } from "../../ledger/rows/hook.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { Threads, threadKey } from "../../ledger/rows/thread.ts";
import { clip } from "../../protocol/text.ts";
import { pendingApproval } from "../approvals/gates.ts";
import { type HookResult, handled, ignored, refused } from "../core/connector.ts";
import { readerOf } from "../core/ports.ts";
import { isRefusal, type Refusal } from "../core/refusal.ts";
import { transact } from "../core/transact.ts";
import { decide } from "../decisions/decide.ts";
import { type GoalState, rootOf } from "../goal/state.ts";
import { endedBadly, isFinal } from "../goal/task.ts";
import { cancelTask } from "../intake/cancel.ts";
import { retryTask } from "../intake/retry.ts";
import { repairsOf } from "../landing/published.ts";
import type { WebhookContext } from "./context.ts";
import { actOnRequest, goalOn } from "./requests.ts";
import { startFromIssue } from "./start.ts";
import { readSteering, type Steering } from "./steering.ts";

const MAX_NOTE_CHARACTERS = 10_000;
/** A service's times may be cut to the second, and its clock is not ours. */
const SKEW_MS = 2000;

type Comment = HookEventOf<"commented">;

type SteeringCommand = Comment & Steering & { state: GoalState };

/** Does what a comment says: steers the goal of its thread, adds to it, or starts one. */
export async function actOnComment(context: WebhookContext, comment: Comment): Promise<HookResult> {
  const request = context.tracker.commandIn(comment.text);
  if (request === undefined) return ignored("Its `/downbeat` is quoted, or in code.");
  const state = await goalOn(context, comment);
  const steering = readSteering(request);
  if (steering && (steering.isPlain || (state && isAwaited(steering, state))))
    return await steer(context, { ...comment, ...steering }, state);

  if (comment.onPull) {
    return state === undefined
      ? refused("This pull request is not one of Downbeat's.")
      : await actOnRequest(context, comment, state, request);
  }
  return await startFromIssue(context, comment, {
    request,
    ifAtWork: (busy) => actOnRequest(context, comment, busy, request),
  });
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
  if (isRefusal(outcome)) return refused(outcome.detail);
  return outcome ?? handled(`Goal ${state.goal.id}: ${verb}.`);
}

function cancel(context: WebhookContext, { state }: SteeringCommand): Promise<Refusal | undefined> {
  return cancelTask(context.kernel, state.goal.id, context.person.name);
}

/** A cancel and a retry undo each other, and a cancel undoes a start that has yet to arrive. */
function takeTurn({ kernel, repo }: WebhookContext, { number, at }: Comment): Promise<boolean> {
  return transact(kernel, async (command) => {
    const id = threadKey(repo.name, number);
    const thread = await command.get(Threads, id);
    if (thread !== undefined && at < thread.at) return false;
    command.put(Threads, { ...thread, id, at });
    return true;
  });
}

/** The goal, if it has ended badly or has a hold, or else its last repair, if that failed. */
function retryable(state: GoalState): { task: Task; since: number } | undefined {
  const root = rootOf(state);
  if (endedBadly(root)) return { task: root, since: state.goal.endedAt ?? 0 };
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
  if (pull !== undefined && (await (await context.forge()).pull(pull.number)).state === "closed")
    return refused("Its pull request is closed. Reopen that first.");
  const options = { note: order.note || undefined };
  return await retryTask(context.kernel, found.task.id, options, context.person.name);
}

function pendingIn({ tasks }: GoalState): string[] {
  return [...tasks.values()].flatMap((task) => pendingApproval(task)?.id ?? []);
}

async function decideApproval(
  context: WebhookContext,
  { verb, isPlain, approval: named, note, state, at }: SteeringCommand,
): Promise<HookResult | Refusal | undefined> {
  const { kernel, person } = context;
  // "approve buttons should be green" must let nothing land.
  if (verb === "approve" && !isPlain)
    return refused("To approve, write `/downbeat approve`, or `/downbeat approve: <note>`.");
  const pending = pendingIn(state);
  const [id, ...others] = pending.filter((one) => (named ?? one) === one);
  if (id === undefined)
    return refused(
      `${named ?? "Nothing"} ${named ? "is not waiting" : "waits"} for a decision here.`,
    );
  if (others.length > 0) return refused(`Say which: ${pending.join(", ")}.`);
  // A late delivery must not approve what its author never saw.
  const asked = await readerOf(kernel).get(Approvals, id);
  if (named === undefined && (asked?.createdAt ?? 0) > at + SKEW_MS)
    return refused(`That was written before ${id} was asked for.`);
  const decision = verb === "approve" ? "approve" : "deny";
  const decided = await decide(kernel, id, { decision, note: note || undefined }, person);
  return isRefusal(decided) ? decided : undefined;
}
