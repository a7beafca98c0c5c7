import { clip } from "../../protocol/text.ts";
import { childrenOf } from "../goal/state.ts";
import { reject } from "../goal/transitions.ts";
import { SUMMARY_CHARACTERS } from "../memory/records.ts";
import { afterPlan } from "../planning/delegate.ts";
import { knownTexts, storeScenarios } from "../verification/scenarios.ts";
import { stripCopies } from "../verification/secrecy.ts";
import { agentJob } from "./brief.ts";
import { headline } from "./failure.ts";
import type { BeatHandler } from "./handler.ts";

export const plan: BeatHandler<"plan"> = {
  workspace: "all",
  isEmployeesWork: true,
  async claim(context) {
    // A planner with a broken check is asked a second time.
    const runs = { agents: 2, suites: 2 };
    return { ...(await agentJob(context, "plan", context.state.goal.tip)), runs };
  },
  outcomes: {
    async planned(draft, task, { result }) {
      const { blobs } = draft.command.ports;
      const blob = await storeScenarios(blobs, task.id, result.scenarios);
      const strip = stripCopies(result.scenarios, await knownTexts(blobs, draft, task));
      return afterPlan(draft, task, result, { blob, strip });
    },
    failed: (_, task, { reason }, beat) => reject(task, headline(reason, beat)),
  },

  // No word of a planner's is kept, since it knows the hidden scenarios.
  recollect(draft, task) {
    const labels = childrenOf(draft, task).map(({ label }) => label);
    return labels.length === 0
      ? "was refused."
      : `made the tasks ${clip(labels.join(", "), SUMMARY_CHARACTERS)}.`;
  },
};
