import { realpath } from "node:fs/promises";
import { relative, resolve } from "node:path";
import * as z from "zod";
import { clipAround, plural } from "../../../shared/protocol/text.ts";
import type { Workspace } from "./confine.ts";
import { findFiles } from "./find-files.ts";
import type { OutputFiles } from "./output-files.ts";
import type { Hit } from "./ripgrep.ts";
import { defineTool, type Tool } from "./tool.ts";
import { toolInput } from "./tool-input.ts";

const MAX_MATCH_CHARACTERS = 400;
const NO_FILES =
  "No files match. `*` stays in one folder, `**/` goes to any depth, and `{a,b}` is either. " +
  "Files that git ignores are left out, unless the path starts with their folder.";
const STOPPED = "[The search stopped at its limit, and there may be more. Narrow the path.]";
const BINARY = "[These match but have NUL bytes, so use `grep -a` in the shell to see the lines:]";
const PLAIN_BAR = " Here `\\|` is a literal bar. For alternatives, write `a|b`.";

const Where = z
  .string()
  .default(".")
  .describe('A folder, a file, or a glob such as "*.py" (at any depth) or "src/**/*.{js,ts}"');

export function listTool(workspace: Workspace, outputs: OutputFiles): Tool {
  const description = "List files, at any depth, without those that git ignores.";
  return defineTool(description, toolInput({ path: Where }), async ({ path }) => {
    const { base, paths } = await findFiles(workspace, path || ".");
    const whole = paths.join("\n") || NO_FILES;
    if (whole.length <= outputs.limit) return whole;
    const root = await realpath(workspace.checkout);
    const tops = paths.map((one) => {
      const below = relative(base, resolve(root, one)).replace(/^[^/]*\/?/, "");
      return one.slice(0, one.length - below.length);
    });
    const lines = [...tally(tops)].map(([top, count]) =>
      top.endsWith("/") ? `${top} (${plural(count, "file")})` : top,
    );
    const note = `[${paths.length} files are too many to show. All are in ${outputs.keep(whole)}]`;
    return `${firstOf(lines, outputs.limit)}\n${note}`;
  });
}

export function searchTool(workspace: Workspace, outputs: OutputFiles): Tool {
  const input = toolInput({
    pattern: z.string().min(1).describe("A regular expression, as for ripgrep"),
    path: Where,
    ignore_case: z.boolean().default(false),
    context: z.number().int().min(0).max(100).default(0).describe("Lines around each match"),
  });
  const description =
    "Search the text of files, without those that git ignores. Gives path:line:text.";
  return defineTool(description, input, async ({ pattern, path, ignore_case, context }) => {
    const { paths } = await findFiles(workspace, path || ".");
    if (paths.length === 0) throw new Error(NO_FILES);
    const { searchFiles } = await import("./ripgrep.ts");
    const { hits, binaries, isWhole } = await searchFiles(
      { pattern, ignoreCase: ignore_case, context },
      { root: workspace.checkout, paths, sparePath: outputs.pathOf("searched") },
    );
    const parts = [
      hits.length > 0 && showHits(hits, context, outputs),
      binaries.length > 0 && `${BINARY}\n${firstOf(binaries, MAX_MATCH_CHARACTERS)}`,
      !isWhole && STOPPED,
    ].filter(Boolean);
    if (parts.length > 0) return parts.join("\n");
    return `No matches in ${plural(paths.length, "file")}.${pattern.includes("\\|") ? PLAIN_BAR : ""}`;
  });
}

function showHits(hits: Hit[], context: number, outputs: OutputFiles): string {
  const lines = hits.flatMap(({ path, line, text, column }, at) => {
    const before = hits[at - 1];
    const isApart = context > 0 && before && (before.path !== path || before.line !== line - 1);
    const fields = [path, line, clipAround(text, column ?? 0, MAX_MATCH_CHARACTERS)];
    return [...(isApart ? ["--"] : []), fields.join(column === undefined ? "-" : ":")];
  });
  const whole = lines.join("\n");
  if (whole.length <= outputs.limit) return whole;
  const matched = hits.flatMap(({ path, column }) => (column === undefined ? [] : path));
  const counts = [...tally(matched)].sort(([, a], [, b]) => b - a);
  const byFile = counts.map(([path, count]) => `${path}: ${count}`);
  return [
    firstOf(lines, outputs.limit / 3),
    `[${plural(matched.length, "matching line")} in ${plural(counts.length, "file")}. By file:]`,
    firstOf(byFile, outputs.limit / 6),
    `[All the matches are in ${outputs.keep(whole)}]`,
  ].join("\n");
}

function tally(names: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

/** As many whole lines as fit. */
function firstOf(lines: string[], room: number): string {
  let length = 0;
  const count = lines.findIndex((line) => {
    length += line.length + 1;
    return length > room;
  });
  if (count === -1) return lines.join("\n");
  return [...lines.slice(0, count), `[… ${lines.length - count} more …]`].join("\n");
}
