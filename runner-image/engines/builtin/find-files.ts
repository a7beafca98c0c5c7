import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { basename, join, relative, resolve } from "node:path";
import { distance } from "fastest-levenshtein";
import picomatch from "picomatch";
import { git, splitPaths, tryGit } from "../../git/git.ts";
import { foldersAbove } from "../../git/tree.ts";
import { entriesOf, isInside, lstatOf } from "../../sandbox/paths.ts";
import { confine, type Workspace } from "./confine.ts";

const GLOB_CHARACTER = /[*?[{]|^!|[@+!]\(/;
const MAX_SUGGESTIONS = 5;

export interface Found {
  /** The real folder that was looked in, or the one file. */
  base: string;
  /** Sorted, and from the root of the checkout if they are in it. */
  paths: string[];
}

/** The files that a file, a folder or a glob stands for. */
export async function findFiles(workspace: Workspace, path: string): Promise<Found> {
  const root = await realpath(workspace.checkout);
  const { base, glob } = await splitGlob(workspace, path);
  const isOwn = isInside(base, root);
  const shown = (name: string): string => join(isOwn ? relative(root, base) : base, name);
  if (!lstatOf(base)?.isDirectory()) return { base, paths: glob ? [] : [shown("")] };

  // A folder that git ignores, such as an installed package, is looked in when it is named.
  const asksGit = base === root || (isOwn && !(await ignoresNewFiles(base)));
  const known = asksGit ? await knownToGit(base) : [];
  const all = known.length > 0 || base === root ? known : walk(base);
  const names = glob ? all.filter(matcher(glob, !path.includes("/"))) : all;
  return { base, paths: names.map(shown).sort() };
}

/** The error for a path that does not exist, with the files that may have been meant. */
export async function missing({ checkout }: Workspace, path: string): Promise<Error> {
  const stemOf = (file: string): string =>
    basename(file)
      .toLowerCase()
      .replace(/(?<=.)\..*/, "");
  const stem = stemOf(path);
  const files = await knownToGit(checkout);
  const near = [...files, ...new Set(files.flatMap(foldersAbove))]
    .filter((file) => distance(stemOf(file), stem) <= stem.length / 4)
    .sort((a, b) => distance(a, path) - distance(b, path))
    .slice(0, MAX_SUGGESTIONS);
  const hint = near.length > 0 ? ` Similar names: ${near.join(", ")}` : "";
  return new Error(`${path} does not exist.${hint}`);
}

/** What exists is taken literally, so a folder may be named `[id]`. */
async function splitGlob(
  workspace: Workspace,
  path: string,
): Promise<{ base: string; glob: string }> {
  const parts = path.split("/");
  const upTo = (count: number): string => parts.slice(0, count).join("/") || parts[0] || "/";
  let end = 0;
  for (const part of parts) {
    if (GLOB_CHARACTER.test(part) && !existsSync(resolve(workspace.checkout, upTo(end + 1)))) break;
    end++;
  }
  const folder = end === 0 ? "." : upTo(end);
  const base = await confine(workspace, folder);
  if (!existsSync(base)) throw await missing(workspace, folder);
  return { base, glob: parts.slice(end).join("/") };
}

/** As in `.gitignore`: a bare name matches at any depth, and a folder stands for all in it. */
function matcher(glob: string, atAnyDepth: boolean): (name: string) => boolean {
  if (/^!(?!\()/.test(glob)) {
    const isLeftOut = matcher(glob.slice(1), atAnyDepth);
    return (name) => !isLeftOut(name);
  }
  const patterns = readingsOf(glob.replace(/\/$/, ""))
    .map((one) => (atAnyDepth ? `**/${one}` : one))
    .flatMap((one) => [one, `${one}/**/*`]);
  // Without `posix`, `[!a]` would match an `a`.
  const isMatch = picomatch(patterns, { dot: true, posix: true });
  return (name) => isMatch(name);
}

/** Brackets and braces can be part of a name, as in `(shop)/[...slug]`, or a loosely written choice. */
function readingsOf(glob: string): string[] {
  // Outside an extglob, picomatch would take round brackets for a group.
  const plain = glob.replace(/(?<![@+!*?\\])\(([^()|]*)\)/g, "\\($1\\)");
  const asChoice = plain.replace(/\{([^{}]*)\}/g, (whole, list: string) =>
    /,|\.\./.test(list) ? whole.replace(/ *, */g, ",") : list || whole,
  );
  return [...new Set([plain, asChoice, plain.replace(/(?<!\\)[[\]]/g, "\\$&")])];
}

/** Such a folder may still hold a tracked file, as a `.gitkeep`. */
async function ignoresNewFiles(folder: string): Promise<boolean> {
  const args = ["check-ignore", "--quiet", "--no-index", "any-new-file"];
  return (await tryGit(args, { cwd: folder, env: process.env })).exitCode === 0;
}

/** Git knows what ripgrep's own walk would miss: a tracked file that an ignore rule matches. */
async function knownToGit(folder: string): Promise<string[]> {
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const files: string[][] = [];
  for (const name of new Set(splitPaths(await git(args, { cwd: folder, env: process.env })))) {
    const path = join(folder, name);
    const stats = lstatOf(path);
    if (stats === undefined) continue;
    if (!stats.isDirectory()) files.push([name]);
    else if (existsSync(join(path, ".git")))
      files.push((await knownToGit(path)).map((inner) => join(name, inner)));
  }
  return files.flat();
}

function walk(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    if (entry.name === ".git") return [];
    if (!entry.isDirectory()) return entry.name;
    return walk(join(folder, entry.name)).map((inner) => join(entry.name, inner));
  });
}
