import { Reader } from "../../ledger/reader.ts";
import type { Beat } from "../../ledger/rows/beat.ts";
import { ALL_MEMORY, Memories } from "../../ledger/rows/memory.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { MemoryRecord, MemoryScope, NewMemory } from "../../protocol/memory.ts";
import type { Employee } from "../../protocol/org.ts";
import { clip, firstLine } from "../../protocol/text.ts";
import { type Requester, redeemKey } from "../access/receipts.ts";
import type { Page, Paging } from "../inspect/paging.ts";
import { employeeNamed, loadOrg, type Org, roleOf } from "../org/org.ts";
import type { Ports } from "../ports.ts";
import { isRefusal, type Refusal, refuse } from "../refusal.ts";
import { transact } from "../transact.ts";
import type { GoalDraft } from "../work/goal-draft.ts";
import { childrenOf, rootOf, taskOf } from "../work/goal-state.ts";
import { ownersIn } from "./circles.ts";

const SUMMARY_CHARACTERS = 300;

/** A beat's record, from how it has left its task, which is not given if it gave no result. */
export function remember(
  draft: GoalDraft,
  employee: Employee,
  beat: Beat,
  left: Task | undefined,
): void {
  const task = taskOf(draft, beat.task);
  const { remembers: scope } = roleOf(draft.org, employee);
  const goal = `"${clip(firstLine(rootOf(draft).intent.text), 100)}"`;
  const subject = task.parent === undefined ? goal : `"${task.label}" of ${goal}`;
  draft.command.put(Memories, {
    id: beat.id,
    at: new Date(draft.now).toISOString(),
    scope,
    owner: ownersIn(scope, employee, draft)[0] ?? "",
    author: employee.name,
    task: task.id,
    text: `${beat.kind} on ${subject} ${left ? whatCameOf(draft, beat, left) : "gave no result."}`,
  });
}

/** No word of a planner's or a judge's is kept, since those know the hidden scenarios. */
function whatCameOf(draft: GoalDraft, { kind }: Beat, task: Task): string {
  if (kind === "verify")
    return task.verdict ? `${task.verdict.pass ? "passed" : "rejected"} it.` : "gave no verdict.";
  if (kind === "plan") {
    const labels = childrenOf(draft, task).map(({ label }) => label);
    return labels.length === 0
      ? "was refused."
      : `made the tasks ${clip(labels.join(", "), SUMMARY_CHARACTERS)}.`;
  }
  const said = clip((task.summary?.text ?? "").replace(/\s+/g, " "), SUMMARY_CHARACTERS);
  return `left it ${task.status}, and said: ${said}`;
}

export function addMemory(
  ports: Ports,
  wanted: NewMemory,
  requester: Requester,
): Promise<MemoryRecord | Refusal> {
  const { scope, text, owner = "" } = wanted;
  const at = new Date(ports.clock.now()).toISOString();
  const record = {
    id: `n${ports.random.text(11)}`,
    at,
    scope,
    owner,
    author: requester.person,
    text,
  };
  return transact(ports, async (command) => {
    if (!isOwnerIn(await loadOrg(command), scope, owner)) {
      const owners =
        "an employee for private, a repository for project, a manager for team, and nobody for company";
      return refuse("invalid", `"${owner}" is no owner in the ${scope} scope. Give ${owners}.`);
    }
    const created = Memories.id(record);
    const earlier = await redeemKey(command, requester, {
      kind: "memory",
      request: wanted,
      created,
    });
    if (isRefusal(earlier)) return earlier;
    const known = await command.get(Memories, earlier ?? created);
    if (known === undefined) command.put(Memories, record);
    return known ?? record;
  });
}

export function isOwnerIn(org: Org, scope: MemoryRecord["scope"], owner: string): boolean {
  if (scope === "company") return owner === "";
  return scope === "project"
    ? org.repos.some(({ name }) => name === owner)
    : employeeNamed(org, owner) !== undefined;
}

export async function listMemory(
  ports: Ports,
  { scope, author, cursor, limit }: Paging & { scope?: MemoryScope; author?: string },
): Promise<Page<MemoryRecord>> {
  const reader = new Reader(ports.store);
  const page = await reader.find({ ...ALL_MEMORY, descending: true, after: cursor, limit });
  const items = (await reader.atAll(Memories, page)).filter(
    (row) => (scope ?? row.scope) === row.scope && (author ?? row.author) === row.author,
  );
  return { items, cursor: page[limit - 1]?.sort };
}
