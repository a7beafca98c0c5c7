import { type Beat, Beats } from "../../ledger/rows/beat.ts";
import { Slots } from "../../ledger/rows/slot.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { settleBeat } from "../budgets/charge.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { taskOf } from "../goal/state.ts";

/** Ends a live beat: frees its slots and settles its money. Returns its task, with that spend. */
export async function closeBeat(
  draft: GoalDraft,
  beat: Beat,
  { outcome, reported }: { outcome: string; reported: boolean },
): Promise<Task> {
  const { command } = draft;
  const meter = await settleBeat(draft, beat, reported);
  command.put(Beats, { ...beat, meter, end: { at: draft.now, outcome, reported } });

  for (const id of beat.slots) {
    if ((await command.get(Slots, id))?.beat === beat.id) command.delete(Slots, id);
  }
  draft.wantsDispatch = true;
  draft.endedBeats.set(beat.task, beat.id);
  if (!reported) command.owe({ kind: "stop", beat: beat.id });

  const task = taskOf(draft, beat.task);
  const time = meter.compute?.spent ?? 0;
  const compute = (task.compute ?? 0) + time || undefined;
  await draft.move({ ...task, beat: undefined, spent: task.spent + meter.spent + time, compute });
  return taskOf(draft, beat.task);
}

/** Ends the beat that a task has moved on without. */
export async function fenceBeat(draft: GoalDraft, task: Task, before: Task): Promise<void> {
  if (before.beat === undefined || before.beat === task.beat) return;
  const beat = await draft.command.latest(Beats, before.beat);
  if (beat === undefined || beat.end !== undefined) return;
  const setback = task.status === "cancelled" ? "cancelled" : undefined;
  await closeBeat(draft, { ...beat, setback }, { outcome: "fenced", reported: false });
}
