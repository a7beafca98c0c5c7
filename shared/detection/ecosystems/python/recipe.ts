import { basename } from "node:path/posix";
import { isLiteral, optionValues, pickOptions, type Words } from "../../shell.ts";
import { exists, has, type Tree } from "../../tree.ts";

/** What tox, nox or CI installs for the tests, and how it runs them. */
export interface Recipe {
  groups: string[];
  extras: string[];
  /** Requirements files. */
  files: string[];
  packages: string[];
  /** The arguments of `python`, for each run of tests. */
  runs: Words[];
  env?: Record<string, string>;
}

export const NO_RECIPE: Recipe = { groups: [], extras: [], files: [], packages: [], runs: [] };

/** The names of the groups, extras and sessions that are for tests. */
export const FOR_TESTS = /^(unit[-_]?)?test(s|ing)?$/;

/** All that any of them installs, and the first one's way of running the tests. */
export function combine(recipes: Recipe[]): Recipe {
  const all = (key: "groups" | "extras" | "files" | "packages"): string[] => [
    ...new Set(recipes.flatMap((recipe) => recipe[key])),
  ];
  const { runs, env } = recipes.find((recipe) => recipe.runs.length > 0) ?? NO_RECIPE;
  return {
    groups: all("groups"),
    extras: all("extras"),
    files: all("files"),
    packages: all("packages"),
    runs,
    env,
  };
}

const REQUIREMENT = /^[A-Za-z][\w.-]*(\[[\w, -]+\])?\s*([<>=!~;].*)?$/;
/** What only installs, drives the tests, or reports on them. */
const MACHINERY =
  /^(pip|wheel|uv|poetry|hatch|pdm|build|twine|[tn]ox(-[\w-]+)?|codecov|coveralls)(?![\w.-])/i;
const TAKES_VALUE =
  /^(-[rcfi]|--(requirement|constraint|group|extra|python|(extra-)?index-url|find-links|(only|no)-binary|upgrade-strategy))$/;

/** Reads the arguments of `pip install`. */
export function installedBy(tree: Tree, given: Words): Recipe {
  const args = given.flatMap((word) => /^(-[re])\s*(\S+)$/.exec(word)?.slice(1) ?? word);
  const targets = args.filter(
    (word, at) => isLiteral(word) && !TAKES_VALUE.test(args[at - 1] ?? ""),
  );
  return {
    groups: optionValues(args, /^--group$/),
    extras: targets.flatMap((word) => /^\.\/?\[(.+)\]$/.exec(word)?.[1]?.split(/\s*,\s*/) ?? []),
    files: optionValues(args, /^(-r|--requirement)$/)
      .map((path) => path.replace(/^\.\//, ""))
      .filter((path) => has(tree, path)),
    packages: targets.filter((word) => REQUIREMENT.test(word) && !MACHINERY.test(word)),
    runs: [],
  };
}

/** The options of pytest that choose the tests, or decide whether they pass. */
const PYTEST_OPTIONS = {
  flags: /^--(doctest-modules|strict-markers|benchmark-(disable|skip))$/,
  valued: /^(-[mkWc]|--(ignore|ignore-glob|deselect|doctest-glob|import-mode|ds))$/,
};
const PYTEST_VALUE =
  /^(-[mkWcpno]|--(cov|cov-config|ignore|deselect|rootdir|junit-?xml|basetemp))$/;

/** For each different run of tests among the commands, the arguments with which `python` does it. */
export function testRuns(tree: Tree, commands: Words[]): Words[] {
  const runs = commands.map((words) => testRun(tree, words)).filter((run) => run !== undefined);
  return [...new Map(runs.map((run) => [run.join(" "), run])).values()];
}

function testRun(tree: Tree, words: Words): Words | undefined {
  const isRunner = (word: string): boolean => /^(pytest|py\.test|unittest)$/.test(basename(word));
  const at = words.findLastIndex(isRunner);
  if (words.some((word) => /^(install|add|echo|--version)$/.test(word))) return undefined;
  if (at === -1) return ownRunner(tree, words);
  const args = words.slice(at + 1);
  if (words[at] === "unittest")
    return ["-m", "unittest", ...args.filter((word) => isLiteral(word) && word !== "-v")];
  const paths = args.filter(
    (word, index) => word !== "" && exists(tree, word) && !PYTEST_VALUE.test(args[index - 1] ?? ""),
  );
  return ["-m", "pytest", ...pickOptions(args, PYTEST_OPTIONS), ...paths];
}

/** Django's runner, or a script of the project's own. */
function ownRunner(tree: Tree, words: Words): Words | undefined {
  const at = words.findIndex(
    (word) => /(^|\/)(manage|run_?tests)\.py$/.test(word) && exists(tree, word),
  );
  const run = words.slice(at).filter(isLiteral);
  return at !== -1 && (!run[0]?.endsWith("manage.py") || run[1] === "test") ? run : undefined;
}
