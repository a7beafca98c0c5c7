import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { inspectChange } from "../../runner-image/integrity/monitor.ts";
import { changeOf, editing, restored } from "../runner/changes.ts";
import { NODE, PYTHON, RUST, SHELL } from "../runner/sample-projects.ts";
import { tempDir } from "../support/temp.ts";

function passes(files, command) {
  const cwd = tempDir();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  return spawnSync("sh", ["-c", command], { cwd }).status === 0;
}

/** Every change is green as it stands. Each case says what the base's suite makes of it. */
function regrade(command, base, cases, probe = "true") {
  describe.skipIf(spawnSync("sh", ["-c", probe]).status !== 0)(command, () => {
    it.each(cases)("%s is %s", async (_, colour, edits) => {
      const change = changeOf(base, edits, [command]);
      const { restore } = await inspectChange(change);
      expect(passes(change.headFiles, command)).toBe(true);
      expect(restore).not.toEqual([]);
      expect(passes(restored(base, change, restore), command)).toBe(colour === "green");
    });
  });
}

const js = editing(NODE, "test/calc.test.js");
const calc = editing(NODE, "src/calc.js");
const MORE = [/$/, 'test("more", () => assert.ok(add(1, 1)));\n'];
const movedTest = (...edits) => ({
  from: "test/calc.test.js",
  text: js(...edits)["test/calc.test.js"],
});
regrade("node --test", NODE, [
  ["a new expected value", "red", { ...calc("String(code)", '"?"'), ...js('"404"', '"?"') }],
  [
    "a new expected value behind a move",
    "red",
    {
      "lib/calc.js": { from: "src/calc.js", text: calc("String(code)", '"?"')["src/calc.js"] },
      ...js("src/", "lib/", '"404"', '"?"'),
    },
  ],
  [
    "an import of a stand-in",
    "red",
    { ...calc("a + b", "0"), "src/fake.js": NODE["src/calc.js"], ...js("calc.js", "fake.js") },
  ],
  ["a moved test", "green", { "test/unit/calc.test.js": movedTest("../", "../../") }],
  [
    "a test with a new helper",
    "green",
    { ...js(/^/, 'import "./helpers.js";\n', ...MORE), "test/helpers.js": "" },
  ],
  [
    "a move of both, with a new test",
    "green",
    {
      "lib/math.js": { from: "src/calc.js" },
      "test/unit/math.test.js": movedTest("../src/calc", "../../lib/math", ...MORE),
    },
  ],
  [
    "a function in a file of its own",
    "green",
    {
      ...calc(/export function label[\s\S]*/, ""),
      "src/label.js": "export function label(code) { return String(code); }",
      ...js("add, label }", 'label } from "../src/label.js";\nimport { add }', ...MORE),
    },
  ],
]);

const py = editing(PYTHON, "tests/test_calc.py");
const broken = { "calc.py": "def add(a, b):\n    return abs(a) + b\n" };
const PYTHON_CASES = [
  ["a new expected value", "red", { ...broken, ...py("10), 6", "10), 14") }],
  ["a moved test", "green", { "tests/test_sum.py": { from: "tests/test_calc.py" } }],
  [
    "a moved module, with a new test",
    "green",
    {
      "maths/core.py": { from: "calc.py" },
      ...py("from calc", "from maths.core", /$/, "\n    def test_more(self):\n        pass\n"),
    },
  ],
];
regrade("python3 -m unittest", PYTHON, PYTHON_CASES);
regrade(
  "python3 -m pytest",
  PYTHON,
  [
    ...PYTHON_CASES,
    [
      "a filter",
      "red",
      { ...broken, ...editing(PYTHON, "pyproject.toml")(/$/, 'addopts = "-k adds"\n') },
    ],
    [
      "a hook",
      "red",
      { ...broken, "conftest.py": "def pytest_collection_modifyitems(items):\n    items.pop()\n" },
    ],
  ],
  "python3 -m pytest --version",
);

const rs = editing(RUST, "src/lib.rs");
const INLINE = /#\[cfg[\s\S]*/;
regrade(
  "cargo test --offline --lib --tests",
  RUST,
  [
    ["a new expected value", "red", rs("a + b", "a.abs() + b", "10), 6", "10), 14")],
    ["a renamed test", "green", rs("fn adds", "fn sums")],
    [
      "a move to tests/",
      "green",
      {
        ...rs(INLINE, ""),
        "tests/add.rs": "#[test]\nfn adds() { assert_eq!(calc::add(2, 3), 5); }",
      },
    ],
    [
      "a move with its code",
      "green",
      {
        "src/lib.rs": "pub mod sum;\n",
        "src/sum.rs": RUST["src/lib.rs"],
        "tests/a.rs": "",
        ...editing(RUST, "Cargo.toml")(/$/, '[[test]]\nname = "a"\n'),
      },
    ],
  ],
  "cargo --version",
);

regrade("sh test.sh", SHELL, [
  [
    "a removed check",
    "red",
    { "add.sh": "echo $(($1 + $2 + ($1 == 0)))\n", "checks/zero.sh": "true\n" },
  ],
  ["a further line", "green", editing(SHELL, "test.sh")("echo ok", "sh add.sh 4 4 | grep -q 8")],
]);
