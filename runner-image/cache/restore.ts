import type { BeatContext } from "../beats/context.ts";
import type { Environment } from "../process/environment.ts";
import { type Archive, unpack } from "./archive.ts";
import { hasRoomFor } from "./contents.ts";
import { type CacheEntry, failureOf, PINS_LOST } from "./entry.ts";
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
  const changed = firstDifference(view, viewOf(await mirror.entries(commit), inputs));
  if (changed !== undefined) return `${changed} has changed`;

  await volume.checkOut(mirror, commit);
  const refusal = hasRoomFor(volume.paths, archive.paths)
    ? await restore(context, cache, [archive, index.downloads])
    : "the commit has a file where setup installs";
  if (refusal !== undefined) await volume.clear();
  return refusal;
}

export interface Pins {
  /** The variables for setup. Absent if the checkout is bare. */
  env?: Environment;
  /** Whether they hold it to any version. */
  areHeld?: boolean;
  constraints?: string[];
  /** Why setup may choose other versions than the baseline's. */
  unpinned?: string;
}

/** Checks a commit out for setup, with the baseline's downloads and versions. */
export async function restorePins(
  context: BeatContext,
  cache: CacheEntry | undefined,
  commit: string,
): Promise<Pins> {
  const { mirror, sandbox, log } = context;
  const { volume } = sandbox;
  await volume.checkOut(mirror, commit);
  if (cache?.index === undefined) return {};
  const { index } = cache;
  const hasPins = index.lockfiles !== undefined || index.constraints.length > 0;
  const loosened = hasPins ? await findLoosened(context, commit) : undefined;
  const { lockfiles, constraints } = loosened === undefined ? index : UNPINNED;
  let unpinned = loosened === undefined ? index.unpinned : `${loosened} asks for others`;
  const archives = [index.downloads, lockfiles].filter(
    (one) => one && hasRoomFor(volume.paths, one.paths),
  );
  if (archives.length === 0 && constraints.length === 0) return { unpinned };

  const failure = await restore(context, cache, archives);
  if (failure !== undefined) {
    if (lockfiles !== undefined) unpinned = PINS_LOST;
    await volume.clear();
    await volume.checkOut(mirror, commit);
  }
  const areHeld = hasPins && loosened === undefined;
  log.note(
    failure ?? `setup starts with the downloads ${areHeld ? "and versions " : ""}of the baseline`,
  );
  return { env: await pinVersions(context, constraints), areHeld, constraints, unpinned };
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
