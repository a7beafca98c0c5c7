import { splitPaths } from "../git.ts";
import type { Mirror } from "../mirror.ts";

/** One section of `.gitmodules`. */
export interface Declaration {
  name: string;
  path?: string;
  url?: string;
  update?: string;
}

/** None if the file is missing or malformed. */
export async function readDeclarations(mirror: Mirror, commit: string): Promise<Declaration[]> {
  const file = ["--no-includes", "--blob", `${commit}:.gitmodules`];
  const { stdout } = await mirror.tryGit(["config", ...file, "--list", "-z"]);
  const sections = new Map<string, Declaration>();
  for (const setting of splitPaths(stdout)) {
    const [, name, key = "", value] =
      /^submodule\.(.+)\.(path|url|update)\n(.*)$/.exec(setting) ?? [];
    // A name becomes part of a path, under `.git/modules`.
    if (name === undefined || name.split(/[/\\]/).includes("..")) continue;
    sections.set(name, { ...sections.get(name), name, [key]: value });
  }
  return [...sections.values()];
}
