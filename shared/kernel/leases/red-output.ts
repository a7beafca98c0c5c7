import { goalOf } from "../../ledger/ids.ts";
import { Beats } from "../../ledger/rows/beat.ts";
import { type Task, Tasks } from "../../ledger/rows/task.ts";
import type { Outcome } from "../../protocol/runner.ts";
import type { CommandRun } from "../../protocol/suite.ts";
import { type Ports, readerOf } from "../core/ports.ts";

// A repair note has an excerpt of the red run. All of its output is kept for the next attempt.

function keyOf(task: string, attempt: number): string {
  return `goals/${goalOf(task)}/outputs/${task}/${attempt}`;
}

/** Call this before the outcome sends any task back, since its next beat may then start at once. */
export async function keepRedOutputs(ports: Ports, id: string, outcome: Outcome): Promise<void> {
  const reds = redRunsOf(outcome).filter(({ run }) => run.whole !== undefined);
  const reader = readerOf(ports);
  const beat = reds.length > 0 ? await reader.get(Beats, id) : undefined;
  if (beat === undefined || beat.end !== undefined) return;
  const own = [beat.task, ...(beat.batch?.changes ?? []).map(({ task }) => task)];
  for (const { task: named = beat.task, run } of reds) {
    const task = own.includes(named) ? await reader.get(Tasks, named) : undefined;
    if (task) await ports.blobs.put(keyOf(task.id, task.attempt), `$ ${run.command}\n${run.whole}`);
  }
}

/** The output of the red run that ended the task's last attempt, if its note lacks any of it. */
export async function readRedOutput(ports: Ports, task: Task): Promise<string | undefined> {
  return task.attempt > 1 ? await ports.blobs.get(keyOf(task.id, task.attempt - 1)) : undefined;
}

function redRunsOf(outcome: Outcome): { task?: string; run: CommandRun }[] {
  if ("bounces" in outcome) return outcome.bounces.filter((bounce) => bounce.cause === "red");
  if (outcome.kind !== "verified") return [];
  return [...(outcome.regraded ?? []), ...outcome.runs].map((run) => ({ run }));
}
