import { epilogueOf } from "../../ledger/ids.ts";
import { Lineages } from "../../ledger/rows/experiment.ts";
import { LIBRARIANS, takersOf } from "../dispatch/pools.ts";
import { keepAsCase } from "../experiments/harvest.ts";
import { readLineage } from "../experiments/lineage.ts";
import { lastWorkOf } from "../experiments/scorer.ts";
import { isInstructive, isSetback } from "../lessons/setback.ts";
import type { GoalDraft } from "./goal-draft.ts";
import { rootOf } from "./goal-state.ts";
import { isFinal, newTask, reopen } from "./transitions.ts";

/** What follows the end of a goal: a replay is scored, and any other is learned from. */
export async function beginEpilogue(draft: GoalDraft): Promise<void> {
  if (draft.goal.replay !== undefined) return beginScoring(draft);
  if (!isInstructive(draft)) return;
  await keepAsCase(draft);
  await countTowardsCycle(draft);
  const librarians = takersOf(LIBRARIANS, draft.org).filter(({ status }) => status === "active");
  if (librarians.length > 0 && isSetback(draft))
    open(draft, "learn", "Turn the goal's repairs and failures into lessons");
}

function beginScoring(draft: GoalDraft): void {
  const { goal } = draft;
  const root = rootOf(draft);
  const hasWork = root.status === "failed" && lastWorkOf(draft) !== goal.base;
  if (root.status !== "done" && !hasWork) return;
  const cap = goal.budget.cap + (goal.replay?.scoring ?? 0);
  draft.goal = { ...goal, budget: { ...goal.budget, cap } };
  open(draft, "score", "Run the case's check on the replay's work");
}

/** A goal that was retried ends again, and has the same task open again. */
function open(draft: GoalDraft, step: "learn" | "score", intent: string): void {
  const { id: parent, priority, submittedAt } = rootOf(draft);
  const id = epilogueOf(parent, step);
  const earlier = draft.tasks.get(id);
  if (earlier !== undefined) {
    if (isFinal(earlier)) draft.put(reopen(earlier, 1));
    return;
  }
  const label = step === "learn" ? "librarian" : "scorer";
  const times = { submittedAt, createdAt: draft.now };
  draft.put(
    newTask({
      id,
      parent,
      label,
      step,
      intent: { text: intent },
      obligations: [],
      lastAttempt: 1,
      priority,
      ...times,
    }),
  );
}

/** An org that does no work starts no cycle, since goals are what is counted. */
async function countTowardsCycle({ command, org }: GoalDraft): Promise<void> {
  const { every } = org.config.evolve;
  if (!every) return;
  const lineage = await readLineage(command);
  command.put(Lineages, { ...lineage, goals: lineage.goals + 1 });
  if (lineage.goals + 1 >= every) await command.oweAnew({ kind: "evolve" });
}
