import { listAt, readYaml, type Table, tableAt, textAt, textsAt, valueAt } from "../formats.ts";
import type { Tree } from "../tree.ts";
import { type JobScript, NOT_LINUX } from "./job.ts";

const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;
const MAX_WORKFLOWS = 40;
const FOR_A_CHANGE = ["pull_request", "merge_group", "workflow_call"];
/** The conditions that hold for a change on Linux. Of any other, nothing is known. */
const HOLDS =
  /^(success\(\)|always\(\)|!\s*cancelled\(\)|\S+ == '(Linux|ubuntu[\w.-]*)'|\S+ != '(Windows|macOS|(windows|macos)[\w.-]*)')?$/;

export async function githubJobs(tree: Tree): Promise<JobScript[]> {
  const files = tree.paths.filter((path) => WORKFLOW.test(path)).slice(0, MAX_WORKFLOWS);
  const jobs: JobScript[] = [];
  for (const file of files) {
    const workflow = await readYaml(tree, file);
    if (!runsForChanges(workflow)) continue;
    for (const [name, job] of Object.entries(tableAt(workflow, "jobs"))) {
      if (isTried(job)) jobs.push({ file, name, ...describeJob(workflow, tableAt(job)) });
    }
  }
  return jobs;
}

function runsForChanges(workflow: Table): boolean {
  const events = [...textsAt(workflow, "on"), ...Object.keys(tableAt(workflow, "on"))];
  const push = tableAt(workflow, "on", "push");
  const isForTags = "tags" in push && !("branches" in push || "branches-ignore" in push);
  return events.some((event) => FOR_A_CHANGE.includes(event) || (event === "push" && !isForTags));
}

/** A job with an environment deploys to it, and one that may fail decides nothing. */
function isTried(job: unknown): boolean {
  const machines = textsAt(job, "runs-on").flatMap((machine) => {
    const key = /matrix\.([\w-]+)/.exec(machine)?.[1];
    return key === undefined ? machine : matrixValues(job, key);
  });
  const isElsewhere = machines.length > 0 && machines.every((one) => NOT_LINUX.test(one));
  const mayFail = valueAt(job, "continue-on-error") === true;
  return !isElsewhere && !mayFail && valueAt(job, "environment") === undefined;
}

function matrixValues(job: unknown, key: string): string[] {
  const matrix = tableAt(job, "strategy", "matrix");
  const included = listAt(matrix, "include").map((entry) => valueAt(entry, key));
  return [...listAt(matrix, key), ...included].map((value) => textAt(value)).filter(Boolean);
}

function describeJob(workflow: Table, job: Table): Omit<JobScript, "file" | "name"> {
  const all = listAt(job, "steps");
  const steps = all.filter(alwaysRuns).map((step) => {
    const variables = [workflow, job, step].flatMap((one) => Object.entries(tableAt(one, "env")));
    const env = Object.fromEntries(variables.map(([name, value]) => [name, textAt(value)]));
    const places = [step, ...[job, workflow].map((one) => tableAt(one, "defaults", "run"))];
    const folder = places.map((one) => textAt(one, "working-directory")).find(Boolean) ?? ".";
    return { script: fillIn(textAt(step, "run"), env), folder: fillIn(folder, env), env };
  });
  const isNightly = all.some((step) =>
    [textAt(step, "uses"), textAt(step, "with", "toolchain")].some((text) => /nightly/.test(text)),
  );
  return { services: Object.keys(tableAt(job, "services")), isNightly, steps };
}

function alwaysRuns(step: unknown): boolean {
  const condition = textAt(step, "if").replace(/^\s*\$\{\{|\}\}\s*$/g, "");
  const isShell = /^(|bash|sh)(\s|$)/.test(textAt(step, "shell"));
  const decides = valueAt(step, "continue-on-error") !== true;
  return textAt(step, "run") !== "" && isShell && decides && HOLDS.test(condition.trim());
}

/** An expression that varies becomes a variable, which no detected command takes over. */
function fillIn(text: string, env: Record<string, string>): string {
  return text.replace(/\$\{\{(.*?)\}\}/g, (_, expression: string) => {
    const name = /^\s*env\.(\w+)\s*$/.exec(expression)?.[1] ?? "";
    const value = textAt(env, name);
    return value !== "" && !value.includes("${{") ? value : "$UNKNOWN";
  });
}
