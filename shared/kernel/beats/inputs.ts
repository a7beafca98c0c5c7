import { isWithin } from "../../ledger/ids.ts";
import type { Reader } from "../../ledger/reader.ts";
import { type Task, Tasks } from "../../ledger/rows/task.ts";
import type { Input } from "../../protocol/brief.ts";
import { clip } from "../../protocol/text.ts";
import { getBlob, wholeText } from "../core/texts.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { ancestorsOf, type GoalState, subtreeOf, taskOf } from "../goal/state.ts";

const MAX_INPUTS = 30;
/** The limit for all the documents of one brief: about a third of a default context. */
const MAX_CHARACTERS = 200_000;

/**
 * What a task builds on: the summary of each of its own dependencies, and every document that was
 * made in them, in theirs, or below the task itself. Their code is in its checkout.
 */
export async function inputsFor(draft: GoalDraft, task: Task): Promise<Input[]> {
  const { command, goal } = draft;
  const earlier = await Promise.all((goal.after ?? []).map(({ id }) => tasksWithin(command, id)));
  const direct = [...task.dependsOn, ...(goal.after ?? []).map(({ id }) => id)];
  const sources = [...dependenciesOf(draft, task), task].flatMap((one) => subtreeOf(draft, one));
  const chosen = [...new Set([...sources, ...earlier.flat()])]
    .filter(
      ({ id, status, document }) =>
        status === "done" && (document !== undefined || direct.includes(id)),
    )
    .slice(0, MAX_INPUTS);
  const share = Math.floor(
    MAX_CHARACTERS / Math.max(1, chosen.filter(({ document }) => document).length),
  );
  const { blobs } = command.ports;
  const inputs = await Promise.all(
    chosen.map(async ({ id, label, outcome = "code", summary, document }) => ({
      id,
      label,
      outcome,
      summary: summary ? await wholeText(blobs, summary) : "",
      document: document && clip(await getBlob(blobs, document), share),
    })),
  );
  if (goal.continues === undefined) return inputs;
  const summary = "What people asked and said before this goal. It holds unless the goal differs.";
  const document = await getBlob(blobs, goal.continues.history);
  const history = { id: goal.continues.goal, label: "conversation", summary, document };
  return [{ ...history, outcome: "doc" }, ...inputs];
}

async function tasksWithin(reader: Reader, id: string): Promise<Task[]> {
  return (await reader.all(Tasks, id)).filter((task) => isWithin(task.id, id));
}

/** The nearest first. */
function dependenciesOf(state: GoalState, task: Task): Task[] {
  const ids = new Set([task, ...ancestorsOf(state, task)].flatMap(({ dependsOn }) => dependsOn));
  // A set's iterator also visits what is added on the way.
  for (const id of ids) for (const next of taskOf(state, id).dependsOn) ids.add(next);
  return [...ids].map((id) => taskOf(state, id));
}
