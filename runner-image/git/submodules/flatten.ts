import { type Entry, GITLINK } from "../tree.ts";
import type { Submodule } from "./submodules.ts";

/**
 * The submodules' files, as if they were their parent's. With these in an index, git looks into
 * their folders as into any other, and never runs with the `.git` that it finds there.
 */
export async function flatten(submodules: Submodule[], prefix = ""): Promise<Entry[]> {
  const parts: Entry[][] = [];
  for (const { path, commit, content } of submodules) {
    const folder = `${prefix}${path}/`;
    // One entry is enough to open a folder whose files are not known. Its blob is never read.
    parts.push([{ path: `${folder}.downbeat-placeholder`, mode: "100644", id: commit }]);
    if (content === undefined) continue;
    const files = (await content.mirror.entries(commit)).filter(({ mode }) => mode !== GITLINK);
    parts.push(files.map((file) => ({ ...file, path: folder + file.path })));
    parts.push(await flatten(content.submodules, folder));
  }
  return parts.flat();
}

/** The input of `git update-index -z --index-info`. */
export function indexInfo(entries: Entry[]): string {
  return entries.map(({ path, mode, id }) => `${mode} ${id}\t${path}\0`).join("");
}
