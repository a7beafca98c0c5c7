import { readToml, tableAt, textsAt, valueAt } from "../../formats.ts";
import { inTurn, joinWords, type Words } from "../../shell.ts";
import { has, type Tree } from "../../tree.ts";
import { type Declared, packagesOf } from "./declared.ts";
import { FOR_TESTS, NO_RECIPE, type Recipe } from "./recipe.ts";

export interface Installer {
  setup: string;
  /** Goes before the name of an installed program. */
  prefix: string;
  /** Runs `python` with these arguments. */
  python(run: Words): string;
  packages: Set<string>;
}

export function chooseInstaller(
  tree: Tree,
  declared: Declared,
  recipe: Recipe,
): Promise<Installer> {
  const own = tableAt(declared.pyproject, "tool", "poetry");
  // pip cannot read these groups, and a library often commits no lockfile.
  const isPoetrys = has(tree, "poetry.lock") || "group" in own || "dev-dependencies" in own;
  const known = { ...recipe, groups: recipe.groups.filter((name) => declared.groups.has(name)) };
  if (has(tree, "uv.lock")) return uv(tree, declared, known);
  if (isPoetrys) return poetry(tree, declared, recipe);
  return has(tree, "Pipfile") ? pipenv(tree, recipe) : pip(tree, declared, known);
}

function lacksPytest({ runs }: Recipe, packages: Set<string>): boolean {
  return runs.some((run) => run[1] === "pytest") && !packages.has("pytest");
}

async function uv(tree: Tree, declared: Declared, recipe: Recipe): Promise<Installer> {
  const settings = tableAt(declared.pyproject, "tool", "uv");
  const defaults = "default-groups" in settings ? textsAt(settings, "default-groups") : ["dev"];
  const usual = defaults.includes("all") ? [...declared.groups.keys()] : defaults;
  const more = recipe.groups.filter((name) => !usual.includes(name));
  // uv refuses to install extras together that are declared to conflict.
  const hasConflicts = "conflicts" in settings;
  const packages = await packagesOf(tree, declared, {
    ...NO_RECIPE,
    groups: [...usual, ...more],
    extras: hasConflicts ? recipe.extras : [...declared.extras.keys()],
    packages: textsAt(settings, "dev-dependencies"),
  });
  const options = [
    ...("workspace" in settings ? ["--all-packages"] : []),
    ...(hasConflicts ? recipe.extras.flatMap((name) => ["--extra", name]) : ["--all-extras"]),
    ...more.flatMap((name) => ["--group", name]),
  ];
  const lent = lacksPytest(recipe, packages) ? ["--with", "pytest"] : [];
  return {
    setup: joinWords("uv", "sync", "--locked", options),
    prefix: "uv run ",
    python: (run) => joinWords("uv", "run", lent, "python", run),
    packages,
  };
}

async function poetry(tree: Tree, declared: Declared, recipe: Recipe): Promise<Installer> {
  const settings = tableAt(declared.pyproject, "tool", "poetry");
  const groups = [
    ...new Set([...Object.keys(tableAt(settings, "group")), ...declared.groups.keys()]),
  ];
  const optional = groups.filter((name) => valueAt(settings, "group", name, "optional") === true);
  const more = optional.filter((name) => FOR_TESTS.test(name) || recipe.groups.includes(name));
  const installed = groups.filter((name) => !optional.includes(name) || more.includes(name));
  const tables = installed.map((name) => tableAt(settings, "group", name, "dependencies"));
  const packages = [...tables, tableAt(settings, "dev-dependencies")].flatMap(Object.keys);
  const hasExtras = declared.extras.size > 0 || "extras" in settings;
  return {
    setup: joinWords(
      "poetry",
      "install",
      hasExtras ? "--all-extras" : [],
      more.flatMap((name) => ["--with", name]),
    ),
    prefix: "poetry run ",
    python: (run) => joinWords("poetry", "run", "python", run),
    packages: await packagesOf(tree, declared, { ...NO_RECIPE, groups: installed, packages }),
  };
}

async function pipenv(tree: Tree, recipe: Recipe): Promise<Installer> {
  const pipfile = await readToml(tree, "Pipfile");
  const names = ["packages", "dev-packages"].flatMap((key) => Object.keys(tableAt(pipfile, key)));
  const packages = new Set(names.map((name) => name.toLowerCase()));
  return {
    setup: inTurn(
      `PIPENV_VENV_IN_PROJECT=1 pipenv ${has(tree, "Pipfile.lock") ? "sync" : "install"} --dev`,
      lacksPytest(recipe, packages) && ".venv/bin/python -m pip install pytest",
    ),
    prefix: ".venv/bin/",
    python: (run) => joinWords(".venv/bin/python", run),
    packages,
  };
}

async function pip(tree: Tree, declared: Declared, recipe: Recipe): Promise<Installer> {
  const { files, groups, extras } = recipe;
  const packages = await packagesOf(tree, declared, recipe);
  const wanted = [
    ...files.flatMap((path) => ["-r", path]),
    ...(declared.isPackage ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."] : []),
    ...groups.flatMap((name) => ["--group", name]),
    ...recipe.packages,
    ...(lacksPytest(recipe, packages) ? ["pytest"] : []),
  ];
  const path = declared.hasPrograms ? 'PATH="$PWD/.venv/bin:$PATH" ' : "";
  return {
    setup: inTurn(
      "python3 -m venv .venv",
      // The first pip that has `--group`.
      groups.length > 0 && ".venv/bin/pip install 'pip>=25.1'",
      wanted.length > 0 && joinWords(".venv/bin/pip", "install", wanted),
    ),
    prefix: ".venv/bin/",
    python: (run) => path + joinWords(".venv/bin/python", run),
    packages,
  };
}
