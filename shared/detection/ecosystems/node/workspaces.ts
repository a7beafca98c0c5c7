import { dirname } from "node:path/posix";
import picomatch from "picomatch";
import { readYaml, textAt, textsAt } from "../../formats.ts";
import { inTurn, joinWords, quote } from "../../shell.ts";
import type { Tree } from "../../tree.ts";
import { type Package, type PackageManager, readPackage, runScript } from "./package.ts";

const MAX_MEMBERS = 200;

export async function readWorkspace(tree: Tree): Promise<Package> {
  const root = await readPackage(tree);
  const { manifest } = root;
  const patterns = [
    ...textsAt(manifest, "workspaces"),
    ...textsAt(manifest, "workspaces", "packages"),
    ...textsAt(await readYaml(tree, "pnpm-workspace.yaml"), "packages"),
  ].flatMap((pattern) => pattern.replace(/\/$/, "") || []);
  const ignore = patterns.flatMap((pattern) => /^!(.+)/.exec(pattern)?.[1] ?? []);
  const isMember = picomatch(
    patterns.filter((pattern) => !pattern.startsWith("!")),
    { ignore: [...ignore, "**/node_modules/**"] },
  );
  const paths = tree.paths.filter(
    (path) => path.endsWith("/package.json") && isMember(dirname(path)),
  );
  const members: Package[] = [];
  for (const path of paths.slice(0, MAX_MEMBERS)) members.push(await readPackage(tree, path));
  return { ...root, members };
}

/** Runs the `test` script of each member that has one, but for those that are `left` out. */
export function testMembers(manager: PackageManager, tested: Package[], left: Package[]): string {
  switch (manager) {
    case "pnpm":
      return joinWords(
        "pnpm",
        "-r",
        left.map(({ folder }) => `--filter=!./${folder}`),
        "run",
        "test",
      );
    case "npm":
      return left.length === 0
        ? "npm test --workspaces --if-present"
        : joinWords(
            "npm",
            "test",
            tested.map(({ folder }) => `--workspace=${folder}`),
          );
    case "bun":
      return joinWords(
        "bun",
        "run",
        (left.length === 0 ? ["*"] : tested.map(nameOf)).map((name) => `--filter=${name}`),
        "test",
      );
    case "yarn":
      // No way to run a script in all members is common to Yarn's versions.
      return inTurn(
        ...tested.map((member) => joinWords("yarn", "workspace", nameOf(member), "run", "test")),
      );
  }
}

/** Runs a script of the root's, or of a member's. */
export function runIn(manager: PackageManager, owner: Package, name: string): string {
  if (owner.folder === ".") return runScript(manager, name);
  return `${managerIn(manager, owner)} run ${quote(name)}`;
}

/** Runs a command with a package's programs on the PATH, as a script has them, if there is a way. */
export function asScript(
  manager: PackageManager,
  owner: Package,
  command: string,
): string | undefined {
  const program = managerIn(manager, owner);
  const isRoot = owner.folder === ".";
  if (manager === "npm") return `${program} exec -c ${quote(command)}`;
  if (manager === "pnpm" && !isRoot) return `${program} exec sh -c ${quote(command)}`;
  // Yarn may have no node_modules.
  const isLoneProgram = /^[a-z][^&|;]*$/.test(command);
  if (isLoneProgram && (manager === "yarn" || !isRoot)) return `${program} run ${command}`;
  return isRoot ? `PATH="$PWD/node_modules/.bin:$PATH" sh -c ${quote(command)}` : undefined;
}

function managerIn(manager: PackageManager, owner: Package): string {
  const options = {
    npm: `--workspace=${owner.folder}`,
    pnpm: `--filter=./${owner.folder}`,
    yarn: ["workspace", nameOf(owner)],
    bun: `--cwd=${owner.folder}`,
  };
  return joinWords(manager, owner.folder === "." ? [] : options[manager]);
}

function nameOf({ manifest, folder }: Package): string {
  return textAt(manifest, "name") || folder;
}
