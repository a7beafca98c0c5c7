import type { Reader } from "../../ledger/reader.ts";
import type { HookEventOf } from "../../ledger/rows/hook.ts";
import { clip } from "../../protocol/text.ts";
import { type Telling, tell } from "../conversation/tell.ts";
import { type HookResult, handled, ignored, refused, ServiceError } from "../core/connector.ts";
import type { Forge, PullReview } from "../core/forge.ts";
import { readerOf } from "../core/ports.ts";
import { isRefusal } from "../core/refusal.ts";
import type { ThreadId, Tracker } from "../core/tracker.ts";
import { goalOfBranch } from "../goal/refs.ts";
import { type GoalState, loadSteadyGoal, repoOf, rootOf } from "../goal/state.ts";
import { isFinal } from "../goal/task.ts";
import { lacksPull } from "../pulls/open.ts";
import { readThread, SKEW_MS, type WebhookContext } from "./context.ts";
import { fetchPictures } from "./pictures.ts";

const MAX_REQUEST_CHARACTERS = 100_000;

/** A goal, or the latest of those linked to it that report to its thread. */
export async function latestGoal(
  reader: Reader,
  id: string | undefined,
  now: number,
): Promise<GoalState | undefined> {
  const state = id === undefined ? undefined : await loadSteadyGoal(reader, id, now);
  const next = state?.goal.issue?.standalone && state.goal.continuedBy;
  return next ? await latestGoal(reader, next, now) : state;
}

/** The latest goal of an issue, or the goal of a pull request. */
export async function goalOn(
  context: WebhookContext,
  { number, onPull }: { number: ThreadId; onPull: boolean },
): Promise<GoalState | undefined> {
  const { kernel, repo } = context;
  const [reader, now] = [readerOf(kernel), kernel.clock.now()];
  const { goal } = await readThread(reader, context, number);
  if (!onPull || repo === undefined) return await latestGoal(reader, goal, now);
  if (goal !== undefined) return await loadSteadyGoal(reader, goal, now);

  // People can see a pull request before we have heard that it opened.
  const pull = await (await context.forgeOf(repo)).pull(Number(number));
  const id = goalOfBranch(pull.branch);
  const state = id === undefined ? undefined : await loadSteadyGoal(reader, id, now);
  if (state?.goal.repo !== repo.name) return undefined;
  if (lacksPull(state)) throw new ServiceError("Its pull request has yet to be recorded.");
  return state.goal.proposal?.pull?.number === pull.number ? state : undefined;
}

export function forgeFor(context: WebhookContext, { org, goal }: GoalState): Promise<Forge> {
  return context.forgeOf(repoOf(org, goal));
}

export async function actOnReview(
  context: WebhookContext,
  signal: HookEventOf<"reviewed">,
): Promise<HookResult> {
  const { number, review: id } = signal;
  const state = await goalOn(context, { number, onPull: true });
  if (state === undefined) return ignored("The pull request is not one of ours.");
  if (isFinal(rootOf(state))) return ignored(`Goal ${state.goal.id} has ended.`);
  const forge = await forgeFor(context, state);
  const { asksForChanges, body, remarks } = await forge.review(Number(number), id);
  if (!asksForChanges) return ignored("The review has been dismissed since.");
  const text = withRemarks(body, remarks) || "The review asks for changes, and names none.";
  return await passOn(context, state, signal, { text, clears: "nothing" });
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

/** What a comment asks of a goal is a message to it. */
export async function actOnRequest(
  context: WebhookContext,
  signal: HookEventOf<"commented">,
  state: GoalState,
  words: string,
): Promise<HookResult> {
  const { number, place, review: reviewId } = signal;
  const root = rootOf(state);
  const review =
    reviewId === undefined
      ? undefined
      : await (await forgeFor(context, state)).review(Number(number), reviewId);
  if (review?.asksForChanges) return ignored("It is part of a review that asks for changes.");
  const { arrived, missed } = await fetchPictures(context.tracker, signal.pictures ?? []);
  const said = inContext(context.tracker, words, place, review);
  if (said === "" && arrived.length === 0 && missed.length > 0) return refused(missed.join(" "));
  const text = [said || (arrived.length > 0 && "See the pictures."), ...missed]
    .filter(Boolean)
    .join("\n\n");
  if (text === "" && isFinal(root)) return refused(`Goal ${root.id} has ended.`);
  if (text === "") return ignored(`Goal ${root.id} is already at work on it.`);
  const writtenAt = signal.at + SKEW_MS;
  return await passOn(context, state, signal, { text, attachments: arrived, writtenAt });
}

async function passOn(
  context: WebhookContext,
  state: GoalState,
  { kind, senderIdentity }: HookEventOf<"reviewed" | "commented">,
  { text, ...more }: Pick<Telling, "text" | "clears" | "attachments" | "writtenAt">,
): Promise<HookResult> {
  const { kernel, hook } = context;
  const { id, proposal } = state.goal;
  const forge =
    proposal?.pull && !isFinal(rootOf(state)) ? await forgeFor(context, state) : undefined;
  const pull = proposal?.pull && (await forge?.pull(proposal.pull.number));
  if (pull !== undefined && pull.state !== "open") {
    if (kind === "reviewed") return ignored(`The pull request is ${pull.state}.`);
    throw new ServiceError("The end of its pull request has yet to be recorded.");
  }
  // Just after a push, the pull request may still name the commit before it.
  const head = pull && (await forge?.branch(pull.branch))?.tip;
  const known = { head, limit: forge?.repairLimit, requesterIdentity: senderIdentity };
  // Whoever merges over a review has overruled it, so no linked goal takes it up. A queue has not.
  const mayBeOverruled =
    kind === "reviewed" && !(pull && (await forge?.queuePlace(pull.number))?.isQueued);
  const repair = mayBeOverruled ? { ...known, told: undefined } : known;
  const telling = { text: clip(text, MAX_REQUEST_CHARACTERS), ...more, repair };
  const requester = { person: context.person.name, idempotencyKey: hook.identity };
  const told = await tell(kernel, id, telling, requester);
  if (isRefusal(told)) return refused(told.detail);
  // Nothing else would tell its author that no work has begun.
  if (told.effect === "kept") return refused(`Goal ${id} has ended. This goes with its retry.`);
  return handled(told.detail);
}
