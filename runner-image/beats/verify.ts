import { isBelowFloor } from "../../shared/protocol/evidence.ts";
import type { JobOf, OutcomeOf, Report } from "../../shared/protocol/runner.ts";
import { type CommandRun, isGreen } from "../../shared/protocol/suite.ts";
import { readChanges } from "../git/changes.ts";
import { readTestReports } from "../reports/junit.ts";
import { withinLimit } from "../verification/flags.ts";
import { probeBase, runHiddenChecks } from "../verification/hidden-checks.ts";
import { inspect, requireTestsToRun, watchTests } from "../verification/integrity.ts";
import { judge } from "../verification/judge.ts";
import { testMutants } from "../verification/mutation.ts";
import { regrade } from "../verification/regrade.ts";
import { measureSize } from "../verification/size.ts";
import type { BeatContext } from "./context.ts";
import { runHooks } from "./hooks.ts";
import { PASSES_IN_A_ROW, rerunReds, withChange } from "./reruns.ts";
import { setUp } from "./setup.ts";
import { runStep, runSuite } from "./suite.ts";

type Verified = OutcomeOf<"verified">;

/** Each step gets a fresh copy, so none can prepare the next. A red step skips the rest. */
export async function verify(context: BeatContext, job: JobOf<"verify">): Promise<Report> {
  const { isJudged, found: all } = await gatherEvidence(context, job);
  const found = { ...all, flags: all.flags && withinLimit(all.flags) };
  if (!isJudged || job.agent === undefined) return { outcome: found };
  const ruling = await judge(context, job, job.agent, found, await runSkipped(context, job));
  return { outcome: ruling.kind === "failed" ? ruling : { ...found, ...ruling.verdict } };
}

async function gatherEvidence(
  context: BeatContext,
  job: JobOf<"verify">,
): Promise<{ found: Verified; isJudged: boolean }> {
  const { mirror, remote, sandbox } = context;
  const { base, commit } = job;
  await remote.fetch(base, commit);
  const files = job.integrity || job.mutation ? await readChanges(mirror, base, commit) : [];
  const inspection = await inspect(context, job, files);
  const read = { commit, size: await measureSize(mirror, job), flags: inspection?.flags };
  let found: Verified = { kind: "verified", ...read, runs: [], checks: [] };
  if (isSentBack(found)) return { found, isJudged: false };

  const before = await probeBase(context, job);
  // A change that is to remove tests has fewer of them.
  const lenient = { ...context, assignment: { ...context.assignment, leastTests: 0 } };
  const onChange = found.flags?.length ? lenient : context;
  const startedAt = Date.now();
  found = { ...found, runs: await test(onChange, job) };
  if (!found.runs.every(isGreen)) return { found, isJudged: false };

  const reports = inspection && (await readTestReports(sandbox.volume.paths.checkout, startedAt));
  const watched = inspection && (await watchTests(context, job, inspection));
  found = { ...found, ...(watched && (await regrade(context, job, watched))) };
  if (isSentBack(found)) return { found, isJudged: false };

  if (watched !== undefined) {
    const soFar = { ...watched, flags: found.flags ?? [] };
    const seen = { changes: files, sources: reports?.sources ?? [] };
    found = { ...found, ...(await requireTestsToRun(onChange, job, soFar, seen)) };
  }
  if (isSentBack(found)) return { found, isJudged: false };

  // A red check still goes to the judge, who words the notes without giving the check away.
  found = { ...found, checks: await runHiddenChecks(context, job, before) };
  if (job.mutation === undefined || !found.checks.every(isGreen)) return { found, isJudged: true };
  const mutation = await testMutants(onChange, files, job.mutation.mutants, found.runs);
  return { found: { ...found, mutation }, isJudged: !isBelowFloor(mutation, job.mutation.floor) };
}

function isSentBack({ flags = [] }: Verified): boolean {
  return flags.some(({ asked }) => !asked);
}

/** The files as setup left them are remembered, for every later step. */
async function test(context: BeatContext, job: JobOf<"verify">): Promise<CommandRun[]> {
  const { volume } = context.sandbox;
  const setup = await setUp(context, job.commit);
  if (setup.every(isGreen)) await volume.remember();
  const again = async (): Promise<CommandRun[]> => {
    await volume.restore({ last: false });
    return await runSuite(context, setup);
  };
  const { base, publishedAs } = job;
  const mayCommit = publishedAs !== undefined && setup.every(isGreen);
  const hooks = mayCommit ? await runHooks(context, { base, ...publishedAs }) : [];
  if (!hooks.every(isGreen)) return [...setup, ...hooks];
  const first = await (hooks.length > 0 ? again() : runSuite(context, setup));
  const passesNeeded = job.isUnsteady ? () => PASSES_IN_A_ROW : withChange(context.assignment);
  return [...(await rerunReds(first, again, passesNeeded)), ...hooks];
}

/** The skipped checks are expected to be red, so each runs only once. */
async function runSkipped(context: BeatContext, job: JobOf<"verify">): Promise<CommandRun[]> {
  const runs: CommandRun[] = [];
  for (const command of job.skippedChecks) {
    await context.sandbox.volume.restore({ last: false });
    runs.push(await runStep(context, { name: "check", command }));
  }
  return runs;
}
