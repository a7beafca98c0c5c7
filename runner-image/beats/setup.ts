import { type CommandRun, describeUnpinned, isGreen } from "../../shared/protocol/suite.ts";
import { type CacheEntry, findEntry } from "../cache/entry.ts";
import { beginFilling, type CacheFill } from "../cache/fill.ts";
import { changedManifests } from "../cache/manifests.ts";
import { findDrift } from "../cache/pins.ts";
import { type Pins, restoreInstalled, restorePins } from "../cache/restore.ts";
import type { Environment } from "../process/environment.ts";
import { scrub } from "../secrets/scrub.ts";
import { hasWants, provideTools } from "../toolchains/provide.ts";
import { runForRepair } from "./commands.ts";
import type { BeatContext } from "./context.ts";
import { findReviewedBase } from "./reviewed-base.ts";

const FROM_CACHE =
  "[downbeat] Setup did not run: nothing that it reads has changed, so what it installed on a " +
  "baseline comes from the cache.\n";

const WITHOUT_SETUP_ENV =
  "[downbeat] This ran without `setupEnv`, which is given only to code that people reviewed. A " +
  "dependency that needs it must be added by a person.";

/** Checks a commit out, in an emptied volume, and runs setup, if the repository has any. */
export async function setUp(context: BeatContext, commit: string): Promise<CommandRun[]> {
  const { assignment, sandbox } = context;
  const { setup: command } = assignment.commands;
  await sandbox.volume.clear();
  if (command === undefined) return await setUpToolsAlone(context, commit);

  const setup = { command, commit, cache: await findEntry(context) };
  const hasSetupEnv = Object.keys(assignment.setupEnv).length > 0;
  const cached = await fromCache(context, setup);
  const run = cached ?? (await (hasSetupEnv ? setUpWithSecrets : setUpOpenly)(context, setup));
  if (run.unpinned !== undefined) context.log.note(`setup was ${describeUnpinned(run.unpinned)}`);
  return [run];
}

/** Gives what puts the files back as `setUp` has just left them. A bare checkout needs no copy for that. */
export async function prepareReset(
  context: BeatContext,
  commit: string,
): Promise<() => Promise<unknown>> {
  const { assignment, sandbox } = context;
  const isBare = assignment.commands.setup === undefined && !(await hasWants(context, commit));
  if (isBare) return () => setUp(context, commit);
  await sandbox.volume.remember();
  return () => sandbox.volume.restore({ last: false });
}

/** With no setup command, the cache still saves each beat from downloading the toolchains. */
async function setUpToolsAlone(context: BeatContext, commit: string): Promise<CommandRun[]> {
  const cache = (await hasWants(context, commit)) ? await findEntry(context) : undefined;
  await restorePins(context, cache, commit);
  const isBase = commit === context.assignment.goalBase;
  const filling = isBase ? await fillIfNeeded(context, { cache, commit }) : undefined;
  const lack = await provideTools(context, commit);
  filling?.stopWatching();
  if (lack?.run) return [lack.run];
  await filling?.store();
  return [];
}

interface Setup {
  command: string;
  commit: string;
  cache: CacheEntry | undefined;
}

async function fromCache(
  context: BeatContext,
  { command, commit, cache }: Setup,
): Promise<CommandRun | undefined> {
  if (cache === undefined) return undefined;
  const startedAt = performance.now();
  const obstacle = await restoreInstalled(context, cache, commit);
  if (obstacle !== undefined) return void context.log.note(`setup must run: ${obstacle}`);
  context.log.write(FROM_CACHE);
  const seconds = (performance.now() - startedAt) / 1000;
  const run = { name: "setup", command, exitCode: 0, timedOut: false, seconds, output: FROM_CACHE };
  return (await provideTools(context, commit))?.run ?? { ...run, unpinned: cache.index?.unpinned };
}

function needsFilling({ assignment }: BeatContext, cache: CacheEntry | undefined): boolean {
  return assignment.setupCache === "fill" && cache?.miss !== undefined;
}

async function fillIfNeeded(
  context: BeatContext,
  { cache, commit }: Omit<Setup, "command">,
): Promise<CacheFill | undefined> {
  return cache && needsFilling(context, cache)
    ? await beginFilling(context, cache, commit)
    : undefined;
}

/** Only the goal's base fills the cache, so after a miss that is set up first. */
async function setUpOpenly(context: BeatContext, setup: Setup): Promise<CommandRun> {
  const { assignment, remote, sandbox } = context;
  const { goalBase } = assignment;
  if (setup.commit === goalBase) return await install(context, setup, { isBase: true });
  if (!needsFilling(context, setup.cache)) return await install(context, setup);

  await remote.fetch(goalBase);
  await install(context, { ...setup, commit: goalBase }, { isBase: true });
  await sandbox.volume.clear();
  return (await fromCache(context, setup)) ?? (await install(context, setup));
}

interface Installing {
  /** No agent of the goal has had a hand in the commit, so it may fill the cache. */
  isBase?: boolean;
  secrets?: Environment;
}

/** The baseline's versions may not suit a commit that asks for others. Then it gets none. */
async function install(
  context: BeatContext,
  { command, commit, cache }: Setup,
  { isBase = false, secrets = {} }: Installing = {},
): Promise<CommandRun> {
  const { mirror, sandbox, log } = context;
  const attempt = async ({ env, constraints = [], unpinned: known }: Pins): Promise<CommandRun> => {
    const filling = isBase ? await fillIfNeeded(context, { cache, commit }) : undefined;
    const run = await runSetup(context, { command, commit }, { ...env, ...secrets });
    filling?.stopWatching();
    await scrubVolume(context, commit, secrets);
    const unpinned = known ?? (await findDrift(context, commit, constraints));
    if (isGreen(run)) await filling?.store(unpinned);
    return { ...run, unpinned };
  };

  const pins = await restorePins(context, cache, commit);
  const run = await attempt(pins);
  if (pins.env === undefined || isGreen(run) || run.timedOut) return run;
  log.note("setup runs again, without the downloads and versions of the baseline");
  await sandbox.volume.clear();
  await sandbox.volume.checkOut(mirror, commit);
  return await attempt({ unpinned: pins.areHeld ? "it fails with them" : pins.unpinned });
}

async function runSetup(
  context: BeatContext,
  { command, commit }: Omit<Setup, "cache">,
  env?: Environment,
): Promise<CommandRun> {
  const lack = await provideTools(context, commit);
  if (lack?.run) return lack.run;
  const run = await runForRepair(context, "setup", command, { isSetup: true, env });
  return lack && !isGreen(run) ? { ...run, output: `${run.output}\n${lack.text}` } : run;
}

/**
 * Setup runs whatever the checkout tells it to, so while it has `setupEnv` no file may be there that
 * an agent wrote and no person reviewed. Nor may such a file have filled the cache that it restores.
 */
async function setUpWithSecrets(context: BeatContext, setup: Setup): Promise<CommandRun> {
  const { commit: base, notice } = await findReviewedBase(context);
  if (notice !== undefined) context.log.note(notice);
  const run = await (base === undefined
    ? install(context, { ...setup, cache: undefined })
    : setUpFrom(base, context, setup));
  return notice && !isGreen(run) ? { ...run, output: `${run.output}\n[downbeat] ${notice}` } : run;
}

/** Runs setup on the base with `setupEnv`, then on the commit without, from the warm caches. */
async function setUpFrom(base: string, context: BeatContext, setup: Setup): Promise<CommandRun> {
  const { command, commit } = setup;
  const { assignment, mirror, log } = context;
  const { setupEnv } = assignment;
  const { volume } = context.sandbox;
  const onBase = await install(
    context,
    { ...setup, commit: base },
    { isBase: true, secrets: setupEnv },
  );
  if (commit === base) return onBase;

  const moveOn = (): Promise<void> => volume.moveTo(mirror, { from: base, to: commit });
  const mayReuse = isGreen(onBase) && (await changedManifests(mirror, base, commit)).length === 0;
  if (mayReuse) await volume.remember();
  await moveOn();
  const again = await runSetup(context, setup);
  if (isGreen(again)) return again;
  if (!isGreen(onBase)) return onBase;
  if (!mayReuse) return { ...again, output: `${again.output}\n${WITHOUT_SETUP_ENV}` };

  // Either the change broke setup, or setup can never do without `setupEnv`. The base tells which.
  await volume.restore({ last: false });
  // Setup may fail after any move of the checkout, which is no fault of the change.
  await volume.moveTo(mirror, { from: base, to: base });
  const isChangeAtFault = isGreen(await runSetup(context, { command, commit: base }));
  await volume.restore({ last: true });
  await moveOn();
  if (isChangeAtFault) return again;
  log.note("setup needs `setupEnv` every time, so what it made on the base commit is used");
  return onBase;
}

async function scrubVolume(
  { assignment, mirror, sandbox, log }: BeatContext,
  base: string,
  given: Environment,
): Promise<void> {
  const secrets = assignment.secrets.map(({ value }) => value);
  const values = secrets.filter((value) => Object.values(given).includes(value));
  const committed = async (path: string): Promise<string> =>
    (await mirror.tryGit(["cat-file", "blob", `${base}:${path}`])).stdout;
  for (const path of await scrub({ paths: sandbox.volume.paths, values, committed })) {
    log.note(`overwrote a secret of \`setupEnv\` in ${path}`);
  }
}
