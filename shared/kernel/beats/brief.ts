import type { Task } from "../../ledger/rows/task.ts";
import type { BriefFacts, ReviewedChild } from "../../protocol/brief.ts";
import { describeObligation } from "../../protocol/done.ts";
import { Letter } from "../../protocol/mail.ts";
import type { Message } from "../../protocol/message.ts";
import type { Employee } from "../../protocol/org.ts";
import type { Picture } from "../../protocol/pictures.ts";
import type { BriefKind } from "../../protocol/results.ts";
import type { AgentSpec } from "../../protocol/runner.ts";
import { instructionsFor } from "../../roles/harness.ts";
import { takesTasks } from "../../roles/roles.ts";
import type { Blobs } from "../core/ports.ts";
import { wholeText } from "../core/texts.ts";
import { BEAT_KINDS } from "../goal/beat-kinds.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { noteOnLeftOut } from "../goal/left-out.ts";
import { payloadsOf } from "../goal/payloads.ts";
import { childrenOf, rootOf } from "../goal/state.ts";
import { lessonsFor } from "../lessons/relevant.ts";
import { letterOf } from "../mail/letter-of.ts";
import { recall } from "../memory/recall.ts";
import { isFor, messagesFor, storedMessages } from "../messages/read.ts";
import { employeeNamed, type Org, roleOf } from "../org/org.ts";
import { reviewDue, roundsLeft, teamFor } from "../planning/delegate.ts";
import { outcomeOf } from "../planning/outcome.ts";
import { issuesWithin } from "../verification/issues.ts";
import type { Subject } from "../verification/suite.ts";
import { agentCommands, type Commands } from "./commands.ts";
import type { ClaimContext } from "./handler.ts";
import { inputsFor } from "./inputs.ts";

/** As a criterion it binds any engine, and a panel votes on it. */
const MEETS_GOAL = "The change does all that its task and the goal ask.";

export async function agentSpec(
  context: ClaimContext,
  kind: BriefKind,
  more: Partial<BriefFacts> = {},
): Promise<AgentSpec> {
  const { state, task, beat, trust, agentConfig, roleEnv: env } = context;
  const employee = employeeNamed(state.org, beat.employee);
  if (agentConfig === undefined || employee === undefined)
    throw new Error(`Beat ${beat.id} has no employee.`);
  const { blobs } = state.command.ports;
  const { config, role, model, api, client } = agentConfig;
  const { agentSteps: steps, contextTokens, outputTokens } = config.limits;
  const isTrusted = trust === "standard";
  const isAuthor = kind === "plan" || kind === "work" || kind === "integrate";
  const mayRecall = isTrusted && (isAuthor || kind === "judge") && !state.goal.experiment;
  const messages = await messagesFor(state.command, state, task);
  const facts: BriefFacts = {
    ...{ kind, model, api, client, trust },
    reasoningEffort: config.reasoningEffort,
    role: role.name,
    employee: employee.name,
    manager: employee.reportsTo,
    colleagues: colleaguesOf(state.org, employee),
    access: kind === "work" ? role.access : "read",
    limits: { steps, contextTokens, outputTokens },
    goal: { id: state.goal.id, intent: await wholeText(blobs, rootOf(state).intent) },
    payloads: await payloadsOf(blobs, state.goal),
    task: await describeTask(blobs, task),
    // Notes could tell an oracle of the change.
    notes: kind === "oracle" ? [] : await notesOn(state, task),
    ...(messages.length > 0 && { messages, unreadFrom: (task.heard ?? 0) + 1 }),
    // Lessons come from what authors wrote, which must not reach a judge.
    lessons: isTrusted && isAuthor ? await lessonsFor(state, task) : [],
    mail: lettersFor(context, employee.name, isAuthor ? messages : []),
    memory: mayRecall ? await recall(state, employee, task) : [],
    inputs: await inputsFor(state, task),
    ...(await managersFacts(context, kind)),
    ...more,
  };
  const { outcome } = facts.task;
  const { confidential } = state.goal;
  const instructions = instructionsFor(
    context.harness,
    { kind, outcome, confidential },
    role,
    config,
  );
  const { engine, beatTimeoutSeconds: timeoutSeconds } = config;
  const pictures = kind === "learn" ? [] : await picturesFor(state, task);
  const heard = isAuthor ? (state.goal.messages ?? 0) : undefined;
  const shown = pictures.length > 0 ? pictures : undefined;
  return { engine, env, instructions, facts, pictures: shown, heard, timeoutSeconds };
}

/** The employee's inbox, and those of the task's unread messages that were sent as mail. */
function lettersFor({ mail, beat, task }: ClaimContext, to: string, messages: Message[]): Letter[] {
  // A reviewer may have had another role when an agent wrote to it.
  const inbox = mail.filter(({ byAgent }) => !byAgent || BEAT_KINDS[beat.kind].duty !== "review");
  const sent = messages.flatMap((one) =>
    one.mailKind && one.number > (task.heard ?? 0) ? letterOf(one, one.mailKind, to) : [],
  );
  return [...inbox.map((one) => Letter.parse(one)), ...sent];
}

/** A repair's request is its intent, and only the pictures come from the message. */
async function picturesFor({ command, goal, tasks }: GoalDraft, task: Task): Promise<Picture[]> {
  const messages = await storedMessages(command, goal);
  const own = messages.filter((one) => isFor(task, one, tasks) || one.became === task.id);
  return [...(goal.attachments ?? []), ...own.flatMap(({ attachments }) => attachments)];
}

async function notesOn(state: GoalDraft, task: Task): Promise<string[]> {
  const { blobs } = state.command.ports;
  const notes = await Promise.all(task.notes.map((one) => wholeText(blobs, one)));
  return [...noteOnLeftOut(state, task), ...notes];
}

async function describeTask(blobs: Blobs, task: Subject): Promise<BriefFacts["task"]> {
  const { id, label, paths, attempt, obligations, outcome = "code" } = task;
  const asked = obligations.flatMap((one) => (one.kind === "review" && one.criterion) || []);
  return {
    ...{ id, label, paths, attempt, outcome },
    intent: await wholeText(blobs, task.intent),
    criteria: [...task.criteria, ...asked, ...(task.isWhole ? [MEETS_GOAL] : [])],
    done: obligations.map(describeObligation),
  };
}

/** An employee's manager, peers and reports. */
function colleaguesOf(org: Org, self: Employee): BriefFacts["colleagues"] {
  const isNear = ({ name, reportsTo }: Employee): boolean =>
    name === self.reportsTo ||
    reportsTo === self.name ||
    (reportsTo === self.reportsTo && name !== self.name);
  return org.employees
    .filter((one) => isNear(one) && takesTasks(roleOf(org, one)))
    .map((one) => ({ name: one.name, role: one.role, description: roleOf(org, one).description }));
}

async function managersFacts(
  { state, task }: ClaimContext,
  kind: BriefKind,
): Promise<Partial<BriefFacts>> {
  if (kind !== "plan" && kind !== "integrate") return {};
  const review = reviewDue(state, task);
  const delegation = {
    team: teamFor(state, task).map(({ name }) => name),
    maxTasks: state.org.config.limits.planTasks,
    roundsLeft: roundsLeft(state, task) + (review ? 1 : 0),
    review,
  };
  if (kind === "plan") return { delegation };
  const { blobs } = state.command.ports;
  const children = await Promise.all(
    childrenOf(state, task).map((child) => reviewOf(blobs, child)),
  );
  return { delegation, children, issues: issuesWithin(state, task) };
}

async function reviewOf(blobs: Blobs, child: Task): Promise<ReviewedChild> {
  const { criteria } = await describeTask(blobs, child);
  const review = { ...(await outcomeOf(blobs, child)), criteria };
  if (child.verdict === undefined) return review;
  const { pass, reviewer, score, summary, evidence } = child.verdict;
  return { ...review, verdict: { pass, reviewer, score, summary, evidence } };
}

/** The claim of a beat whose whole job is one agent, which reads this commit. */
export async function agentJob<Kind extends "plan" | "integrate" | "oracle">(
  context: ClaimContext,
  kind: Kind,
  commit: string,
  more?: Partial<BriefFacts>,
): Promise<Commands & { job: { kind: Kind; commit: string; agent: AgentSpec } }> {
  const job = { kind, commit, agent: await agentSpec(context, kind, more) };
  return { job, ...agentCommands(context.state, context.task) };
}
