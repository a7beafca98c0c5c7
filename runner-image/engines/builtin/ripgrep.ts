import { readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { ripgrep } from "ripgrep";
import { lstatOf } from "../../sandbox/paths.ts";
import { decodeFile } from "./text-file.ts";

// This is ripgrep built as WebAssembly, so it needs nothing but Node, in any sandbox or image.

const FILES_AT_ONCE = 500;
const MAX_OUTPUT_BYTES = 20_000_000;
const MAX_SEARCH_MS = 60_000;
const MAX_REREAD_BYTES = 2_000_000;

export interface Query {
  pattern: string;
  ignoreCase: boolean;
  context: number;
}

export interface Hit {
  path: string;
  line: number;
  text: string;
  /** Where in the text the first match starts. Undefined on a line of context. */
  column?: number;
}

export interface Search {
  hits: Hit[];
  /** Files that match and have a NUL, whose lines are not among the hits. */
  binaries: string[];
  /** False if it stopped at its limit of time or of output. */
  isWhole: boolean;
}

/** Bytes that are not UTF-8 come as base64. */
type Data = { text: string } | { bytes: string };

/** A line of `rg --json`. */
interface Message {
  type: "begin" | "match" | "context" | "end" | "summary";
  data: {
    path: Data;
    lines: Data;
    line_number: number;
    submatches: { start: number }[];
    binary_offset: number | null;
  };
}

/** Follows no link. `sparePath` names a file that the search may write. */
export async function searchFiles(
  query: Query,
  { root, paths, sparePath }: { root: string; paths: string[]; sparePath: string },
): Promise<Search> {
  const files = paths.filter((path) => lstatOf(resolve(root, path))?.isFile());
  const deadline = performance.now() + MAX_SEARCH_MS;
  const hits: Hit[] = [];
  const binaries: string[] = [];
  let room = MAX_OUTPUT_BYTES;
  for (let at = 0; at < files.length; at += FILES_AT_ONCE) {
    if (performance.now() > deadline) return { hits, binaries, isWhole: false };
    const batch = await run(query, root, files.slice(at, at + FILES_AT_ONCE), room);
    binaries.push(...batch.binaries);
    for (const [path, found] of batch.byFile) {
      const text = await textWithLoneReturns(resolve(root, path));
      if (text !== undefined) await writeFile(sparePath, text);
      const again = text === undefined ? undefined : await run(query, root, [sparePath], room);
      for (const hit of again?.byFile.get(sparePath) ?? found) hits.push({ ...hit, path });
    }
    room -= batch.bytes;
    if (room < 0) return { hits, binaries, isWhole: false };
  }
  return { hits, binaries, isWhole: true };
}

/** Ripgrep counts no line at a lone carriage return, and `read_file` does. */
async function textWithLoneReturns(location: string): Promise<string | undefined> {
  if ((lstatOf(location)?.size ?? Infinity) > MAX_REREAD_BYTES) return undefined;
  const bytes = await readFile(location);
  const file = bytes.includes("\r") ? decodeFile(bytes) : undefined;
  return file?.endings.includes("\r") ? file.text : undefined;
}

async function run(
  { pattern, ignoreCase, context }: Query,
  root: string,
  paths: string[],
  room: number,
): Promise<{ byFile: Map<string, Hit[]>; binaries: string[]; bytes: number }> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  const write = (chunk: Uint8Array): void => {
    if (bytes < room) chunks.push(chunk);
    bytes += chunk.length;
  };
  const flags = ["--json", "--crlf", `--context=${context}`, ...(ignoreCase ? ["-i"] : [])];
  const locations = new Map(paths.map((path) => [resolve(root, path), path]));
  const args = [...flags, `--regexp=${pattern}`, "--", ...locations.keys()];
  const { stderr } = await ripgrep(args, { stdout: { write }, buffer: true, env: {} });
  // Even with files that it could not open, a search that began ends with a summary.
  if (bytes === 0) throw new Error(explain(stderr));

  const byFile = new Map<string, Hit[]>();
  const binaries: string[] = [];
  for (const line of Buffer.concat(chunks).toString().split("\n").slice(0, -1)) {
    const { type, data } = JSON.parse(line) as Message;
    if (type === "summary") continue;
    const path = locations.get(bytesOf(data.path).toString()) ?? "";
    if (type === "begin") byFile.set(path, []);
    else if (type !== "end") byFile.get(path)?.push(hitOf(path, { type, data }));
    else if (data.binary_offset !== null) binaries.push(path);
  }
  for (const path of binaries) byFile.delete(path);
  return { byFile, binaries, bytes };
}

function hitOf(path: string, { type, data }: Message): Hit {
  const bytes = bytesOf(data.lines);
  const before = bytes.toString("utf8", 0, data.submatches[0]?.start ?? 0);
  const text = bytes.toString().replace(/\r?\n$/, "");
  return { path, line: data.line_number, text, ...(type === "match" && { column: before.length }) };
}

function bytesOf(data: Data): Buffer {
  return "text" in data ? Buffer.from(data.text) : Buffer.from(data.bytes, "base64");
}

/** Ripgrep's own advice is to pass flags, which the model cannot. */
function explain(stderr: string): string {
  const [problem = ""] = stderr.replace(/^rg: /, "").split(/\n+Consider /);
  return (
    `${problem.trim()}\nA pattern matches within one line, and has no look-around or ` +
    "backreferences. To match one of ( ) [ ] { } . * + ? | put a backslash before it."
  );
}
