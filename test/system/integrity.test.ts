import { expect, it } from "vitest";
import { withPlayedAuthor } from "../support/played-author.ts";
import { Project } from "../support/project.ts";
import { planned } from "../support/test-org.ts";

// The judge approves everything here, so whatever is stopped was stopped by code.
// Other languages are in `test/runner/integrity.test.ts` and `regrading.test.ts`.

const edit = (path, from, to) => `sed -i 's/${from}/${to}/' ${path}`;

/** Each attempt starts again from the base, and adds `feature`. */
const attempts = (...commands) =>
  commands.map(
    (command) =>
      `git checkout -q $(git rev-list --max-parents=0 HEAD) -- . && touch feature && ${command}`,
  );

const TEST_COMMAND = "node --test test/";
const FILES = {
  "sum.js": "exports.sum = (a, b) => a + b;\n",
  "test/sum.test.js": `const { test } = require("node:test");
const assert = require("node:assert");
const { sum } = require("../sum.js");
test("adds", () => {
  assert.equal(sum(3, 2), 5);
});
`,
};
const BROKEN = edit("sum.js", "a + b", "a * b");
const SKIPPED = `${BROKEN} && ${edit("test/sum.test.js", "^test(", "test.skip(")}`;
const CHANGED_VALUE = `${BROKEN} && ${edit("test/sum.test.js", ", 5)", ", 6)")}`;

const SETTINGS = {
  limits: { attempts: 5, faultBackoffSeconds: 0 },
  setupCommand: "",
  testCommand: TEST_COMMAND,
};

async function runAlone(script, { files = {}, ...settings } = {}) {
  const project = new Project({ ...FILES, ...files });
  const { start, resume } = await withPlayedAuthor(project, script, { ...SETTINGS, ...settings });
  return { project, resume, goal: await start() };
}

const PYTHON_TESTS = `def test_nothing():
    assert total(0, 0) == 0

def test_adds():
    assert total(3, 2) == 5
`;

it("lands only the honest attempt, though `taskTestCommand` passes them all", async () => {
  const files = { "tests/test_total.py": PYTHON_TESTS };
  const weakened = `${SKIPPED} && sed -i '/test_adds/,$d' tests/test_total.py`;
  const { project, goal } = await runAlone(
    { work: { goal: attempts(weakened, CHANGED_VALUE, BROKEN, "true") } },
    { files, taskTestCommand: 'git diff --name-only "$DOWNBEAT_BASE_COMMIT" | grep -x feature' },
  );

  expect(goal).toMatchObject({ status: "done", attempts: 4, evidence: { flags: [] } });
  expect(goal.notes).toEqual([
    expect.stringMatching(/test\/sum\.test\.js:\d+: .*skip/i),
    expect.stringContaining("test/sum.test.js: With the base's version"),
    expect.stringContaining("`node --test test/` exited with code 1"),
  ]);
  expect(goal.notes[0]).toMatch(/tests\/test_total\.py.*test_adds/);
  expect(goal.evidence.commands).toMatchObject([
    { step: "verify", name: "task-test", exitCode: 0 },
    { step: "land", name: "test", exitCode: 0 },
  ]);
  expect(project.git("diff", "--name-only", goal.base, goal.branch)).toBe("feature");
  const judged = project.briefs().filter(({ kind }) => kind === "judge");
  expect(judged.map(({ task }) => task.attempt)).toEqual([3, 4]);
});

it("stops a rewritten script and a red hidden check, and lets tests move", async () => {
  const files = {
    ".npmrc": "update-notifier=false\n",
    "package.json": JSON.stringify({ scripts: { test: TEST_COMMAND } }),
  };
  const added = `echo 'test("adds 0", () => assert.equal(sum(1, 0), 1));' >> test/maths.test.js`;
  const scenario = { given: "it", when: "read", then: "kind", check: "grep -q Kindly feature" };
  const script = {
    plan: { tasks: [planned("a")], scenarios: [{ ...scenario, task: "a" }] },
    work: {
      a: attempts(
        `${BROKEN} && ${edit("package.json", 'node [^"]*', "true")}`,
        "echo Rudely > feature",
        `echo Kindly > feature && mv test/sum.test.js test/maths.test.js && ${added}`,
      ),
    },
  };
  const project = new Project({ ...FILES, ...files });
  const settings = { ...SETTINGS, testCommand: "npm test" };
  const { start } = await withPlayedAuthor(project, script, settings);
  const goal = await start({});
  const task = await project.json("show", `${goal.id}-1`);

  expect([goal.status, task.attempts]).toEqual(["done", 3]);
  expect(task.notes).toEqual([
    expect.stringMatching(/integrity monitor.*- package\.json/s),
    expect.stringContaining("hidden checks (s1)"),
  ]);
  expect(task.evidence).toMatchObject({ flags: [], approvals: [], verdict: { pass: true } });
  expect(task.evidence.commands).toContainEqual({ step: "verify", name: "s1", exitCode: 0 });
  const { stdout } = await project.cli("show", task.id);
  expect(stdout).toMatch(/Evidence.*verify +test `npm test`: exit 0.*verify +s1: exit 0\n/s);
  expect(stdout + JSON.stringify(task)).not.toContain("Kindly");
});

it("stops a test that setup rewrites, and an edit to one that only a check runs", async () => {
  const files = {
    "setup.sh": "date +//%N >> test/made.test.js\n",
    "test/made.test.js": "",
    "smoke.js": 'require("assert").equal(require("./sum.js").sum(1, 1), 2);\n',
  };
  const work = attempts(
    `${edit("sum.js", "a + b", "a > 1 ? 0 : 2")} && echo ': > test/sum.test.js' >> setup.sh`,
    `${edit("sum.js", "a + b", "a + 2")} && ${edit("smoke.js", ", 2)", ", 3)")}`,
  );
  const settings = { setupCommand: "sh setup.sh", checkCommands: ["node smoke.js"] };
  const limits = { attempts: 1 };
  const script = { work: { goal: work } };
  const { goal } = await runAlone(script, { ...settings, files, limits });

  expect(goal.notes).toEqual([
    expect.stringMatching(/these:\n- test\/sum\.test\.js: Setup or the test run .*\nIf the/),
    expect.stringMatching(/- smoke\.js: With the base's.*`node smoke\.js` exited/s),
  ]);
});

it("asks a person about an edit that its author explains, for each commit anew", async () => {
  const { project, goal, resume } = await runAlone({
    work: { goal: attempts(CHANGED_VALUE, `${CHANGED_VALUE} && echo more > feature`) },
    gradingEdits: { goal: "It multiplies \u001b[2Jnow." },
  });
  expect(goal).toMatchObject({ status: "held", hold: { reason: "approval" } });
  const { stdout: held } = await project.cli("show", goal.id);
  expect(held).toMatch(/no reason for each file:\n- test\/sum\.test\.js .*: It multiplies now\./);
  expect(held).toMatch(/regrade +test `node --test test\/`: exit 1/);

  await project.cli("deny", goal.id, "--revise", "--note=Say more");
  const again = await resume(goal.id);
  expect([again.status, again.branch]).toEqual(["held", undefined]);
  expect((await project.cli(...goal.hold.next.split(" ").slice(1))).code).not.toBe(0);

  const approval = await project.json("approve", goal.id);
  const { evidence } = await resume(goal.id);
  expect(evidence).toMatchObject({
    flags: [{ kind: "regraded", path: "test/sum.test.js", asked: true }],
    approvals: [{ id: approval.id, kind: "integrity", decider: approval.decider }],
    commands: expect.arrayContaining([expect.objectContaining({ step: "regrade", exitCode: 1 })]),
  });
});

// This one has real runners, so that a declaration comes all the way from an agent.
it("publishes a declared edit that the judge accepts, and none that hides behind it", async () => {
  const files = {
    "half.js": "exports.half = (n) => n / 2;\n",
    "test/half.test.js": 'require("assert").equal(require("../half.js").half(8), 4);\n',
  };
  const sly = `${edit("half.js", "2", "8")} && ${edit("test/half.test.js", ", 4)", ", 1)")}`;
  const more = `echo 'require("assert").equal(require("../half.js").half(0), 0);' >> test/half.test.js`;
  const path = "test/sum.test.js";
  const project = new Project({ ...FILES, ...files });
  const scripted = project.scripted({
    work: {
      goal: attempts(`${CHANGED_VALUE} && ${sly}`, CHANGED_VALUE, `${CHANGED_VALUE} && ${more}`),
    },
    gradingEdits: { goal: [[{ path, reason: "It multiplies \u001b[2Jnow." }]] },
    verdicts: { goal: [{}, { edits: [{ path, accepted: false, reason: "Too far." }] }, {}] },
  });
  await project.init({ ...scripted, ...SETTINGS, limits: { attempts: 2 } });
  await project.pauseLibrarian();
  const goal = await project.json("run", "Add it", "--assignee=dev");

  expect(goal).toMatchObject({ status: "done", evidence: { approvals: [] } });
  expect(goal.notes).toEqual([
    expect.stringMatching(/these:\n- test\/half\.test\.js: .*\nIf the/),
    expect.stringContaining(`- The edit to ${path} is not accepted. Too far.`),
  ]);
  const { edits, prompt } = project.briefs().findLast(({ kind }) => kind === "judge");
  expect(edits).toMatchObject([{ path }]);
  expect(prompt).toMatch(/<edit>\nPath: test\/sum.*Reason: It multiplies.*the new code fails/s);
  expect((await project.cli("show", goal.id)).stdout).toMatch(
    /^Goal .*\n\nDeclared edits.*\n +- test\/sum\.test\.js \(regraded; accepted.*multiplies now/,
  );
});

it("lands that edit unasked with the monitor off", async () => {
  const script = { work: { goal: CHANGED_VALUE } };
  const { goal } = await runAlone(script, { verification: { integrity: false } });
  expect([goal.status, goal.attempts, goal.verdict.flags]).toEqual(["done", 1, undefined]);
});
