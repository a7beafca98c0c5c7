import { type Routine, Routines } from "../../ledger/rows/routine.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { Hold } from "../../protocol/task.ts";
import { announce, notify } from "../org/announce.ts";
import { loadConfig } from "../org/org.ts";
import type { Command } from "../transact.ts";
import type { GoalDraft } from "../work/goal-draft.ts";
import { putRoutine } from "./store.ts";

const MAX_FAILURES = 5;

/** As a routine's goal ends. One that a person cancelled counts neither way. */
export async function countFiring({ command, goal }: GoalDraft, root: Task): Promise<void> {
  if (goal.origin?.kind !== "routine" || !["done", "failed"].includes(root.status)) return;
  const routine = await command.get(Routines, goal.origin.id ?? "");
  // Anyone can name an origin.
  if (routine === undefined || goal.routine !== routine.history) return;
  if (root.status === "failed")
    await countFailure(command, routine, `${goal.id} failed: ${root.reason}`);
  else if (routine.failures > 0) command.put(Routines, { ...routine, failures: 0 });
}

export async function countFailure(
  command: Command,
  before: Routine,
  cause: string,
): Promise<void> {
  const routine = { ...before, failures: before.failures + 1 };
  if (routine.failures < MAX_FAILURES || routine.nextAt === undefined) {
    await putRoutine(command, routine);
    return;
  }
  const detail = `It is paused after ${routine.failures} failed firings in a row. The last: ${cause}`;
  await holdRoutine(command, routine, {
    reason: "routine",
    detail,
    next: `downbeat routine resume ${routine.id}`,
  });
}

export function ownerIsGone({ id, terms }: Routine): Hold {
  return {
    reason: "routine",
    detail: `It is paused, because ${terms.employee} no longer takes goals. Give it to another employee, or remove it.`,
    next: `downbeat routine revise ${id} --employee <name> && downbeat routine resume ${id}`,
  };
}

export async function holdRoutine(command: Command, routine: Routine, hold: Hold): Promise<void> {
  await putRoutine(command, { ...routine, nextAt: undefined, hold });
  announce(command, "routine.held", routine.id, hold.detail);
  notify(command, await loadConfig(command), [
    `Routine ${routine.id} is held: ${hold.detail}`,
    `Next: ${hold.next}`,
  ]);
}
