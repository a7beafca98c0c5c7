import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { Project } from "../support/project.ts";

// Real goals through the built command, whose agent is a shell script that costs next to nothing.

export const TEST = "sh test.sh";

/** Node cannot ask the system what a command and all its descendants have used. */
const METER = `
import json, resource, subprocess, sys
code = subprocess.call(sys.argv[2:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
usage = {"cpuSeconds": used.ru_utime + used.ru_stime, "peakMb": used.ru_maxrss * 1024 / 1e6}
with open(sys.argv[1], "w") as file: json.dump(usage, file)
sys.exit(code)`;

export const labelsOf = (count) => Array.from({ length: count }, (_, at) => `part-${at}`);

export function projectOf(fileCount) {
  const files = Array.from({ length: fileCount }, (_, at) => [
    `src/module-${at % 50}/file-${at}.js`,
    Array.from({ length: 60 }, (_, line) => `export const value${line} = ${at * line};\n`).join(""),
  ]);
  const project = new Project(Object.fromEntries(files), { commit: false });
  project.git("config", "gc.auto", "0");
  project.commit();
  project.git("gc", "--quiet");
  return project;
}

const agentWith = (plan, write) => `
field() { grep -oE "\\"$1\\": *\\"($2)\\"" "$DOWNBEAT_BRIEF" | head -1 | cut -d'"' -f4; }
case $(field kind 'plan|work|judge|integrate') in
  plan) echo '${JSON.stringify(plan)}' ;;
  work) ${write} > "src/$(field label 'part-[0-9]+').txt"; echo '{"summary":"Done"}' ;;
  judge) echo '{"pass":true,"score":1,"summary":"Fine","issues":[]}' ;;
  integrate) echo '{"decision":"accept","summary":"Fine"}' ;;
esac > "$DOWNBEAT_RESULT"`;

/** Each task adds one file, with the output of the command `write`. */
export async function runGoal(project, labels, { write = "echo done" } = {}) {
  const tasks = labels.map((label) => ({ label, intent: label, criteria: [], dependsOn: [] }));
  writeFileSync(project.outside("agent.sh"), agentWith({ tasks, scenarios: [] }, write));
  const engine = { command: ["sh", project.outside("agent.sh")] };
  await project.init({ engine, testCommand: TEST, sandbox: { backend: "bwrap" } });

  project.enter = () => ["python3", "-c", METER, project.outside("usage.json")];
  const startedAt = performance.now();
  const run = await project.cli("run", "Add the parts", "--json");
  const seconds = (performance.now() - startedAt) / 1000;
  assert.equal(run.code, 0, run.stderr);
  assertLanded(project, run.json.ref, labels);
  return { seconds, ...JSON.parse(readFileSync(project.outside("usage.json"), "utf8")) };
}

export function assertLanded(project, ref, labels) {
  const files = project.git("diff", "--name-only", "trunk", ref).split("\n");
  assert.deepEqual(files, labels.map((label) => `src/${label}.txt`).sort());
}
