import { goalOf } from "../../ledger/ids.ts";
import type { Beat } from "../../ledger/rows/beat.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { Picture, PictureData, Screenshot } from "../../protocol/pictures.ts";
import { storePictures } from "../core/pictures.ts";
import type { Ports } from "../core/ports.ts";
import { LEASE_LOST, type Refusal, refuse } from "../core/refusal.ts";
import { type GoalState, subtreeOf } from "../goal/state.ts";
import { endedBadly } from "../goal/task.ts";

export async function storeScreenshots(
  { blobs }: Ports,
  beat: Beat,
  given: PictureData[],
): Promise<{ pictures: Picture[] } | Refusal> {
  if (beat.end !== undefined) return LEASE_LOST;
  const { pictures, refused } = await storePictures(blobs, goalOf(beat.id), given);
  return refused.length > 0 ? refuse("invalid", refused.join(" ")) : { pictures };
}

/** An author's replace all earlier ones, which show other code. A judge's replace only a judge's. */
export function withScreenshots(task: Task, by: Screenshot["by"], taken: Picture[] = []): Task {
  const kept = by === "judge" ? (task.screenshots ?? []).filter((one) => one.by !== by) : [];
  const all = [...kept, ...taken.map((picture) => ({ ...picture, by }))];
  return { ...task, screenshots: all.length > 0 ? all : undefined };
}

/** Those of a task, and of all the work below it that stands. */
export function screenshotsWithin(state: GoalState, top: Task): (Screenshot & { task: string })[] {
  return subtreeOf(state, top)
    .filter((task) => task === top || !endedBadly(task))
    .flatMap(({ id, screenshots = [] }) => screenshots.map((one) => ({ ...one, task: id })));
}
