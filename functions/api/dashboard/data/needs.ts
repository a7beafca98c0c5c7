import type { ApprovalView } from "../../../../shared/protocol/approvals.ts";
import { groupHolds } from "../../../../shared/protocol/holds.ts";
import type { HeldRoutine } from "../../../../shared/protocol/routine.ts";
import type { Hold, TaskView } from "../../../../shared/protocol/task.ts";
import { type Loadable, useRead } from "./read.ts";

const SHOWN = 50;

export type Held = TaskView | HeldRoutine;

export interface Needs {
  approvals: ApprovalView[];
  /** All that is held, including what waits for an approval. */
  held: Held[];
  /** The other holds, each with all that its one command clears. */
  holds: { hold: Hold; held: Held[] }[];
  count: number;
  hasMore: boolean;
}

export function useNeeds(): Loadable<Needs> {
  return useRead(["needs"], async (api) => {
    const query = { limit: SHOWN };
    const [approvals, held] = await Promise.all([
      api.listApprovals({ query }),
      api.stuck({ query }),
    ]);
    const holds = groupHolds(held.items.filter(({ hold }) => hold?.reason !== "approval"));
    return {
      approvals: approvals.items,
      held: held.items,
      holds,
      count: approvals.items.length + holds.length,
      hasMore: approvals.cursor !== undefined || held.cursor !== undefined,
    };
  });
}
