import { Reader } from "../../ledger/reader.ts";
import { type Approval, Approvals } from "../../ledger/rows/approval.ts";
import { type Task, Tasks } from "../../ledger/rows/task.ts";
import type { ApprovalView, Ruling } from "../../protocol/approvals.ts";
import type { Person } from "../access/tokens.ts";
import type { Ports } from "../ports.ts";
import { isRefusal, type Refusal, refuse } from "../refusal.ts";
import { reject } from "../work/after-work.ts";
import { changeGoal } from "../work/change-goal.ts";
import { taskOf } from "../work/goal-state.ts";
import { addNote, advance, end } from "../work/transitions.ts";
import { pendingClearance, withoutClearance } from "./gates.ts";
import { viewApproval } from "./list.ts";

const STATUS = { approve: "approved", deny: "denied", revise: "returned" } as const;

/** The decision, its effect and its event commit together, once. */
export async function decide(
  ports: Ports,
  name: string,
  ruling: Ruling,
  person: Person,
): Promise<ApprovalView | Refusal> {
  const found = await findApproval(new Reader(ports.store), name);
  if (isRefusal(found)) return found;
  const request = ports.random.text(16);
  return await changeGoal(ports, found.id, async (draft) => {
    const approval = (await draft.command.get(Approvals, found.id)) ?? found;
    if (approval.decision?.request === request) return viewApproval(approval);
    if (approval.status !== "pending") return alreadyClosed(approval);

    const status = STATUS[ruling.decision];
    const decision = { by: person.name, at: draft.now, note: ruling.note, request };
    const decided = { ...approval, status, decision };
    const task = taskOf(draft, approval.task ?? "");
    draft.command.put(Approvals, decided);
    draft.emit(`approval.${status}`, task, `${person.name} ${status} ${approval.id}`);
    draft.put(afterRuling(task, ruling, person.name));
    return viewApproval(decided);
  });
}

function afterRuling(task: Task, { decision, note }: Ruling, person: string): Task {
  if (decision === "approve") {
    return { ...task, clearances: task.clearances?.map((one) => ({ ...one, granted: true })) };
  }
  const open = withoutClearance(task, "result");
  if (decision === "deny")
    return end(open, "cancelled", `denied by ${person}${note ? `: ${note}` : ""}`);
  const text = `${person} asked for a revision: ${note}`;
  if (task.delegation !== undefined) return addNote(advance(open, "integrate"), text);
  return reject({ ...open, lastAttempt: open.lastAttempt + 1 }, text).task;
}

async function findApproval(reader: Reader, name: string): Promise<Approval | Refusal> {
  const direct = await reader.get(Approvals, name);
  const task = direct === undefined ? await reader.get(Tasks, name) : undefined;
  const pending = task && pendingClearance(task);
  return (
    direct ??
    (pending && (await reader.get(Approvals, pending.id))) ??
    refuse("not_found", `There is no approval "${name}". See \`downbeat approvals\`.`)
  );
}

function alreadyClosed({ id, status, decision }: Approval): Refusal {
  const by = decision === undefined ? "" : ` by ${decision.by}`;
  return refuse("conflict", `${id} was already ${status}${by}. Nothing was changed.`);
}
