import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { isKnownFailure, nameOf, readTestReports } from "../../runner-image/reports/junit.ts";
import { tempDir } from "../support/temp.ts";

function write(files, root = tempDir()) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

const read = (xml) => readTestReports(write({ "out/report.xml": xml }), 0);
const summary = ({ total, failed }) => [total, ...failed.map(nameOf)];

async function run(files, ...args) {
  const root = write(files);
  const since = Date.now();
  spawnSync(process.execPath, args, {
    cwd: root,
    env: { PATH: process.env.PATH, HOME: tempDir() },
  });
  return summary(await readTestReports(root, since));
}

const NODE = ["--test", "--test-reporter=junit", "--test-reporter-destination=junit.xml"];

it("reads what Node writes", async () => {
  const tests = `import { describe, test } from "node:test";
    const fail = () => { throw new Error("\\x1b[31m<&>"); };
    test("passes", () => {}); test('a "b" <é>', fail); test("later", { todo: true }, fail);
    describe("outer", () => describe("inner", () => test("deep", fail)));`;
  expect(await run({ "a.test.mjs": tests, "b.test.mjs": "broken(" }, ...NODE)).toEqual([
    5,
    'a "b" <é>',
    "outer > inner > deep",
    "b.test.mjs",
  ]);
});

it("notices a failure that Node only counts", async () => {
  const tests = `import { test } from "node:test";
    test("parent", async (t) => { await t.test("child", () => {}); throw new Error("late"); });`;
  expect((await run({ "a.test.mjs": tests }, ...NODE)).length).toBeGreaterThan(1);
});

it("reads what Vitest writes", async () => {
  const vitest = fileURLToPath(new URL("../../node_modules/vitest/vitest.mjs", import.meta.url));
  const tests = `test("passes", () => {});
    describe("outer", () => test("twice", () => { expect.soft(1).toBe(2); expect(1).toBe(3); }));`;
  const flags = ["run", "--globals", "--reporter=junit", "--outputFile=out/junit.xml"];
  expect(await run({ "a.test.js": tests }, vitest, ...flags)).toEqual([
    2,
    "a.test.js > outer > twice",
  ]);
});

const PYTEST = `<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests">
  <testsuite name="pytest" errors="1" failures="1" skipped="1" tests="3">
  <testcase classname="tests.test_a.TestA" name="test_p[a.b]"><failure message="assert 0">E</failure></testcase>
  <testcase classname="tests.test_a" name="test_x"><skipped type="pytest.xfail" message="" /></testcase>
  <testcase classname="tests.test_a" name="test_down"><error message="on teardown">E</error></testcase>
  </testsuite></testsuites>`;

it.each([
  [
    "pytest",
    PYTEST,
    [3, "tests.test_a.TestA > test_p[a.b]", "tests.test_a > test_down"],
    ["tests/test_a.py::TestA::test_p[a.b]", "test_p[*]", "tests/test_a.py::*"],
  ],
  [
    "Surefire, with reruns",
    `<testsuite name="com.a.ATest" tests="2" failures="1" errors="0" flakes="1">
      <testcase name="flaky" classname="com.a.ATest"><flakyError message="once"><stackTrace/></flakyError></testcase>
      <testcase name="bad" classname="com.a.ATest"><failure/><rerunFailure/></testcase></testsuite>`,
    [2, "com.a.ATest > bad"],
    ["ATest#bad", "com.a.ATest.bad", "bad"],
  ],
  [
    "Gradle",
    `<testsuite name="a.ATest" tests="1" failures="1"><properties/>
      <testcase name="bad()" classname="a.ATest"><failure message="no">at</failure></testcase>
      <system-out><![CDATA[<testcase name="printed"><failure/></testcase>]]></system-out></testsuite>`,
    [1, "a.ATest > bad()"],
    ["ATest > bad()", "a.ATest.bad"],
  ],
  [
    "gotestsum",
    `<testsuites tests="1" failures="1" errors="0"><testsuite name="a.invalid/b" failures="1">
      <testcase classname="a.invalid/b" name="TestA/sub"><failure message="Failed" type="">=== RUN&#xA;</failure></testcase>
      </testsuite></testsuites>`,
    [1, "a.invalid/b > TestA/sub"],
    ["TestA*", "a.invalid/b.TestA/sub"],
  ],
  [
    "nextest",
    `<testsuites name="nextest-run" tests="2" failures="1" errors="0"><testsuite name="app::it" failures="1">
      <testcase name="tests::bad" classname="app::it"><failure type="test failure"/><rerunFailure/></testcase>
      <testcase name="tests::flaky" classname="app::it"><flakyFailure/></testcase></testsuite></testsuites>`,
    [2, "app::it > tests::bad"],
    ["app::it tests::bad", "tests::bad"],
  ],
  [
    "a suite's own error",
    `<testsuite name="db"><error message="down"/></testsuite>`,
    [0, "db"],
    [],
  ],
  [
    "PowerShell",
    Buffer.from(`\uFEFF<testsuite><testcase name="é"><error/></testcase></testsuite>`, "utf16le"),
    [1, "é"],
    [],
  ],
  [
    "a report with entities",
    `<!DOCTYPE a [<!ENTITY a "expanded">]><testsuite><testcase name="&a;"><error/></testcase></testsuite>`,
    [1, "&a;"],
    [],
  ],
])("reads the shape of %s", async (_, xml, expected, spellings) => {
  const results = await read(xml);
  expect(summary(results)).toEqual(expected);
  const [test] = results.failed;
  for (const pattern of [nameOf(test), ...spellings])
    expect(isKnownFailure(test, ["other", pattern]), pattern).toBe(true);
  expect(isKnownFailure(test, ["", "test_p", "test_p[a-z].b]", "ba", "*x*"])).toBe(false);
});

it("lets no failure disappear, wherever a report is cut or loses its start", async () => {
  const cuts = Array.from(PYTEST, (_, at) => PYTEST.slice(0, at));
  const swallowed = PYTEST.replace(
    '<testcase classname="tests.test_a" name="test_x"',
    "<!-- $&",
  ).replace("</testsuite>", "-->$&");
  const mismatched = `<testsuite><testcase name="a"><system-out></testcase></testsuite>`;
  const root = tempDir();
  for (const xml of [...cuts, PYTEST.slice(150), swallowed, mismatched]) {
    const { failed } = await readTestReports(write({ "report.xml": xml }, root), 0);
    const hasAll = failed.filter((test) => isKnownFailure(test, ["*"])).length === 2;
    expect(hasAll || failed.some((test) => test.isUnreadable), xml).toBe(true);
  }
});

it("reads only reports that the run wrote in the checkout", async () => {
  const root = write({ "stale.xml": PYTEST, "touched.xml": PYTEST, "future.xml": PYTEST });
  utimesSync(join(root, "future.xml"), 4e9, 4e9);
  const since = Date.now();
  await setTimeout(30);
  chmodSync(join(root, "touched.xml"), 0o600);
  const elsewhere = write({ "report.xml": PYTEST });
  symlinkSync(elsewhere, join(root, "folder"));
  symlinkSync(join(elsewhere, "report.xml"), join(root, "link.xml"));
  const skipped = { "node_modules/a.xml": PYTEST, "env/pyvenv.cfg": "", "env/a.xml": PYTEST };
  write({ ...skipped, "coverage.xml": "<coverage><error/></coverage>" }, root);
  expect(await readTestReports(root, since)).toBeUndefined();
  write({ "stale.xml": PYTEST }, root);
  expect((await readTestReports(root, since)).total).toBe(3);
});
