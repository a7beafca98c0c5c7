import { FILE_CUT } from "../../shared/protocol/change.ts";
import { DIFF, type Difference } from "./changes.ts";
import type { Mirror } from "./mirror.ts";

const MAX_WHOLE_BYTES = 32_000_000;
const MAX_SINGLE_DIFFS = 200;

export interface Patched extends Difference {
  /** Absent if the patch is known not to fit. */
  patch?: string;
}

/** One run of git gives nearly all the patches. The others are asked for one by one. */
export async function readPatches(
  mirror: Mirror,
  { range, differences }: { range: string[]; differences: Difference[] },
  maxBytes: number,
): Promise<Patched[]> {
  const sections: Patched[] = differences.map((difference) => ({ ...difference }));
  const patches = differences.some(isLarge) ? [] : await readAll(mirror, range);
  let singles = 0;
  for (const [at, section] of sections.entries()) {
    const { path, from = path, isDisguised } = section;
    section.patch = isDisguised ? undefined : patches[at];
    if (section.patch !== undefined || isLarge(section) || singles++ >= MAX_SINGLE_DIFFS) continue;
    const args = [...(isDisguised ? ["--text"] : []), ...range, "--", from, path];
    // One byte too many, so that a patch which was cut here is never taken for whole.
    section.patch = (await readPatch(mirror, args, maxBytes + 1)).text;
  }
  for (const section of sections) section.patch &&= section.patch.replaceAll("\0", "␀");
  return sections;
}

/** Git would load a large file that is new or gone, only to call it binary. */
export function isLarge({ largeBytes }: Difference): boolean {
  return largeBytes !== undefined;
}

async function readAll(mirror: Mirror, range: string[]): Promise<string[]> {
  const { text, droppedBytes } = await readPatch(mirror, range, MAX_WHOLE_BYTES);
  return splitByFile(text).slice(0, droppedBytes > 0 ? -1 : undefined);
}

export async function readPatch(
  mirror: Mirror,
  args: string[],
  maxBytes: number,
): Promise<{ text: string; droppedBytes: number }> {
  const env = { GIT_LITERAL_PATHSPECS: "1" };
  const result = await mirror.checkedGit([...DIFF, ...args], { env, maxBytes });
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
