import type { Tree } from "../../shared/detection/tree.ts";
import { splitPaths } from "./git.ts";

/** The mode of the entry that stands for a submodule. */
export const GITLINK = "160000";

type Git = (args: string[]) => Promise<string>;

export interface Entry {
  path: string;
  mode: string;
  /** The id of a blob, or of a submodule's commit. */
  id: string;
}

export async function listEntries(git: Git, commit: string): Promise<Entry[]> {
  return splitPaths(await git(["ls-tree", "-r", "-z", commit])).map((line) => {
    const tab = line.indexOf("\t");
    const id = line.slice(line.lastIndexOf(" ", tab) + 1, tab);
    return { path: line.slice(tab + 1), mode: line.slice(0, GITLINK.length), id };
  });
}

export async function readTree(
  git: Git,
  commit: string,
  entries: Promise<Entry[]> = listEntries(git, commit),
): Promise<Tree> {
  const paths = (await entries).map(({ path }) => path);
  return {
    paths,
    read: async (path) =>
      paths.includes(path) ? await git(["cat-file", "blob", `${commit}:${path}`]) : "",
  };
}

/** False for a link or a submodule. */
export function isPlainFile(mode: string): boolean {
  return mode.startsWith("100");
}

/** From the root down. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
