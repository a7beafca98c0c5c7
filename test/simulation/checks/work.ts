import { goalOf } from "./ledger.ts";

/**
 * Each work beat leaves a file of its own name. Work that never left a goal's shelf must be there
 * until the goal is collected, and is looked for at that moment too.
 */
export function checkWork(world, { id: goal, collectedAt }) {
  const { ledger, truth, git } = world;
  for (const { id, task, end } of ledger.beats.values()) {
    const { landed, parent } = ledger.tasks.get(task);
    if (goalOf(task) !== goal || landed === undefined) continue;
    if (end?.outcome !== "worked" || truth.outdated.has(id)) continue;
    const mayBeGone = collectedAt !== undefined && parent !== undefined;
    const isKept = git.pushed.has(landed) || git.isShelved(goal, landed) || mayBeGone;
    if (!isKept || !(id in git.filesOf(landed)))
      world.fail("no work is lost", `${task} landed without the work of ${id}`);
  }
}
