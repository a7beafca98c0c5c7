import * as z from "zod";
import { Gate } from "./approvals.ts";
import { LeftOut } from "./change.ts";
import { Obligation, Obligations, OutcomeKind } from "./done.ts";
import { DeclaredEdit, Evidence, Issue, Verdict } from "./evidence.ts";
import { Usd } from "./money.ts";
import { Commit } from "./names.ts";
import { Payload } from "./payload.ts";
import { Picture, PictureData, Screenshot } from "./pictures.ts";
import { PullRequestView } from "./threads.ts";
import { Trust } from "./trust.ts";
import { closedObject } from "./validation.ts";

export const Status = z.enum([
  "waiting",
  "ready",
  "working",
  "verifying",
  "landing",
  "held",
  "in_review",
  "done",
  "failed",
  "cancelled",
]);
export type Status = z.infer<typeof Status>;

export function hasEnded({ status }: { status: Status }): boolean {
  return status === "done" || status === "failed" || status === "cancelled";
}

/** Most urgent first. */
export const Priority = z.enum(["critical", "high", "medium", "low"]);
export type Priority = z.infer<typeof Priority>;

export const BeatKind = z.enum([
  "baseline",
  "plan",
  "work",
  "oracle",
  "verify",
  "integrate",
  "land",
  "trial",
  "learn",
  "evolve",
  "score",
]);
export type BeatKind = z.infer<typeof BeatKind>;

export const HoldReason = z.enum([
  "approval",
  "base_gone",
  "baseline",
  "budget",
  "engine",
  "faults",
  "forge",
  "github",
  "landing",
  "lfs",
  "merge_queue",
  "needs_human",
  "no_reviewer",
  "no_test_command",
  "paused",
  "provider",
  "provider_limit",
  "red_target",
  "routine",
  "sandbox",
  "scenario",
  "secret",
  "signing",
  "stranded",
  "unassigned",
  "unpriced_model",
]);
export type HoldReason = z.infer<typeof HoldReason>;

export const Hold = z.object({
  reason: HoldReason,
  detail: z.string(),
  next: z.string().describe("The command that clears the hold"),
  question: z.string().optional().describe("For `needs_human`: what a message to it may name"),
});
export type Hold = z.infer<typeof Hold>;

export const Finding = z
  .object({
    name: z.string().max(300),
    status: z.enum(["ok", "warning", "failed"]),
    detail: z.string().max(2000).describe('For anything but "ok": the cause, and the next step'),
  })
  .meta({ id: "Finding" });
export type Finding = z.infer<typeof Finding>;

export function finding(name: string, status: Finding["status"], detail: string): Finding {
  return { name, status, detail };
}

/** Where a goal came from. A program that submits goals can name itself, and its own record. */
export const Origin = closedObject({
  kind: z
    .string()
    .regex(/^[a-z][\w.-]{0,39}$/)
    .describe("Such as `cli`, `api`, `library`, `routine` or `follow_up`"),
  id: z.string().max(300).optional(),
  revision: z.number().optional().describe("Of the routine that fired it"),
});
export type Origin = z.infer<typeof Origin>;

export const TaskSummary = z
  .object({
    id: z.string(),
    label: z.string(),
    status: Status,
    assignee: z.string().nullable().describe("Null until one of the manager's engineers takes it"),
    attempts: z.number(),
    spentUsd: z.number().describe("With the spend of its children, and of beats still running"),
    computeUsd: z.number().default(0).describe("The part of that which is Fargate time"),
    dependsOn: z.array(z.string()).describe("For a goal, other goals or their tasks"),
    outcome: OutcomeKind.default("code"),
    running: BeatKind.optional().describe("The beat that is running now"),
    hold: Hold.optional(),
    heldAt: z.iso.datetime().optional().describe("When its own hold began"),
    reason: z.string().optional().describe("Why it ended"),
    discarded: z.literal(true).optional().describe("It was in a plan that was sent back"),
    keptAt: z.string().optional().describe("The ref that holds any work which has not landed"),
    noChange: z.string().optional().describe("Why nothing needs changing, once a judge agrees"),
    judgeOnly: z.literal(true).optional().describe("No tests check this work"),
    trust: Trust.default("standard").describe("The posture in force"),
  })
  .meta({ id: "TaskSummary" });
export type TaskSummary = z.infer<typeof TaskSummary>;

/** How far a manager's tasks have come. Those that were discarded do not count. */
export function countDone(tasks: Pick<TaskSummary, "status" | "discarded">[]): {
  tasksDone: number;
  tasksTotal: number;
} {
  const counted = tasks.filter(({ discarded }) => !discarded);
  const tasksDone = counted.filter(({ status }) => status === "done").length;
  return { tasksDone, tasksTotal: counted.length };
}

export const PlanEntry = z.object({
  id: z.string(),
  intent: z.string().describe("Its start. It is whole while the plan awaits approval"),
  criteria: z.array(z.string()),
  createdAt: z.iso.datetime(),
});
export type PlanEntry = z.infer<typeof PlanEntry>;

export const TaskView = TaskSummary.extend({
  intent: z.string(),
  attachments: z.array(Picture).default([]).describe("Those of its goal"),
  payloads: z
    .array(Payload)
    .optional()
    .describe("On a goal: what fired its routine, cut to about 50,000 characters in all"),
  screenshots: z
    .array(Screenshot.extend({ task: z.string() }))
    .default([])
    .describe("Its own, and those of the tasks below it"),
  criteria: z.array(z.string()),
  goal: z.string(),
  goalTitle: z.string().optional().describe("The first line of its goal's intent"),
  parent: z.string().optional(),
  requester: z.string().optional(),
  origin: Origin.optional(),
  traceId: z.string().optional().describe("Its goal's, as in a deployment's logs"),
  continues: z.string().optional().describe("The finished goal that a message started this from"),
  continuedBy: z.string().optional().describe("The latest goal that a message to this one started"),
  done: z.array(Obligation).default([]).describe("Its definition of done"),
  document: z.string().optional().describe("The text of a `doc` or a `finding`"),
  repo: z.string(),
  remote: z
    .string()
    .optional()
    .describe("The address of its repository, unless that is a local one"),
  base: Commit,
  harness: z.string().optional().describe("The version that its goal began with"),
  experiment: z.string().optional().describe("Set on a replay, and on an evolver's goal"),
  priority: Priority,
  createdAt: z.iso.datetime(),
  budgetUsd: z.number().describe("The goal's cap"),
  ref: z.string().describe("The goal's integration ref, or the branch that has taken its place"),
  mergesInto: z.string().optional().describe("Under `landing: merge`, the goal's base branch"),
  branch: z.string().optional().describe("Set once the goal is published"),
  pullRequest: PullRequestView.optional(),
  issue: z
    .string()
    .optional()
    .describe("The address of the issue, ticket or thread that the goal came from"),
  commit: Commit.optional().describe("The commit that landed"),
  summary: z.string().optional(),
  notes: z.array(z.string()),
  verdict: Verdict.optional(),
  evidence: Evidence.optional().describe("Set once it has landed"),
  edits: z.array(DeclaredEdit).default([]).describe("To what decides a pass, in all its work"),
  issues: z.array(Issue).default([]).describe("What judges listed as they passed it, or its tasks"),
  skippedChecks: z
    .array(z.string())
    .default([])
    .describe("Detected checks that it is not held to, since the base fails them"),
  leftOut: z.array(LeftOut).default([]).describe("What its authors wrote that is in no change"),
  findings: z.array(Finding).optional().describe("What a trial beat found"),
  moving: z.boolean().describe("Whether it will go on without a person"),
  collectedAt: z.string().optional().describe("When `gc` first removed its logs and checkpoints"),
  isBranchDeleted: z.boolean().optional().describe("`gc` found `branch` merged, and deleted it"),
  cannotRetry: z.string().optional().describe("Why a retry would be refused, if it ended badly"),
  tasks: z.array(TaskSummary),
  plan: z.array(PlanEntry).default([]).describe("What each of its tasks is to do"),
}).meta({ id: "Task" });
export type TaskView = z.infer<typeof TaskView>;

/** In bytes: a claim carries the intent up to three times, and Lambda answers with 6 MB at most. */
export const MAX_INTENT_BYTES = 1_000_000;
export const INTENT_TOO_LONG =
  "the goal is over the limit of 1 MB; commit the detail to the repository, and name its files";

function fitsAsIntent(text: string): boolean {
  return new TextEncoder().encode(text).length <= MAX_INTENT_BYTES;
}

export const Submission = closedObject({
  intent: z
    .string()
    .regex(/\S/, "the goal is empty; say what should be built or changed")
    .refine(fitsAsIntent, INTENT_TOO_LONG)
    .describe("Up to 1 MB, as UTF-8"),
  assignee: z.string().max(200).optional(),
  repo: z.string().max(200).optional(),
  base: z.string().min(1).max(500).optional(),
  priority: Priority.optional(),
  budgetUsd: Usd.optional(),
  trust: Trust.optional(),
  after: z
    .array(z.string().max(200))
    .max(20, "a goal can follow 20 others at most; have one of them follow some of the rest")
    .optional()
    .describe("Goals or tasks that must be done first"),
  done: Obligations.optional().describe("Its definition of done, in place of its role's"),
  gates: z.array(Gate).max(4).optional().describe("Where it waits for a person"),
  attachments: z.array(PictureData).optional().describe("Up to 10 pictures, of 3 MB in all"),
  origin: Origin.optional(),
});
export type Submission = z.infer<typeof Submission>;

export const RetryOptions = closedObject({
  note: z.string().trim().min(1).max(20_000).optional().describe("Sent as a message"),
  acceptRedBaseline: z.boolean().optional(),
  dropScenario: z.string().max(20).optional(),
  publish: z.boolean().optional().describe("Publish the goal as a branch, in place of merging it"),
  onto: z.string().min(1).max(250).optional().describe("A branch to carry the goal's work onto"),
});
export type RetryOptions = z.infer<typeof RetryOptions>;

export const DoneRevision = closedObject({
  add: Obligations.prefault([]).describe("These apply at once"),
  remove: Obligations.prefault([]).describe("These stay in force until a person approves"),
});
export type DoneRevision = z.infer<typeof DoneRevision>;

export const DoneView = z.object({
  task: z.string(),
  obligations: z.array(Obligation),
  pending: z.object({ approval: z.string(), remove: z.array(Obligation) }).optional(),
});
export type DoneView = z.infer<typeof DoneView>;

export const BudgetRaise = closedObject({
  usd: Usd.describe("The new cap"),
  beat: z.boolean().optional().describe("On a goal: raise the cap on each of its own beats"),
});
export type BudgetRaise = z.infer<typeof BudgetRaise>;

export const BeatView = z
  .object({
    id: z.string(),
    task: z.string(),
    kind: BeatKind,
    employee: z.string().nullable(),
    startedAt: z.iso.datetime(),
    endedAt: z.iso.datetime().optional(),
    outcome: z
      .string()
      .optional()
      .describe("Such as `verified` or `rejected`. Absent while it runs"),
    diffOfAttempt: z
      .number()
      .optional()
      .describe("Set if it has a diff of its own: its task's attempt"),
    spentUsd: z.number(),
  })
  .meta({ id: "Beat" });
export type BeatView = z.infer<typeof BeatView>;
