import type { Reader } from "../../ledger/reader.ts";
import { type Goal, Goals } from "../../ledger/rows/goal.ts";
import { goalOfBranch } from "./refs.ts";

/** Linked goals share a branch, and only the goal that it is named for records its deletion. */
export async function isBranchDeleted(
  reader: Reader,
  goal: Goal,
  branch = goal.branch,
): Promise<true | undefined> {
  const id = branch && goalOfBranch(branch);
  if (!id) return undefined;
  return (id === goal.id ? goal : await reader.get(Goals, id))?.isBranchDeleted;
}
