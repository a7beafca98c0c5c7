import type { Node } from "../../syntax/node.ts";
import type { Flag } from "../change.ts";

/** Suspect code in one version of a file. It is flagged only if the base did not have it. */
export interface Finding {
  rule: Flag["rule"];
  node: Node;
  detail: string;
}

export interface Code {
  path: string;
  root: Node;
  /** In Rust's product files, without what is compiled only for tests. */
  nodes: Node[];
  isProduct: boolean;
}
