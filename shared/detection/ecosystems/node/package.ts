import { dirname } from "node:path/posix";
import type { CiJob } from "../../ci/job.ts";
import { readJson, type Table, tableAt, textAt } from "../../formats.ts";
import { joinWords, pickOptions } from "../../shell.ts";
import { has, type Tree } from "../../tree.ts";
import { sightings } from "../ecosystem.ts";

const LOCKFILES = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
};
export type PackageManager = keyof typeof LOCKFILES;

/** How each runs an installed program, and never fetches one. */
export const EXEC = { npm: "npx --no --", pnpm: "pnpm exec", yarn: "yarn run", bun: "bun run" };

export type Scripts = Map<string, string>;

export interface Package {
  folder: string;
  manifest: Table;
  scripts: Scripts;
  dependencies: string[];
  /** The other packages of the workspace that it is the root of. */
  members: Package[];
}

export async function readPackage(tree: Tree, path = "package.json"): Promise<Package> {
  const manifest = await readJson(tree, path);
  const names = Object.keys(tableAt(manifest, "scripts"));
  return {
    folder: dirname(path),
    manifest,
    members: [],
    scripts: new Map(names.map((name) => [name, textAt(manifest, "scripts", name)])),
    dependencies: ["dependencies", "devDependencies"].flatMap((key) =>
      Object.keys(tableAt(manifest, key)),
    ),
  };
}

/** The declared one, or else the one with a lockfile. Of several, CI says which is kept up. */
export function packageManager(tree: Tree, { manifest }: Package, jobs: CiJob[]): PackageManager {
  const managers = Object.keys(LOCKFILES) as PackageManager[];
  const declared =
    textAt(manifest, "packageManager").split("@")[0] ||
    textAt(manifest, "devEngines", "packageManager", "name");
  const locked = managers.filter((manager) => has(tree, ...LOCKFILES[manager]));
  const inCi = sightings(
    jobs,
    /^\w+( (ci|i|install|--frozen-lockfile|--immutable)\b(?!.* -\w*g)|$)/,
  );
  return (
    managers.find((manager) => manager === declared) ??
    inCi.flatMap(({ words }) => locked.filter((manager) => manager === words[0]))[0] ??
    locked[0] ??
    (has(tree, "pnpm-workspace.yaml") ? "pnpm" : "npm")
  );
}

/** `job` is the one that runs the tests, whose install may need options to get through. */
export async function installCommand(
  tree: Tree,
  { manifest }: Package,
  manager: PackageManager,
  job: CiJob | undefined,
): Promise<string | undefined> {
  const [seen] = sightings(
    job ? [job] : [],
    new RegExp(`^${manager} (ci|i|install|--)(?!.* -\\w*g)`),
  );
  const options = pickOptions(seen?.words ?? [], {
    flags: /^--(legacy-peer-deps|force|ignore-scripts|ignore-engines)$/,
  });
  if (!has(tree, ...LOCKFILES[manager])) {
    const keys = ["dependencies", "devDependencies", "optionalDependencies", "workspaces"];
    const installs = keys.some((key) => key in manifest) || has(tree, "pnpm-workspace.yaml");
    return installs ? joinWords(manager, "install", options) : undefined;
  }
  if (manager === "npm") return joinWords("npm", "ci", options);
  const modernYarn = manager === "yarn" && (await tree.read("yarn.lock")).includes("__metadata:");
  return joinWords(manager, "install", modernYarn ? "--immutable" : "--frozen-lockfile", options);
}

/** `bun test` is Bun's own runner, and not the script. */
export function runScript(manager: PackageManager, name: string): string {
  return joinWords(manager, name === "test" && manager !== "bun" ? [] : "run", name);
}
