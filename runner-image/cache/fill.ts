import { randomBytes } from "node:crypto";
import { join, relative } from "node:path";
import type { BeatContext } from "../beats/context.ts";
import type { Entry } from "../git/tree.ts";
import { findSecrets } from "../secrets/scrub.ts";
import { type Archive, pack } from "./archive.ts";
import { findDownloads, findMade, LITTER, obstacleIn } from "./contents.ts";
import { type CacheEntry, failureOf, type Index, writeIndex } from "./entry.ts";
import { type Reads, viewOf, watchReads } from "./inputs.ts";
import { findConstraints, findLockfiles } from "./pins.ts";

export interface CacheFill {
  /** Call this as soon as setup has ended, before anything else reads the checkout. */
  stopWatching(): void;
  /** `unpinned` says why setup was not held to the baseline's versions. */
  store(unpinned?: string): Promise<void>;
}

interface WatchedSetup {
  commit: string;
  entries: Entry[];
  reads: Reads;
  unpinned?: string;
}

/** Call this between the checkout of a base and its setup. */
export async function beginFilling(
  context: BeatContext,
  cache: CacheEntry,
  commit: string,
): Promise<CacheFill> {
  const entries = await context.mirror.entries(commit);
  const stop = watchReads(context.sandbox.volume.paths.checkout, entries);
  let reads: Reads = { unknown: "setup was not watched" };
  return {
    stopWatching() {
      reads = stop();
    },
    async store(unpinned) {
      const setup = { commit, entries, reads, unpinned };
      const failure = await failureOf(context, () => fill(context, cache, setup));
      if (failure !== undefined) context.log.note(`the setup cache cannot be filled: ${failure}`);
    },
  };
}

/** An entry is written even if its archives cannot be, so that later beats do not try again. */
async function fill(context: BeatContext, cache: CacheEntry, setup: WatchedSetup): Promise<void> {
  const { mirror, sandbox, log } = context;
  const { paths: volume } = sandbox.volume;
  const { commit, entries, reads, unpinned } = setup;
  const made = await findMade(mirror, commit, volume);
  const constraints = findConstraints(volume, made);
  const index: Index = { toolchain: cache.toolchain, constraints, unpinned };
  const store = storing(context, `${cache.key}.${randomBytes(8).toString("hex")}`);

  index.lack = await failureOf(context, async () => {
    const downloads = findDownloads(volume);
    index.lockfiles = await store("lockfiles", findLockfiles(volume, made));
    index.downloads = await store("downloads", downloads);
    const obstacle = obstacleIn(sandbox.volume, made);
    if (obstacle !== undefined) throw new Error(obstacle);
    if ("unknown" in reads) throw new Error(reads.unknown);
    const archive = await store("installed", ["home", "tmp", ...made], [...downloads, ...LITTER]);
    index.installed = archive && { archive, inputs: reads, view: viewOf(entries, reads) };
  });
  await writeIndex(context, cache.key, index);
  Object.assign(cache, { index, miss: undefined });
  log.note(
    index.installed ? "what setup installed is cached" : `setup cannot be skipped: ${index.lack}`,
  );
}

/** Packs paths of the volume, unless there are none. Throws if they hold a secret. */
function storing(
  { assignment, sandbox, cacheFiles }: BeatContext,
  stem: string,
): (part: string, paths: string[], except?: string[]) => Promise<Archive | undefined> {
  const { root } = sandbox.volume.paths;
  const secrets = assignment.secrets.map(({ value }) => value);
  return async (part, paths, except = []) => {
    if (paths.length === 0) return undefined;
    const places = paths.map((path) => join(root, path));
    const [holder] = await findSecrets(places, secrets);
    if (holder !== undefined) throw new Error(`setup left a secret in ${relative(root, holder)}`);
    return await pack(cacheFiles, `${stem}.${part}`, { root, paths, except });
  };
}
