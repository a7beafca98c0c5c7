import { recollectSummary } from "../memory/records.ts";
import { afterIntegrate, teamBaseOf } from "../planning/delegate.ts";
import { agentJob } from "./brief.ts";
import { useAttempt } from "./failure.ts";
import type { BeatHandler } from "./handler.ts";

export const integrate: BeatHandler<"integrate"> = {
  workspace: "env",
  isEmployeesWork: true,
  async claim(context) {
    const { state, task } = context;
    const spec = await agentJob(context, "integrate", state.goal.tip);
    return { ...spec, job: { ...spec.job, base: teamBaseOf(state, task) } };
  },
  outcomes: {
    integrated: (draft, task, { result }) => afterIntegrate(draft, task, result),
    failed: useAttempt,
  },
  recollect: recollectSummary,
};
