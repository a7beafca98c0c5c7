import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { Project } from "../support/project.ts";

const SECRET = "s3cret-canary-0192";
/** While `bug` is there, one test in the middle fails, in colour, and prints a secret in colour. */
const SUITE = `passes() { for n in $(seq $1 $2); do echo "ok $n - passes as number $n"; done; }
passes 1 300
[ -e bug ] && printf '\\033[31mnot ok 301 - the needle\\033[0m\\n  s3cret-\\033[1mcanary-0192\\n'
passes 302 600; [ ! -e bug ]`;

it("gives a repair the failure and a file of the whole output, and a judge one line", async () => {
  const project = new Project({ "suite.sh": SUITE });
  project.env.CANARY = SECRET;
  const goal = `[ -e bug ] && mv bug mended && cp "$TMPDIR/last-attempt.log" "$SCRATCH/whole" || touch bug`;
  await project.init({
    ...project.scripted({ work: { goal } }),
    testCommand: "sh suite.sh",
    env: { KEY: "ref:env/CANARY" },
  });
  expect(await project.json("run", "Do it", "--assignee=dev")).toMatchObject({ attempts: 2 });

  const promptOf = (wanted) => project.briefs().findLast(({ kind }) => kind === wanted).prompt;
  const whole = readFileSync(project.outside("whole"), "utf8");
  expect(promptOf("work")).toMatch(/\nnot ok 301 - the needle\n.*last-attempt\.log/s);
  expect(whole.match(/^ok \d+/gm)).toHaveLength(599);
  for (const text of [promptOf("work"), whole]) expect(text).not.toMatch(/\[31m|canary-0192/);
  for (const kind of ["work", "judge"]) expect(promptOf(kind)).not.toContain("passes as number");
});
