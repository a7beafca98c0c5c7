import { FILE_CUT } from "../../shared/protocol/change.ts";
import { MAX_DIFF_BYTES } from "../../shared/protocol/runner.ts";
import { listDifferences } from "./changes.ts";
import type { Mirror } from "./mirror.ts";
import { cutPatch, type Patched, readPatch, readPatches, withoutLarge } from "./patches.ts";

/** A diff for people. Past `maxBytes` its largest files are cut, so that none hides the others. */
export async function shownDiff(
  mirror: Mirror,
  base: string,
  commit: string,
  maxBytes = MAX_DIFF_BYTES,
): Promise<string> {
  const differences = await listDifferences(mirror, base, commit);
  const change = { range: [base, commit], differences };
  const largeBytes = differences.reduce((sum, one) => sum + (one.largeBytes ?? 0), 0);
  const start = await readPatch(mirror, withoutLarge(change), maxBytes);
  if (start.droppedBytes + largeBytes === 0) return start.text;

  const files = await readPatches(mirror, change, maxBytes);
  const shown = share(files, maxBytes);
  const text = shown.join("");
  const total = sizeOf(start.text) + start.droppedBytes + largeBytes;
  const bytes = Math.max(1, total - sizeOf(text));
  const unnamed = files.length - shown.length;
  const among = unnamed > 0 ? `, with ${unnamed} of its ${files.length} files` : "";
  const command = `git diff ${base.slice(0, 12)} ${commit.slice(0, 12)}`;
  return `${text}\n[${bytes} more bytes are left out${among}. See \`${command}\`.]\n`;
}

/** Each file that there is room to name has its header, and an equal share of what is then left. */
function share(files: Patched[], maxBytes: number): string[] {
  let room = maxBytes;
  const named: { patch: string; text: string }[] = [];
  for (const file of files) {
    const stub = headerOf(file) + FILE_CUT;
    const { patch = stub } = file;
    const text = sizeOf(patch) <= sizeOf(stub) ? patch : stub;
    if (sizeOf(text) > room) break;
    room -= sizeOf(text);
    named.push({ patch, text });
  }
  const smallestFirst = named.toSorted((a, b) => a.patch.length - b.patch.length);
  for (const [at, file] of smallestFirst.entries()) {
    const least = sizeOf(file.text);
    const allowed = least + Math.floor(room / (named.length - at));
    file.text = sizeOf(file.patch) <= allowed ? file.patch : cutPatch(file.patch, allowed);
    room -= sizeOf(file.text) - least;
  }
  return named.map(({ text }) => text);
}

function headerOf({ patch, path, from, before, after }: Patched): string {
  if (patch !== undefined) return patch.slice(0, patch.indexOf("\n@@ ") + 1 || undefined);
  // A line break in a name must not pass for a line of the diff.
  const quote = (name: string): string => (/\p{Cc}/u.test(name) ? JSON.stringify(name) : name);
  const lines = [`diff --git ${quote(`a/${from ?? path}`)} ${quote(`b/${path}`)}`];
  if (!before) lines.push(`new file mode ${after?.mode}`);
  else if (!after) lines.push(`deleted file mode ${before.mode}`);
  else if (before.mode !== after.mode)
    lines.push(`old mode ${before.mode}`, `new mode ${after.mode}`);
  if (from !== undefined) lines.push(`rename from ${quote(from)}`, `rename to ${quote(path)}`);
  return `${lines.join("\n")}\n`;
}

function sizeOf(text: string): number {
  return Buffer.byteLength(text);
}
