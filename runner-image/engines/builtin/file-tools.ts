import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import * as z from "zod";
import { inspectPicture } from "../../../shared/protocol/inspect-picture.ts";
import { PICTURE_FILE } from "../../../shared/protocol/pictures.ts";
import { clip, plural } from "../../../shared/protocol/text.ts";
import { tryGit } from "../../git/git.ts";
import { confine, type Workspace } from "./confine.ts";
import { missing } from "./find-files.ts";
import { findNearest } from "./nearest.ts";
import {
  decodeFile,
  describeForm,
  encodeLike,
  linesOf,
  type TextFile,
  withLineFeeds,
} from "./text-file.ts";
import { defineTool, type Tool } from "./tool.ts";
import { toolInput } from "./tool-input.ts";

const MAX_FILE_BYTES = 20_000_000;
const MAX_LINE_CHARACTERS = 2000;
const MAX_NEAREST_LINES = 30;
const MAX_NEAREST_CHARACTERS = 4000;
const MAX_LISTED_PLACES = 10;
const IGNORED = " Git ignores it, so it is no part of your change unless you `git add -f` it.";

const Path = z.string().min(1).describe("Relative to the root of the checkout");

export function readTool(workspace: Workspace, outputLimit: number): Tool {
  const input = toolInput({
    path: Path,
    offset: z.number().int().min(0).default(1).describe("The first line to show"),
    limit: z.number().int().min(1).default(2000).describe("How many lines to show"),
  });
  const description =
    "Read a text file, or look at a PNG, JPEG, GIF or WebP image. Each line of text is shown " +
    "after its number and a tab, which are not in the file.";
  return defineTool(description, input, async ({ path, offset, limit }) => {
    const bytes = await readBytes(workspace, path);
    const picture = inspectPicture(bytes);
    if ("mediaType" in picture) {
      const images = [{ mediaType: picture.mediaType, data: bytes.toString("base64") }];
      return { text: `${path} is a picture, ${picture.width} by ${picture.height}.`, images };
    }
    if (PICTURE_FILE.test(path) && decodeFile(bytes) === undefined)
      throw new Error(`${path} ${picture.problem}.`);
    const file = asText(bytes, path);
    if (file.text === "") return "The file is empty.";
    const lines = linesOf(file.text);
    if (offset > lines.length) throw new Error(`${path} has only ${plural(lines.length, "line")}.`);
    const start = Math.max(0, offset - 1);
    const shown = numbered(lines, start, limit, outputLimit);
    const next = start + shown.length + 1;
    const form = describeForm(file);
    const notes = [
      form && `[${form}. Use plain newlines: edits and writes keep the file's form.]`,
      next <= lines.length && `[${lines.length} lines in all. Go on with offset ${next}.]`,
    ];
    return [...shown, ...notes.filter(Boolean)].join("\n");
  });
}

export function writeTool(workspace: Workspace): Tool {
  const description =
    "Create a file, with its folders, or replace all of one. Prefer edit_file for a change.";
  const input = toolInput({ path: Path, content: z.string() });
  return defineTool(description, input, async ({ path, content }) => {
    if (path.endsWith("/")) throw new Error(`${path} names a folder. Give a file in it.`);
    const location = await confine(workspace, path);
    const exists = await stat(location).then(Boolean, () => false);
    const old = exists ? await readText(workspace, path) : undefined;
    await mkdir(dirname(location), { recursive: true });
    await writeFile(location, old ? encodeLike(old, content) : content);
    const replaced = old?.text
      ? `, in place of its ${plural(linesOf(old.text).length, "line")}`
      : "";
    const form = old && !content.includes("\r") && describeForm(old);
    const kept = form ? ` It keeps its form (${form}), which only the shell can change.` : "";
    return `Wrote ${path}${replaced}.${kept}${(await isIgnored(workspace, location)) ? IGNORED : ""}`;
  });
}

export function editTool(workspace: Workspace): Tool {
  const input = toolInput({
    path: Path,
    old_text: z
      .string()
      .min(1, "it is empty. To create a file, use write_file")
      .describe("Exactly as in the file, without line numbers"),
    new_text: z.string(),
    replace_all: z.boolean().default(false),
  });
  const description =
    "Replace text in a file. `old_text` must occur exactly once, unless `replace_all` is set.";
  return defineTool(description, input, async ({ path, old_text, new_text, replace_all }) => {
    const file = await readText(workspace, path);
    const [wanted, replacement] = [withLineFeeds(old_text), withLineFeeds(new_text)];
    if (wanted === replacement)
      throw new Error("old_text and new_text are the same, so this would change nothing.");
    const places = placesOf(file.text, wanted, { mayOverlap: !replace_all });
    if (places.length === 0)
      throw new Error(`old_text is not in ${path}. ${explainMiss(file.text, wanted, replacement)}`);
    if (places.length > 1 && !replace_all) {
      throw new Error(
        `old_text occurs ${places.length} times in ${path}, ${describePlaces(places)}. ` +
          "Add the lines around the one that you mean, or set replace_all.",
      );
    }
    const text = file.text.split(wanted).join(replacement);
    const location = await confine(workspace, path);
    await writeFile(location, encodeLike(file, text));
    const made = `Made ${plural(places.length, "replacement")} in ${path}, ${describePlaces(places)}.`;
    return made + ((await isIgnored(workspace, location)) ? IGNORED : "");
  });
}

/** Up to `count` lines from the index `start`, and fewer once they pass `room` characters. */
function numbered(lines: string[], start: number, count: number, room: number): string[] {
  const shown: string[] = [];
  let length = 0;
  for (const line of lines.slice(start, start + count)) {
    if (length >= room) break;
    const cut = line.length > MAX_LINE_CHARACTERS ? ` [cut from ${line.length} characters]` : "";
    const text = `${start + shown.length + 1}\t${clip(line, MAX_LINE_CHARACTERS)}${cut}`;
    shown.push(text);
    length += text.length + 1;
  }
  return shown;
}

/** The number of the line on which each occurrence starts. */
function placesOf(text: string, part: string, { mayOverlap = false } = {}): number[] {
  const places: number[] = [];
  const step = mayOverlap ? 1 : part.length;
  let [line, passed] = [1, 0];
  for (let at = text.indexOf(part); at !== -1; at = text.indexOf(part, at + step)) {
    line += text.slice(passed, at).split("\n").length - 1;
    passed = at;
    places.push(line);
  }
  return places;
}

function describePlaces(places: number[]): string {
  const lines = [...new Set(places)];
  const more = lines.length > MAX_LISTED_PLACES ? " and more" : "";
  return `at line${lines.length > 1 ? "s" : ""} ${lines.slice(0, MAX_LISTED_PLACES).join(", ")}${more}`;
}

function explainMiss(text: string, wanted: string, replacement: string): string {
  const bare = wanted.replace(/^ *\d+\t/gm, "");
  if (bare !== "" && text.includes(bare))
    return "It has read_file's line numbers in it. Leave each number and its tab out of both texts.";
  if (text.includes(wanted.replaceAll("\\n", "\n")))
    return "It has a backslash and an n where the file has a line break. Escape both texts only once.";
  const [lines, wantedLines] = [text.split("\n"), linesOf(bare.replace(/^\n+/, ""))];
  const start = findNearest(lines, wantedLines);
  if (start === undefined) return "Nothing in the file is much like it. Read the file, or search.";

  const differs = wantedLines.findIndex((line, at) => {
    const own = lines[start + at] ?? "";
    if (wantedLines.length === 1) return true;
    if (at === 0) return !own.endsWith(line);
    return at === wantedLines.length - 1 ? !own.startsWith(line) : own !== line;
  });
  const at = start + Math.max(0, differs);
  const from = Math.max(0, start - 2, at - MAX_NEAREST_LINES / 2);
  const count = Math.min(MAX_NEAREST_LINES, start + wantedLines.length + 2 - from);
  const show = (line = ""): string => JSON.stringify(clip(line, MAX_LINE_CHARACTERS / 4));
  const isTelling = replacement.length >= wanted.length / 2 && !wanted.includes(replacement);
  const isMade =
    isTelling && placesOf(text, replacement).some((line) => Math.abs(line - start) <= 2);
  return [
    `${isMade ? "new_text is there, so you may have made this edit. " : ""}The nearest match is:`,
    ...numbered(linesOf(text), from, count, MAX_NEAREST_CHARACTERS),
    `Line ${at + 1} is ${show(lines[at])}, where old_text has ${show(wantedLines[at - start])}.`,
  ].join("\n");
}

/** Git never calls a tracked file ignored. */
async function isIgnored({ checkout }: Workspace, location: string): Promise<boolean> {
  const args = ["check-ignore", "--quiet", "--", location];
  const answer = await tryGit(args, { cwd: checkout, env: process.env }).catch(() => undefined);
  return answer?.exitCode === 0;
}

async function readText(workspace: Workspace, path: string): Promise<TextFile> {
  return asText(await readBytes(workspace, path), path);
}

async function readBytes(workspace: Workspace, path: string): Promise<Buffer> {
  const location = await confine(workspace, path);
  const stats = await stat(location).catch(() => undefined);
  if (stats === undefined) throw await missing(workspace, path);
  if (!stats.isFile()) throw new Error(`${path} is not a file. For a folder, use list_files.`);
  if (stats.size > MAX_FILE_BYTES)
    throw new Error(`${path} is over 20 MB. Use search or the shell.`);
  return await readFile(location);
}

function asText(bytes: Buffer, path: string): TextFile {
  const file = decodeFile(bytes);
  if (file !== undefined) return file;
  throw new Error(`${path} is not UTF-8 text, or UTF-16 with a byte order mark. Use the shell.`);
}
