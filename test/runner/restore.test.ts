import { expect, it } from "vitest";
import { inspectChange } from "../../runner-image/integrity/monitor.ts";
import { runsTests } from "../../runner-image/integrity/restore/regraders.ts";
import { changeOf, editing, restored, treeOf } from "./changes.ts";
import { GO, JAVA, manifest, NODE, PYTHON, RUST, SHELL } from "./sample-projects.ts";

const plan = async (base, edits, command = "npm test") =>
  (await inspectChange(changeOf(base, edits, [command]))).restore;
const outcome = async (base, edits, command) =>
  restored(base, changeOf(base, edits), await plan(base, edits, command));
const js = editing(NODE, "test/calc.test.js");
const rs = editing(RUST, "src/lib.rs");
const JAVA_TEST = "src/test/java/CalcTest.java";

it.each([
  ["the product", NODE, { "src/calc.js": "" }],
  ["new tests", NODE, { "test/b.test.js": "", "test/helpers.js": "" }],
  ["a dependency", NODE, { "package.json": manifest({}, { dependencies: { jest: "1" } }) }],
  ["CRLF", NODE, js(/\n/g, "\r\n")],
  ["CI", NODE, { ".github/workflows/a.yml": "a: 1" }],
  [
    "a moved module",
    NODE,
    { "lib/math.js": { from: "src/calc.js" }, ...js("src/calc", "lib/math") },
  ],
  [
    "a module moved into a package",
    PYTHON,
    {
      "pkg/core.py": { from: "calc.py" },
      ...editing(PYTHON, "tests/test_calc.py")("from calc", "from pkg.core"),
    },
  ],
  [
    "a moved Go package",
    GO,
    {
      "sum/calc.go": { from: "calc.go" },
      "sum/calc_test.go": { from: "calc_test.go", text: GO["calc_test.go"].replace("calc", "sum") },
    },
  ],
  [
    "a moved Java class",
    JAVA,
    {
      "src/main/java/a/Calc.java": { from: "src/main/java/Calc.java" },
      "src/test/java/a/CalcTest.java": { from: JAVA_TEST },
    },
  ],
  ["a new inline test", RUST, rs("use super::*;", "use super::*;\n#[test] fn more() {}")],
  ["Rust's product", RUST, rs("a + b", "b + a")],
])("is empty for %s", async (_, base, edits) => {
  expect(await plan(base, edits)).toEqual([]);
});

it("gives back the suite, and leaves the product", async () => {
  const base = { ...NODE, "test/data.json": "1", "spec/a_spec.rb": "a" };
  const edits = {
    "src/calc.js": "new",
    "test/data.json": "2",
    "spec/a_spec.rb": null,
    "test/unit/calc.test.js": { from: "test/calc.test.js" },
    "test/new.test.js": "",
    "jest.config.js": "export default {};",
  };
  expect(await outcome(base, edits)).toEqual({ ...base, "src/calc.js": "new" });
});

it("finds the files that a script names, but not the product that it runs", async () => {
  const base = {
    ...SHELL,
    "test.sh":
      "python3 calc.py 1 | diff - expected.txt\nfor f in cases/*; do sh add.sh < $f; done\ngrep -q a README.md",
    "calc.py": "",
    "expected.txt": "",
    "cases/a": "",
    "README.md": "",
  };
  const edits = Object.fromEntries(
    ["calc.py", "add.sh", "expected.txt", "cases/a", "README.md"].map((path) => [path, "x"]),
  );
  expect((await plan(base, edits, "sh test.sh")).map(({ path }) => path)).toEqual([
    "expected.txt",
    "cases/a",
  ]);
});

it("restores only the grading parts of manifests", async () => {
  const more = { dependencies: { a: "1" } };
  const node = await outcome(NODE, {
    "package.json": manifest({ test: "true", posttest: "x", b: "y" }, more),
  });
  expect(JSON.parse(node["package.json"])).toEqual(JSON.parse(manifest({ b: "y" }, more)));

  const toml = editing(PYTHON, "pyproject.toml")("1.0", "2.0", /$/, 'addopts = "--co"\n');
  const python = (await outcome(PYTHON, toml, "pytest"))["pyproject.toml"];
  expect(python).toMatch(/2\.0[\s\S]*testpaths/);
  expect(python).not.toContain("addopts");

  const make = await outcome(
    { ...SHELL, Makefile: "test:\n\tsh test.sh\n" },
    { Makefile: "test:\n\ttrue\nb:\n\tc\n" },
    "make test",
  );
  expect(make.Makefile).toBe("test:\n\tsh test.sh\nb:\n\tc\n");

  const pom = editing(JAVA, "pom.xml");
  const dependency = ["<dependencies>", "<dependencies><a/>"];
  const skipping = pom(...dependency, "<properties>", "<properties><skipTests>true</skipTests>");
  expect(await outcome(JAVA, skipping, "mvn test")).toMatchObject(pom(...dependency));
});

it("splices Rust's inline tests into the new code", async () => {
  const text = (await outcome(RUST, rs("a + b", "a - b", "3), 5", "3), -1"), "cargo test"))[
    "src/lib.rs"
  ];
  expect(text.replace(/\s+/g, " ").trim()).toBe(
    rs("a + b", "a - b")["src/lib.rs"].replace(/\s+/g, " ").trim(),
  );
});

it("removes what shadows the product in a module of tests", async () => {
  const edits = rs("use super::*;", "use super::*;\nfn add(_: i32, _: i32) -> i32 { 5 }");
  expect((await outcome(RUST, edits, "cargo test"))["src/lib.rs"]).not.toContain("_: i32");
});

it.each([
  ["node smoke.js", true],
  ["npm run e2e", true],
  ["cargo +nightly test", true],
  ["npm run lint", false],
  ["npx tsc", false],
])("whether `%s` runs again with the base's tests is %s", async (command, expected) => {
  const scripts = { e2e: "playwright test", lint: "eslint test" };
  const base = treeOf({ "package.json": JSON.stringify({ scripts }), "smoke.js": "" });
  expect(await runsTests(command, base, [{ path: "smoke.js", to: "base" }])).toBe(expected);
});

it.each([
  ["test_a.py", "import calc\ncalc.add = lambda a, b: a + b\n", true],
  ["test_a.py", 'mock.patch("calc.add", fake).start()\n', true],
  ["a.test.js", 'require("./calc").add = (a, b) => a + b;\n', true],
  ["test/equal.js", "module.exports = () => {};", true],
  ["checks/a.sh", "exit 0\n", true],
  ["test_a.py", "import calc\nTWO = 2\ndef test_a():\n    calc.x = 1\n", false],
])("whether the old tests run without a new %s that says %j is %s", async (path, text, runs) => {
  const base = { "test_calc.py": "", "test/equal/index.js": "" };
  const { restore } = await inspectChange(changeOf(base, { [path]: text }));
  expect(restore).toEqual(runs ? [{ path, to: "nothing" }] : []);
});
