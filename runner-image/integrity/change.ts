import type { FileChange } from "../git/changes.ts";
import type { Tree } from "../git/tree.ts";

export interface ChangeSet {
  files: FileChange[];
  /** The repository's test and check commands. */
  commands: string[];
  base: Tree;
  head: Tree;
}

export interface Flag {
  kind: "grading" | "weakened" | "hack";
  rule: string;
  path: string;
  line?: number;
  /** One sentence for the author to act on. */
  detail: string;
}

export function basePath(file: FileChange): string {
  return file.from ?? file.path;
}
