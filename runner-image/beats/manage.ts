import type { PlanResult } from "../../shared/protocol/results.ts";
import type { JobOf, Report } from "../../shared/protocol/runner.ts";
import { isGreen } from "../../shared/protocol/suite.ts";
import { clipMiddle } from "../../shared/protocol/text.ts";
import { quoted } from "../engines/markup.ts";
import brokenChecksNotice from "../engines/notices/broken-checks.md";
import noSetupNotice from "../engines/notices/no-setup.md";
import { runAgent } from "../engines/run-agent.ts";
import { reviewDiff } from "../git/review-diff.ts";
import { type BrokenCheck, tryChecks } from "../verification/try-checks.ts";
import type { BeatContext } from "./context.ts";
import { prepareReset, setUp } from "./setup.ts";

const SHOWN_OUTPUT_CHARACTERS = 1500;

/**
 * A plan with a broken check goes back to its planner once, within the beat. A note in the ledger
 * could not quote the check or its output, since others read those.
 */
export async function plan(
  context: BeatContext,
  { commit, agent }: JobOf<"plan">,
): Promise<Report> {
  const { remote, assignment } = context;
  await remote.fetch(commit);
  const runs = (await setUp(context, commit)).filter((run) => !isGreen(run));
  const reset = await prepareReset(context, commit);
  let { facts } = agent;
  for (let isLast = false; ; isLast = true) {
    const findings = { base: assignment.goalBase, runs };
    const run = await runAgent(context, "plan", { ...agent, facts }, findings);
    if (run.kind === "failed") return { outcome: run };
    const { result } = run;
    const found = await tryChecks(context, result, { facts, reset, isSetUp: runs.length === 0 });
    const broken = found.filter(({ isCertain }) => isCertain || !isLast);
    if (broken.length === 0) return { outcome: { kind: "planned", result } };
    if (isLast) {
      const reason = `The plan was refused: ${broken.map(describeBroken).join("; ")}.`;
      return { outcome: { kind: "failed", reason } };
    }
    facts = { ...facts, notes: [...facts.notes, noteOn(broken, result)] };
    await reset();
  }
}

/** The closing manager reads code, so its beat is spared setup. */
export async function integrate(context: BeatContext, job: JobOf<"integrate">): Promise<Report> {
  const { mirror, remote, sandbox, assignment } = context;
  const { commit, base = assignment.goalBase, agent } = job;
  await remote.fetch(base, commit);
  await sandbox.volume.checkOut(mirror, commit);
  const run = await runAgent(context, "integrate", agent, {
    base,
    // About a quarter of the context, at four bytes a token.
    diff: await reviewDiff(mirror, base, commit, agent.facts.limits.contextTokens),
    notices: assignment.commands.setup ? [noSetupNotice] : [],
  });
  return { outcome: run.kind === "failed" ? run : { kind: "integrated", result: run.result } };
}

function describeBroken({ number, reason }: BrokenCheck): string {
  return `the check of scenario ${number} ${reason}`;
}

function noteOn(broken: BrokenCheck[], result: PlanResult): string {
  const faults = broken.map((one) => {
    const output = quoted("output")(clipMiddle(one.output, SHOWN_OUTPUT_CHARACTERS));
    return `- ${describeBroken(one)}:\n${output}`;
  });
  return [brokenChecksNotice, ...faults, quoted("plan")(JSON.stringify(result))].join("\n");
}
