import type { HookEventOf } from "../../ledger/rows/hook.ts";
import { Threads, threadKey } from "../../ledger/rows/thread.ts";
import { clip } from "../../protocol/text.ts";
import requestPrompt from "../../roles/harness/repair-request.md";
import { type HookResult, handled, ignored, refused, ServiceError } from "../core/connector.ts";
import type { PullReview } from "../core/forge.ts";
import { readerOf } from "../core/ports.ts";
import { isRefusal } from "../core/refusal.ts";
import type { ThreadId, Tracker } from "../core/tracker.ts";
import { goalOfBranch } from "../goal/refs.ts";
import { type GoalState, loadGoal, rootOf } from "../goal/state.ts";
import { isFinal } from "../goal/task.ts";
import { sendMail } from "../mail/send.ts";
import { lacksPull } from "../pulls/open.ts";
import { requestRepair } from "../pulls/repairs.ts";
import { personOf, type WebhookContext } from "./context.ts";

const MAX_MAIL_CHARACTERS = 20_000;
const MAX_REQUEST_CHARACTERS = 100_000;

/** The latest goal of an issue, or the goal of a pull request. */
export async function goalOn(
  { kernel, repo, forge }: WebhookContext,
  { number, onPull }: { number: ThreadId; onPull: boolean },
): Promise<GoalState | undefined> {
  const reader = readerOf(kernel);
  const load = async (id: string | undefined): Promise<GoalState | undefined> =>
    id === undefined ? undefined : await loadGoal(reader, id, kernel.clock.now());
  const known = await load((await reader.get(Threads, threadKey(repo.name, number)))?.goal);
  if (known !== undefined || !onPull) return known;

  // People can see a pull request before we have heard that it opened.
  const pull = await (await forge()).pull(Number(number));
  const state = await load(goalOfBranch(pull.branch));
  if (state?.goal.repo !== repo.name) return undefined;
  if (lacksPull(state)) throw new ServiceError("Its pull request has yet to be recorded.");
  return state.goal.proposal?.pull?.number === pull.number ? state : undefined;
}

export async function actOnReview(
  context: WebhookContext,
  signal: HookEventOf<"reviewed">,
): Promise<HookResult> {
  const { number, review: id } = signal;
  const state = await goalOn(context, { number, onPull: true });
  if (state === undefined) return ignored("The pull request is not one of ours.");
  if (isFinal(rootOf(state))) return ignored(`Goal ${state.goal.id} has ended.`);
  const forge = await context.forge();
  const { asksForChanges, body, remarks } = await forge.review(Number(number), id);
  if (!asksForChanges) return ignored("The review has been dismissed since.");
  return await repair(context, state, signal, withRemarks(body, remarks));
}

function withRemarks(text: string, remarks: PullReview["remarks"]): string {
  const parts = [text, ...remarks.map(({ place, body }) => `On ${place}:\n\n${body}`)];
  return parts.filter(Boolean).join("\n\n");
}

/** A review's own request is about its remarks, save those that are requests themselves. */
function inContext(
  tracker: Tracker,
  request: string,
  place: string | undefined,
  review: PullReview | undefined,
): string {
  if (place !== undefined) return request && withRemarks("", [{ place, body: request }]);
  const remarks = review?.remarks.filter(({ body }) => tracker.commandIn(body) === undefined);
  return withRemarks(request, remarks ?? []);
}

/** Before there is a pull request it is mail to the goal, which also answers a question. */
export async function actOnRequest(
  context: WebhookContext,
  signal: HookEventOf<"commented">,
  state: GoalState,
  words: string,
): Promise<HookResult> {
  const { number, sender, place, review: reviewId } = signal;
  const { kernel, tracker, hook } = context;
  const { id, proposal } = state.goal;
  if (isFinal(rootOf(state))) return refused(`Goal ${id} has ended.`);
  const review =
    reviewId === undefined
      ? undefined
      : await (await context.forge()).review(Number(number), reviewId);
  if (review?.asksForChanges) return ignored("It is part of a review that asks for changes.");
  const request = inContext(tracker, words, place, review);
  if (request === "") return ignored(`Goal ${id} is already at work on it.`);
  const isAsked = [...state.tasks.values()].some(({ hold }) => hold?.reason === "needs_human");
  if (proposal !== undefined && rootOf(state).landed !== undefined && !isAsked)
    return await repair(context, state, signal, request);

  const letter = {
    to: id,
    text: clip(request, MAX_MAIL_CHARACTERS),
    kind: isAsked ? "reply" : "instruction",
  } as const;
  const sent = await sendMail(kernel, letter, {
    person: personOf(context, sender),
    idempotencyKey: hook.identity,
  });
  return isRefusal(sent) ? refused(sent.detail) : handled(`It was passed on to goal ${id}.`);
}

async function repair(
  context: WebhookContext,
  { goal }: GoalState,
  { sender, senderIdentity }: HookEventOf<"reviewed" | "commented">,
  text: string,
): Promise<HookResult> {
  const { kernel, hook } = context;
  const forge = await context.forge();
  const number = goal.proposal?.pull?.number;
  const pull = number === undefined ? undefined : await forge.pull(number);
  if (pull !== undefined && pull.state !== "open")
    return ignored(`The pull request is ${pull.state}.`);
  const headline = `Make the changes that ${sender} asks for`;
  const task = await requestRepair(
    { kernel, goal: goal.id, forge },
    {
      cause: hook.identity,
      label: "review",
      requester: personOf(context, sender),
      requesterIdentity: senderIdentity,
      intent: [headline, requestPrompt.trim(), clip(text, MAX_REQUEST_CHARACTERS)].join("\n\n"),
      // Just after a push, the pull request may still name the commit before it.
      head: pull && (await forge.branch(pull.branch)).tip,
    },
  );
  return task === undefined
    ? ignored("It needs no new repair.")
    : handled(`It became task ${task}.`);
}
