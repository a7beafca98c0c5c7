import {
  iniOf,
  listAt,
  readToml,
  type Table,
  tableAt,
  textAt,
  textsAt,
  valueAt,
} from "../../formats.ts";
import { has, type Tree } from "../../tree.ts";
import type { Recipe } from "./recipe.ts";

/** What a Python project says of itself and of its dependencies. */
export interface Declared {
  pyproject: Table;
  isPackage: boolean;
  /** It installs programs, which its tests may call by name. */
  hasPrograms: boolean;
  /** Requirements by name. */
  groups: Map<string, string[]>;
  extras: Map<string, string[]>;
}

export async function readDeclared(tree: Tree): Promise<Declared> {
  const pyproject = await readToml(tree, "pyproject.toml");
  const [script = "", settings = ""] = await Promise.all(
    ["setup.py", "setup.cfg"].map((path) => tree.read(path)),
  );
  const optional = tableAt(pyproject, "project", "optional-dependencies");
  const groups = tableAt(pyproject, "dependency-groups");
  const inSettings = Object.entries(iniOf(settings)["options.extras_require"] ?? {});
  const inScript =
    /extras_require.*/is.exec(script)?.[0].matchAll(/["']([\w-]+)["']\s*:\s*(\[.*?\])?/gs) ?? [];
  return {
    pyproject,
    isPackage: has(tree, "setup.py") || "project" in pyproject || "build-system" in pyproject,
    hasPrograms:
      valueAt(pyproject, "project", "scripts") !== undefined ||
      /console_scripts/.test(script + settings),
    groups: new Map(Object.keys(groups).map((name) => [name, requirementsOf(groups, name)])),
    extras: new Map([
      ...[...inScript].map(
        ([, name = "", list = ""]) => [name, list.split(/["']/)] as [string, string[]],
      ),
      ...inSettings.map(([name, lines]) => [name, lines.split("\n")] as [string, string[]]),
      ...Object.keys(optional).map((name) => [name, textsAt(optional, name)] as [string, string[]]),
    ]),
  };
}

/** A group's own requirements, and those of the groups that it includes. */
function requirementsOf(groups: Table, name: string): string[] {
  const reached = new Set([name]);
  for (const one of reached) {
    for (const entry of listAt(groups, one)) reached.add(textAt(entry, "include-group"));
  }
  return [...reached].flatMap((one) => textsAt(groups, one));
}

/** The names of the packages that a recipe asks for. */
export async function packagesOf(
  tree: Tree,
  { groups, extras }: Declared,
  recipe: Recipe,
): Promise<Set<string>> {
  const files = await Promise.all(recipe.files.map((path) => tree.read(path)));
  const lines = [
    ...recipe.packages,
    ...recipe.groups.flatMap((name) => groups.get(name) ?? []),
    ...recipe.extras.flatMap((name) => extras.get(name) ?? []),
    ...files.flatMap((text) => text.split("\n")),
  ];
  return new Set(lines.flatMap((line) => /^\s*(\w[\w.-]*)/.exec(line)?.[1]?.toLowerCase() ?? []));
}
