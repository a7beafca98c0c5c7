import { goalOf, isWithin, sortableId } from "../../ledger/ids.ts";
import type { Reader } from "../../ledger/reader.ts";
import { type Beat, Beats } from "../../ledger/rows/beat.ts";
import { type Goal, Goals } from "../../ledger/rows/goal.ts";
import { Messages, type StoredMessage } from "../../ledger/rows/message.ts";
import { type Task, Tasks } from "../../ledger/rows/task.ts";
import { Message, type NewsForBeat } from "../../protocol/message.ts";
import type { Blobs, Ports } from "../core/ports.ts";
import { LEASE_LOST, type Refusal } from "../core/refusal.ts";
import { wholeText } from "../core/texts.ts";
import { transact } from "../core/transact.ts";
import { makesSomething } from "../goal/task.ts";

/** Those that this state of the goal has counted, oldest first. */
export async function storedMessages(reader: Reader, goal: Goal): Promise<StoredMessage[]> {
  const { id, messages: count } = goal;
  return count === undefined ? [] : (await reader.all(Messages, `${id}_`)).slice(0, count);
}

/** They are marked in one commit, with the work that they become. Any more make further work. */
const MAX_AT_ONCE = 40;

/** Of a goal whose own work can no longer be changed. */
export async function unreadBy(reader: Reader, goal: Goal, root: Task): Promise<StoredMessage[]> {
  return (await storedMessages(reader, goal))
    .filter(({ number, became }) => number > (root.heard ?? 0) && became === undefined)
    .slice(0, MAX_AT_ONCE);
}

/**
 * A task is given what was said to it, above it and below it. A repair builds on all of its goal,
 * so it is given everything, but for the requests that it and later repairs were made for.
 */
export function isFor(task: Task, { task: addressee, became }: StoredMessage): boolean {
  if (!makesSomething(task)) return false;
  if (became !== undefined) {
    const isEarlierRepair =
      goalOf(became) === addressee && sortableId(became) < sortableId(task.id);
    return task.repairs === true && isEarlierRepair;
  }
  return task.repairs === true || isWithin(task.id, addressee) || isWithin(addressee, task.id);
}

export async function withText(blobs: Blobs, stored: StoredMessage): Promise<Message> {
  return Message.parse({ ...stored, text: await wholeText(blobs, stored.text) });
}

export async function messagesFor(
  reader: Reader,
  blobs: Blobs,
  goal: Goal,
  task: Task,
): Promise<Message[]> {
  const own = (await storedMessages(reader, goal)).filter((one) => isFor(task, one));
  return await Promise.all(own.map((one) => withText(blobs, one)));
}

/** Asked before each of an agent's model calls, so with no news it costs one read. */
export function takeNews(
  ports: Ports,
  { id, end }: Beat,
  after: number,
): Promise<NewsForBeat | Refusal> {
  return transact(ports, async (command) => {
    const goal = await command.get(Goals, id);
    if (end !== undefined || goal === undefined) return LEASE_LOST;
    const latest = goal.messages ?? 0;
    if (latest <= after) return { messages: [], latest };

    const beat = await command.get(Beats, id);
    const task = beat && (await command.get(Tasks, beat.task));
    if (beat === undefined || task?.beat !== id) return LEASE_LOST;
    command.put(Beats, { ...beat, heard: Math.max(latest, beat.heard ?? 0) });
    const all = await messagesFor(command, ports.blobs, goal, task);
    return { messages: all.filter(({ number }) => number > after), latest };
  });
}
