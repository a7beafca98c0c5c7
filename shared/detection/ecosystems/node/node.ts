import { type CiJob, NOT_FOR_TESTS } from "../../ci/job.ts";
import { inTurn } from "../../shell.ts";
import { has, type Tree } from "../../tree.ts";
import {
  BEYOND_SANDBOX,
  type Ecosystem,
  noteOnOthers,
  type Project,
  sightings,
  withVariables,
} from "../ecosystem.ts";
import { CHECK_NAME, checkScripts } from "./checks.ts";
import {
  EXEC,
  installCommand,
  type Package,
  type PackageManager,
  packageManager,
  runScript,
} from "./package.ts";
import { commandsFrom, isPlaceholder, reachedFrom, scriptCalledBy } from "./scripts.ts";
import { watches, withoutWatching } from "./watching.ts";
import { asScript, readWorkspace, runIn, testMembers } from "./workspaces.ts";

export const node: Ecosystem = { family: "node", marker: /^package\.json$/, detect };

/** The names of scripts that run a whole suite. */
const SUITE_NAME =
  /^(tests?|unit|ci)([:_-](ci|unit|node|run|once|all|spec|src|cov|coverage|tests?|jest|vitest|mocha))?$/;
/** Those that can stand in for a `test` that cannot be used, best first. */
const STAND_INS = ["ci", "run", "once", "unit"].flatMap((name) => [`test:${name}`, `test-${name}`]);
const RUNNER =
  /^(?:(?:npx|pnpm(?: exec)?|yarn(?: run)?|bunx) (vitest|jest|mocha|ava)|(node --test|bun test))\b/;
const UPLOAD = /\s*&&[^&]*\b(codecov|coveralls)\b[^&]*$/;

interface Tests extends Pick<Project, "test" | "job" | "notes"> {
  /** The scripts that the command runs. */
  scripts: string[];
}

async function detect(tree: Tree, jobs: CiJob[]): Promise<Project | undefined> {
  if (!has(tree, "package.json")) return undefined;
  const root = await readWorkspace(tree);
  const manager = packageManager(tree, root, jobs);
  const { scripts, ...tests } =
    asInCi(root, manager, jobs) ??
    ownScript(root, manager) ??
    ofMembers(root, manager) ??
    withoutScript(root, manager, jobs);
  return {
    ...tests,
    setup: await installCommand(tree, root, manager, tests.job),
    checks: checkScripts(root, scripts, jobs).map((name) => runScript(manager, name)),
  };
}

/** Why a script that is there cannot be run as it stands. */
function obstacleIn(name: string, owner: Package): string | undefined {
  const commands = commandsFrom(name, owner);
  if (commands.some(watches)) return "watches for changes, and never ends";
  const beyond = BEYOND_SANDBOX.exec(commands.map((words) => words.join(" ")).join("\n"))?.[2];
  return beyond && `runs \`${beyond}\`, which is not for a sandbox`;
}

function canRun(name: string, owner: Package): boolean {
  return !isPlaceholder(owner.scripts.get(name)) && obstacleIn(name, owner) === undefined;
}

/** The suites of the first job that runs one, after the build that it makes first. */
function asInCi(root: Package, manager: PackageManager, jobs: CiJob[]): Tests | undefined {
  const { scripts } = root;
  const calls = sightings(jobs, /./).flatMap((seen) => {
    const name = scriptCalledBy(seen.words, scripts);
    return name !== undefined && canRun(name, root) ? { ...seen, name } : [];
  });
  const call = calls.find(({ name }) => SUITE_NAME.test(name));
  if (call === undefined) return undefined;
  // Where CI runs the parts of `test` one by one, `test` runs them all.
  const isPart = canRun("test", root) && reachedFrom("test", scripts).includes(call.name);
  const name = isPart ? "test" : call.name;
  const isBuilt = calls
    .slice(0, calls.indexOf(call))
    .some((earlier) => earlier.job === call.job && earlier.name === "build");
  const builds = isBuilt && !reachedFrom(name, scripts).includes("build");
  const reached = reachedFrom(name, scripts);
  const further = calls.filter((one) => isFurtherSuite(one.name) && !reached.includes(one.name));
  const own = new Set(further.flatMap((one) => (one.job === call.job ? one.name : [])));
  const others = further.filter((one) => !own.has(one.name));
  const suites = [name, ...own];
  return {
    test: inTurn(
      builds && runScript(manager, "build"),
      ...suites.map((suite) => withVariables(call.env, runScript(manager, suite))),
    ),
    scripts: builds ? ["build", ...suites] : suites,
    job: call.job,
    notes: noteOnOthers(others.map((one) => runScript(manager, one.name))),
  };
}

/** By its name, a script with tests of its own, such as `test:integration`. */
function isFurtherSuite(name: string): boolean {
  const isOther = [SUITE_NAME, CHECK_NAME, NOT_FOR_TESTS].some((pattern) => pattern.test(name));
  return /^tests?[:_-]/.test(name) && (!isOther || name.endsWith("unit"));
}

/** `test`, or the nearest thing to it that ends by itself. */
function ownScript(owner: Package, manager: PackageManager): Tests | undefined {
  const name = ["test", ...STAND_INS].find((one) => canRun(one, owner));
  const test = name ? runIn(manager, owner, name) : mendedTest(owner, manager);
  if (test === undefined) return undefined;
  const obstacle = obstacleIn("test", owner);
  return {
    test,
    scripts: [name ?? "test"],
    notes: obstacle ? [`The \`test\` script ${obstacle}, so the tests are run another way.`] : [],
  };
}

/** What the `test` script runs, without its watching, and without an upload of coverage. */
function mendedTest(owner: Package, manager: PackageManager): string | undefined {
  const mended = withoutWatching(owner.scripts.get("test") ?? "").replace(UPLOAD, "");
  const scripts = new Map(owner.scripts).set("test", mended).set("posttest", "");
  const test = canRun("test", { ...owner, scripts }) ? asScript(manager, owner, mended) : undefined;
  return test && inTurn(canRun("pretest", owner) && runIn(manager, owner, "pretest"), test);
}

function ofMembers(root: Package, manager: PackageManager): Tests | undefined {
  const members = root.members.filter(({ scripts }) => scripts.has("test"));
  const plain = members.filter((member) => canRun("test", member));
  const others = members.filter((member) => !plain.includes(member));
  const apart = others.map((member) => ownScript(member, manager)?.test);
  if (plain.length === 0 && !apart.some(Boolean)) return undefined;
  const notes = others.flatMap((member, at) => {
    const obstacle = obstacleIn("test", member);
    const fate = apart[at] ? "is tested another way" : "is not tested";
    return obstacle ? `${member.folder} ${fate}: its \`test\` script ${obstacle}.` : [];
  });
  // Members mostly import what the others build.
  const builds = canRun("build", root);
  return {
    test: inTurn(
      builds && runScript(manager, "build"),
      plain.length > 0 && testMembers(manager, plain, others),
      ...apart,
    ),
    scripts: builds ? ["build"] : [],
    notes,
  };
}

/** The runner that CI calls by itself, if it does. */
function withoutScript(root: Package, manager: PackageManager, jobs: CiJob[]): Tests {
  const [seen] = sightings(jobs, RUNNER);
  const [, installed, builtIn] = RUNNER.exec(seen?.words.join(" ") ?? "") ?? [];
  const obstacle = obstacleIn("test", root);
  return {
    test: installed ? `${EXEC[manager]} ${installed}` : builtIn,
    scripts: [],
    job: seen?.job,
    notes: obstacle ? [`The \`test\` script is not used: it ${obstacle}.`] : [],
  };
}
