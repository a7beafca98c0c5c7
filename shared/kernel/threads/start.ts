import type { Reader } from "../../ledger/reader.ts";
import type { HookEventOf } from "../../ledger/rows/hook.ts";
import { Threads, threadKey } from "../../ledger/rows/thread.ts";
import { type HookResult, handled, ignored, refused, ServiceError } from "../core/connector.ts";
import { readerOf } from "../core/ports.ts";
import { isRefusal } from "../core/refusal.ts";
import type { ThreadComment, ThreadId, Ticket, Tracker } from "../core/tracker.ts";
import { transact } from "../core/transact.ts";
import { type GoalState, loadGoal, rootOf } from "../goal/state.ts";
import { isFinal } from "../goal/task.ts";
import { recordGoal, resolveGoalBase } from "../intake/submit.ts";
import type { WebhookContext } from "./context.ts";
import { takePictures } from "./pictures.ts";

/** The latest comments that fit are kept. */
const MAX_DISCUSSION_CHARACTERS = 200_000;
/** Each author costs a request. Any beyond these, who wrote earliest, count as strangers. */
const MAX_AUTHORS = 30;

interface Asking {
  /** What a comment asks for, beyond the issue. */
  request?: string;
  ifAtWork?(state: GoalState): Promise<HookResult>;
}

/** Starts a goal from an issue and its discussion, unless it has one. */
export async function startFromIssue(
  context: WebhookContext,
  signal: HookEventOf<"labeled" | "commented">,
  { request, ifAtWork = leaveAtWork }: Asking = {},
): Promise<HookResult> {
  const reader = readerOf(context.kernel);
  const result =
    (await standingOf(reader, context, signal)) ?? (await start(context, signal, request));
  return "goal" in result ? await ifAtWork(result) : result;
}

async function leaveAtWork({ goal }: GoalState): Promise<HookResult> {
  return ignored(`Goal ${goal.id} is already at work on it.`);
}

/** What stands in the way of a new goal: an open one, or what has happened since. */
async function standingOf(
  reader: Reader,
  { kernel, repo, hook }: WebhookContext,
  { number, at }: { number: ThreadId; at: number },
): Promise<HookResult | GoalState | undefined> {
  const thread = await reader.get(Threads, threadKey(repo.name, number));
  if (thread === undefined) return undefined;
  if (thread.cause === hook.identity) return handled(`It started goal ${thread.goal}.`);
  const earlier = thread.goal && (await loadGoal(reader, thread.goal, kernel.clock.now()));
  if (earlier && !isFinal(rootOf(earlier))) return earlier;
  return at < thread.at ? ignored("A later event has overtaken it.") : undefined;
}

async function start(
  context: WebhookContext,
  signal: HookEventOf<"labeled" | "commented">,
  request: string | undefined,
): Promise<HookResult | GoalState> {
  const { kernel, repo, tracker, hook } = context;
  const { kind, number, sender, at } = signal;
  const issue = await tracker.ticket(number);
  if (!issue.isOpen) return (kind === "labeled" ? ignored : refused)("The issue is closed.");
  if (kind === "labeled" && !issue.isAssigned)
    return ignored("The label has been taken off since.");

  const comments = await tracker.comments(number);
  const writers = await writersAmong(tracker, sender, [issue, ...comments.toReversed()]);
  const heard = comments.filter(({ author = "" }) => writers.has(author));
  const resolved = await resolveGoalBase(kernel, { repo: repo.name });
  if (isRefusal(resolved) && resolved.refused === "unavailable")
    throw new ServiceError(resolved.detail);
  if (isRefusal(resolved)) return refused(resolved.detail);

  const album = await takePictures(context, resolved.id, [issue, ...heard]);
  const unseen = album.refused.length > 0 ? album.refused : undefined;

  const id = threadKey(repo.name, number);
  const result = await transact(kernel, async (command) => {
    const standing = await standingOf(command, context, signal);
    if (standing !== undefined) return standing;
    command.put(Threads, { id, goal: resolved.id, at, cause: hook.identity });
    const refusal = await recordGoal(command, {
      ...resolved,
      requester: context.person.name,
      requesterIdentity: signal.senderIdentity,
      issue: {
        service: hook.service,
        number,
        url: issue.url,
        omitted: comments.length - heard.length,
        unseen,
      },
      attachments: album.pictures,
      submission: {
        intent: intentOf(issue, heard, request && `## What ${sender} asks for\n\n${request}`),
        trust: writers.has(issue.author ?? "") ? undefined : "low",
        origin: { kind: hook.service, id: issue.url },
      },
    });
    return refusal ?? handled(`It started goal ${resolved.id}.`);
  });
  return isRefusal(result) ? refused(result.detail) : result;
}

async function writersAmong(
  tracker: Tracker,
  sender: string,
  texts: { author?: string }[],
): Promise<Set<string>> {
  const authors = new Set(texts.flatMap(({ author }) => author ?? []));
  const writers = new Set([sender]);
  for (const author of [...authors].slice(0, MAX_AUTHORS)) {
    if (author !== sender && (await tracker.canWrite(author))) writers.add(author);
  }
  return writers;
}

function intentOf(
  { title, body }: Ticket,
  comments: ThreadComment[],
  request: string | undefined,
): string {
  const kept: string[] = [];
  let room = MAX_DISCUSSION_CHARACTERS;
  for (const { author, body: text } of comments.toReversed()) {
    room -= text.length;
    if (room < 0) break;
    kept.unshift(`### ${author}\n\n${text}`);
  }
  const cut = comments.length - kept.length;
  const heading = `## The discussion${cut > 0 ? `, without its first ${cut} comments` : ""}`;
  const parts = [title, body, ...(kept.length > 0 ? [heading, ...kept] : []), request];
  return parts.filter(Boolean).join("\n\n").replace(/\r\n?/g, "\n");
}
