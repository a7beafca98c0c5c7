import { Followers } from "../../ledger/rows/follower.ts";
import { OwedWork, owedId } from "../../ledger/rows/owed.ts";
import { transact } from "../core/transact.ts";
import { changeGoal } from "../goal/change.ts";
import type { GoalDraft } from "../goal/draft.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { lookAtPredecessors } from "./predecessors.ts";

const PAGE_ROWS = 25;

/** Tells one page of the goals that follow this one that something in it has ended or reopened. */
export function tellFollowers(kernel: Kernel, goal: string): Promise<void> {
  const kind = "tell-followers";
  return transact(kernel, async (command) => {
    const action = (await command.get(OwedWork, owedId({ kind, goal })))?.duty;
    if (action?.kind !== kind) return;
    const { after } = action;
    const page = await command.page(Followers, { prefix: goal, after, limit: PAGE_ROWS });
    for (const { follower } of page) {
      await changeGoal(kernel, follower, lookAtPredecessors);
    }
    const last = page[PAGE_ROWS - 1];
    if (last === undefined) command.delete(OwedWork, owedId(action));
    else command.owe({ kind, goal, after: Followers.id(last) });
  });
}

export async function oweFollowers({ command, goal }: GoalDraft): Promise<void> {
  if (goal.followed) await command.oweAnew({ kind: "tell-followers", goal: goal.id });
}
