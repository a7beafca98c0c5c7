import { Approvals } from "../../ledger/rows/approval.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { Commit } from "../../protocol/task.ts";
import type { GoalDraft } from "../work/goal-draft.ts";
import { pendingClearance } from "./gates.ts";

/** Writes the row of an approval that a move asks for, and closes that of one which it drops. */
export async function recordApprovals(draft: GoalDraft, before: Task, task: Task): Promise<void> {
  const { command } = draft;
  const [dropped, asked] = [before, task].map(pendingClearance);
  if (dropped?.id === asked?.id) return;
  if (dropped !== undefined) {
    const row = await command.get(Approvals, dropped.id);
    if (row === undefined) command.delete(Approvals, dropped.id);
    else command.put(Approvals, { ...row, status: "withdrawn" });
    draft.emit("approval.withdrawn", task, `${dropped.id} no longer needs a decision`);
  }
  if (asked !== undefined) {
    command.put(Approvals, {
      id: asked.id,
      kind: asked.gate,
      status: "pending",
      task: task.id,
      commit: Commit.safeParse(asked.subject).data,
      detail: task.hold?.detail ?? "",
      requester: draft.goal.requester,
      createdAt: draft.now,
    });
    draft.emit("approval.requested", task, `${asked.id}, at the ${asked.gate} gate`);
  }
}
