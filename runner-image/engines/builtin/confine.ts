import { lstat, realpath } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { isInside, realPath } from "../../sandbox/paths.ts";

/** Where the tools may read and write. */
export interface Workspace {
  checkout: string;
  /** The beat's temporary folder, by each of its names. */
  temporary: [string, ...string[]];
}

/** The real location of a path, which need not exist. Throws if it is outside the workspace. */
export async function confine({ checkout, temporary }: Workspace, path: string): Promise<string> {
  const root = await realpath(checkout);
  const expanded = path.replace(/^\$TMPDIR(?=\/|$)/, () => temporary[0]);
  const real = await realLocation(resolve(root, expanded));
  const [top] = relative(root, real).split(sep);
  if (top?.toLowerCase() === ".git")
    throw new Error(`${path} is git's own. Use git through the shell.`);
  const isTemporary = temporary.some((folder) => isInside(real, realPath(folder) ?? folder));
  if (top !== ".." || isTemporary) return real;
  const advice = `Give a path relative to it, with no / in front, or one in ${temporary[0]}.`;
  throw new Error(`${path} is outside the checkout, which is ${checkout}. ${advice}`);
}

async function realLocation(path: string): Promise<string> {
  // A link to nothing does exist, and `realpath` refuses it: writing there would create its target.
  const exists = await lstat(path).then(Boolean, () => false);
  return exists ? await realpath(path) : join(await realLocation(dirname(path)), basename(path));
}
