import { iniOf, listAt, readToml, type Table, tableAt, textAt, textsAt } from "../../formats.ts";
import { splitCommands, type Words } from "../../shell.ts";
import type { Tree } from "../../tree.ts";
import { installedBy, type Recipe, testRuns } from "./recipe.ts";

// tox's default environment is read, and not run: tox would install anew at each run of the tests,
// for interpreters that may be missing, and passes when an environment has no commands.

interface Environment {
  deps: string[];
  extras: string[];
  groups: string[];
  commands: Words[];
  env: Record<string, string>;
}

export async function toxRecipe(tree: Tree, pyproject: Table): Promise<Recipe | undefined> {
  const tox = tableAt(pyproject, "tool", "tox");
  const ini =
    iniOf(await tree.read("tox.ini")).testenv ??
    iniOf(await tree.read("setup.cfg")).testenv ??
    iniOf(textAt(tox, "legacy_tox_ini")).testenv;
  const { deps, extras, groups, commands, env } = ini
    ? fromIni(ini)
    : fromToml(tableAt({ ...(await readToml(tree, "tox.toml")), ...tox }, "env_run_base"));
  const runs = testRuns(
    tree,
    commands.map((words) => words.map(fillIn)),
  );
  if (runs.length === 0) return undefined;
  const args = deps
    .map(fillIn)
    .flatMap((line) => (line.startsWith("-") ? line.split(/\s+/) : line));
  const installed = installedBy(tree, args);
  return { ...installed, extras: [...installed.extras, ...extras], groups, runs, env };
}

function fromIni(section: Record<string, string>): Environment {
  const names = (key: string): string[] =>
    linesOf(section[key]).flatMap((line) => line.split(/\s*,\s*/));
  const variables = linesOf(section.set_env ?? section.setenv).map((line) =>
    fillIn(line).split(/\s*=\s*(.*)/, 2),
  );
  return {
    deps: linesOf(section.deps),
    extras: names("extras"),
    groups: names("dependency_groups"),
    commands: linesOf(section.commands).flatMap((line) => splitCommands(fillIn(line))),
    env: Object.fromEntries(variables),
  };
}

/** The lines for every environment, and those under a factor for tests or under a negated one. */
function linesOf(value = ""): string[] {
  return value
    .replace(/\\\n/g, " ")
    .split("\n")
    .flatMap((line) => {
      const [, factors, rest = ""] = /^\s*(?:([\w!{},.-]+):\s+)?(.*)/.exec(line) ?? [];
      const applies = (factors ?? "tests")
        .split(",")
        .some((one) => /^(tests?|py3?|![\w.]+)$/.test(one));
      return (applies && rest.replace(/\s+#.*/, "").trim()) || [];
    });
}

function fromToml(table: Table): Environment {
  const wordsOf = (command: unknown): Words =>
    listAt(command).flatMap((word) => (typeof word === "string" ? word : textsAt(word, "default")));
  const variables = tableAt(table, "set_env");
  return {
    deps: textsAt(table, "deps"),
    extras: textsAt(table, "extras"),
    groups: textsAt(table, "dependency_groups"),
    commands: listAt(table, "commands").map(wordsOf),
    env: Object.fromEntries(
      Object.keys(variables).map((name) => [name, fillIn(textAt(variables, name))]),
    ),
  };
}

function fillIn(text: string): string {
  return text
    .replace(/\{\/\}/g, "/")
    .replace(/\{(toxinidir|tox_root)\}(\/?)/g, (_, _name, slash) => (slash ? "" : "."))
    .replace(/\{posargs(?::([^{}]*))?\}/g, "$1");
}
