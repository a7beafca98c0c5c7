import { goalOf } from "../../ledger/ids.ts";
import type { Reader } from "../../ledger/reader.ts";
import { Beats } from "../../ledger/rows/beat.ts";
import { HELD_ROUTINES, Routines } from "../../ledger/rows/routine.ts";
import { HELD_TASKS, Tasks } from "../../ledger/rows/task.ts";
import type { HeldRoutine } from "../../protocol/routine.ts";
import type { BeatView, TaskView } from "../../protocol/task.ts";
import { type Page, type Paging, pageOfTable } from "../core/paging.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import type { Refusal } from "../core/refusal.ts";
import { getBlob } from "../core/texts.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { noSuchTask } from "../goal/state.ts";
import { type GoalSnapshot, loadSnapshot, viewBeat, viewTask } from "./goal-view.ts";

const ROUTINES_SHOWN = 100;

export async function readTask(kernel: Kernel, id: string): Promise<TaskView | Refusal> {
  const snapshot = await loadSnapshot(kernel, id);
  const task = snapshot?.tasks.get(id);
  return snapshot && task ? await viewTask(kernel.blobs, snapshot, task) : noSuchTask(id);
}

/** `id` is a task's or a beat's. */
export async function readDiff(ports: Ports, id: string): Promise<{ diff: string } | Refusal> {
  const reader = readerOf(ports);
  const [task, beat] = await Promise.all([reader.get(Tasks, id), reader.get(Beats, id)]);
  if (task === undefined && beat === undefined) return noSuchTask(id);
  const blob = task?.diff ?? beat?.edits?.diff;
  return { diff: blob === undefined ? "" : await getBlob(ports.blobs, blob) };
}

export async function listBeats(
  ports: Ports,
  id: string,
  paging: Paging,
): Promise<Page<BeatView> | Refusal> {
  if ((await readerOf(ports).get(Tasks, id)) === undefined) return noSuchTask(id);
  return await pageOfTable(ports, Beats, { ...paging, prefix: id }, viewBeat);
}

/** The held tasks, oldest hold first. The first page starts with the held routines. */
export async function listStuck(
  kernel: Kernel,
  { cursor, limit }: Paging,
): Promise<Page<TaskView | HeldRoutine>> {
  const reader = readerOf(kernel);
  const candidates = await reader.find({ ...HELD_TASKS, after: cursor, limit });
  const items: (TaskView | HeldRoutine)[] = cursor ? [] : await heldRoutines(reader);
  // One cap can hold thirty tasks of a goal, which is then read once.
  const snapshots = new Map<string, GoalSnapshot | undefined>();
  for (const { id } of await reader.atAll(Tasks, candidates)) {
    const snapshot = snapshots.get(goalOf(id)) ?? (await loadSnapshot(kernel, id));
    snapshots.set(goalOf(id), snapshot);
    const task = snapshot?.tasks.get(id);
    if (snapshot && task?.hold) items.push(await viewTask(kernel.blobs, snapshot, task));
  }
  return { items, cursor: candidates[limit - 1]?.sort };
}

async function heldRoutines(reader: Reader): Promise<HeldRoutine[]> {
  const found = await reader.find({ ...HELD_ROUTINES, limit: ROUTINES_SHOWN });
  return (await reader.atAll(Routines, found)).flatMap((routine) => {
    const { id, hold, failures: attempts, terms } = routine;
    const heldAt =
      routine.heldAt === undefined ? undefined : new Date(routine.heldAt).toISOString();
    const about = { id, intent: terms.intent, assignee: terms.employee, attempts, heldAt };
    return hold ? { ...about, routine: true, status: "held", spentUsd: 0, hold, tasks: [] } : [];
  });
}
