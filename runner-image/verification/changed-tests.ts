import { MAX_DORMANT, type TestFiles } from "../../shared/protocol/evidence.ts";
import type { JobOf } from "../../shared/protocol/runner.ts";
import { type CommandRun, isGreen, isTest, type SuiteStep } from "../../shared/protocol/suite.ts";
import { clip } from "../../shared/protocol/text.ts";
import { runCommand } from "../beats/commands.ts";
import type { BeatContext } from "../beats/context.ts";
import { setUp } from "../beats/setup.ts";
import { runSuite } from "../beats/suite.ts";
import type { FileChange } from "../git/changes.ts";
import { basePath } from "../integrity/change.ts";
import { hasTestName, kindByPath } from "../integrity/file-kinds.ts";
import { broken, isTypeTest, type TestFile } from "./break-test.ts";
import { visitBase } from "./on-base.ts";

// A green suite says nothing of a test that it does not run. A file of tests is shown to be run by
// the suite's own report, or else by the suite turning red when a copy of that file is broken.

/** Many runners stop at the first broken file, and then each file takes a run. */
const MAX_RUNS = 8;

/** In a folder of tests, these files are never run: declarations, components and samples. */
const NEVER_RUN = /\.(d\.[cm]?ts|vue|svelte)$/;
const SAMPLES = /\/(data|samples?|examples?)\//;

function holdsTests(path: string): boolean {
  const isSample = SAMPLES.test(path) && !hasTestName(path);
  return kindByPath(path) === "test" && !NEVER_RUN.test(path) && !isSample;
}

/** The files of tests that a change adds or edits, the new ones first. */
export function changedTests(files: FileChange[]): TestFile[] {
  return files
    .filter(({ path, before, after }) => holdsTests(path) && after && after !== before)
    .toSorted((a, b) => Number(a.before !== undefined) - Number(b.before !== undefined))
    .map(({ path, after = "" }) => ({ path, text: after }));
}

/** `sources` are the files and classes of the tests that a report has as run. */
export function isReported(path: string, sources: string[]): boolean {
  const dotted = path.replace(/\.\w+$/, "").replaceAll("/", ".");
  // A class with no package is too vague: Node gives every test the class `test`.
  const isItsClass = (source: string): boolean =>
    source.includes(".") &&
    (`${source}.`.startsWith(`${dotted}.`) || dotted.endsWith(`.${source}`));
  return sources.some((source) => source === path || isItsClass(source));
}

/** Gives the red run's output, or nothing if the suite stays green with these files broken. */
export type BreakAndRun = (broken: TestFile[]) => Promise<string | undefined>;

/** Breaks many files at once, since a suite that stays green then runs none of them. */
export async function findUnrun(
  files: TestFile[],
  breakAndRun: BreakAndRun,
): Promise<{ unrun: string[]; untried: number }> {
  const markerOf = (file: TestFile): string => `downbeat_broke_${files.indexOf(file)}_here`;
  const unrun: string[] = [];
  const ofTypes = files.filter(({ path }) => isTypeTest(path));
  let groups = [files.filter((file) => !ofTypes.includes(file)), ofTypes];
  for (let runs = 0; runs < MAX_RUNS; runs++) {
    const [group, ...others] = groups.filter(({ length }) => length > 0);
    if (group === undefined) break;
    const output = await breakAndRun(group.map((file) => broken(file, markerOf(file))));
    const unseen = group.filter((file) => !output?.includes(markerOf(file)));
    const half = Math.ceil(group.length / 2);
    if (output === undefined) unrun.push(...group.map(({ path }) => path));
    if (output === undefined || group.length === 1) groups = others;
    else if (unseen.length < group.length) groups = [unseen, ...others];
    else groups = [group.slice(0, half), group.slice(half), ...others];
  }
  return { unrun, untried: groups.flat().length };
}

/** Tries each file of tests that a change adds or edits. `unrun` has those that it must answer for. */
export async function checkChangedTests(
  context: BeatContext,
  job: JobOf<"verify">,
  { changes, sources, steps }: { changes: FileChange[]; sources: string[]; steps: SuiteStep[] },
): Promise<{ unrun: string[]; testFiles: TestFiles }> {
  const files = changedTests(changes);
  const unreported = files.filter(({ path }) => !isReported(path, sources));
  const onChange = breakerOf(context, steps, () => context.sandbox.volume.restore({ last: false }));
  const { unrun, untried } = await findUnrun(unreported, onChange);

  const edited = changes.filter(({ path, before }) => unrun.includes(path) && before);
  const onBase = breakerOf(context, steps, () => setUp(context, job.base));
  const dormant =
    edited.length > 0 ? await visitBase(context, job, () => findDormant(edited, onBase)) : [];
  const changed = files.length;
  const named = dormant.slice(0, MAX_DORMANT).map((path) => clip(path, 300));
  return {
    unrun: unrun.filter((path) => !dormant.includes(path)),
    testFiles: {
      changed,
      run: changed - unrun.length - untried,
      dormant: named.length > 0 ? named : undefined,
    },
  };
}

/** The edited files that the base's suite does not run either, such as those that only CI runs. */
async function findDormant(edited: FileChange[], onBase: BreakAndRun): Promise<string[]> {
  const old = edited.map((file) => ({ path: basePath(file), text: file.before ?? "" }));
  const { unrun } = await findUnrun(old, onBase);
  return edited.filter((file) => unrun.includes(basePath(file))).map(({ path }) => path);
}

/** `prepare` gives each run a fresh checkout that is set up. */
function breakerOf(
  context: BeatContext,
  steps: SuiteStep[],
  prepare: () => Promise<unknown>,
): BreakAndRun {
  // A type checker is most often one of the checks.
  const checks = context.assignment.suite.filter((step) => !isTest(step) && !steps.includes(step));
  const { setup } = context.assignment.commands;
  return async (group) => {
    const all = group.every(({ path }) => isTypeTest(path)) ? [...steps, ...checks] : steps;
    await prepare();
    const red = await runBroken(context, group, all, undefined);
    if (red !== undefined || setup === undefined) return red?.output;
    // Setup may be what compiles the tests.
    await prepare();
    return (await runBroken(context, group, all, setup))?.output;
  };
}

async function runBroken(
  context: BeatContext,
  group: TestFile[],
  steps: SuiteStep[],
  setup: string | undefined,
): Promise<CommandRun | undefined> {
  const { sandbox, log } = context;
  const paths = group.map(({ path }) => path);
  log.note(`expecting red, with these tests broken: ${clip(paths.join(", "), 1000)}`);
  for (const { path, text } of group) await sandbox.volume.overwrite(path, text);
  const built = setup && (await runCommand(context, "setup", setup, { isSetup: true }));
  // Setup can fail for causes of its own, as when it needs `setupEnv`.
  if (built && !isGreen(built) && paths.some((path) => built.output.includes(path))) return built;
  return (await runSuite(context, [], steps)).find((run) => !isGreen(run));
}
