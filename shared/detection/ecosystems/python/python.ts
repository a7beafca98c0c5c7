import type { CiJob } from "../../ci/job.ts";
import { iniOf, tableAt, textsAt, valueAt } from "../../formats.ts";
import { inTurn, joinWords, optionValues } from "../../shell.ts";
import { has, type Tree } from "../../tree.ts";
import {
  type Ecosystem,
  noteOnOthers,
  type Project,
  sightings,
  withVariables,
} from "../ecosystem.ts";
import { type Declared, readDeclared } from "./declared.ts";
import { chooseInstaller, type Installer } from "./installers.ts";
import { noxRecipe } from "./nox.ts";
import { combine, FOR_TESTS, installedBy, NO_RECIPE, type Recipe, testRuns } from "./recipe.ts";
import { toxRecipe } from "./tox.ts";

export const python: Ecosystem = {
  family: "python",
  marker: /^(pyproject\.toml|setup\.py|requirements\.txt|Pipfile|tox\.ini|pytest\.ini)$/,
  detect,
};

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/;
const SETTINGS = [
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "pytest.ini",
  "tox.ini",
  "conftest.py",
  "noxfile.py",
  "manage.py",
  "uv.lock",
  "poetry.lock",
  "Pipfile",
];
const FOR_RUNNING = /^requirements(\/base)?\.txt$/;
const FOR_TESTING = /^(requirements[-_/]test(s|ing)?|tests?[-_/]requirements)\.txt$/;
const FOR_DEVELOPING = /^(requirements[-_/]dev(elopment)?|dev[-_]requirements)\.txt$/;

async function detect(tree: Tree, jobs: CiJob[]): Promise<Project | undefined> {
  const tests = tree.paths.filter((path) => TEST_FILE.test(path));
  const isAtTop = tests.some((path) => /^(tests?\/)?[^/]+$/.test(path));
  const hasRequirements = tree.paths.some((path) =>
    [FOR_RUNNING, FOR_TESTING, FOR_DEVELOPING].some((name) => name.test(path)),
  );
  if (!has(tree, ...SETTINGS) && !isAtTop && !hasRequirements) return undefined;

  const declared = await readDeclared(tree);
  const ci = ciRecipe(tree, jobs);
  const tool = (await toxRecipe(tree, declared.pyproject)) ?? (await noxRecipe(tree));
  const told = combine([ci?.recipe ?? NO_RECIPE, tool ?? NO_RECIPE]);
  const all = combine([usualRecipe(tree, declared), told]);
  const isDjango =
    has(tree, "manage.py") &&
    !has(tree, "pytest.ini", "conftest.py") &&
    valueAt(declared.pyproject, "tool", "pytest") === undefined;
  const usual = isDjango ? ["manage.py", "test"] : ["-m", "pytest"];
  const runs = told.runs.length > 0 ? told.runs : [usual];
  const installer = await chooseInstaller(tree, declared, { ...all, runs });
  const test = inTurn(...runs.map((run) => withVariables(told.env, installer.python(run))));
  return {
    setup: installer.setup,
    test: told.runs.length > 0 || tests.length > 0 ? test : undefined,
    notes: noteOnOthers(ci?.others ?? []),
    checks: await checksOf(tree, declared, installer),
    job: ci?.job ?? sightings(jobs, /(^|\s)([tn]ox|hatch test)(\s|$)/)[0]?.job,
  };
}

interface InCi {
  recipe: Recipe;
  job: CiJob;
  /** The other tests, which other jobs run. */
  others: string[];
}

/** The first job that calls a test runner itself, with what it installs up to its last call. */
function ciRecipe(tree: Tree, jobs: CiJob[]): InCi | undefined {
  const commands = sightings(jobs, /./);
  const calls = commands.filter(({ words }) => testRuns(tree, [words]).length > 0);
  if (calls[0] === undefined) return undefined;
  const { job, env } = calls[0];
  const own = calls.filter((one) => one.job === job);
  const earlier = commands
    .slice(0, commands.findLastIndex((one) => own.includes(one)) + 1)
    .filter((one) => one.job === job);
  const installs = earlier.map(({ words }) => {
    const at = words.indexOf("install");
    if (/(^|\/)pip3?$/.test(words[at - 1] ?? "")) return installedBy(tree, words.slice(at + 1));
    const names = (option: RegExp): string[] =>
      optionValues(words, option).flatMap((list) => list.split(","));
    if (words[0] === "poetry") return { ...NO_RECIPE, groups: names(/^--with$/) };
    return words[0] === "uv"
      ? { ...NO_RECIPE, groups: names(/^--group$/), extras: names(/^--extra$/) }
      : NO_RECIPE;
  });
  const runs = testRuns(
    tree,
    own.map(({ words }) => words),
  );
  const everywhere = testRuns(
    tree,
    calls.map(({ words }) => words),
  );
  const isWhole = runs.some((run) => run.join(" ") === "-m pytest");
  const others = isWhole
    ? []
    : everywhere.slice(runs.length).map((run) => joinWords("python", run));
  return { recipe: combine([{ ...NO_RECIPE, runs, env }, ...installs]), job, others };
}

/** What is installed for its name alone. A `dev` group mostly has far more than the tests need. */
function usualRecipe(tree: Tree, { pyproject, groups, extras }: Declared): Recipe {
  const filesLike = (name: RegExp): string[] => tree.paths.filter((path) => name.test(path));
  const testGroups = [...groups.keys()].filter((name) => FOR_TESTS.test(name));
  const testExtras = [...extras.keys()].filter((name) => FOR_TESTS.test(name));
  const testFiles = filesLike(FOR_TESTING);
  const needsDev = [testGroups, testExtras, testFiles].every((names) => names.length === 0);
  const hatch = tableAt(pyproject, "tool", "hatch", "envs");
  const pdm = tableAt(pyproject, "tool", "pdm", "dev-dependencies");
  return {
    runs: [],
    groups: needsDev && groups.has("dev") ? ["dev"] : testGroups,
    extras: needsDev && extras.has("dev") ? ["dev"] : testExtras,
    files: [...filesLike(FOR_RUNNING), ...(needsDev ? filesLike(FOR_DEVELOPING) : testFiles)],
    packages: installedBy(tree, [
      ...["default", "test", "hatch-test"].flatMap((name) =>
        ["dependencies", "extra-dependencies"].flatMap((key) => textsAt(hatch, name, key)),
      ),
      ...Object.keys(pdm).flatMap((name) =>
        FOR_TESTS.test(name) || name === "dev" ? textsAt(pdm, name) : [],
      ),
    ]).packages,
  };
}

/** Ruff and mypy, each if it is configured and setup installs it. */
async function checksOf(
  tree: Tree,
  { pyproject }: Declared,
  { prefix, packages }: Installer,
): Promise<string[]> {
  const hasRuff =
    valueAt(pyproject, "tool", "ruff") !== undefined || has(tree, "ruff.toml", ".ruff.toml");
  const inis = await Promise.all(
    ["mypy.ini", ".mypy.ini", "setup.cfg"].map((path) => tree.read(path)),
  );
  const mypy =
    valueAt(pyproject, "tool", "mypy") ?? inis.map((text) => iniOf(text).mypy).find(Boolean);
  // Given a folder, mypy would pass over the files that its settings name.
  const target = ["files", "packages", "modules"].some((key) => key in tableAt(mypy)) ? "" : " .";
  return [
    // Ruff's settings can turn fixing on.
    ...(hasRuff && packages.has("ruff") ? [`${prefix}ruff check --no-fix`] : []),
    ...(mypy !== undefined && packages.has("mypy") ? [`${prefix}mypy${target}`] : []),
  ];
}
