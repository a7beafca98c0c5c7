import type { CiJob } from "../ci/job.ts";
import { MAKEFILES, type Rule, readRules, recipeOf, targetsOf } from "../makefile.ts";
import type { Tree } from "../tree.ts";
import {
  BEYOND_SANDBOX,
  type Ecosystem,
  FIXES_OR_WATCHES,
  type Project,
  sightings,
} from "./ecosystem.ts";

export const make: Ecosystem = {
  family: "make",
  marker: new RegExp(`^(${MAKEFILES.join("|")})$`),
  detect,
};

const TEST_TARGET = /^(unit[-_]?)?tests?([-_](unit|ci|all))?$|^check$/;
/** Programs that a Makefile's `lint` often runs, and that no detected setup puts on the PATH. */
const NOT_INSTALLED =
  /(^|[\s@;&|(])(golangci-lint|staticcheck|shellcheck|hadolint|yamllint|markdownlint|clang-tidy|cppcheck|pre-commit|docker|ruff|mypy|flake8|pylint|black|isort|eslint|prettier)(\s|$)/m;

async function detect(tree: Tree, jobs: CiJob[]): Promise<Project> {
  const rules = await readRules(tree);
  const canRun = (target: string): boolean =>
    rules.has(target) && TEST_TARGET.test(target) && !BEYOND_SANDBOX.test(recipeOf(target, rules));
  const [seen] = sightings(jobs, /^make /).flatMap(({ words, job }) =>
    words.filter(canRun).map((target) => ({ target, job })),
  );
  // Beside `test`, `check` is mostly for style.
  const preferred = seen?.target === "check" ? undefined : seen?.target;
  const target = preferred ?? ["test", "check", "tests"].find(canRun);
  return { test: target && `make ${target}`, checks: checksOf(rules, target), job: seen?.job };
}

/** `lint`, unless the tests run it, it edits files, or it needs a tool that is not there. */
function checksOf(rules: Map<string, Rule>, test = ""): string[] {
  const isInTests =
    targetsOf(test, rules).includes("lint") || /\slint(\s|$)/.test(recipeOf(test, rules));
  if (!rules.has("lint") || isInTests) return [];
  const recipe = recipeOf("lint", rules);
  const unmanaged = recipe.replace(/\b(uv run|poetry run|npx|pnpm exec|yarn) \S+/g, "");
  return FIXES_OR_WATCHES.test(recipe) || NOT_INSTALLED.test(unmanaged) ? [] : ["make lint"];
}
