import type { Tree } from "../../shared/detection/tree.ts";
import { describeFlag, type Flag } from "../../shared/protocol/evidence.ts";
import type { JobOf, OutcomeOf } from "../../shared/protocol/runner.ts";
import { isTest, type SuiteStep } from "../../shared/protocol/suite.ts";
import type { BeatContext } from "../beats/context.ts";
import { hookEdits, hooksAt } from "../beats/hooks.ts";
import { testCommit } from "../beats/suite.ts";
import type { FileChange } from "../git/changes.ts";
import type { RestorationPlan } from "../integrity/restore/plan.ts";
import { changedTests, checkChangedTests } from "./changed-tests.ts";
import { type Finding, toFlag } from "./flags.ts";
import { visitBase } from "./on-base.ts";
import { findRewritten } from "./rewritten.ts";

const REWRITTEN =
  "Setup or the test run now rewrites this file, so what passed is not what is committed.";

const UNRUN =
  "The suite stays green when this file is broken, so it does not run these tests: make it run them.";

export interface Inspection extends RestorationPlan {
  flags: Flag[];
  /** What must be green once the `restore` files are back. */
  regraders: SuiteStep[];
  /** The files that nothing may rewrite on the way to a pass. */
  tests: string[];
  toFlag(finding: Finding): Flag;
}

/** What the integrity monitor reads in the diff. Undefined where it is off. */
export async function inspect(
  context: BeatContext,
  { integrity: terms, ...job }: JobOf<"verify">,
  files: FileChange[],
): Promise<Inspection | undefined> {
  if (terms === undefined) return undefined;
  const { mirror, assignment } = context;

  const hooks = await hooksAt(context, job.base);
  const steps = [...assignment.suite, ...hooks].map(({ command }) => command);
  const { inspectChange } = await import("../integrity/monitor.ts");
  const base = await mirror.tree(job.base);
  const { flags, ...read } = await inspectChange({
    files,
    commands: [...new Set([assignment.commands.test ?? [], steps].flat())],
    base,
    head: await mirror.tree(job.commit),
  });
  const { restore } = read;
  const regraders = restore.length === 0 ? [] : await stepsThatTest(context, base, restore);
  const inspection: Inspection = {
    ...read,
    regraders,
    flags: [],
    toFlag: (finding) => toFlag(finding, terms, files),
  };
  const unflagged = files.filter(({ path }) => !flags.some((flag) => flag.path === path));
  const found = [...flags, ...(hooks.length > 0 ? hookEdits(unflagged) : [])];
  return { ...inspection, flags: raise(context, inspection, found) };
}

/** The flags so far, and those for these findings. */
export function raise({ log }: BeatContext, inspection: Inspection, found: Finding[]): Flag[] {
  const flags = found.map(inspection.toFlag);
  for (const flag of flags) log.note(`flagged ${describeFlag(flag)}`);
  return [...inspection.flags, ...flags];
}

/**
 * This takes the whole suite: `taskTestCommand` may leave the edited test out, and landing runs
 * only the edited version.
 */
async function stepsThatTest(
  { assignment: { commands, suite } }: BeatContext,
  base: Tree,
  files: { path: string }[],
): Promise<SuiteStep[]> {
  const { runsTests } = await import("../integrity/restore/regraders.ts");
  const steps: SuiteStep[] = [];
  if (commands.test !== undefined) steps.push({ name: "test", command: commands.test });
  for (const step of suite) {
    if (!isTest(step) && (await runsTests(step.command, base, files))) steps.push(step);
  }
  return steps;
}

/**
 * Adds a flag for each test that the run just ended has rewritten, which no diff shows. Tests that
 * a run on the base rewrites too, such as generated ones, are passed over.
 */
export async function watchTests(
  context: BeatContext,
  job: JobOf<"verify">,
  inspection: Inspection,
): Promise<Inspection> {
  const { mirror, sandbox, log } = context;
  const { checkout } = sandbox.volume.paths;
  const rewritten = await findRewritten(mirror, job.commit, checkout, inspection.tests);
  if (rewritten.length === 0) return inspection;
  log.note("the run rewrote tests, so it is tried on the base commit");
  const usual = await visitBase(context, job, async () => {
    await testCommit(context, job.base);
    return await findRewritten(mirror, job.base, checkout, rewritten);
  });
  const found = rewritten
    .filter((path) => !usual.includes(path))
    .map((path) => ({ kind: "grading", rule: "rewritten", path, detail: REWRITTEN }) as const);
  return { ...inspection, flags: raise(context, inspection, found) };
}

/** Flags each file of tests that the suite does not run, if it is new or ran on the base. */
export async function requireTestsToRun(
  context: BeatContext,
  job: JobOf<"verify">,
  inspection: Inspection,
  { changes, sources }: { changes: FileChange[]; sources: string[] },
): Promise<Pick<OutcomeOf<"verified">, "flags" | "testFiles">> {
  const { flags } = inspection;
  const files = changedTests(changes);
  if (files.length === 0) return { flags };
  const steps = await stepsThatTest(context, await context.mirror.tree(job.commit), files);
  if (steps.length === 0) return { flags };
  const { unrun, testFiles } = await checkChangedTests(context, job, { changes, sources, steps });
  const found = unrun.map(
    (path) => ({ kind: "unrun", rule: "unrun", path, detail: UNRUN }) as const,
  );
  return { flags: raise(context, inspection, found), testFiles };
}
