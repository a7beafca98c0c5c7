import type { Beat } from "../../ledger/rows/beat.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { BriefFacts, ChildOutcome } from "../../protocol/brief.ts";
import type { BriefKind } from "../../protocol/results.ts";
import type { AgentOrder } from "../../protocol/runner.ts";
import type { Trust } from "../../protocol/trust.ts";
import type { Variables } from "../../protocol/variables.ts";
import { instructionsFor } from "../../roles/harness.ts";
import { teamOf } from "../dispatch/pools.ts";
import { roundsLeft } from "../planning/delegate.ts";
import type { Blobs } from "../ports.ts";
import { wholeText } from "../texts.ts";
import { scenariosFor } from "../verification/scenarios.ts";
import { childrenOf, type GoalState, rootOf } from "../work/goal-state.ts";
import { attemptsMade } from "../work/transitions.ts";
import type { Casting } from "../workforce/casting.ts";

/** The beat that is being claimed. */
export interface Subject {
  blobs: Blobs;
  state: GoalState;
  task: Task;
  beat: Beat;
  trust: Trust;
  /** Absent for a beat that has no agent. */
  casting?: Casting;
  roleEnv: Variables;
}

export async function agentOrder(subject: Subject, kind: BriefKind): Promise<AgentOrder> {
  const { blobs, state, task, beat, trust, casting, roleEnv: env } = subject;
  if (casting === undefined || beat.employee === undefined) {
    throw new Error(`Beat ${beat.id} has no employee.`);
  }
  const { config, role, model, api } = casting;
  const { id, label, criteria, paths, attempt } = task;
  const { agentSteps: steps, contextTokens, outputTokens } = config.limits;
  const facts: BriefFacts = {
    kind,
    role,
    employee: beat.employee,
    model,
    api,
    trust,
    access: kind === "work" ? "write" : "read",
    limits: { steps, contextTokens, outputTokens },
    goal: { id: state.goal.id, intent: await wholeText(blobs, rootOf(state).intent) },
    task: { id, label, intent: await wholeText(blobs, task.intent), criteria, paths, attempt },
    notes: await Promise.all(task.notes.map((note) => wholeText(blobs, note))),
    lessons: [],
    mail: [],
    ...(await factsOfKind(subject, kind)),
  };
  const instructions = instructionsFor(kind);
  return {
    engine: config.engine,
    env,
    instructions,
    facts,
    timeoutSeconds: config.beatTimeoutSeconds,
  };
}

async function factsOfKind(
  { blobs, state, task }: Subject,
  kind: BriefKind,
): Promise<Partial<BriefFacts>> {
  if (kind === "work") return {};
  if (kind === "judge") return { scenarios: await scenariosFor(blobs, state, task) };
  const delegation = {
    team: teamOf(task.assignee, state.org).map(({ name }) => name),
    maxTasks: state.org.config.limits.planTasks,
    roundsLeft: roundsLeft(state, task),
  };
  if (kind === "plan") return { delegation };
  const children = await Promise.all(
    childrenOf(state, task).map((child) => outcomeOf(blobs, child)),
  );
  return { delegation, children };
}

async function outcomeOf(blobs: Blobs, child: Task): Promise<ChildOutcome> {
  const detail = child.status === "done" ? child.summary : child.notes.at(-1);
  const parts = [
    child.status === "done" ? "" : child.reason,
    detail && (await wholeText(blobs, detail)),
  ];
  return {
    id: child.id,
    label: child.label,
    intent: await wholeText(blobs, child.intent),
    status: child.status,
    assignee: child.assignee ?? null,
    attempts: attemptsMade(child),
    summary: parts.filter(Boolean).join("\n"),
  };
}
