import { type Dirent, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { BeatContext } from "../beats/context.ts";
import type { Environment } from "../process/environment.ts";
import { lstatOf, realPath } from "../sandbox/paths.ts";
import type { Layout } from "../sandbox/volume.ts";
import { entriesBelow, environmentsIn, findMade } from "./contents.ts";
import { changedManifests, LOCKFILE } from "./manifests.ts";
import { mayLoosen } from "./requirements.ts";

// With no committed lockfile, setup would take any newer release that has come out since the
// baseline. Pins hold it to the baseline's versions, and still let it install from nothing.

/** A constraint also binds the environment in which pip builds a package, which needs new ones. */
const BUILD_TOOLS = /^(pip|setuptools|wheel)$/i;
const MAX_MANIFEST_BYTES = 1_000_000;

/** Those of the paths that setup made which are lockfiles. */
export function findLockfiles({ root }: Layout, made: string[]): string[] {
  return made.filter((path) => LOCKFILE.test(path) && lstatOf(join(root, path))?.isFile());
}

/** What Python's environments got from an index, where they all agree on the version. */
export function findConstraints({ root }: Layout, made: string[]): string[] {
  const versions = new Map<string, Set<string>>();
  // `pip install --target` fills a plain folder.
  const targets = made.map((path) => join(root, path)).filter((path) => realPath(path) === path);
  const records = [
    ...environmentsIn(root, ["home", ...made])
      .flatMap((environment) => entriesBelow(environment, isRecord))
      .filter((record) => dirname(record).endsWith("/site-packages")),
    ...targets.flatMap((folder) => entriesBelow(folder, isRecord, () => true)),
  ];
  for (const record of records) {
    const [, name, version] = /\/([\w.]+)-([\w.!+]+)\.dist-info$/.exec(record) ?? [];
    if (!name || !version || BUILD_TOOLS.test(name)) continue;
    if (existsSync(join(record, "direct_url.json"))) continue;
    versions.set(name, (versions.get(name) ?? new Set()).add(version));
  }
  return [...versions].flatMap(([name, all]) => (all.size === 1 ? `${name}==${[...all]}` : []));
}

function isRecord({ name }: Dirent): boolean {
  return name.endsWith(".dist-info");
}

/**
 * The manifest in which a commit may have lifted a limit on a version, if any. Pins would hide what
 * a fresh install then gets. A requirement that is only added lifts none.
 */
export async function findLoosened(
  { assignment: { goalBase }, mirror, remote }: BeatContext,
  commit: string,
): Promise<string | undefined> {
  await remote.fetch(goalBase);
  for (const path of await changedManifests(mirror, goalBase, commit)) {
    const textAt = async (at: string): Promise<string> =>
      (await mirror.readFile(at, path, MAX_MANIFEST_BYTES)) ?? "";
    if (mayLoosen(path, await textAt(goalBase), await textAt(commit))) return path;
  }
  return undefined;
}

/** A setup can set its own constraints in place of ours. Says what it then chose anew, if anything. */
export async function findDrift(
  { mirror, sandbox: { volume } }: BeatContext,
  commit: string,
  held: string[],
): Promise<string | undefined> {
  if (held.length === 0) return undefined;
  const nameOf = (constraint: string): string | undefined => constraint.split("==")[0];
  const names = new Set(held.map(nameOf));
  const installed = findConstraints(volume.paths, await findMade(mirror, commit, volume.paths));
  const moved = installed.find((one) => names.has(nameOf(one)) && !held.includes(one));
  return moved && `it chose ${moved}`;
}

/** The variables that hold setup to the constraints, and npm and pnpm to the indexes they cached. */
export async function pinVersions(
  { assignment, sandbox }: BeatContext,
  constraints: string[],
): Promise<Environment> {
  const pinned: Environment = { npm_config_prefer_offline: "true" };
  if (constraints.length === 0) return pinned;
  const file = join(sandbox.volume.paths.tmp, "baseline-constraints.txt");
  await sandbox.volume.replaceFile(file, `${constraints.join("\n")}\n`);
  for (const name of ["PIP_CONSTRAINT", "UV_CONSTRAINT"])
    pinned[name] = [assignment.env[name] ?? [], file].flat().join(" ");
  return pinned;
}
