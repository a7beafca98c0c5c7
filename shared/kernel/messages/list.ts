import { goalOf } from "../../ledger/ids.ts";
import type { Reader } from "../../ledger/reader.ts";
import { type Beat, Beats } from "../../ledger/rows/beat.ts";
import type { Goal } from "../../ledger/rows/goal.ts";
import { Messages, messageId, type StoredMessage } from "../../ledger/rows/message.ts";
import { type Task, Tasks } from "../../ledger/rows/task.ts";
import type { MessageView } from "../../protocol/message.ts";
import { type Page, type Paging, pageOfTable } from "../core/paging.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import type { Refusal } from "../core/refusal.ts";
import { noSuchTask } from "../goal/state.ts";
import { makesSomething } from "../goal/task.ts";
import { isFor, withText } from "./read.ts";

/** A beat whose agent has had its brief. */
interface Reading {
  beat: Beat;
  task: Task;
  employee: string;
  /** All those of its goal. */
  tasks: Map<string, Task>;
}

export async function listMessages(
  ports: Ports,
  id: string,
  paging: Paging,
): Promise<Page<MessageView> | Refusal> {
  if ((await readerOf(ports).get(Tasks, id)) === undefined) return noSuchTask(id);
  const prefix = `${goalOf(id)}_`;
  const page = await pageOfTable(ports, Messages, { ...paging, prefix }, (row) => row);
  return { ...page, items: await viewMessages(ports, page.items) };
}

export async function lastMessageOf(ports: Ports, goal: Goal): Promise<MessageView | undefined> {
  const { id: task, messages: number } = goal;
  const row = number && (await readerOf(ports).get(Messages, messageId({ task, number })));
  return row ? (await viewMessages(ports, [row]))[0] : undefined;
}

/** Who has read a message follows from the beats, so reading one writes nothing to it. */
export async function viewMessages(ports: Ports, rows: StoredMessage[]): Promise<MessageView[]> {
  const goals = new Set(rows.map(({ task, became = task }) => goalOf(became)));
  const readings = await Promise.all([...goals].map((goal) => readingsIn(readerOf(ports), goal)));
  return await Promise.all(
    rows.map(async (row) => ({
      ...(await withText(ports.blobs, row)),
      became: row.became,
      readBy: firstOfEach(readings.flat().filter((reading) => hasRead(reading, row))),
    })),
  );
}

async function readingsIn(reader: Reader, goal: string): Promise<Reading[]> {
  const [beats, tasks] = await Promise.all([reader.all(Beats, goal), reader.all(Tasks, goal)]);
  const byId = new Map(tasks.map((task) => [task.id, task]));
  return beats.flatMap((beat) => {
    const task = byId.get(beat.task);
    const { employee, claim } = beat;
    const isReading = task && employee && claim && makesSomething(task);
    return isReading ? { beat, task, employee, tasks: byId } : [];
  });
}

function hasRead({ beat, task, tasks }: Reading, message: StoredMessage): boolean {
  if (message.became === task.id) return true;
  const isOwnGoal = goalOf(task.id) === goalOf(message.task);
  return isOwnGoal && (beat.heard ?? 0) >= message.number && isFor(task, message, tasks);
}

function firstOfEach(readings: Reading[]): MessageView["readBy"] {
  const first = new Map<string, MessageView["readBy"][number]>();
  for (const { beat, employee } of readings.toSorted(
    (a, b) => a.beat.createdAt - b.beat.createdAt,
  )) {
    const key = `${employee} ${beat.task} ${beat.kind}`;
    if (!first.has(key))
      first.set(key, { employee, task: beat.task, kind: beat.kind, beat: beat.id });
  }
  return [...first.values()];
}
