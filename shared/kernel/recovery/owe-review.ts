import { OwedWork } from "../../ledger/rows/owed.ts";
import type { Command } from "../transact.ts";

/** The first is for a change that can only clear holds. The second can make them too. */
export type Review = "review-holds" | "review-goals";

/** After a change to the org, which the rules of some goal may have to act on. */
export async function oweReview(command: Command, kind: Review): Promise<void> {
  await command.get(OwedWork, kind);
  command.owe({ kind });
}
