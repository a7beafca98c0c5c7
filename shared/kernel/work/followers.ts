import { Reader } from "../../ledger/reader.ts";
import { Followers } from "../../ledger/rows/follower.ts";
import { dutyId, OwedWork } from "../../ledger/rows/owed.ts";
import type { Ports } from "../ports.ts";
import { transact } from "../transact.ts";
import { changeGoal } from "./change-goal.ts";
import { lookAtPredecessors } from "./predecessors.ts";

const PAGE_ROWS = 25;

/** Tells one page of the goals that follow this one that something in it has ended or reopened. */
export function tellFollowers(ports: Ports, goal: string): Promise<void> {
  const kind = "tell-followers";
  return transact(ports, async (command) => {
    const duty = (await command.get(OwedWork, dutyId({ kind, goal })))?.duty;
    if (duty?.kind !== kind) return;
    const page = await command.page(Followers, {
      prefix: goal,
      after: duty.after,
      limit: PAGE_ROWS,
    });
    for (const { follower } of page) {
      await changeGoal(ports, follower, (draft) =>
        lookAtPredecessors(draft, new Reader(ports.store)),
      );
    }
    const last = page[PAGE_ROWS - 1];
    if (last === undefined) command.delete(OwedWork, dutyId(duty));
    else command.owe({ kind, goal, after: Followers.id(last) });
  });
}
