import { circleOf, Memories } from "../../ledger/rows/memory.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { MemoryScope } from "../../protocol/memory.ts";
import type { Employee } from "../../protocol/org.ts";
import { roleOf } from "../org/org.ts";
import type { GoalDraft } from "../work/goal-draft.ts";
import { ownersIn } from "./circles.ts";

const READ_IN_EACH = 20;
const IN_A_BRIEF = 8;

/** Of the latest records in each scope that it may read, those most like the task in words. */
export async function recall(draft: GoalDraft, employee: Employee, task: Task): Promise<string[]> {
  const { recalls, duty } = roleOf(draft.org, employee);
  // What an author wrote must not reach its judge.
  const scopes = recalls ?? (duty === "review" ? ["private" as const] : MemoryScope.options);
  const circles = scopes.flatMap((scope) =>
    ownersIn(scope, employee, draft).map((owner) => circleOf(scope, owner)),
  );
  const pages = await Promise.all(
    circles.map((prefix) => draft.command.page(Memories, { prefix, limit: READ_IN_EACH })),
  );

  const wanted = wordsOf([task.label, task.intent.text, ...task.paths].join(" "));
  return (
    pages
      .flat()
      // Its own past is in its notes.
      .filter((record) => record.task !== task.id)
      .map((record) => ({
        ...record,
        shared: [...wordsOf(record.text)].filter((word) => wanted.has(word)).length,
      }))
      .sort((a, b) => b.shared - a.shared || b.at.localeCompare(a.at))
      .slice(0, IN_A_BRIEF)
      .sort((a, b) => a.at.localeCompare(b.at))
      .map(({ at, author, text }) => `${at.slice(0, 10)}, ${author}: ${text}`)
  );
}

function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/[\p{L}\p{N}_]{4,}/gu));
}
