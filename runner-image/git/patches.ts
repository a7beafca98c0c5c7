import { FILE_CUT } from "../../shared/protocol/change.ts";
import { DIFF, type Difference, excluding, parseDifferences, RAW } from "./changes.ts";
import type { Mirror } from "./mirror.ts";

const MAX_WHOLE_BYTES = 32_000_000;
const MAX_SINGLE_DIFFS = 200;

export interface Patched extends Difference {
  /** Absent if the patch is known not to fit, or cannot be had. */
  patch?: string;
}

export interface Change {
  range: string[];
  differences: Difference[];
}

/** One run of git gives nearly all the patches. The others are asked for one by one. */
export async function readPatches(
  mirror: Mirror,
  change: Change,
  maxBytes: number,
): Promise<Patched[]> {
  const sections: Patched[] = change.differences.map((difference) => ({ ...difference }));
  const patches = await readAll(mirror, change);
  let singles = 0;
  for (const section of sections.filter((one) => !isLarge(one))) {
    const { path, from = path, isDisguised } = section;
    section.patch = isDisguised ? undefined : patches.get(keyOf(section));
    if (section.patch !== undefined || singles++ >= MAX_SINGLE_DIFFS) continue;
    const paths = [from, path].map((name) => `:(literal)${name}`);
    const args = [...(isDisguised ? ["--text"] : []), ...change.range, "--", ...paths];
    // One byte too many, so that a patch which was cut here is never taken for whole.
    const { text } = await readPatch(mirror, args, maxBytes + 1);
    // A name that is not UTF-8 matches no file.
    section.patch = text === "" ? undefined : text;
  }
  for (const section of sections) section.patch &&= section.patch.replaceAll("\0", "␀");
  return sections;
}

function isLarge({ largeBytes }: Difference): boolean {
  return largeBytes !== undefined;
}

/** Git would load a large file that is new or gone, only to call it binary. */
export function withoutLarge({ range, differences }: Change): string[] {
  const paths = differences.filter(isLarge).flatMap(({ path, from = [] }) => [from, path].flat());
  return [...range, "--", ...paths.map(excluding)];
}

/**
 * The run says which file each patch is of. Leaving out a file also leaves out a folder of its
 * name, and git may then pair other files as renames.
 */
async function readAll(mirror: Mirror, change: Change): Promise<Map<string, string | undefined>> {
  const args = [...RAW, "--patch", ...withoutLarge(change)];
  const { text, droppedBytes } = await readPatch(mirror, args, MAX_WHOLE_BYTES);
  const end = text.indexOf("\0\0");
  if (end === -1) return new Map();
  const patches = splitByFile(text.slice(end + 2)).slice(0, droppedBytes > 0 ? -1 : undefined);
  return new Map(parseDifferences(text.slice(0, end)).map((one, at) => [keyOf(one), patches[at]]));
}

function keyOf({ path, from, before, after }: Difference): string {
  return JSON.stringify([path, from, before, after]);
}

export async function readPatch(
  mirror: Mirror,
  args: string[],
  maxBytes: number,
): Promise<{ text: string; droppedBytes: number }> {
  const result = await mirror.checkedGit([...DIFF, ...args], { maxBytes });
  return { text: result.stdout, droppedBytes: result.droppedBytes };
}

/** A file that becomes a link has two patches, under the same first line. */
function splitByFile(diff: string): string[] {
  const patches: string[] = [];
  for (const patch of diff.split(/(?<=\n)(?=diff --git )/)) {
    const header = patch.slice(0, patch.indexOf("\n") + 1);
    const isSameFile =
      patch.startsWith("new file", header.length) && patches.at(-1)?.startsWith(header);
    patches.push(isSameFile ? patches.pop() + patch : patch);
  }
  return patches;
}

/** The whole lines of a patch that fit in `room` bytes, with the mark of a cut. */
export function cutPatch(patch: string, room: number): string {
  const start = Buffer.from(patch).subarray(0, room - FILE_CUT.length);
  return start.subarray(0, start.lastIndexOf("\n") + 1).toString() + FILE_CUT;
}
