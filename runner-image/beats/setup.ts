import { type CommandRun, isGreen } from "../../shared/protocol/suite.ts";
import { splitPaths } from "../git/git.ts";
import type { Environment } from "../process/environment.ts";
import { scrub } from "../secrets/scrub.ts";
import { runCommand } from "./commands.ts";
import type { BeatContext } from "./context.ts";
import { refuseLfs } from "./lfs.ts";

/** The files that say what setup installs. */
const MANIFEST =
  /(^|\/)(package\.json|npm-shrinkwrap\.json|pnpm-workspace\.yaml|\.(npm|yarn)rc(\.yml)?|[^/]*[.-]lock(b|\.json|\.yaml)?|[^/]*requirements[^/]*\.txt|pyproject\.toml|setup\.(py|cfg)|Pipfile|Gemfile|Cargo\.toml|go\.(mod|sum|work)|pom\.xml|[^/]*\.gradle(\.kts)?|composer\.json|\.gitmodules)$/;

const WITHOUT_SETUP_ENV =
  "[downbeat] This ran without `setupEnv`, which is given only to the goal's base commit. A " +
  "dependency that needs it must be added by a person.";

/** Checks a commit out, in an emptied box, and runs setup, if the repository has any. */
export async function setUp(context: BeatContext, commit: string): Promise<CommandRun[]> {
  const { assignment, mirror, sandbox } = context;
  const { commands, setupEnv } = assignment;
  await refuseLfs(context);
  await sandbox.box.clear();
  if (commands.setup !== undefined && Object.keys(setupEnv).length > 0) {
    return [await setUpFromBase(context, commands.setup, commit)];
  }
  await sandbox.box.checkOut(mirror, commit);
  return commands.setup === undefined ? [] : [await runSetup(context, commands.setup)];
}

function runSetup(context: BeatContext, command: string, env?: Environment): Promise<CommandRun> {
  return runCommand(context, "setup", command, { isSetup: true, env });
}

/**
 * Setup runs whatever the checkout tells it to, so no file that an agent wrote may be there while
 * it has `setupEnv`. It installs on the base, and then goes again on the commit, from its caches.
 */
async function setUpFromBase(
  context: BeatContext,
  command: string,
  commit: string,
): Promise<CommandRun> {
  const { assignment, mirror, log } = context;
  const { trustedBase: base, setupEnv, secrets } = assignment;
  const { box } = context.sandbox;
  await box.checkOut(mirror, base);
  const onBase = await runSetup(context, command, setupEnv);
  const given = Object.values(setupEnv).filter((one) => secrets.some(({ value }) => value === one));
  await scrubBox(context, base, given);
  if (commit === base) return onBase;

  const moveOn = (): Promise<void> => box.moveTo(mirror, { from: base, to: commit });
  const mayReuse = isGreen(onBase) && !(await changesManifests(context, commit));
  if (mayReuse) await box.remember();
  await moveOn();
  const again = await runSetup(context, command);
  if (isGreen(again)) return again;
  if (!isGreen(onBase)) return onBase;
  if (!mayReuse) return { ...again, output: `${again.output}\n${WITHOUT_SETUP_ENV}` };

  // Either the change broke setup, or setup can never do without `setupEnv`. The base tells which.
  await box.restore({ last: false });
  // The move itself may be what setup cannot bear, and that is no fault of the change.
  await box.moveTo(mirror, { from: base, to: base });
  const isChangeAtFault = isGreen(await runSetup(context, command));
  await box.restore({ last: true });
  await moveOn();
  if (isChangeAtFault) return again;
  log.note("setup needs `setupEnv` every time, so what it made on the base commit is used");
  return onBase;
}

async function scrubBox(
  { mirror, sandbox, log }: BeatContext,
  base: string,
  values: string[],
): Promise<void> {
  const committed = async (path: string): Promise<string> =>
    (await mirror.tryGit(["cat-file", "blob", `${base}:${path}`])).stdout;
  for (const path of await scrub({ paths: sandbox.box.paths, values, committed })) {
    log.note(`overwrote a secret of \`setupEnv\` in ${path}`);
  }
}

async function changesManifests(
  { mirror, assignment }: BeatContext,
  commit: string,
): Promise<boolean> {
  const args = ["diff", "--name-only", "--no-renames", "-z", assignment.trustedBase, commit];
  return splitPaths(await mirror.git(args)).some((path) => MANIFEST.test(path));
}
