import { goalOf } from "../../ledger/ids.ts";
import type { Reader } from "../../ledger/reader.ts";
import { type Approval, Approvals } from "../../ledger/rows/approval.ts";
import { Goals } from "../../ledger/rows/goal.ts";
import { Tasks } from "../../ledger/rows/task.ts";
import type { ApprovalDecision, ApprovalView } from "../../protocol/approvals.ts";
import { whyForbidden } from "../../protocol/decisions.ts";
import type { EventType } from "../../protocol/events.ts";
import type { Person } from "../../protocol/people.ts";
import { pendingApproval } from "../approvals/gates.ts";
import { viewApproval } from "../approvals/list.ts";
import { readerOf } from "../core/ports.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { type Command, transact } from "../core/transact.ts";
import { changeGoal } from "../goal/change.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { taskOf } from "../goal/state.ts";
import { endedBadly } from "../goal/task.ts";
import { recordGoal, resolveGoalBase } from "../intake/submit.ts";
import { announce } from "../org/announce.ts";
import { employ, toEmployee } from "../workforce/hire.ts";
import { openWorkforce } from "../workforce/staff.ts";
import { applyRuling } from "./effects.ts";
import { endorse, needsAnother, whyNoSecondPerson } from "./second-person.ts";

const STATUS = { approve: "approved", deny: "denied", revise: "returned" } as const;

type Decision = NonNullable<Approval["decision"]>;

interface Effect {
  /** Records an approval that is not enough by itself, if this is one. */
  endorse?(approval: Approval, decision: Decision): Promise<Approval | undefined>;
  /** Does what the decision calls for. It may add to the approval's record. */
  apply(approval: Approval): Promise<Partial<Approval> | Refusal | undefined>;
  tell(type: EventType, message: string): void;
}

/** The decision, its effect and its event commit together, once. */
export async function decide(
  kernel: Kernel,
  name: string,
  ruling: ApprovalDecision,
  person: Person,
): Promise<ApprovalView | Refusal> {
  const found = await findApproval(readerOf(kernel), name);
  if (isRefusal(found)) return found;
  const request = kernel.random.text(16);

  const record = async (command: Command, effect: Effect): Promise<ApprovalView | Refusal> => {
    const approval = (await command.get(Approvals, found.id)) ?? found;
    if ([approval.decision, approval.endorsement].some((one) => one?.request === request))
      return viewApproval(approval);
    const objection = await whyNot(command, approval, ruling, person);
    if (objection !== undefined) return objection;
    const decision = { by: person.name, at: command.now, note: ruling.note, request };
    const endorsed = await effect.endorse?.(approval, decision);
    if (endorsed !== undefined) return viewApproval(endorsed);
    const status = STATUS[ruling.decision];
    effect.tell(
      `approval.${status}`,
      `${person.name} ${status} ${approval.id}${ruling.note ? `: ${ruling.note}` : ""}`,
    );
    const more = await effect.apply(approval);
    if (isRefusal(more)) return more;
    const decided = { ...approval, ...more, status, decision };
    command.put(Approvals, decided);
    return viewApproval(decided);
  };

  if (found.hire === undefined && found.followUp === undefined) {
    const result = await changeGoal(kernel, found.id, (draft) =>
      record(draft.command, {
        endorse: async (approval, decision) =>
          ruling.decision === "approve" && (await needsAnother(draft, approval, person))
            ? await endorse(draft, approval, decision)
            : undefined,
        apply: (approval) => applyRuling(draft, approval, ruling, person.name),
        tell: (type, message) => draft.emit(type, taskOf(draft, found.task ?? ""), message),
      }),
    );
    // No caller may take a gate that still holds for one that has opened.
    const isHeld = !isRefusal(result) && result.status === "pending";
    return isHeld ? refuse("conflict", result.detail) : result;
  }
  return await transact(kernel, (command) =>
    record(command, {
      apply: async (approval) =>
        ruling.decision === "approve" ? await carryOut(command, approval, person.name) : undefined,
      tell: (type, message) => announce(command, type, found.kind, message),
    }),
  );
}

async function whyNot(
  reader: Reader,
  approval: Approval,
  { decision }: ApprovalDecision,
  person: Person,
): Promise<Refusal | undefined> {
  const { id, kind, status } = approval;
  if (status !== "pending") {
    const by = approval.decision === undefined ? "" : ` by ${approval.decision.by}`;
    return refuse("conflict", `${id} was already ${status}${by}. Nothing was changed.`);
  }
  const isRisk = kind === "risk" && decision === "approve";
  const objection =
    whyForbidden(viewApproval(approval), decision, person) ??
    (isRisk ? await whyNoSecondPerson(reader, approval, person) : undefined);
  return objection === undefined ? undefined : refuse("forbidden", objection);
}

/** A hire, or a follow-up goal. */
async function carryOut(
  command: Command<Kernel>,
  approval: Approval,
  person: string,
): Promise<Partial<Approval> | Refusal | undefined> {
  const { hire, followUp, task = "" } = approval;
  if (hire !== undefined) {
    const org = await openWorkforce(command);
    return isRefusal(org) ? org : await employ(command, org, toEmployee(org, hire), person);
  }
  if (followUp === undefined) return undefined;
  const resolved = await resolveGoalBase(command.ports, followUp);
  if (isRefusal(resolved)) return resolved;
  const first = await command.get(Tasks, goalOf(task));
  const submission = {
    ...followUp,
    after: first === undefined || endedBadly(first) ? undefined : [first.id],
    origin: { kind: "follow_up", id: approval.id },
  };
  const { confidential } = (await command.get(Goals, goalOf(task))) ?? {};
  const goal = { ...resolved, submission, requester: person, confidential };
  const refusal = await recordGoal(command, goal);
  return refusal ?? { followUp: { ...followUp, goal: resolved.id } };
}

async function findApproval(reader: Reader, name: string): Promise<Approval | Refusal> {
  const direct = await reader.get(Approvals, name);
  const task = direct === undefined ? await reader.get(Tasks, name) : undefined;
  const pending = task && (pendingApproval(task)?.id ?? task.loosening);
  const found =
    direct ?? (pending === undefined ? undefined : await reader.get(Approvals, pending));
  return (
    found ??
    refuse("not_found", `There is no pending approval "${name}". See \`downbeat approvals\`.`)
  );
}
