import { readBlobs, sizesOf, streamBlob } from "./blobs.ts";
import { LARGE_BYTES, type Mirror } from "./mirror.ts";
import { type Shape, shapeOf } from "./shape.ts";
import { isPlainFile } from "./tree.ts";

const LIMITS = { eachBytes: 1_000_000, allBytes: 100_000_000 };
/** Such a file is text, however much noise is packed into its comments. */
const CODE = /\.([cm]?[jt]sx?|py|go|rs|java|kt|rb|php|c|cc|cpp|h|cs|sh|json|ya?ml|toml)$/;

export const DIFF = ["diff", "--find-renames", "--no-ext-diff", "--no-textconv"];
export const RAW = ["--raw", "--no-abbrev", "-z"];

export interface FileChange {
  path: string;
  /** The name that it was renamed from. */
  from?: string;
  /** Absent for a new file. */
  before?: string;
  /** Absent for a deleted file. */
  after?: string;
  /** The file is binary, a link, a submodule or too large. `before` and `after` are then "". */
  opaque?: boolean;
}

interface Side {
  mode: string;
  id: string;
}

/** One file of a diff. */
export interface Difference {
  path: string;
  from?: string;
  before?: Side;
  after?: Side;
  /** Absent for a binary file. */
  lines?: { added: number; removed: number };
  /** The file is text, although git calls it binary. All its lines are counted. */
  isDisguised?: boolean;
  /** The size of both sides, if either is too large for git to be asked for a patch. */
  largeBytes?: number;
}

export async function readChanges(
  mirror: Mirror,
  base: string,
  commit: string,
): Promise<FileChange[]> {
  const differences = await listDifferences(mirror, base, commit);
  const readable = differences.filter(({ lines }) => lines !== undefined);
  const blobs = await readBlobs(mirror, readable.flatMap(blobsOf), LIMITS);
  const isRead = ({ mode, id }: Side): boolean => isPlainFile(mode) && blobs.has(id);
  // Copies of one blob are read once, but each becomes a text of its own.
  let room = LIMITS.allBytes;
  return differences.map((difference) => {
    const { path, from, before, after, lines } = difference;
    const sides = sidesOf(difference);
    const size = sides.reduce((sum, { id }) => sum + (blobs.get(id)?.length ?? 0), 0);
    const opaque = lines === undefined || !sides.every(isRead) || size > room;
    if (!opaque) room -= size;
    const textOf = ({ id }: Side): string => (opaque ? "" : String(blobs.get(id)));
    return {
      path,
      ...(from !== undefined && { from }),
      ...(before && { before: textOf(before) }),
      ...(after && { after: textOf(after) }),
      ...(opaque && { opaque }),
    };
  });
}

/** The lines that a change adds or removes, and the paths it touches: both, for a rename. */
export async function measureChange(
  mirror: Mirror,
  base: string,
  commit: string,
): Promise<{ lines: number; paths: string[] }> {
  const differences = await listDifferences(mirror, base, commit);
  const counts = differences.map(({ lines }) => (lines ? lines.added + lines.removed : 0));
  const paths = differences.flatMap(({ path, from }) => (from === undefined ? path : [from, path]));
  return { lines: counts.reduce((a, b) => a + b, 0), paths: [...new Set(paths)] };
}

/** The changed files, in the order of git's own diff, but for `largeEnds`, which come last. */
export async function listDifferences(
  mirror: Mirror,
  base: string,
  commit: string,
): Promise<Difference[]> {
  const list = async (...args: string[]): Promise<Difference[]> =>
    parseDifferences(await mirror.git([...DIFF, ...RAW, ...args]));
  const unpaired = await list("--no-renames", base, commit);
  const apart = await largeEnds(mirror, unpaired);
  const paired = await list("--numstat", base, commit, "--", ...apart.map(excluding));
  const listed = new Set(paired.flatMap(({ path, from }) => [path, from]));
  return await unmask(mirror, [...paired, ...unpaired.filter(({ path }) => !listed.has(path))]);
}

/** The pathspec that leaves out a file, and with it a folder of that name. */
export function excluding(path: string): string {
  return `:(exclude,literal)${path}`;
}

/**
 * The large files that git might take for one end of a rename with edits. It would hold both ends
 * whole to find out, and then compare them by lines, whatever their size.
 */
async function largeEnds(mirror: Mirror, unpaired: Difference[]): Promise<string[]> {
  const added = unpaired.filter(({ before }) => before === undefined);
  const deleted = unpaired.filter(({ after }) => after === undefined);
  if (added.length === 0 || deleted.length === 0) return [];
  const [came, went] = [new Set(added.flatMap(blobsOf)), new Set(deleted.flatMap(blobsOf))];
  const changed = [...came, ...went].filter((id) => !(came.has(id) && went.has(id)));
  const sizes = await sizesOf(mirror, changed);
  const over = (bytes: number, ends: Difference[]): string[] =>
    ends.flatMap((one) =>
      blobsOf(one).some((id) => (sizes.get(id) ?? 0) > bytes) ? one.path : [],
    );
  // Git does not read two files of which one is over twice the other's size.
  const mayPair = [added, deleted].every((ends) => over(LARGE_BYTES / 2, ends).length > 0);
  return mayPair ? over(LARGE_BYTES, [...added, ...deleted]) : [];
}

/** All the `RAW` entries come first, and then any counts, in the same order. */
export function parseDifferences(output: string): Difference[] {
  const fields = output.split("\0").reverse();
  const next = (): string => fields.pop() ?? "";
  const side = (mode = "", id = ""): Side | undefined => (Number(mode) ? { mode, id } : undefined);
  const differences: Difference[] = [];
  while (fields.at(-1)?.startsWith(":")) {
    const [oldMode, mode, oldId, id, status] = next().slice(1).split(" ");
    const from = status?.startsWith("R") ? next() : undefined;
    differences.push({ path: next(), from, before: side(oldMode, oldId), after: side(mode, id) });
  }
  for (const difference of differences) {
    if (!fields.at(-1)) break;
    const [added, removed] = next().split("\t");
    if (difference.from !== undefined) fields.length -= 2;
    if (added !== "-") difference.lines = { added: Number(added), removed: Number(removed) };
  }
  return differences;
}

/**
 * One NUL, in a comment say, makes git call a file binary, and so does its size. It still runs, so
 * it must be read, and its lines count.
 */
async function unmask(mirror: Mirror, differences: Difference[]): Promise<Difference[]> {
  const ids = differences.filter(({ lines }) => lines === undefined).flatMap(blobsOf);
  const large = new Map([...(await sizesOf(mirror, ids))].filter(([, size]) => size > LARGE_BYTES));
  const { shapes } = mirror;
  for (const [id, blob] of await readBlobs(mirror, ids, LIMITS))
    shapes.set(id, await shapeOf([blob]));
  for (const id of large.keys())
    if (!shapes.has(id)) shapes.set(id, await shapeOf(streamBlob(mirror, id)));
  return differences.map((difference) => {
    if (difference.lines !== undefined) return difference;
    const lines = linesOf(difference, shapes);
    const largeBytes = blobsOf(difference).reduce((sum, id) => sum + (large.get(id) ?? 0), 0);
    if (largeBytes > 0 && !isSameBlob(difference)) return { ...difference, lines, largeBytes };
    return lines && largeBytes === 0 ? { ...difference, lines, isDisguised: true } : difference;
  });
}

/** All the lines of both sides, if both are text. */
function linesOf(difference: Difference, shapes: Map<string, Shape>): Difference["lines"] {
  const [removed, added] = [difference.before, difference.after].map((side) => {
    const shape = side ? shapes.get(side.id) : { lines: 0, isText: true };
    return shape?.isText || CODE.test(difference.path) ? shape?.lines : undefined;
  });
  if (removed === undefined || added === undefined) return undefined;
  return isSameBlob(difference) ? { added: 0, removed: 0 } : { added, removed };
}

function isSameBlob({ before, after }: Difference): boolean {
  return before?.id === after?.id;
}

function sidesOf({ before, after }: Difference): Side[] {
  return [before, after].filter((side) => side !== undefined);
}

function blobsOf(difference: Difference): string[] {
  return sidesOf(difference).flatMap(({ mode, id }) => (isPlainFile(mode) ? id : []));
}
