import * as z from "zod";
import { AnyGate, GateRequest } from "../../protocol/approvals.ts";
import { LeftOut } from "../../protocol/change.ts";
import { Identity } from "../../protocol/commits.ts";
import { FileCredential } from "../../protocol/credentials.ts";
import { Obligation, OutcomeKind } from "../../protocol/done.ts";
import { RunSummary, Verdict } from "../../protocol/evidence.ts";
import { Commit } from "../../protocol/names.ts";
import { Screenshot } from "../../protocol/pictures.ts";
import { Declaration } from "../../protocol/results.ts";
import { BeatKind, Finding, Hold, HoldReason, Priority, Status } from "../../protocol/task.ts";
import { Trust } from "../../protocol/trust.ts";
import { goalPartition, sortableId } from "../ids.ts";
import type { IndexEntries } from "../store.ts";
import { type Migration, sortable, type Table } from "../table.ts";

/** With `blob`, `text` is only the start, and the blob has it whole. */
export const StoredText = z.object({ text: z.string(), blob: z.string().optional() });
export type StoredText = z.infer<typeof StoredText>;

const StoredHold = Hold.omit({ question: true }).extend({
  since: z.number(),
  /** On a hold for money: the cap and the spend at the time, and the free budget that would do. */
  shortage: z
    .object({
      /** Absent for the goal's own cap. */
      account: z.string().optional(),
      cap: z.number(),
      spent: z.number(),
      needs: z.number(),
    })
    .optional(),
  /** On a hold for a paused employee: who that is. */
  employee: z.string().optional(),
  /** When time alone may clear it. */
  until: z.number().optional(),
});
export type StoredHold = z.infer<typeof StoredHold>;

const Delegation = z.object({
  /** How many children it has, and the ordinal of the first one of the latest batch. */
  children: z.number(),
  latestFrom: z.number(),
  rounds: z.number(),
  /** How many of its answers have given out work. An approval is of one of them. */
  plans: z.number().optional(),
  /** A red gate has used the round in which the manager may now add tasks. */
  roundOpen: z.boolean(),
  /** The blob that holds the hidden scenarios. */
  scenarios: z.string(),
  droppedScenarios: z.array(z.string()),
  domain: z.string().optional(),
  /** Under contracts: what its plan left for a person to settle. */
  ambiguities: z.array(z.string()).optional(),
  /** The questions of its earlier plans, with a person's answers. */
  answers: z.string().optional(),
  /** Its manager has mail about the goal, or wanted to give up, and so must be asked at the end. */
  mustClose: z.literal(true).optional(),
  /** The tip when it planned, if that was not the goal's base. */
  base: Commit.optional(),
});
export type Delegation = z.infer<typeof Delegation>;

/** A task's side of an approval: what the rules need to know of it. */
const TaskApproval = z.object({
  id: z.string(),
  gate: AnyGate,
  /** With `subject`, the approvers tell this approval from another at the same gate. */
  approvers: z.array(z.string()).optional(),
  /** What it is for, such as a commit. Once that changes, it is void. */
  subject: z.string(),
  /** What that commit was built on. */
  base: Commit.optional(),
  granted: z.boolean(),
  decision: z.object({ by: z.string(), at: z.number() }).optional(),
});
export type TaskApproval = z.infer<typeof TaskApproval>;

/** A task's place in a merge queue, which it keeps through a repair. */
const Landing = z.object({
  ticket: z.number(),
  /** How often the queue has sent it back, and when it last did. */
  bounces: z.number().optional(),
  bouncedAt: z.number().optional(),
  /** Recorded before the push: the point of no return. All below is recorded with it. */
  commit: Commit.optional(),
  /** What is pushed, if that is a later commit of its batch, and what the batch was built on. */
  head: Commit.optional(),
  onto: Commit.optional(),
  /** The target is the goal's base branch. */
  merges: z.literal(true).optional(),
  commands: z.array(RunSummary).optional(),
});

/** What a task can have in any status. */
const AnyTask = z.object({
  id: z.string(),
  parent: z.string().optional(),
  label: z.string(),
  intent: StoredText,
  criteria: z.array(z.string()),
  /** The hash of its criteria, as they were planned. */
  contract: z.string().optional(),
  paths: z.array(z.string()),
  dependsOn: z.array(z.string()),
  obligations: z.array(Obligation),
  /** Absent for code. */
  outcome: OutcomeKind.optional(),
  /** The gates that people have opened on it. That for its result is among its obligations. */
  gates: z.array(GateRequest.extend({ by: z.string() })).optional(),
  /** Hashes of the follow-up goals that it has proposed. */
  proposed: z.array(z.string()).optional(),
  /** The pending approval that would loosen its definition of done. */
  loosening: z.string().optional(),
  assignee: z.string().optional(),
  priority: Priority,
  /** The task's own posture. The posture in force may be narrower. */
  trust: Trust.optional(),
  /** At most one is pending. */
  clearances: z.array(TaskApproval).optional(),
  /** How many approvals it has asked for. */
  asked: z.number().optional(),
  /** When its goal was submitted: its age in the queue. */
  submittedAt: z.number(),
  createdAt: z.number(),
  /** When its first beat was recorded. */
  startedAt: z.number().optional(),

  /** The kind of beat that it is in, or needs next. */
  step: BeatKind,

  /** Counts its beats. */
  epoch: z.number(),
  /** The posture under which its latest beat was claimed. */
  ranAs: Trust.optional(),
  attempt: z.number(),
  lastAttempt: z.number(),
  /** Faults of the machinery in a row. */
  faults: z.number(),
  spent: z.number().int(),
  /** The part of that which is Fargate time. */
  compute: z.number().int().optional(),
  beatCap: z.number().int().optional(),

  /** Numbers of the goal's messages: the latest to it, which is for all below it too. */
  told: z.number().optional(),
  /** The latest to a task below it that its manager must weigh. */
  toldBelow: z.number().optional(),
  /** The latest that its author had been given when it last handed in a result. */
  heard: z.number().optional(),

  notes: z.array(StoredText),
  summary: StoredText.optional(),
  /** Its latest work beats, newest first. Each may have left a ref, even if it never reported. */
  workBeats: z.array(z.string()),
  /** The goal's tips that those were given, newest first. */
  workTips: z.array(Commit).optional(),
  /** The task mends its goal's pull request, and lands on the pull request's branch. */
  repairs: z.literal(true).optional(),
  /** Who asked for that, if a person did. */
  requester: z.string().optional(),
  requesterIdentity: Identity.optional(),
  /** How often its work has been carried onto another base. */
  carries: z.number().optional(),
  /** A later commit of the goal's base branch, which its work is now measured against. */
  absorbs: Commit.optional(),
  change: z.object({ base: Commit, commit: Commit }).optional(),
  /** Why its author changed nothing. Its `change` is then from a commit to itself. */
  noChange: z.string().optional(),
  /** What its authors wrote that is no part of that. */
  leftOut: z.array(LeftOut).optional(),
  /** Its authors' reasons for editing what decides a pass: by file, or else one for all. */
  declared: z.array(Declaration).optional(),
  justification: z.string().optional(),
  /** It has had its one free return for an edit that was not declared. */
  reminded: z.literal(true).optional(),
  /** The new credentials that its author has tried to commit. */
  credentials: z
    .array(FileCredential.extend({ standing: z.enum(["refused", "asked", "approved"]) }))
    .optional(),
  /** The blob that holds the oracle's scenarios, and those of them that a person dropped. */
  oracle: z.object({ scenarios: z.string(), droppedScenarios: z.array(z.string()) }).optional(),
  /** The blob that holds its diff. */
  diff: z.string().optional(),
  /** The blob that holds the text of a document or a finding. */
  document: z.string().optional(),
  verdict: Verdict.optional(),
  /** If that verdict is for its whole goal too: the hash of the goal gate's terms at the time. */
  gateTerms: z.string().optional(),
  /** Those of its latest change. */
  screenshots: z.array(Screenshot).optional(),
  /** A tree of it has been red, and may be green by luck. One green run no longer passes it. */
  unsteady: z.literal(true).optional(),

  landed: Commit.optional(),
  /** How it got there: the ref, where that moved to, and what ran on that tree. */
  arrival: z.object({ target: z.string(), head: Commit, commands: z.array(RunSummary) }).optional(),
  delegation: Delegation.optional(),
  findings: z.array(Finding).optional(),
});

/** A field of another status. Naming it lets code read it from any task, and set it on none. */
const none = z.undefined().catch(undefined).optional();
const NOT_MOVING = { pool: none, notBefore: none, beat: none };
const NOT_ENDED = {
  /** The reason of a cancel that waits for a landing past its point of no return. */
  cancelling: z.string().optional(),
  landing: Landing.optional(),
  reason: none,
  abandoned: none,
  cancelledBy: none,
};

const OpenTask = AnyTask.extend({
  status: Status.exclude(["held", "done", "failed", "cancelled"]),
  /** Set while it is queued: who may take it. */
  pool: z.string().optional(),
  /** The task is not queued before this time. */
  notBefore: z.number().optional(),
  /** Its live beat. No other beat's runner may write. */
  beat: z.string().optional(),
  hold: none,
  ...NOT_ENDED,
});
export type OpenTask = z.infer<typeof OpenTask>;

const HeldTask = AnyTask.extend({
  status: z.literal("held"),
  hold: StoredHold,
  ...NOT_MOVING,
  ...NOT_ENDED,
});
export type HeldTask = z.infer<typeof HeldTask>;

const EndedTask = AnyTask.extend({
  status: Status.extract(["done", "failed", "cancelled"]),
  reason: z.string(),
  /** The task ended in place of this hold, since nobody would have come to clear it. */
  abandoned: HoldReason.optional(),
  /** The dependency or parent whose end cancelled it. It reopens when that one does. */
  cancelledBy: z.string().optional(),
  ...NOT_MOVING,
  hold: none,
  cancelling: none,
  landing: none,
});
export type EndedTask = z.infer<typeof EndedTask>;

export const Task = z.discriminatedUnion("status", [OpenTask, HeldTask, EndedTask]);
export type Task = z.infer<typeof Task>;

export const HELD_TASKS = { index: "agenda", partition: "held" } as const;

export function queueOf(pool: string): { index: "agenda"; partition: string } {
  return { index: "agenda", partition: `queue#${pool}` };
}

/** Started work first, then priority, then age. A goal's baseline goes just ahead of its plan. */
export function queueOrder(task: Task): string {
  const started = task.epoch > 0 ? 0 : 1;
  const priority = Priority.options.indexOf(task.priority);
  const baseline = task.step === "baseline" ? 0 : 1;
  return `${started}${priority}#${sortable(task.submittedAt)}#${baseline}#${sortableId(task.id)}`;
}

function indexes(task: Task): IndexEntries {
  if (task.pool !== undefined) {
    return { agenda: { partition: queueOf(task.pool).partition, sort: queueOrder(task) } };
  }
  if (task.hold === undefined) return {};
  const sort = `${sortable(task.hold.since)}#${sortableId(task.id)}`;
  return { agenda: { partition: HELD_TASKS.partition, sort } };
}

/** Format 4 names a paused employee only as the last word of the command that resumes them. */
const namePausedEmployee: Migration = (row) => {
  const hold = StoredHold.safeParse(row.hold).data;
  return hold?.reason === "paused"
    ? { ...row, hold: { ...hold, employee: hold.next.split(" ").at(-1) } }
    : row;
};

export const Tasks: Table<Task> = {
  schema: Task,
  key: (id) => ({ pk: goalPartition(id), sk: `task#${sortableId(id)}` }),
  id: (task) => task.id,
  indexes,
  migrations: { 5: namePausedEmployee },
};
