import type { Beat } from "../../ledger/rows/beat.ts";
import { Unread } from "../../ledger/rows/mail.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { obliges } from "../../protocol/done.ts";
import { protocolOf } from "../../protocol/provider.ts";
import type { Assignment, Job } from "../../protocol/runner.ts";
import { narrowest } from "../../protocol/trust.ts";
import { commitMessage } from "../landing/message.ts";
import { beatRef, beatRefsOf, integrationRef, publishedBranch } from "../landing/refs.ts";
import { unreadMail } from "../mail/inbox.ts";
import { employeeNamed } from "../org/org.ts";
import { wholeText } from "../texts.ts";
import { provide } from "../trust/provisions.ts";
import { requiredCommands } from "../verification/runs.ts";
import { scenariosFor } from "../verification/scenarios.ts";
import type { GoalDraft } from "../work/goal-draft.ts";
import { type GoalState, unmergedWork } from "../work/goal-state.ts";
import { castingOf, castingsInUse } from "../workforce/casting.ts";
import { agentOrder, type Subject } from "./brief.ts";

/** An assignment, with what its beat must remember of it. */
export type Order = { assignment: Assignment } & Pick<Beat, "role" | "models" | "mail">;

/** All that a runner learns. Only a `verify` beat's has hidden scenarios in it. */
export async function buildAssignment(
  state: GoalDraft,
  task: Task,
  beat: Beat,
): Promise<Order | { missing: string }> {
  const { org, repo, goal, command } = state;
  const { git, secrets } = command.ports;
  const { commandTimeoutSeconds, beatTimeoutSeconds } = org.config;
  const employee = employeeNamed(org, beat.employee);
  const casting = employee && castingOf(org, employee);
  const trust = narrowest(task.ranAs, casting?.trust);
  // A manager's beat runs none of the repository's commands.
  const needs = beat.kind === "plan" || beat.kind === "integrate" ? { env: repo.env } : repo;
  const provided = await provide(secrets, { ...needs, trust, roleEnv: casting?.env });
  if ("missing" in provided) return provided;

  const { roleEnv, ...provisions } = provided;
  const mail = employee ? await unreadMail(command, employee.name, trust) : [];
  const job = await jobFor({ state, task, beat, trust, casting, roleEnv, mail });
  const assignment = {
    beat: beat.id,
    employee: beat.employee ?? task.assignee,
    remote: git.remote(repo.url),
    goalBase: goal.base,
    ownRef: beatRef(goal, beat.id),
    trustedBase: goal.submittedBase ?? goal.base,
    ...commandsFor(state, task, job),
    commandTimeoutSeconds: Math.min(commandTimeoutSeconds, beatTimeoutSeconds),
    allowedHosts: org.config.sandbox.allowedHosts,
    trust,
    shelved: goal.shelved === true,
    ...provisions,
    job,
  };
  const models = job.kind === "trial" ? job.models : [casting?.model, casting?.config.models.fast];
  return {
    assignment,
    role: casting?.role.name,
    models: models.flatMap((model) => model ?? []),
    mail: mail.map(Unread.id),
  };
}

/** What verifies a change is its task's definition of done. Other beats are told of all. */
function commandsFor(
  { repo }: GoalState,
  task: Task,
  job: Job,
): Pick<Assignment, "commands" | "required"> {
  if (job.kind !== "verify" && job.kind !== "land")
    return { commands: repo.commands, required: [] };
  const required = requiredCommands(task);
  const test = obliges(task, "tests") ? repo.commands.test : undefined;
  const hasChecks = job.kind === "verify" && job.scenarios.some(({ check }) => check !== undefined);
  const runsCode =
    task.outcome === undefined || test !== undefined || required.length > 0 || hasChecks;
  return { commands: { setup: runsCode ? repo.commands.setup : undefined, test }, required };
}

async function jobFor(subject: Subject): Promise<Job> {
  const { state, task, beat } = subject;
  const { kind } = beat;
  switch (kind) {
    case "baseline":
      return {
        kind,
        commit: state.goal.base,
        detect: state.repo.detecting,
        merge: unmergedWork(state),
      };
    case "trial": {
      // The gateway knows a provider by a beat's role, and a trial has none.
      const { config } = state.org;
      const ours = castingsInUse(state.org).filter(
        (one) => one.config.provider === config.provider,
      );
      const models = [...new Set(ours.map(({ model }) => model))];
      return { kind, commit: state.goal.base, api: protocolOf(config), models };
    }
    case "plan":
    case "integrate":
      return { kind, commit: state.goal.tip, agent: await agentOrder(subject, kind) };
    case "work":
      return {
        kind,
        tip: state.goal.tip,
        earlierRefs: task.workBeats
          .filter((id) => id !== beat.id)
          .map((id) => beatRef(state.goal, id)),
        checkpointSeconds: state.org.config.checkpointSeconds,
        agent: await agentOrder(subject, "work"),
      };
    case "verify": {
      const scenarios = await scenariosFor(state.command.ports.blobs, state, task);
      const agent = subject.casting && (await agentOrder(subject, "judge", { scenarios }));
      return { kind, ...changeOf(task), agent, scenarios };
    }
    case "land":
      return await landJob(subject);
  }
}

async function landJob({ state, task, trust }: Subject): Promise<Job> {
  const { goal, command } = state;
  const { blobs } = command.ports;
  const { commit } = changeOf(task);
  const summary = task.summary ? await wholeText(blobs, task.summary) : "";
  // A manager has no change of its own: its children's are on the integration ref already.
  const isManager = task.delegation !== undefined;
  const pushes = trust !== "read_only";
  const branch = `refs/heads/${publishedBranch(goal.id)}`;
  return {
    kind: "land",
    tip: isManager ? commit : goal.tip,
    target: pushes ? integrationRef(goal) : undefined,
    change: isManager ? undefined : { commit, message: commitMessage(goal.id, task, summary) },
    publish: pushes && task.parent === undefined ? branch : undefined,
    recorded: task.landing?.commit,
    spentRefs: beatRefsOf(goal, task.id),
    alsoSpent: task.parent === undefined ? refsWithoutLanding(state) : [],
  };
}

/** A document is stored by now, and the merge that a goal started from is in its branch. */
function refsWithoutLanding({ goal, tasks }: GoalState): string[] {
  const isSpent = ({ step, status, outcome }: Task): boolean =>
    step === "baseline" ? goal.submittedBase !== undefined : status === "done" && !!outcome;
  return [...tasks.values()].filter(isSpent).map(({ id }) => beatRefsOf(goal, id));
}

function changeOf({ id, change }: Task): { base: string; commit: string } {
  if (change === undefined) throw new Error(`${id} has no change to verify or land.`);
  return change;
}
