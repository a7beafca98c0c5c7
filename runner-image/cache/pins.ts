import { existsSync } from "node:fs";
import { join } from "node:path";
import type { BeatContext } from "../beats/context.ts";
import type { Environment } from "../process/environment.ts";
import { lstatOf } from "../sandbox/paths.ts";
import type { Layout } from "../sandbox/volume.ts";
import { entriesBelow, environmentsIn } from "./contents.ts";
import { LOCKFILE } from "./manifests.ts";

// With no committed lockfile, setup would take any newer release that has come out since the
// baseline. Pins hold it to the baseline's versions, and still let it install from nothing.

/** A constraint also binds the environment in which pip builds a package, which needs new ones. */
const BUILD_TOOLS = /^(pip|setuptools|wheel)$/i;

/** Those of the paths that setup made which are lockfiles. */
export function findLockfiles({ root }: Layout, made: string[]): string[] {
  return made.filter((path) => LOCKFILE.test(path) && lstatOf(join(root, path))?.isFile());
}

/** What Python's environments got from an index, where they all agree on the version. */
export function findConstraints({ root }: Layout, made: string[]): string[] {
  const versions = new Map<string, Set<string>>();
  const records = environmentsIn(root, ["home", ...made]).flatMap((environment) =>
    entriesBelow(environment, ({ name }) => name.endsWith(".dist-info")),
  );
  for (const record of records) {
    const [, name, version] = /\/site-packages\/([\w.]+)-([\w.!+]+)\.dist-info$/.exec(record) ?? [];
    if (!name || !version || BUILD_TOOLS.test(name)) continue;
    if (existsSync(join(record, "direct_url.json"))) continue;
    versions.set(name, (versions.get(name) ?? new Set()).add(version));
  }
  return [...versions].flatMap(([name, all]) => (all.size === 1 ? `${name}==${[...all]}` : []));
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
