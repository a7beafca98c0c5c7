import { PassThrough, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import * as z from "zod";
import { describeError } from "../../shared/protocol/text.ts";
import { parseJson } from "../../shared/protocol/validation.ts";
import type { BeatContext } from "../beats/context.ts";
import { Archive } from "./archive.ts";
import { Inputs, View } from "./inputs.ts";
import { keyOf, toolchainOf } from "./key.ts";

/** The index is written last and names its archives, so two fills of one entry cannot mix. */
const Index = z.object({
  toolchain: z.string(),
  /** The lockfiles that setup wrote for itself. */
  lockfiles: Archive.optional(),
  /** The Python packages that it installed, as `name==version`. */
  constraints: z.array(z.string()),
  downloads: Archive.optional(),
  installed: z.object({ archive: Archive, inputs: Inputs, view: View }).optional(),
  /** Why there is nothing `installed`. */
  lack: z.string().optional(),
  /** Why its versions may not be the baseline's. */
  unpinned: z.string().optional(),
});
export type Index = z.infer<typeof Index>;

export const PINS_LOST = "the setup cache has lost them";

export interface CacheEntry {
  key: string;
  toolchain: string;
  /** A baseline has none until it has filled the entry. */
  index?: Index;
  /** Set while the entry needs filling: why. An outdated index still has its downloads and pins. */
  miss?: string;
}

/** Undefined with no cache, and with no sandbox, where any agent could poison the cache. */
export async function findEntry(context: BeatContext): Promise<CacheEntry | undefined> {
  const { assignment, sandbox, cacheFiles } = context;
  if (assignment.setupCache === undefined || sandbox.spec.choice.backend === "none")
    return undefined;
  const entry = { key: keyOf(assignment), toolchain: await toolchainOf(sandbox.spec) };
  // A baseline restores nothing, since its job is to show that setup works, and how fast.
  if (assignment.job.kind === "baseline") return { ...entry, miss: "a baseline starts afresh" };

  const sink = new PassThrough();
  const content = text(sink).catch(() => "");
  let index: Index | undefined;
  const failure = await failureOf(context, async () => {
    if (await cacheFiles.read(`${entry.key}.json`, sink))
      index = Index.safeParse(parseJson(await content)).data;
  });
  const blank = { toolchain: entry.toolchain, constraints: [], unpinned: PINS_LOST };
  // An entry that is only out of reach is not filled again, which would replace its versions.
  if (failure !== undefined)
    return { ...entry, index: { ...blank, lack: `the setup cache cannot be read: ${failure}` } };
  if (index === undefined) {
    const miss = "it has no entry for this baseline, setup command and variables";
    return { ...entry, index: blank, miss };
  }
  if (index.toolchain === entry.toolchain) return { ...entry, index };
  return { ...entry, index, miss: "the machine's programs or registry settings have changed" };
}

export function writeIndex({ cacheFiles }: BeatContext, key: string, index: Index): Promise<void> {
  return cacheFiles.write(`${key}.json`, Readable.from([Buffer.from(JSON.stringify(index))]));
}

/** Whatever goes wrong with the cache, the beat goes on without it. Returns what did. */
export async function failureOf(
  { lease }: BeatContext,
  action: () => Promise<void>,
): Promise<string | undefined> {
  try {
    await action();
    return undefined;
  } catch (error) {
    lease.signal.throwIfAborted();
    return describeError(error);
  }
}
