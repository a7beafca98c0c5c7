import { beatId, nextStandbyId } from "../../ledger/ids.ts";
import { Beats } from "../../ledger/rows/beat.ts";
import { Charters } from "../../ledger/rows/org.ts";
import { Slots } from "../../ledger/rows/slot.ts";
import { type Standby, Standbys } from "../../ledger/rows/standby.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { fundStandby } from "../budgets/standby.ts";
import type { ErrorLog } from "../core/error-log.ts";
import { readerOf } from "../core/ports.ts";
import { policyOf } from "../goal/beat-kinds.ts";
import type { GoalDraft } from "../goal/draft.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { rootOf } from "../goal/state.ts";
import { isEpilogue, isMoving } from "../goal/task.ts";
import { closeStandby, dismissStandby, standbyOf } from "../leases/standby.ts";
import { loadConfig } from "../org/org.ts";
import { countFilled, freeSlot, ORG_SLOTS, STANDBY_SLOTS } from "./slots.ts";

// While a beat runs, the runner for its goal's next beat starts. It uses only the room that
// `concurrency` leaves, so it needs no more of a quota than the org's beats may.

/** Called as a beat is claimed, which shows that runners can start and can reach the API. */
export async function startStandby(draft: GoalDraft, claimed: Task): Promise<void> {
  const { command, goal, org, now } = draft;
  const isWanted = command.ports.launcher.startsSlowly && isFollowed(draft, claimed);
  if (!isWanted || goal.standby?.waiting || !mayKeepStandby(draft)) return;
  const filled = await command.all(Slots);
  const room = org.config.concurrency - countFilled(filled, ORG_SLOTS);
  const slot = freeSlot(filled, STANDBY_SLOTS, room);
  const funds = slot && fundStandby(draft);
  if (!slot || !funds) return;

  const id = nextStandbyId(goal.id, goal.standby?.latest);
  const seed = command.ports.random.text(40);
  command.put(Standbys, { id, slot, seed, createdAt: now, ...funds, ...(await buildFor(draft)) });
  command.put(Slots, { id: slot, beat: id });
  command.owe({ kind: "launch", beat: id });
  draft.goal = { ...draft.goal, standby: { latest: id, waiting: true } };
}

/** Whether a person is likely to wait for another of the goal's runners after this task's. */
function isFollowed(draft: GoalDraft, task: Task): boolean {
  if (draft.goal.experiment !== undefined || policyOf(rootOf(draft)).diagnostic) return false;
  // The runner that verifies a whole goal goes on to land it.
  return !isEpilogue(task) && !(task.parent === undefined && policyOf(task).checksChange);
}

async function buildFor(draft: GoalDraft): Promise<Pick<Standby, "image" | "toolchain">> {
  const { image } = draft.org.repos.find(({ name }) => name === draft.goal.repo)?.settings ?? {};
  return { image, toolchain: await draft.command.ports.launcher.toolchain?.(image) };
}

/** The goal's standby, if it may take this task's next beat. */
export async function standbyFor(draft: GoalDraft, task: Task): Promise<Standby | undefined> {
  const standby = await standbyOf(draft);
  if (standby === undefined) return undefined;
  // A fenced runner pushes a checkpoint as it stops, and has the time of a start to do it in.
  const last = await draft.command.get(Beats, beatId(task.id, task.epoch));
  if (last?.end?.reported === false) return undefined;
  const { image, toolchain } = await buildFor(draft);
  if (standby.image !== image || standby.toolchain !== toolchain) return undefined;
  // No launch follows, at which a pause that has just come would end the beat.
  draft.command.guard(Charters, "");
  return standby;
}

/** A goal that is held, in review, over or short of money keeps none, and nor does a paused org. */
function mayKeepStandby(draft: GoalDraft): boolean {
  return [...draft.tasks.values()].some(isMoving) && !isShort(draft) && !draft.org.charter?.paused;
}

function isShort({ tasks }: GoalDraft): boolean {
  return [...tasks.values()].some(({ hold }) => hold?.shortage !== undefined);
}

export async function dismissIdleStandby(draft: GoalDraft): Promise<void> {
  const standby = draft.goal.standby?.waiting && !mayKeepStandby(draft) && (await standbyOf(draft));
  if (!standby) return;
  await closeStandby(draft, standby);
  // What it has given back may clear the hold, and the rules have had their turn in this commit.
  if (isShort(draft)) await draft.command.oweAt({ kind: "settle", goal: draft.goal.id }, draft.now);
}

/** Stops the standbys for which the org's beats leave no room, or else all of them. */
export async function yieldStandbys(
  kernel: Kernel,
  which: "surplus" | "all",
  errorLog: ErrorLog,
): Promise<void> {
  const reader = readerOf(kernel);
  const waiting = kernel.launcher.startsSlowly ? await reader.all(Slots, STANDBY_SLOTS) : [];
  if (waiting.length === 0) return;
  const [{ concurrency }, charter, live] = await Promise.all([
    loadConfig(reader),
    reader.get(Charters, ""),
    reader.all(Slots, ORG_SLOTS),
  ]);
  const room = which === "all" || charter?.paused ? 0 : Math.max(0, concurrency - live.length);
  for (const { beat: id } of waiting.slice(room)) {
    await errorLog.contain(id, async () => {
      // The stop is owed too, but a launch that needs the room comes next.
      if (await dismissStandby(kernel, id)) await kernel.launcher.stop(id);
    });
  }
}
