import { approvalId } from "../../ledger/ids.ts";
import type { Clearance, Task } from "../../ledger/rows/task.ts";
import type { Gate } from "../../protocol/approvals.ts";
import { trustOf } from "../trust/posture.ts";
import type { GoalState } from "../work/goal-state.ts";
import { hold, isFinal, isPastReturn, release } from "../work/transitions.ts";

// What a task needs follows from how it stands, so no retry or reopening gets round a gate: the
// question is simply asked again.

type Question = Pick<Clearance, "gate" | "subject"> & { detail: string };

/** The approvals that a task must have to go on from where it is. */
function questionsFor(task: Task, state: GoalState): Question[] {
  if (isFinal(task) || task.step !== "land" || task.change === undefined) return [];
  const subject = task.change.commit;
  // A goal's tasks land on a ref that starts no CI. What needs a person is the goal's publication.
  if (task.parent !== undefined || trustOf(state, task) !== "low") return [];
  const look = `Read it with \`downbeat diff ${task.id}\`.`;
  const detail = `It is verified, and as low-trust work it lands only with an approval. ${look}`;
  return [{ gate: "result", subject, detail }];
}

function answers({ gate, subject }: Clearance, question: Question): boolean {
  return gate === question.gate && subject === question.subject;
}

function openQuestion(task: Task, state: GoalState): Question | undefined {
  return questionsFor(task, state).find(
    (question) => !task.clearances?.some((one) => one.granted && answers(one, question)),
  );
}

export function isGated(task: Task, state: GoalState): boolean {
  return !isPastReturn(task) && openQuestion(task, state) !== undefined;
}

export function pendingClearance({ clearances }: Task): Clearance | undefined {
  return clearances?.find(({ granted }) => !granted);
}

export function withoutClearance(task: Task, gate: Gate): Task {
  return { ...task, clearances: task.clearances?.filter((one) => one.gate !== gate) };
}

/** Holds a task at a gate, with one pending approval, and lets it go when nothing is asked. */
export function mindGates(task: Task, state: GoalState): Task | undefined {
  const question = isPastReturn(task) ? undefined : openQuestion(task, state);
  const pending = pendingClearance(task);
  if (pending !== undefined && !(question && answers(pending, question))) {
    return withoutClearance(task, pending.gate);
  }
  if (question === undefined) return task.hold?.reason === "approval" ? release(task) : undefined;

  const asked = (task.asked ?? 0) + (pending ? 0 : 1);
  const id = approvalId(task.id, asked);
  const next = `downbeat approve ${id}`;
  // Any other hold must be cleared first, and would be lost under this one.
  if (task.hold !== undefined && (task.hold.reason !== "approval" || task.hold.next === next)) {
    return undefined;
  }
  const { gate, subject, detail } = question;
  const others = withoutClearance(task, gate).clearances ?? [];
  const clearances = [...others, { id, gate, subject, granted: false }];
  return hold({ ...task, asked, clearances }, { reason: "approval", detail, next }, state.now);
}
