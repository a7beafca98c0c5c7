import { goalOf } from "../../ledger/ids.ts";
import { Messages, messageId, type StoredMessage } from "../../ledger/rows/message.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { NewMessage, Told } from "../../protocol/message.ts";
import type { Picture } from "../../protocol/pictures.ts";
import { storePictures } from "../core/pictures.ts";
import { readerOf } from "../core/ports.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { changeGoal } from "../goal/change.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { HOLDS } from "../goal/holds.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import {
  type GoalState,
  loadSteadyGoal,
  noSuchTask,
  rootOf,
  subtreeOf,
  taskOf,
} from "../goal/state.ts";
import { askersAmong, endedBadly, isPastReturn, makesSomething, questionOf } from "../goal/task.ts";
import { release } from "../goal/transitions.ts";
import { viewMessages } from "../messages/list.ts";
import { lackOfRoomFor, recordMessage, type Words } from "../messages/record.ts";
import { type Requester, redeemKey } from "../org/access/receipts.ts";
import { addRepair, type Repair } from "../pulls/repairs.ts";
import { describeEffect } from "./effects.ts";
import { continueGoal } from "./follow-up.ts";
import { pullHeadOf, repairAskedBy } from "./repair.ts";

export interface Telling extends NewMessage, Pick<StoredMessage, "mailKind"> {
  /** What it lets go on, if that is held. By default a question. */
  clears?: "nothing" | "question" | "hold";
  /** A thread shows the oldest question, so its reply answers that, if it was asked by this time. */
  writtenAt?: number;
  /** What a forge knows, for the repair that it may become. */
  repair?: Pick<Repair, "head" | "limit" | "requesterIdentity" | "told">;
}

/** The one way in which a person's words reach work. */
export async function tell(
  kernel: Kernel,
  id: string,
  telling: Telling,
  requester: Requester,
): Promise<Told | Refusal> {
  // A commit whose reply is lost is decided again, so even a request with no key needs one.
  const idempotencyKey = requester.idempotencyKey ?? kernel.random.text(20);
  let key: string | Refusal | undefined;
  while (key === undefined) key = await send(kernel, id, telling, { ...requester, idempotencyKey });
  return isRefusal(key) ? key : await report(kernel, key);
}

/** Gives the message's key, or undefined if a linked goal has just started and must have it. */
async function send(
  kernel: Kernel,
  id: string,
  telling: Telling,
  requester: Requester,
): Promise<string | Refusal | undefined> {
  const found = await findAddressee(kernel, id, telling);
  if (isRefusal(found)) return found;
  const { state, task } = found;
  const album = await storePictures(kernel.blobs, state.goal.id, telling.attachments ?? []);
  if (album.refused[0] !== undefined) return refuse("invalid", album.refused[0]);
  const repair = telling.repair ?? { head: await pullHeadOf(kernel, state) };

  return await changeGoal(kernel, task, async (draft) => {
    if (draft.goal.continuedBy !== state.goal.continuedBy) return undefined;
    const next = messageId({ task, number: (draft.goal.messages ?? 0) + 1 });
    const request = [id, telling.text, telling.question, album.pictures];
    const earlier = await redeemKey(draft.command, requester, "message", request, next);
    if (earlier !== undefined) return earlier;
    const given = { ...telling, from: requester.person, attachments: album.pictures, repair };
    const message = await deliver(draft, taskOf(draft, task), given);
    return isRefusal(message) ? message : next;
  });
}

/** A finished goal's conversation goes on in its linked goal, unless that has come to nothing. */
async function findAddressee(
  kernel: Kernel,
  id: string,
  { question }: Telling,
): Promise<{ state: GoalState; task: string } | Refusal> {
  const load = (one: string): Promise<GoalState | undefined> =>
    loadSteadyGoal(readerOf(kernel), one, kernel.clock.now());
  let state = await load(id);
  if (!state?.tasks.has(id)) return noSuchTask(id);
  if (state.goal.experiment !== undefined || !makesSomething(rootOf(state)))
    return refuse("conflict", `${id} is part of an experiment or a trial, and takes no messages.`);
  let task = id;
  while (state.goal.continuedBy !== undefined && typeof question !== "string") {
    const next: GoalState | undefined = await load(state.goal.continuedBy);
    if (next === undefined || endedBadly(rootOf(next))) break;
    [state, task] = [next, next.goal.id];
  }
  return { state, task };
}

interface Given extends Omit<Telling, "attachments"> {
  from: string;
  attachments: Picture[];
}

async function deliver(
  draft: GoalDraft,
  named: Task,
  given: Given,
): Promise<StoredMessage | Refusal> {
  const { from, text, attachments, budgetUsd, mailKind, clears = "question" } = given;
  const asker = askerFor(draft, named, given);
  if (isRefusal(asker)) return asker;
  const task = asker && given.question !== undefined ? asker : addresseeOf(draft, named);
  const words: Words = { from, text, attachments, budgetUsd, mailKind, asker };
  const root = rootOf(draft);
  const isTooLate = task === root && (root.landed !== undefined || isPastReturn(root));
  if (root.status === "done" || (isPastReturn(root) && draft.goal.proposal === undefined))
    return await recordMessage(draft, root, { ...words, effect: "follow_up" });

  const refusal = await lackOfRoomFor(draft, words);
  if (refusal !== undefined) return refusal;
  if (isTooLate && asker === undefined && !endedBadly(root))
    return await askForRepair(draft, words, given.repair);

  const message = await recordMessage(draft, (isTooLate && asker) || task, words);
  const isCleared =
    clears === "hold" && task.hold && HOLDS[task.hold.reason].clearedBy === "person";
  const held = asker ?? (isCleared ? task : undefined);
  if (held !== undefined) await draft.move(release(taskOf(draft, held.id)));
  return message;
}

/** The task whose question a message answers. Of several that ask, it must name one. */
function askerFor(
  state: GoalState,
  named: Task,
  { question, clears, writtenAt }: Given,
): Task | undefined | Refusal {
  if (question === null || (question === undefined && clears === "nothing")) return undefined;
  const asking = askersAmong(subtreeOf(state, named), writtenAt);
  if (writtenAt !== undefined) return asking[0];
  if (question === undefined)
    return asking.find((task) => task === named) ?? (asking.length === 1 ? asking[0] : undefined);
  const now = asking[0]?.hold && ` It now asks: ${asking[0].hold.detail}`;
  return (
    asking.find((task) => questionOf(task) === question) ??
    refuse("conflict", `That question is no longer open, so nothing was sent.${now ?? ""}`)
  );
}

/** What is said to the machinery, or to work that is out in a pull request, is for the goal. */
function addresseeOf(state: GoalState, named: Task): Task {
  const root = rootOf(state);
  const isOut = root.landed !== undefined || isPastReturn(root);
  const isOpenRepair = named.repairs && named.status !== "done" && !isPastReturn(named);
  return makesSomething(named) && (!isOut || isOpenRepair) ? named : root;
}

async function askForRepair(
  draft: GoalDraft,
  words: Words,
  known: Telling["repair"],
): Promise<StoredMessage | Refusal> {
  const root = rootOf(draft);
  // There is no branch to repair until the push has ended.
  if (root.landed === undefined)
    return await recordMessage(draft, root, { ...words, effect: "repair" });
  const asked = repairAskedBy(words.from, words.text, (draft.goal.messages ?? 0) + 1);
  const repair = await addRepair(draft, { ...asked, ...known });
  return repair === undefined
    ? refuse("conflict", `${root.id} has had all the repairs that it may. Submit a new goal.`)
    : await recordMessage(draft, root, { ...words, effect: "repair", became: repair.id });
}

/** A linked goal is owed by now. It is started here so that the sender learns its id. */
async function report(kernel: Kernel, key: string): Promise<Told | Refusal> {
  const read = (): Promise<StoredMessage | undefined> => readerOf(kernel).get(Messages, key);
  const sent = await read();
  const isOwed = sent?.effect === "follow_up";
  const obstacle = isOwed ? await continueGoal(kernel, goalOf(key)) : undefined;
  const row = isOwed ? await read() : sent;
  const [view] = await viewMessages(kernel, row ? [row] : []);
  const state = await loadSteadyGoal(readerOf(kernel), key, kernel.clock.now());
  if (!row || !view || !state) throw new Error(`The ledger has lost the message ${key}.`);
  return { ...view, effect: row.effect, detail: describeEffect(state, row, obstacle) };
}
