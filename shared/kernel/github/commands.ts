import { Reader } from "../../ledger/reader.ts";
import { Approvals } from "../../ledger/rows/approval.ts";
import { Threads } from "../../ledger/rows/github.ts";
import type { SignalOf } from "../../ledger/rows/hook.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { clip } from "../../protocol/text.ts";
import { decide } from "../approvals/decide.ts";
import { pendingClearance } from "../approvals/gates.ts";
import { isRefusal, type Refusal } from "../refusal.ts";
import { transact } from "../transact.ts";
import { cancelTask } from "../work/cancel.ts";
import { type GoalState, rootOf } from "../work/goal-state.ts";
import { retryTask } from "../work/retry.ts";
import { endedBadly, isFinal } from "../work/transitions.ts";
import { actOnRequest, goalOn } from "./feedback.ts";
import {
  type Handling,
  handled,
  ignored,
  type Occasion,
  personOf,
  refused,
  threadId,
} from "./handling.ts";
import { startFromIssue } from "./intake.ts";
import { readCommand } from "./read-command.ts";
import { repairsOf } from "./rules.ts";

const VERB = /^(cancel|retry|approve|deny)(?![\w-])[ \t]*([:,.!]|\n|$)?\s*(.*)$/is;
const APPROVAL_ID = /^`?(g[a-z\d-]+_a\d+)`?[:,.]?\s*(.*)$/s;
const MAX_NOTE_CHARACTERS = 10_000;
/** GitHub's times are cut to the second, and its clock is not ours. */
const SKEW_MS = 2000;

type Comment = SignalOf<"commented">;

interface Order extends Comment {
  state: GoalState;
  note: string;
}

/** Does what a comment says: steers the goal of its thread, adds to it, or starts one. */
export async function obey(occasion: Occasion, comment: Comment): Promise<Handling> {
  const request = readCommand(comment.text);
  if (request === undefined) return ignored("Its `/downbeat` is quoted, or in code.");
  const state = await goalOn(occasion, comment.number);
  const [, word = "", stop, note = ""] = VERB.exec(request) ?? [];
  const verb = word.toLowerCase();
  // "cancel buttons should be red" and "retry failed uploads" are requests.
  const isMeant = stop !== undefined || (state !== undefined && takesNote(verb, state));
  if (isMeant) return await steer(occasion, verb, { ...comment, note }, state);

  if (state !== undefined && (comment.onPull || !isFinal(rootOf(state))))
    return await actOnRequest(occasion, comment, state, request);
  if (comment.onPull) return refused("This pull request is not one of Downbeat's.");
  return await startFromIssue(occasion, comment, request);
}

function takesNote(verb: string, state: GoalState): boolean {
  if (verb === "retry") return retryable(state) !== undefined;
  return (verb === "approve" || verb === "deny") && pendingIn(state).length > 0;
}

async function steer(
  occasion: Occasion,
  verb: string,
  comment: Omit<Order, "state">,
  state: GoalState | undefined,
): Promise<Handling> {
  if ((verb === "cancel" || verb === "retry") && !(await takeTurn(occasion, comment)))
    return ignored("A later event has overtaken it.");
  if (state === undefined) return refused(`There is no goal here to ${verb}.`);
  const order = { ...comment, state, note: clip(comment.note, MAX_NOTE_CHARACTERS) };
  const { ports } = occasion;
  const outcome =
    verb === "cancel"
      ? await cancelTask(ports, state.goal.id, personOf(order.sender))
      : await (verb === "retry" ? retry(occasion, order) : rule(occasion, verb, order));
  if (isRefusal(outcome)) return refused(outcome.detail);
  return outcome ?? handled(`Goal ${state.goal.id}: ${verb}.`);
}

/** A cancel and a retry undo each other, and a cancel undoes a start that has yet to arrive. */
function takeTurn({ ports, repo }: Occasion, { number, at }: Comment): Promise<boolean> {
  return transact(ports, async (command) => {
    const id = threadId(repo.name, number);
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

async function retry({ ports }: Occasion, order: Order): Promise<Handling | Refusal | undefined> {
  const found = retryable(order.state);
  if (found === undefined) return ignored("Nothing has failed, and nothing is held.");
  if (found.since > order.at + SKEW_MS) return ignored("It was written before the goal stopped.");
  const options = { note: order.note || undefined };
  return await retryTask(ports, found.task.id, options, personOf(order.sender));
}

function pendingIn({ tasks }: GoalState): string[] {
  return [...tasks.values()].flatMap((task) => pendingClearance(task)?.id ?? []);
}

async function rule(
  { ports }: Occasion,
  verb: string,
  { state, sender, at, note: text }: Order,
): Promise<Handling | Refusal | undefined> {
  const [, named, note = text] = APPROVAL_ID.exec(text) ?? [];
  const pending = pendingIn(state);
  const [id, ...others] = pending.filter((one) => (named ?? one) === one);
  if (id === undefined)
    return refused(
      `${named ?? "Nothing"} ${named ? "is not waiting" : "waits"} for a decision here.`,
    );
  if (others.length > 0) return refused(`Say which: ${pending.join(", ")}.`);
  // A late delivery must not approve what its author never saw.
  const asked = await new Reader(ports.store).get(Approvals, id);
  if (named === undefined && (asked?.createdAt ?? 0) > at + SKEW_MS)
    return refused(`That was written before ${id} was asked for.`);
  const ruling = {
    decision: verb === "approve" ? "approve" : "deny",
    note: note || undefined,
  } as const;
  const decided = await decide(ports, id, ruling, { name: personOf(sender), scope: "operator" });
  return isRefusal(decided) ? decided : undefined;
}
