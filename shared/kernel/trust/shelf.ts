import { goalOf } from "../../ledger/ids.ts";
import { Reader } from "../../ledger/reader.ts";
import type { Beat } from "../../ledger/rows/beat.ts";
import { Goals } from "../../ledger/rows/goal.ts";
import { Shelved } from "../../protocol/runner.ts";
import { digest } from "../digest.ts";
import { beatRef } from "../landing/refs.ts";
import { LEASE_LOST } from "../leases/lease.ts";
import type { Ports } from "../ports.ts";
import { type Refusal, refuse } from "../refusal.ts";

// Read-only work pushes nothing, and still needs checkpoints, verification and repairs. So its
// commits go from beat to beat as git bundles, among the goal's blobs.

function shelfKey(beat: Beat, name: string): string {
  return `goals/${goalOf(beat.id)}/shelf/${digest(name)}`;
}

/** As with its ref in git, a runner that has been fenced can still save its last checkpoint. */
export async function shelve(
  { store, blobs }: Ports,
  beat: Beat,
  shelved: Shelved,
): Promise<undefined | Refusal> {
  const goal = await new Reader(store).get(Goals, beat.id);
  if (!goal?.shelved) return refuse("forbidden", "Only read-only work is shelved.");
  if (beat.end?.reported) return LEASE_LOST;
  for (const name of [shelved.commit, beatRef(goal, beat.id)]) {
    await blobs.put(shelfKey(beat, name), JSON.stringify(shelved));
  }
  return undefined;
}

export async function unshelve(
  { blobs }: Ports,
  beat: Beat,
  name: string,
): Promise<{ shelved?: Shelved } | Refusal> {
  if (beat.end !== undefined) return LEASE_LOST;
  const text = await blobs.get(shelfKey(beat, name));
  return { shelved: text === undefined ? undefined : Shelved.parse(JSON.parse(text)) };
}
