import { EvalCases } from "../../ledger/rows/eval-case.ts";
import { digest } from "../digest.ts";
import { wholeText } from "../texts.ts";
import { scenariosFor } from "../verification/scenarios.ts";
import type { GoalDraft } from "../work/goal-draft.ts";
import { rootOf } from "../work/goal-state.ts";
import { storeTexts } from "./exercise.ts";
import { topicOf } from "./lineage.ts";

/** One for each thing that was asked of a repository, so that a routine's goals count once. */
export function caseIdOf(repo: string, intent: string): string {
  return `c${digest(`${repo}\0${topicOf(intent)}`).slice(0, 10)}`;
}

/** A goal with hidden checks is a case as it stands, whether or not it got them green. */
export async function keepAsCase(draft: GoalDraft): Promise<void> {
  const { command, goal, now: createdAt } = draft;
  const { blobs } = command.ports;
  // A replay would lack the work and the variables that such a goal began with.
  if (goal.after !== undefined || Object.keys(goal.env ?? {}).length > 0) return;
  const root = rootOf(draft);
  const scenarios = await scenariosFor(blobs, draft, root);
  const commands = scenarios.flatMap(({ check, probe }) => (probe ? [] : (check ?? [])));
  if (commands.length === 0) return;

  const intent = await wholeText(blobs, root.intent);
  const id = caseIdOf(goal.repo, intent);
  const known = await command.get(EvalCases, id);
  if (known !== undefined && (known.addedBy !== undefined || known.goal !== goal.id)) return;
  command.put(EvalCases, {
    ...(await storeTexts(blobs, { intent, check: { commands, files: {} } })),
    ...{ id, createdAt, topic: topicOf(intent) },
    goal: goal.id,
    repo: goal.repo,
    base: goal.base,
    assignee: root.assignee,
  });
}
