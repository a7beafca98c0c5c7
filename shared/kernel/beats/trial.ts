import type { Task } from "../../ledger/rows/task.ts";
import type { OutcomeOf, TrialCall } from "../../protocol/runner.ts";
import type { GoalDraft } from "../goal/draft.ts";
import type { Decision } from "../goal/lifecycle.ts";
import { end } from "../goal/transitions.ts";
import { TRIALS } from "../intake/trial.ts";
import type { AgentConfig } from "../org/agent-config.ts";
import { modelsInUse } from "../org/models-in-use.ts";
import { agentCommands } from "./commands.ts";
import type { BeatHandler } from "./handler.ts";

export const trial: BeatHandler<"trial"> = {
  workspace: "all",
  isEmployeesWork: false,

  claim({ state, task }) {
    const modelsOnly = task.intent.text === TRIALS.models;
    // An engine of the team's own may never call a model.
    const used = modelsInUse(state.org).filter(
      (one) => !modelsOnly || typeof one.config.engine === "string",
    );
    return {
      job: { kind: "trial", commit: state.goal.base, calls: distinctCalls(used), modelsOnly },
      models: [...new Set(used.map(({ model }) => model))],
      ...agentCommands(state, task),
    };
  },

  outcomes: { tried: afterTrial },
};

/** Roles mostly share their provider and their models. */
function distinctCalls(used: AgentConfig[]): TrialCall[] {
  const calls = used.map(({ role, model, api, client, config }) => {
    const { provider, reasoningEffort, limits } = config;
    const call = {
      model,
      api,
      client,
      reasoningEffort,
      limits: { outputTokens: limits.outputTokens },
    };
    return [JSON.stringify([provider, call]), { ...call, role: role.name }] as const;
  });
  return [...new Map(calls).values()];
}

function afterTrial(_: GoalDraft, task: Task, { findings }: OutcomeOf<"tried">): Decision {
  const failure = findings.find(({ status }) => status === "failed");
  const tried = { ...task, findings };
  if (failure === undefined) return { task: end(tried, "done", "all is well") };
  return { task: end(tried, "failed", `${failure.name}: ${failure.detail}`) };
}
