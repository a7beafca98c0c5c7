import { relative, resolve } from "node:path/posix";
import { type Declaration, MAX_DECLARATIONS } from "../../shared/protocol/results.ts";

/** Names each declared file as git does. An agent may give its full path, or its folder. */
export function byFile(
  declared: Declaration[],
  checkout: string,
  changed: string[],
): Declaration[] {
  const named = declared.map(({ path, reason }) => ({
    path: relative(checkout, resolve(checkout, path)) || path,
    reason,
  }));
  const inFolders = named.flatMap(({ path: folder, reason }) =>
    changed.filter((path) => path.startsWith(`${folder}/`)).map((path) => ({ path, reason })),
  );
  // The last reason for a file stands, and that must be its own.
  return [...inFolders, ...named].slice(-MAX_DECLARATIONS);
}
