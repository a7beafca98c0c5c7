import { type Beat, Beats } from "../../ledger/rows/beat.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { Report } from "../../protocol/runner.ts";
import type { GoalDraft } from "../goal/draft.ts";
import type { Decision } from "../goal/lifecycle.ts";

/** These outcomes are setbacks already. */
const TELLING = ["failed", "faulted", "blocked", "bounced", "refused"];

/** Keeps with an ended beat what people will ask of it: what it came to, and what it changed. */
export async function recordResult(
  draft: GoalDraft,
  id: string,
  { outcome, diff, ownDiff = diff }: Report,
  before: Task,
  decision: Decision,
): Promise<void> {
  const beat = await draft.command.latest(Beats, id);
  if (beat === undefined) return;
  // A land beat is for a whole batch, so one task's fate is not the beat's.
  const isPlain = beat.kind === "land" || TELLING.includes(outcome.kind);
  const edits =
    beat.kind === "work" && ownDiff
      ? { diff: await draft.putBlob(ownDiff), attempt: before.attempt }
      : undefined;
  draft.command.put(Beats, { ...beat, edits, setback: isPlain ? undefined : setbackIn(decision) });
}

function setbackIn({ task, event }: Decision): Beat["setback"] {
  if (event?.type === "work.rejected" || event?.type === "work.flagged") return "rejected";
  if (event?.type === "beat.faulted") return "faulted";
  return task.status === "held" || task.status === "failed" ? task.status : undefined;
}
