import { chmodSync, readFileSync, statSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { isInside, linkTargetOf, realPath } from "../sandbox/paths.ts";
import { filesWith } from "../secrets/scrub.ts";
import { type Content, entriesBelow } from "./contents.ts";

// Python environments, pnpm and uv write their own path into what they install, and each local
// beat has another. These paths are all of one length, so one can overwrite another in any file.

/** The files and links that name the volume, from its root. */
export async function findTied({ root, paths, except }: Content): Promise<string[]> {
  const places = paths.map((path) => join(root, path)).filter((path) => realPath(path) === path);
  const links = places
    .flatMap((place) => entriesBelow(place, (entry) => entry.isSymbolicLink()))
    .filter((link) => isInside(linkTargetOf(link) ?? "", root));
  return [...(await filesWith(places, [root])), ...links]
    .map((path) => relative(root, path))
    .filter((path) => !except.some((left) => isInside(path, left)));
}

/** Call this straight after unpacking, before any step has run. */
export function relocate(tied: string[], from: string, to: string): void {
  if (from === to || tied.length === 0) return;
  if (Buffer.byteLength(from) !== Buffer.byteLength(to))
    throw new Error("it was made in another temporary folder");
  for (const path of tied.map((one) => join(to, one))) {
    const target = linkTargetOf(path);
    if (target === undefined) overwrite(path, from, to);
    else {
      unlinkSync(path);
      symlinkSync(to + target.slice(from.length), path);
    }
  }
}

function overwrite(path: string, from: string, to: string): void {
  const content = readFileSync(path);
  for (let at = content.indexOf(from); at !== -1; at = content.indexOf(from, at + 1))
    content.write(to, at);
  const { mode } = statSync(path);
  chmodSync(path, mode | 0o200);
  writeFileSync(path, content);
  chmodSync(path, mode);
}
