import type { BeatContext } from "../beats/context.ts";
import { listEntries } from "../git/tree.ts";
import type { Environment } from "../process/environment.ts";
import { type Archive, unpack } from "./archive.ts";
import { hasRoomFor } from "./contents.ts";
import { type CacheEntry, failureOf } from "./entry.ts";
import { firstDifference, viewOf } from "./inputs.ts";
import { findLoosened, pinVersions } from "./pins.ts";

const UNPINNED = { lockfiles: undefined, constraints: [] };

/** Checks a commit out with all that setup would install. Returns why not, if it cannot. */
export async function restoreInstalled(
  context: BeatContext,
  cache: CacheEntry,
  commit: string,
): Promise<string | undefined> {
  const { mirror, sandbox } = context;
  const { volume } = sandbox;
  const { index, miss } = cache;
  if (miss !== undefined || index?.installed === undefined) return miss ?? index?.lack ?? "";
  const { archive, inputs, view } = index.installed;
  const changed = firstDifference(view, viewOf(await listEntries(mirror, commit), inputs));
  if (changed !== undefined) return `${changed} has changed`;

  await volume.checkOut(mirror, commit);
  const refusal = hasRoomFor(volume.paths, archive.paths)
    ? await restore(context, cache, [archive, index.downloads])
    : "the commit has a file where setup installs";
  if (refusal !== undefined) await volume.clear();
  return refusal;
}

/**
 * Checks a commit out for setup, with the baseline's downloads and versions. Returns the variables
 * for that setup, or nothing if the checkout is bare.
 */
export async function restorePins(
  context: BeatContext,
  cache: CacheEntry | undefined,
  commit: string,
): Promise<Environment | undefined> {
  const { mirror, sandbox, log } = context;
  const { volume } = sandbox;
  await volume.checkOut(mirror, commit);
  if (cache?.index === undefined) return undefined;
  const { downloads } = cache.index;
  const loosened = await findLoosened(context, commit);
  if (loosened !== undefined)
    log.note(`${loosened} asks for other versions, so setup chooses anew`);
  const { lockfiles, constraints } = loosened === undefined ? cache.index : UNPINNED;
  const archives = [downloads, lockfiles].filter(
    (one) => one && hasRoomFor(volume.paths, one.paths),
  );
  if (archives.length === 0 && constraints.length === 0) return undefined;

  const failure = await restore(context, cache, archives);
  if (failure !== undefined) {
    await volume.clear();
    await volume.checkOut(mirror, commit);
  }
  const given = loosened === undefined ? "downloads and versions" : "downloads";
  log.note(failure ?? `setup starts with the ${given} of the baseline`);
  return await pinVersions(context, constraints);
}

/** A damaged entry is a miss from then on. */
async function restore(
  context: BeatContext,
  cache: CacheEntry,
  archives: (Archive | undefined)[],
): Promise<string | undefined> {
  const { cacheFiles, sandbox } = context;
  const failure = await failureOf(context, async () => {
    for (const one of archives) if (one) await unpack(cacheFiles, one, sandbox.volume.paths.root);
    await sandbox.volume.handOver();
  });
  if (failure === undefined) return undefined;
  cache.miss = `the setup cache cannot be read: ${failure}`;
  return cache.miss;
}
