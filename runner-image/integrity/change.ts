import type { Tree } from "../git/tree.ts";

export interface FileChange {
  /** At the head. For a deleted file, at the base. */
  path: string;
  /** Its path at the base, if git sees a rename. */
  from?: string;
  /** Absent for an added file. */
  before?: string;
  /** Absent for a deleted file. */
  after?: string;
  /** Binary, a link, a submodule or over 1 MB on either side. Its texts are then "". */
  opaque?: boolean;
}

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

export type Restoration =
  | { path: string; to: "base" }
  | { path: string; to: "nothing" }
  | { path: string; to: "text"; text: string };

export function basePath(file: FileChange): string {
  return file.from ?? file.path;
}
