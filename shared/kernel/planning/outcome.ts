import type { Task } from "../../ledger/rows/task.ts";
import type { ChildOutcome } from "../../protocol/brief.ts";
import type { Blobs } from "../core/ports.ts";
import { wholeText } from "../core/texts.ts";
import { attemptsMade } from "../goal/task.ts";

/** How a task ended, as its manager is told. */
export async function outcomeOf(blobs: Blobs, child: Task): Promise<ChildOutcome> {
  const detail = child.status === "done" ? child.summary : child.notes.at(-1);
  const parts = [
    child.status === "done"
      ? child.noChange && `It changed nothing: ${child.noChange}`
      : child.reason,
    detail && (await wholeText(blobs, detail)),
  ];
  return {
    id: child.id,
    label: child.label,
    intent: await wholeText(blobs, child.intent),
    status: child.status,
    assignee: child.assignee ?? null,
    attempts: attemptsMade(child),
    summary: parts.filter(Boolean).join("\n"),
  };
}
