import { FILE_CUT } from "../../shared/protocol/change.ts";
import { plural } from "../../shared/protocol/text.ts";
import { listDifferences } from "./changes.ts";
import type { Mirror } from "./mirror.ts";
import { cutPatch, type Patched, readPatches } from "./patches.ts";

/** Less of a file than this tells a judge nothing. */
const MIN_CUT_BYTES = 500;

/** Bulky files are told by name alone, because a change writes its own `.gitattributes`. */
const BULK = [
  /[.-]lock(b|\.json|\.yaml|file)?$|(^|\/)(npm-shrinkwrap\.json|go\.sum)$/,
  /(^|\/)(vendor|third[_-]party|node_modules|dist|generated|__generated__|\.yarn)\//,
  /\.(min\.(js|css)|map|snap|svg|pb\.go|generated\.\w+)$|_pb2(_grpc)?\.pyi?$/,
];

interface Section extends Patched {
  /** As much of the patch as the judge is given. */
  shown?: string;
}

/** A diff of at most `maxBytes` for a judge, which says what it lacks and how to read that. */
export async function reviewDiff(
  mirror: Mirror,
  base: string,
  commit: string,
  maxBytes: number,
): Promise<string> {
  const change = {
    range: [base, commit],
    differences: await listDifferences(mirror, base, commit),
  };
  const sections: Section[] = await readPatches(mirror, change, maxBytes);
  const total = sections.reduce((sum, section) => sum + sizeOf(section), 0);
  if (total <= maxBytes) return sections.map(({ patch }) => patch).join("");

  const isBulk = ({ path }: Section): boolean => BULK.some((name) => name.test(path));
  const ranks = [sections.filter((one) => !isBulk(one)), sections.filter(isBulk)];
  const ranked = ranks.flat();
  const range = `${base} ${commit}`;
  // The list is never longer than it would be with every file in it, each of them cut.
  const allCut = ranked.map((section) => ({ ...section, shown: FILE_CUT }));
  const reserved = Buffer.byteLength(listOmissions(allCut, range, maxBytes / 4));
  let room = maxBytes - reserved;
  for (const rank of ranks) room = fill(rank, room);
  const omitted = ranked.filter(({ patch, shown }) => shown === undefined || shown !== patch);
  return ranked.map(({ shown }) => shown ?? "").join("") + listOmissions(omitted, range, reserved);
}

/** Shows as many whole files as fit, and the start of one more. Returns the room that is left. */
function fill(sections: Section[], given: number): number {
  let room = given;
  for (const section of [...sections].sort((a, b) => sizeOf(a) - sizeOf(b))) {
    if (section.patch === undefined) continue;
    if (sizeOf(section) <= room) section.shown = section.patch;
    else if (room >= MIN_CUT_BYTES) section.shown = cutPatch(section.patch, room);
    room -= Buffer.byteLength(section.shown ?? "");
    if (section.shown !== section.patch) break;
  }
  return room;
}

function sizeOf({ patch }: Section): number {
  return patch === undefined ? Number.MAX_SAFE_INTEGER : Buffer.byteLength(patch);
}

function listOmissions(omitted: Section[], range: string, maxBytes: number): string {
  const head = `\n[This diff is not whole. It lacks all or part of ${plural(omitted.length, "file")}:\n`;
  const more = (count: number): string =>
    `  and ${count} more, which \`git diff --numstat ${range}\` lists\n`;
  // `--text`, because the checkout's attributes are the change's own.
  const command = `git --literal-pathspecs diff --text --no-ext-diff --no-textconv ${range}`;
  const tail = `Read each in your checkout with: ${command} -- '<path>']\n`;
  const lines = omitted.map(describe);
  const whole = head + lines.join("") + tail;
  if (Buffer.byteLength(whole) <= maxBytes) return whole;

  let room = maxBytes - Buffer.byteLength(head + more(lines.length) + tail);
  const listed = lines.filter((line) => {
    room -= Buffer.byteLength(line);
    return room >= 0;
  });
  return head + listed.join("") + more(lines.length - listed.length) + tail;
}

function describe({ path, from, after, lines, shown }: Section): string {
  // A line break in a name must not pass for a line of ours.
  const quote = (name: string): string => (/\p{Cc}/u.test(name) ? JSON.stringify(name) : name);
  const remarks = [lines ? `+${lines.added} -${lines.removed}` : "binary"];
  if (after === undefined) remarks.push("deleted");
  if (from !== undefined) remarks.push(`renamed from ${quote(from)}`);
  if (shown !== undefined) remarks.push("cut");
  return `  ${quote(path)} (${remarks.join(", ")})\n`;
}
