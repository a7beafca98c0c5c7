import type { JobOf, Report } from "../../shared/protocol/runner.ts";
import notice from "../engines/notices/no-setup.md";
import { runAgent } from "../engines/run-agent.ts";
import type { BeatContext } from "./context.ts";

/** A manager reads code, so its beats are spared setup. */
export async function manage(
  context: BeatContext,
  job: JobOf<"plan" | "integrate">,
): Promise<Report> {
  const { mirror, remote, sandbox, assignment } = context;
  await remote.fetch(job.commit);
  await sandbox.volume.checkOut(mirror, job.commit);
  const findings = {
    base: assignment.goalBase,
    notices: assignment.commands.setup ? [notice] : [],
  };
  if (job.kind === "plan") {
    const run = await runAgent(context, "plan", job.agent, findings);
    return { outcome: run.kind === "failed" ? run : { kind: "planned", result: run.result } };
  }
  const run = await runAgent(context, "integrate", job.agent, findings);
  return { outcome: run.kind === "failed" ? run : { kind: "integrated", result: run.result } };
}
