import { dirname } from "node:path/posix";
import picomatch from "picomatch";
import { readYaml, textAt, textsAt } from "../../formats.ts";
import { inTurn, joinWords } from "../../shell.ts";
import type { Tree } from "../../tree.ts";
import { type Package, type PackageManager, readPackage } from "./package.ts";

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
  const nameOf = ({ manifest, folder }: Package): string => textAt(manifest, "name") || folder;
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
