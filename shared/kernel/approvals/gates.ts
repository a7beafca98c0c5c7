import { approvalId } from "../../ledger/ids.ts";
import type { Task, TaskApproval } from "../../ledger/rows/task.ts";
import type { AnyGate } from "../../protocol/approvals.ts";
import { describeCredential } from "../../protocol/credentials.ts";
import { describeEdit } from "../../protocol/evidence.ts";
import { clip } from "../../protocol/text.ts";
import { awaitingApproval } from "../goal/hold-texts.ts";
import { ancestorsOf, childrenOf, type GoalState } from "../goal/state.ts";
import { isBaseline, isFinal, isIntegrating, isLanding, isPastReturn } from "../goal/task.ts";
import { hold, release } from "../goal/transitions.ts";
import { isReviewDue } from "../messages/unread.ts";
import { trustOf } from "../trust/posture.ts";
import { editsWithin, isUnapproved, whyEditsWait } from "../verification/edits.ts";
import { riskOf } from "../verification/risk.ts";
import { credentialsThatAre } from "./credentials.ts";

// What a task needs follows from how it stands, so no retry or reopening gets round a gate: the
// question is simply asked again.

const MAX_REASON_CHARACTERS = 1500;
/** Not for a goal from a service, where people have accounts. */
const OWN_TOKEN = ", with a token of their own (`downbeat token create`)";

type Question = Pick<TaskApproval, "gate" | "subject" | "approvers"> & { reason?: string };

/** What a gate is about, if the task has come to it. */
function subjectAt(gate: AnyGate, task: Task, state: GoalState): string | undefined {
  const { change, delegation } = task;
  if (gate === "start") return "";
  if (gate === "credential") return `beat ${task.epoch}`;
  if (gate !== "plan") return isLanding(task) ? change?.commit : undefined;
  if (!isIntegrating(task) || childrenOf(state, task).every(isFinal)) return undefined;
  return `plan ${delegation?.plans}`;
}

/** The approvals that a task must have to go on from where it is. */
function questionsFor(task: Task, state: GoalState): Question[] {
  if (isFinal(task) || isPastReturn(task) || task.landed !== undefined) return [];
  // Nothing of an experiment's lands, and nobody would be there to answer.
  if (state.goal.experiment !== undefined) return [];
  const gates: Omit<Question, "subject">[] = [
    ...raisedByFindings(task, state),
    ...(task.gates ?? []),
    ...task.obligations.flatMap((one) =>
      one.kind === "approval" ? { gate: "result" as const, approvers: one.by } : [],
    ),
  ];
  // A goal's tasks land on a ref that starts no CI. What needs a person is the goal's own landing.
  const isPublishing = isLanding(task) && (task.parent === undefined || task.repairs === true);
  if (
    isPublishing &&
    trustOf(state, task) === "low" &&
    !gates.some(({ gate }) => gate === "result")
  ) {
    gates.push({ gate: "result", reason: "It is low-trust work" });
  }
  return gates.flatMap(({ gate, approvers, reason }) => {
    const subject = subjectAt(gate, task, state);
    return subject === undefined ? [] : { gate, subject, approvers, reason };
  });
}

/** The gates that nobody opened: they follow from what planning or verification found. */
function raisedByFindings(task: Task, state: GoalState): Omit<Question, "subject">[] {
  const { delegation, summary } = task;
  const list = (title: string, items: string[] | undefined): string | undefined =>
    items?.length ? clip([title, ...items].join("\n- "), MAX_REASON_CHARACTERS) : undefined;
  const why = isLanding(task) ? whyEditsWait(state, task) : undefined;
  const edits = why && editsWithin(state, task).filter(isUnapproved).map(describeEdit);
  const reasons = [
    ["plan", list("Its planner left this open:", delegation?.ambiguities)],
    ["integrity", list(`It edits what decides a pass, and ${why}:`, edits || [])],
    [
      "credential",
      list(
        `Its author insists on a credential, and says: ${clip(summary?.text ?? "", 400)}`,
        credentialsThatAre("asked", task).map(describeCredential),
      ),
    ],
    ["risk", isLanding(task) ? riskOf(state, task) : undefined],
  ] as const;
  return reasons.flatMap(([gate, reason]) => (reason === undefined ? [] : { gate, reason }));
}

function answers(clearance: TaskApproval, { gate, subject, approvers }: Question): boolean {
  return (
    clearance.gate === gate &&
    clearance.subject === subject &&
    String(clearance.approvers) === String(approvers)
  );
}

function openQuestions(task: Task, state: GoalState): Question[] {
  return questionsFor(task, state).filter(
    (question) => !task.clearances?.some((one) => one.granted && answers(one, question)),
  );
}

/** A manager revises its plan for a message before a person is asked. Its tasks wait all along. */
function ownQuestions(task: Task, state: GoalState): Question[] {
  return openQuestions(task, state).filter(
    ({ gate }) => gate !== "plan" || !isReviewDue(task, state),
  );
}

export function isGated(task: Task, state: GoalState): boolean {
  return ownQuestions(task, state).length > 0;
}

/** A gate on a manager holds back all below it. The baseline need not wait for a plan's. */
export function isBehindGate(task: Task, state: GoalState): boolean {
  const stops = ({ gate }: Question): boolean => gate === "start" || !isBaseline(task);
  return (
    !isPastReturn(task) &&
    ancestorsOf(state, task).some((one) => openQuestions(one, state).some(stops))
  );
}

export function pendingApproval({ clearances }: Task): TaskApproval | undefined {
  return clearances?.find(({ granted }) => !granted);
}

export function withoutPending(task: Task): Task {
  return { ...task, clearances: task.clearances?.filter(({ granted }) => granted) };
}

/** Holds a task at a gate, with one pending approval, and lets it go when nothing is asked. */
export function applyGates(task: Task, state: GoalState): Task | undefined {
  if (task.loosening !== undefined && (task.status === "done" || task.status === "cancelled")) {
    return { ...task, loosening: undefined };
  }
  const [question] = ownQuestions(task, state);
  const pending = pendingApproval(task);
  if (pending !== undefined && !(question && answers(pending, question)))
    return withoutPending(task);
  if (question === undefined) return task.hold?.reason === "approval" ? release(task) : undefined;

  const asked = (task.asked ?? 0) + (pending ? 0 : 1);
  const id = pending?.id ?? approvalId(task.id, asked);

  // An approval's hold would replace any other, so the other must be cleared first.
  if (task.hold !== undefined && (task.hold.reason !== "approval" || pending !== undefined))
    return undefined;
  const { gate, subject, approvers } = question;
  const standing = (task.clearances ?? []).filter(
    (one) => one.granted && (one.gate !== gate || one.subject === subject),
  );
  const base = subject === task.change?.commit ? task.change.base : undefined;
  const clearances = [...standing, { id, gate, subject, base, approvers, granted: false }];
  const detail = explain(task, question, state) + whyAgain(task, question);
  return hold({ ...task, asked, clearances }, awaitingApproval(id, detail), state.now);
}

/** An approval is of one commit, so the person who gave it is told what became of that. */
function whyAgain({ clearances, change }: Task, { gate, subject }: Question): string {
  const earlier = clearances?.findLast(
    (one) => one.granted && one.gate === gate && one.subject !== subject,
  );
  if (earlier === undefined || subject !== change?.commit) return "";
  const hasMoved = earlier.base !== undefined && earlier.base !== change.base;
  const cause = hasMoved
    ? `its base has moved to ${change.base.slice(0, 10)} since`
    : "the work has changed since";
  return ` This is asked again because ${cause} ${earlier.id} approved ${earlier.subject.slice(0, 10)}.`;
}

function explain(
  { id, requester }: Task,
  { gate, approvers, reason }: Question,
  { goal }: GoalState,
): string {
  const what = {
    start: `It may not start without an approval. See \`downbeat show ${id}\`.`,
    plan: `Its plan needs an approval. See \`downbeat show ${id}\`.`,
    result: `It is verified, and needs an approval. See \`downbeat diff ${id}\`.`,
    integrity: `Only a person may let that land. See \`downbeat diff ${id}\`.`,
    credential: `Approve only a fixture, which opens nothing real. To have it left out: \`downbeat deny ${id} --revise --note "<why>"\`.`,
    risk: `It is high-risk, and needs the approval of someone other than ${requester ?? goal.requester}${goal.issue ? "" : OWN_TOKEN}. See \`downbeat diff ${id}\`.`,
  }[gate];
  return [
    reason &&
      `${reason.replace(/[.?]?$/, (stop) => stop || ".")}${reason.includes("\n") ? "\n" : " "}`,
    what,
    approvers && ` It is for ${approvers.join(" or ")} to decide.`,
  ].join("");
}
