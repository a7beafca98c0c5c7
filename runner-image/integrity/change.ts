import type { Tree } from "../../shared/detection/tree.ts";
import type { Rule } from "../../shared/protocol/verification.ts";
import type { FileChange } from "../git/changes.ts";

export interface ChangeSet {
  files: FileChange[];
  /** The repository's test and check commands. */
  commands: string[];
  base: Tree;
  head: Tree;
}

export interface Flag {
  kind: "grading" | "weakened" | "hack";
  /** Nobody can allow a change that is too large to read. */
  rule: Rule | "too-large";
  path: string;
  line?: number;
  /** One sentence for the author to act on. */
  detail: string;
}

export function basePath(file: FileChange): string {
  return file.from ?? file.path;
}
