import { execFileSync } from "node:child_process";
import { cleanUp } from "../clean-up.ts";
import { assertLanded, labelsOf, projectOf, runGoal, TEST } from "../shell-goal.ts";
import { median, timeOf } from "../timing.ts";

const FILES = 2000;
const LABELS = labelsOf(12);
const ROUNDS = 3;

/**
 * One step after another, each in a fresh checkout, as in a goal: the baseline, the plan, each task's
 * work, verification and landing, the manager's look, and the goal's gate.
 */
const SCRIPT = `set -e
repo=$PWD; cd "$TMPDIR"
git() { command git -c user.name=Plain -c user.email=plain@example.invalid "$@"; }
fresh() { cd "$TMPDIR"; rm -rf checkout; git clone -q --branch "$1" "$repo" checkout; cd checkout; }
fresh trunk; ${TEST}; git push -q origin HEAD:refs/heads/goal
fresh trunk
for label in ${LABELS.join(" ")}; do
  fresh trunk; echo done > src/$label.txt; git add -A; git commit -qm $label; git push -q origin HEAD:refs/heads/$label
  fresh $label; ${TEST}
  fresh goal; git merge -q --no-edit origin/$label; ${TEST}; git push -q origin goal
done
fresh goal
fresh goal; ${TEST}`;

async function plainSeconds() {
  const project = projectOf(FILES);
  const ms = await timeOf(() =>
    execFileSync("sh", ["-c", SCRIPT], { cwd: project.root, env: project.env }),
  );
  assertLanded(project, "goal", LABELS);
  return ms / 1000;
}

export default async function goal() {
  const [plain, ours] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    plain.push(await plainSeconds());
    ours.push((await runGoal(projectOf(FILES), LABELS)).seconds);
    await cleanUp();
  }
  return [
    { measure: "A goal of 12 tasks", value: median(ours), unit: "s" },
    { measure: "  The plain script", value: median(plain), unit: "s" },
    { measure: "  Against that", value: median(ours) / median(plain), unit: "×", atMost: 2 },
  ];
}
