import { goalOf } from "../../ledger/ids.ts";
import type { Beat } from "../../ledger/rows/beat.ts";
import { type Goal, Goals } from "../../ledger/rows/goal.ts";
import { ORG } from "../../protocol/names.ts";
import { type CommitBundle, SplitBundle } from "../../protocol/runner.ts";
import type { BeatKind } from "../../protocol/task.ts";
import { digest } from "../core/digest.ts";
import { type Blobs, type Ports, readerOf } from "../core/ports.ts";
import { isRefusal, LEASE_LOST, type Refusal, refuse } from "../core/refusal.ts";
import { transact } from "../core/transact.ts";
import { beatRef } from "../goal/refs.ts";

// Read-only work and replays push nothing, and still need checkpoints, verification and repairs. So
// their commits go from beat to beat as git bundles, among the goal's blobs. So does other work
// that the remote did not take.

const MAKE_COMMITS: BeatKind[] = ["baseline", "work", "land"];

function shelfKey(beat: Beat, name: string): string {
  return `goals/${goalOf(beat.id)}/shelf/${digest(name)}`;
}

/** A fixture's whole repository. */
export function bundleKey(id: string): string {
  return `goals/${ORG}/bundles/${id}`;
}

export async function readBundle(blobs: Blobs, key: string): Promise<SplitBundle | undefined> {
  const text = await blobs.get(key);
  return text === undefined ? undefined : SplitBundle.parse(JSON.parse(text));
}

/** As with its ref in git, a runner that has been fenced can still save its last checkpoint. */
export async function shelve(
  ports: Ports,
  beat: Beat,
  { replaces, ...shelved }: SplitBundle & { replaces?: string },
): Promise<undefined | Refusal> {
  const goal = await goalToShelve(ports, beat);
  if (isRefusal(goal)) return goal;
  for (const name of [shelved.commit, ...(shelved.isUnnamed ? [] : [beatRef(goal, beat.id)])]) {
    await ports.blobs.put(shelfKey(beat, name), JSON.stringify(shelved));
  }
  // Each bundle has all the work so far. But a fenced beat's successor may have begun from the last.
  const isAtWork = beat.kind === "work" && beat.end === undefined;
  if (isAtWork && replaces !== undefined && replaces !== shelved.commit)
    await ports.blobs.remove(shelfKey(beat, replaces));
  if (goal.shelved) return undefined;
  // Not by `changeGoal`, whose rules would let a fenced runner move tasks.
  return await transact(ports, async (command) => {
    const latest = await command.get(Goals, goal.id);
    if (latest !== undefined) command.put(Goals, { ...latest, shelved: true });
    return undefined;
  });
}

/** A part is named by its content, since git packs the same commit differently each time. */
export async function shelvePart(
  ports: Ports,
  beat: Beat,
  part: CommitBundle,
): Promise<{ name: string } | Refusal> {
  const goal = await goalToShelve(ports, beat);
  if (isRefusal(goal)) return goal;
  const name = digest(part.bundle);
  await ports.blobs.put(shelfKey(beat, name), JSON.stringify(part));
  return { name };
}

async function goalToShelve(ports: Ports, beat: Beat): Promise<Goal | Refusal> {
  const goal = await readerOf(ports).get(Goals, beat.id);
  if (goal === undefined || beat.end?.reported) return LEASE_LOST;
  const mayShelve = goal.shelved || MAKE_COMMITS.includes(beat.kind);
  return mayShelve ? goal : refuse("forbidden", "This beat has no work to shelve.");
}

export async function unshelve(
  { store, blobs }: Ports,
  beat: Beat,
  name: string,
): Promise<{ shelved?: SplitBundle } | Refusal> {
  if (beat.end !== undefined) return LEASE_LOST;
  const goal = await readerOf({ store }).get(Goals, beat.id);
  const fixture = goal?.base === name ? goal.replay?.fixture : undefined;
  return {
    shelved: await readBundle(blobs, fixture ? bundleKey(fixture.bundle) : shelfKey(beat, name)),
  };
}
