import {
  isTable,
  listAt,
  readYaml,
  type Table,
  tableAt,
  textAt,
  textsAt,
  valueAt,
} from "../formats.ts";
import { has, type Tree } from "../tree.ts";
import { type JobScript, NOT_FOR_TESTS, NOT_LINUX } from "./job.ts";

const FILE = ".gitlab-ci.yml";
const MAX_FILES = 20;
/** GitLab's own limit on `extends`. */
const MAX_LEVELS = 11;

export async function gitlabJobs(tree: Tree): Promise<JobScript[]> {
  const pipeline = await readPipeline(tree);
  const { before_script, image, services } = pipeline;
  const defaults = { before_script, image, services, ...tableAt(pipeline, "default") };
  return Object.keys(pipeline).flatMap((name) => {
    const job = { ...defaults, ...inherit(pipeline, name) };
    return name.startsWith(".") || !isTried(job) ? [] : describeJob(pipeline, name, job);
  });
}

/** The pipeline with the committed files that it includes. */
async function readPipeline(tree: Tree): Promise<Table> {
  const files = new Set(has(tree, FILE) ? [FILE] : []);
  let pipeline: Table = {};
  for (const file of files) {
    const part = await readYaml(tree, file);
    pipeline = { ...part, ...pipeline };
    for (const entry of listAt(part, "include")) {
      const path = (textAt(entry) || textAt(entry, "local")).replace(/^\//, "");
      if (has(tree, path) && files.size < MAX_FILES) files.add(path);
    }
  }
  return pipeline;
}

function inherit(pipeline: Table, name: string): Table {
  const names = [name];
  for (const one of names) {
    if (names.length <= MAX_LEVELS) names.push(...textsAt(pipeline, one, "extends").reverse());
  }
  const layers = names.reverse().map((one) => tableAt(pipeline, one));
  const variables = Object.assign({}, ...layers.map((layer) => tableAt(layer, "variables")));
  return Object.assign({}, ...layers, { variables });
}

function isTried(job: Table): boolean {
  const only = [...textsAt(job, "only"), ...textsAt(job, "only", "refs")];
  const rules = listAt(job, "rules");
  const isOccasional = (rule: unknown): boolean =>
    /^(manual|never)$/.test(textAt(rule, "when")) ||
    /^\$CI_COMMIT_TAG\b|== "schedule"/.test(textAt(rule, "if"));
  return !(
    job.script === undefined ||
    job.environment !== undefined ||
    job.allow_failure === true ||
    isOccasional(job) ||
    NOT_FOR_TESTS.test(textAt(job, "stage")) ||
    textsAt(job, "tags").some((tag) => NOT_LINUX.test(tag)) ||
    (only.length > 0 && only.every((ref) => /^(tags|schedules)$/.test(ref))) ||
    (rules.length > 0 && rules.every(isOccasional))
  );
}

function describeJob(pipeline: Table, name: string, job: Table): JobScript {
  const variables = { ...tableAt(pipeline, "variables"), ...tableAt(job, "variables") };
  const env = Object.fromEntries(
    Object.keys(variables).map((key) => [key, textAt(variables, key)]),
  );
  // All the lines run in one shell, so a `cd` lasts.
  const script = linesOf(pipeline, [job.before_script, job.script]).join("\n");
  const imageOf = (value: unknown): string =>
    isTable(value) ? textAt(value, "name") : textAt(value);
  return {
    file: FILE,
    name,
    services: listAt(job, "services").map(imageOf),
    isNightly: /nightly/.test(imageOf(job.image)),
    steps: [{ script, folder: ".", env }],
  };
}

/** Lists nest, and `!reference [.job, script]` is parsed as a list of its keys. */
function linesOf(pipeline: Table, value: unknown, level = 0): string[] {
  if (!Array.isArray(value)) return [textAt(value)];
  if (level > 3) return [];
  const referred =
    level > 0 && value.length > 1 && valueAt(pipeline, ...value.map((key) => textAt(key)));
  return (referred ? listAt(referred) : value).flatMap((one) => linesOf(pipeline, one, level + 1));
}
