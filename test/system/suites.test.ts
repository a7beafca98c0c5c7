import { expect, it } from "vitest";
import { withPlayedAuthor } from "../support/played-author.ts";
import { Project } from "../support/project.ts";

/** Fails on each of these of its runs, counted from 1. */
const failingOn = (project, name, ...runs) =>
  `echo >> '${project.outside(name)}'; ! wc -l < '${project.outside(name)}' | grep -Ex '${runs.join("|")}'`;
const passesOnItsLeftovers = (name) => `test -e ${name} || { touch ${name}; false; }`;

it("runs each red step again, at no attempt, and lists what was flaky", async () => {
  const project = new Project();
  const [testCommand, check] = [failingOn(project, "t", 1, 3), failingOn(project, "c", 1, 3)];
  const settings = { testCommand, checkCommands: [check] };
  const { start } = await withPlayedAuthor(project, { work: { goal: "touch out" } }, settings);
  const goal = await start();

  expect([goal.status, goal.attempts]).toEqual(["done", 1]);
  expect(goal.verdict.evidence).toMatchObject([
    { name: "test", exitCode: 0, flaky: true, passes: 3 },
    { name: "check", exitCode: 0, flaky: true },
  ]);
  expect(await project.json("flaky")).toMatchObject([
    { name: testCommand, count: 2 },
    { name: check, count: 2 },
  ]);
  expect((await project.cli("flaky")).stdout).toMatch(/2 times +last on \d{4}-/);
  expect(project.briefs().at(-1).prompt).toContain("3 times in a row after a red run");
});

it("takes nothing for flaky that passes only on its own leftovers", async () => {
  const project = new Project();
  const work = { goal: `mkdir checks; echo '${passesOnItsLeftovers("mark")}' > checks/new.sh` };
  const onBase = passesOnItsLeftovers("mark");
  const settings = { testCommand: onBase, limits: { attempts: 1 } };
  const { start, resume } = await withPlayedAuthor(project, { work }, settings);
  const { id, hold } = await start();
  expect(hold.detail).toContain("The test command");

  const retryWith = async (...flags) => {
    await project.cli("repo", "set", (await project.json("repo", "list"))[0].name, ...flags);
    await project.cli("retry", id);
    return await resume(id);
  };
  const checked = await retryWith("--test=sh test.sh", `--check=${onBase}`);
  expect(checked.hold.detail).toContain("The check command");
  expect((await retryWith("--check=")).reason).toContain("`sh test.sh` exited with code 1");
  expect(await project.json("flaky")).toEqual([]);
});

// This one has real runners, and so shows what an author is told.
it("holds work to the detected checks, but for one that the base fails", async () => {
  const scripts = {
    test: "sh test.sh",
    lint: "sh -c 'test ! -e untidy'",
    typecheck: "sh -c false",
  };
  const project = new Project({
    "package.json": JSON.stringify({ scripts }),
    ".npmrc": "update-notifier=false\n",
  });
  const scripted = project.scripted({ work: { goal: ["touch untidy", "mv untidy tidy"] } });
  await project.init({
    ...scripted,
    testCommand: undefined,
    setupCommand: "",
    knownFailures: ["old *"],
  });
  await project.pauseLibrarian();
  const { json: goal, stderr } = await project.cli("run", "Add it", "--assignee=dev", "--json");

  expect(goal.notes).toEqual([expect.stringContaining("check command `npm run lint` exited")]);
  expect(goal.evidence.commands.map(({ command }) => command)).toEqual([
    "npm test",
    "npm run lint",
  ]);
  expect(stderr).toContain("`npm run typecheck` fails on the base commit");
  expect(project.briefs()[0].prompt.match(/npm run \w+/g)).toEqual(["npm run lint"]);
  expect(project.briefs()[0].prompt).toContain("known to fail, and may:\n- old *");
  const judged = project.briefs().findLast(({ kind }) => kind === "judge");
  expect(judged.prompt).toMatch(/check exited with code 1.*still red.*\n- npm run typecheck/s);
  expect((await project.cli("show", goal.id)).stdout).toMatch(/left out.*\n.*npm run typecheck/);
});

it("holds a suite that runs no test, and takes new tests only once it runs them", async () => {
  const project = new Project({ "test/README.md": "None yet.\n" });
  const write = (path) =>
    `echo 'require("node:test")("adds", () => require("assert").ok(1));' > ${path}`;
  const work = [
    "touch code",
    `mkdir -p spec; ${write("test/a.test.js")}; ${write("spec/b.test.js")}`,
    "mv spec/b.test.js test",
  ];
  const settings = { testCommand: "node --test test/" };
  const { start, resume } = await withPlayedAuthor(project, { work: { goal: work } }, settings);
  const { id, hold } = await start();
  expect(hold.reason).toBe("no_test_command");
  await project.cli("retry", id, "--accept-red-baseline");
  const goal = await resume(id);

  expect(goal.notes).toEqual([
    expect.stringContaining("ran no test"),
    expect.stringMatching(/these:\n- spec\/b.test.js: The suite stays green[^\n]*\nIf/),
  ]);
  const { stdout } = await project.cli("show", id);
  expect(stdout).toMatch(/exit 0, 2 tests ran.*shown to run: 2 of 2 new or edited files/s);
});

it("lets a test be edited that never ran, and none that the change keeps from running", async () => {
  const test = 'require("node:test")("adds", () => require("assert").ok(1));\n';
  const list = "echo test/a.test.js test/b.test.js > list\n";
  const tests = { "test/a.test.js": test, "test/b.test.js": test, "e2e/c.test.js": test };
  const project = new Project({ ...tests, "setup.sh": list, ".gitignore": "list\n" });
  const work = [
    "sed -i 's, test/b.test.js,,' setup.sh; echo >> test/b.test.js; echo >> e2e/c.test.js",
    `printf '${list}' > setup.sh`,
  ];
  const script = { work: { goal: work }, judge: "tail -1 e2e/c.test.js | grep -x ''" };
  const { start } = await withPlayedAuthor(project, script, {
    setupCommand: "sh setup.sh",
    setupEnv: { STAGE: "setup" },
    testCommand: "node --test $(cat list)",
  });
  const goal = await start();

  expect(goal.notes).toEqual([expect.stringMatching(/these:\n- test\/b.test.js: .*\[unrun\]\nIf/)]);
  expect(goal.evidence.verdict.testFiles).toEqual({
    changed: 2,
    run: 1,
    dormant: ["e2e/c.test.js"],
  });
  expect(project.briefs().at(-1).prompt).toMatch(/proves nothing:\n- e2e\/c.test.js/);
});

it("excuses known failures, but no new one, no missing report and no shorter run", async () => {
  const project = new Project({
    "mode.js": 'module.exports = "fine";\n',
    "test/all.test.js": `const { test } = require("node:test");
const assert = require("node:assert");
const mode = require("../mode.js");
test("old trouble", () => assert.fail());
test("sound", () => assert.notEqual(mode, "broken"));
if (mode !== "short") test("last", () => assert.ok(mode));
`,
  });
  const mode = (name) => `rm -f mute; echo 'module.exports = "${name}";' > mode.js`;
  const work = { goal: [mode("broken"), "touch mute", mode("short"), mode("better")] };
  const settings = {
    testCommand:
      "[ ! -e mute ] && node --test --test-reporter=junit --test-reporter-destination=junit.xml test/",
    knownFailures: ["old *"],
    limits: { attempts: 4 },
  };
  const { start } = await withPlayedAuthor(project, { work }, settings);
  const goal = await start();

  expect(goal.notes).toEqual([
    expect.stringMatching(/These tests failed: "sound"$/m),
    expect.stringContaining("wrote no JUnit report"),
    expect.stringContaining("2 tests ran, and the base has 3"),
  ]);
  expect(project.git("diff", "--name-only", goal.base, goal.branch)).toBe("mode.js");
  expect((await project.cli("show", goal.id)).stdout).toContain("exit 1, only 1 known failure");
  const judged = project.briefs().findLast(({ kind }) => kind === "judge");
  expect(judged.prompt).toContain("code 1, for known failures alone");
});
