import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { LeftOut } from "../../shared/protocol/change.ts";
import { Commit } from "../../shared/protocol/names.ts";
import type { JobOf } from "../../shared/protocol/runner.ts";
import { AfterSetup } from "../git/after-setup.ts";
import { Snapshots } from "../git/snapshot.ts";
import { CHECKOUT_FOLDER, markerIn } from "../process/unsaved.ts";
import { lstatIfAny } from "../process/write-inside.ts";
import type { BeatContext } from "./context.ts";
import { refused } from "./left-out.ts";
import { snapshotOptionsFor } from "./snapshot-options.ts";

/** What another runner must know to read a beat's checkout as that beat would have. */
const Marker = z.object({
  beat: z.string(),
  ref: z.string(),
  tip: Commit,
  start: Commit,
  setup: AfterSetup,
});
type Marker = z.infer<typeof Marker>;

export async function markUnsaved(volume: string, marker: Marker): Promise<void> {
  const draft = `${markerIn(volume)}.new`;
  await writeFile(draft, JSON.stringify(marker), { flush: true });
  await rename(draft, markerIn(volume));
}

/** Commits the edits that earlier beats left on disk, and lists the files left out of them. */
export async function recoverUnsaved(
  context: BeatContext,
  job: JobOf<"work">,
): Promise<{ commits: string[]; lost: LeftOut[] }> {
  const found = { commits: [] as string[], lost: [] as LeftOut[] };
  for (const volume of context.unsaved) {
    const read = await readVolume(context, job, volume).catch((cause: unknown) => {
      const problem = `The edits that are left in ${volume} could not be read`;
      throw new Error(`${problem}. Delete that folder to go on without them`, { cause });
    });
    if (read === undefined) continue;
    const { commit, lost } = read;
    context.log.note(`taking up the edits in ${volume}`);
    if (commit !== undefined) found.commits.push(commit);
    found.lost.push(...lost);
  }
  return found;
}

async function readVolume(
  context: BeatContext,
  job: JobOf<"work">,
  volume: string,
): Promise<{ commit?: string; lost: LeftOut[] } | undefined> {
  const { mirror, remote, redactor } = context;
  const checkout = join(volume, CHECKOUT_FOLDER);
  const marker = Marker.parse(JSON.parse(await readFile(markerIn(volume), "utf8")));
  const { beat, ref, tip, start, setup } = marker;
  // The task has started afresh since, and that beat's checkpoints are not used either.
  if (!job.earlierRefs.includes(ref)) return undefined;
  if (!(await lstatIfAny(checkout))?.isDirectory()) return undefined;

  const saved = (await remote.refs(ref)).get(ref) ?? start;
  // After a refusal, the checkpoints do not descend from the start.
  await remote.fetch(tip, start, saved);
  const options = await snapshotOptionsFor(context, { ...job, tip }, start);
  options.earlier = { setup, saved };
  const snapshots = await Snapshots.begin(mirror, checkout, start, redactor, options);
  const { tree, unadded } = await snapshots.take();
  const lost = [...unadded.map(refused), ...(await snapshots.leftOut())];
  if (tree === (await mirror.treeOf(saved))) return { lost };
  return { commit: await mirror.commit(tree, [saved], `Unverified work of ${beat}\n`), lost };
}
