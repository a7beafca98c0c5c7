import { goalOf, isWithin, sortableId } from "../../ledger/ids.ts";
import { type Beat, Beats } from "../../ledger/rows/beat.ts";
import { type Goal, Goals } from "../../ledger/rows/goal.ts";
import { Messages, messageId, type StoredMessage } from "../../ledger/rows/message.ts";
import { type Task, Tasks } from "../../ledger/rows/task.ts";
import { Message, type NewsForBeat } from "../../protocol/message.ts";
import type { Blobs, Ports } from "../core/ports.ts";
import { LEASE_LOST, type Refusal } from "../core/refusal.ts";
import { wholeText } from "../core/texts.ts";
import { type Command, transact } from "../core/transact.ts";
import { type GoalState, rootOf } from "../goal/state.ts";
import { makesSomething } from "../goal/task.ts";
import { isOvertaken } from "./unread.ts";

/** Those that this state of the goal has counted, oldest first. The last may be this command's own. */
export async function storedMessages(command: Command, goal: Goal): Promise<StoredMessage[]> {
  const { id, messages: count } = goal;
  if (count === undefined) return [];
  const stored = (await command.all(Messages, `${id}_`)).slice(0, count - 1);
  const last = await command.latest(Messages, messageId({ task: id, number: count }));
  return last === undefined ? stored : [...stored, last];
}

/** They are marked in one commit, with the work that they become. Any more make further work. */
const MAX_AT_ONCE = 40;

/** What is left over of a goal whose own work can no longer be changed. */
export async function unreadBy(command: Command, state: GoalState): Promise<StoredMessage[]> {
  const { heard = 0 } = rootOf(state);
  const isLeft = ({ number, task, became }: StoredMessage): boolean => {
    const holder = state.tasks.get(became ?? task);
    if (holder?.repairs) return isOvertaken(holder, state) && number > heard;
    return became === undefined && number > heard;
  };
  return (await storedMessages(command, state.goal)).filter(isLeft).slice(0, MAX_AT_ONCE);
}

type TasksById = ReadonlyMap<string, Task>;

/** A request that went to another goal, or whose repair was cancelled, binds no later work. */
export function isSetAside({ task, became }: StoredMessage, tasks: TasksById): boolean {
  if (became === undefined) return false;
  return goalOf(became) !== goalOf(task) || tasks.get(became)?.status === "cancelled";
}

/**
 * A task is given what was said to it, above it and below it. A repair builds on all of its goal,
 * so it is given everything, but for the requests that it and later repairs were made for.
 */
export function isFor(task: Task, message: StoredMessage, tasks: TasksById): boolean {
  const { task: addressee, became } = message;
  if (!makesSomething(task) || isSetAside(message, tasks)) return false;
  if (became !== undefined)
    return task.repairs === true && sortableId(became) < sortableId(task.id);
  return task.repairs === true || isWithin(task.id, addressee) || isWithin(addressee, task.id);
}

export async function withText(blobs: Blobs, stored: StoredMessage): Promise<Message> {
  return Message.parse({ ...stored, text: await wholeText(blobs, stored.text) });
}

export async function messagesFor(
  command: Command,
  { goal, tasks }: { goal: Goal; tasks: TasksById },
  task: Task,
): Promise<Message[]> {
  const own = (await storedMessages(command, goal)).filter((one) => isFor(task, one, tasks));
  return await Promise.all(own.map((one) => withText(command.ports.blobs, one)));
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
    // No other task is needed: what has come since its brief cannot have become an earlier repair.
    const all = await messagesFor(command, { goal, tasks: new Map() }, task);
    return { messages: all.filter(({ number }) => number > after), latest };
  });
}
