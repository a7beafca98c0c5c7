import { approvalId } from "../../ledger/ids.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { Reassignment } from "../../protocol/results.ts";
import { applyRevision } from "../approvals/done.ts";
import { requestApproval } from "../approvals/record.ts";
import { digest } from "../core/digest.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { isFinal } from "../goal/task.ts";
import { trustOf } from "../trust/posture.ts";
import { childLabelled, revisionFor } from "./reassign.ts";

// What a manager asks of people, as it closes a round.

/** Revises the definitions of done of the children that a manager has just reopened. */
export async function reviseForManager(
  draft: GoalDraft,
  manager: Task,
  reassign: Reassignment[],
  by: string,
): Promise<void> {
  for (const wish of reassign.filter(({ done }) => done !== undefined)) {
    const child = childLabelled(draft, manager, wish.label);
    if (child === undefined || isFinal(child)) continue;
    const revision = revisionFor(child, wish);
    if (typeof revision !== "string") await applyRevision(draft, child, revision, by);
  }
}

/** Each follow-up is proposed once, however many rounds repeat it. */
export async function proposeFollowUps(
  draft: GoalDraft,
  manager: Task,
  intents: string[],
  by: string,
): Promise<void> {
  const proposed = manager.proposed ?? [];
  const fresh = [...new Set(intents)].filter((intent) => !proposed.includes(digest(intent)));
  let asked = manager.asked ?? 0;
  for (const intent of fresh) {
    requestApproval(draft, manager, {
      id: approvalId(manager.id, ++asked),
      kind: "follow_up",
      requester: by,
      detail: `${by} proposes a goal to follow ${draft.goal.id}:\n${intent}`,
      followUp: { intent, repo: draft.goal.repo, trust: trustOf(draft, manager) },
    });
  }
  await draft.move({ ...manager, asked, proposed: [...proposed, ...fresh.map(digest)] });
}
