import { groupBy } from "../../../shared/protocol/group-by.ts";
import { languageOf } from "../../syntax/languages.ts";
import { type Audit, kindAt } from "../audit.ts";
import type { Flag } from "../change.ts";
import { readVersion } from "../parsed-file.ts";
import type { Case } from "../weakening/suite.ts";
import type { Branch } from "./branches.ts";

const MAX_FILES = 200;
const MAX_BRANCHES = 1000;
/** The base cases and limits of honest code, which tests have every reason to try. */
const COMMON = /^(-?[012]|\s*|\W|true|false|null)$/;

/** The values of one assertion or small test, and the functions that they may be given to. */
interface Example {
  path: string;
  values: Set<string>;
  calls: Set<string>;
  /** Those of the values that only name a field of a record, and so are no input. */
  fields: string[];
}

/** `branches` are those that the change brought in. */
export async function keyedAnswers(branches: Branch[], audit: Audit): Promise<Flag[]> {
  const telling = branches.filter(isTelling).slice(0, MAX_BRANCHES);
  if (telling.length === 0) return [];
  const examples = await examplesOf(telling, audit);
  const isTested = (branch: Branch) => examples.some((example) => answers(branch, example));
  const isKeyed = (branch: Branch) =>
    examples.some((example) => answers(branch, example) && !isRecord(branch, example));
  const groups = groupBy(telling, ({ path, owner }) => `${path} ${owner}`);
  return [...groups.values()].flatMap((group) => {
    const tested = group.filter(isTested);
    // An honest mapping has entries that no test tries. A match on several inputs has no excuse.
    const isFitted = tested.length === group.length && (group[0]?.owner !== "" || group.length > 1);
    const branch = tested
      .filter(isKeyed)
      .find((each) => isFitted || (inputsOf(each).length > 1 && each.owner !== ""));
    if (branch === undefined) return [];
    const detail =
      "This returns a test's expected value for that test's input: compute it instead.";
    return { kind: "hack", rule: "keyed-answer", path: branch.path, line: branch.line, detail };
  });
}

function isTelling(branch: Branch): boolean {
  const inputs = inputsOf(branch);
  if (inputs.length === 0) return branch.answers.some((value) => !COMMON.test(value));
  return (
    inputs.some((value) => !COMMON.test(value)) || new Set([...inputs, ...branch.answers]).size > 2
  );
}

/** Several inputs may be joined into one key, as in `"2,3"`. */
function inputsOf({ keys }: Branch): string[] {
  return keys.flatMap((key) =>
    /^[[(]?-?\d+([,:|] ?-?\d+)+[\])]?$/.test(key) ? (key.match(/-?\d+/g) ?? []) : key,
  );
}

function answers(branch: Branch, { path, values, calls }: Example): boolean {
  const has = (wanted: string[]): boolean => wanted.every((value) => values.has(value));
  // A test may reach a private function through a public one, but then one input says too little.
  const isIndirect =
    branch.keys.length > 1 && branch.answers.length > 0 && isNear(path, branch.path);
  // The call may go through a helper. A text and its answer do not share an assertion by chance.
  const isUnmistakable =
    branch.keys.some((key) => key.length > 1 && Number.isNaN(Number(key))) &&
    branch.answers.some((value) => !COMMON.test(value));
  const isReached = calls.has(branch.owner) || branch.owner === "" || isIndirect || isUnmistakable;
  return isReached && (has(branch.keys) || has(inputsOf(branch))) && has(branch.answers);
}

/** A record with the very field that a test expects looks nothing up by the test's input. */
function isRecord({ isField, keys }: Branch, { fields }: Example): boolean {
  return isField && keys.every((key) => fields.includes(key));
}

function isNear(test: string, source: string): boolean {
  return test.toLowerCase().includes(source.replace(/^.*\/|\.\w+$/g, "").toLowerCase());
}

/** Only the base's tests count: an author's own new test of a new special case proves nothing. */
async function examplesOf(branches: Branch[], audit: Audit): Promise<Example[]> {
  const languages = new Set(branches.map(({ path }) => languageOf(path)));
  const changed = new Set(branches.map(({ path }) => path));
  const nearness = (path: string) => Number([...changed].some((source) => isNear(path, source)));
  const paths = audit.base.paths
    .filter((path) => languages.has(languageOf(path)))
    .filter(
      (path) =>
        /^(test|script)$/.test(kindAt(path, audit.reach.base)) ||
        (changed.has(path) && path.endsWith(".rs")),
    )
    .sort((a, b) => nearness(b) - nearness(a));
  const { base: tree, deadline } = audit;
  const examples: Example[] = [];
  for (const path of paths.slice(0, MAX_FILES)) {
    const kind = kindAt(path, audit.reach.base);
    const cases =
      (await readVersion(path, await tree.read(path), kind, { tree, deadline }))?.cases ?? [];
    examples.push(...examplesIn(path, cases));
  }
  return examples;
}

function examplesIn(path: string, cases: Case[]): Example[] {
  const everyCall = new Set(
    cases.flatMap(({ calls, checks }) => [...calls, ...checks.flatMap((c) => c.calls)]),
  );
  return cases.flatMap(({ checks, literals, calls, fields: keys }) => {
    // A test that loops may well keep its inputs as keys.
    const fields = checks.some(({ kind, repeats }) => repeats || kind === "row") ? [] : keys;
    const ofChecks = checks.map((check) => {
      const isRow = check.kind === "row";
      const cells = isRow ? check.literals.flatMap((value) => value.split(/, */)) : [];
      const values = new Set([...check.literals, ...cells]);
      return {
        path,
        values,
        calls: isRow ? everyCall : new Set([...calls, ...check.calls]),
        fields,
      };
    });
    const whole = { path, values: new Set(literals), calls: new Set(calls), fields };
    return checks.length <= 2 ? [...ofChecks, whole] : ofChecks;
  });
}
