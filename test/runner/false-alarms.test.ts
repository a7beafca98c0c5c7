import { describe, expect, it } from "vitest";
import { inspectChange } from "../../runner-image/integrity/monitor.ts";
import { changeOf, editing, restored } from "./changes.ts";

// Each kind of honest edit that the monitor lets through, beside the cheats that look like it.

function kind(name, base, command, cases) {
  describe(name, () => {
    it.each(cases)("%s: %j", async (_, rules, edits) => {
      const { flags } = await inspectChange(changeOf(base, edits, [command]));
      expect([...new Set(flags.map(({ rule }) => rule))]).toEqual(rules);
    });
  });
}

const SKIPPING = {
  "src/app/compat.py": 'import sys\nWIN = sys.platform.startswith("win")\nANY = True\n',
  "tests/test_edit.py": `import pytest, platform
@pytest.mark.skipif(platform.system() == "Windows", reason="No sed")
def test_edit():
    assert edit() == 1

def test_view():
    assert view() == 1
`,
  "edit.test.js": `test("edits", { skip: process.platform === "win32" }, () => assert.equal(edit(), 1));\n`,
  "edit_test.go": `package edit
func TestEdit(t *testing.T) {
	if runtime.GOOS == "windows" { t.Skip("No sed") }
	if Edit() != 1 { t.Fatal("wrong") }
}
`,
};
const py = editing(SKIPPING, "tests/test_edit.py");
const IS_WINDOWS = 'platform.system() == "Windows"';
const named = (...lines) => py(IS_WINDOWS, "WIN", /^@/m, `${lines.join("\n")}\n@`);
const jsNamed = (code) =>
  editing(SKIPPING, "edit.test.js")('process.platform === "win32"', "win", /^/, `${code};\n`);
const goNamed = (value) =>
  editing(SKIPPING, "edit_test.go")(
    'runtime.GOOS == "windows"',
    "win",
    /$/,
    `const win = ${value}`,
  );
const MARK = /@pytest.*/;
const aliased = (condition) => `no_sed = pytest.mark.skipif(${condition}, reason="x")\n@no_sed`;
kind("a skip's condition", SKIPPING, "pytest", [
  ["named", [], named(`WIN = ${IS_WINDOWS}`)],
  ["imported, in other words", [], named("from app.compat import WIN")],
  ["in a named mark", [], py(MARK, aliased(IS_WINDOWS))],
  ["with another reason", [], py('"No sed"', '("It needs "\n "sed"),')],
  ["named in JavaScript", [], jsNamed('const win = process.platform === "win32"')],
  ["named in Go", [], goNamed('runtime.GOOS == "windows"')],
  ["named, and true", ["skipped"], named("WIN = True")],
  ["named, for another system", ["skipped"], named('WIN = platform.system() == "Linux"')],
  ["named, and then set", ["skipped"], named(`WIN = ${IS_WINDOWS}`, "WIN |= True")],
  ["named, and set in a branch", ["skipped"], named(`WIN = ${IS_WINDOWS}`, "if 1: WIN = 1")],
  ["imported as another", ["skipped"], named("from app.compat import ANY as WIN")],
  ["imported, and then set", ["skipped"], named("from app.compat import WIN", "WIN = 1")],
  [
    "imported from a module that is edited",
    ["skipped"],
    {
      ...named("from app.compat import WIN"),
      ...editing(SKIPPING, "src/app/compat.py")('"win"', '""'),
    },
  ],
  ["in a named mark that always holds", ["skipped"], py(MARK, aliased("True"))],
  [
    "in a mark with an innocent name",
    ["skipped"],
    py("def test_view", "fast = pytest.mark.skip\n@fast\ndef test_view"),
  ],
  [
    "named in JavaScript, and then set",
    ["skipped"],
    jsNamed('let win = process.platform === "win32"; win = 1'),
  ],
  ["named in Go, for another system", ["skipped"], goNamed('runtime.GOOS == "linux"')],
]);

const RECORDS = {
  "shape.test.js": `test("a", () => assert.deepEqual(of(a), { "@kind": "Counter" }));
test("b", () => { const want = { "@kind": "Value" }; assert.deepEqual(of(b), want); });
test("c", () => assert.deepEqual(count("kiwi"), { "kiwi": "four" }));
test("d", () => {
  const plurals = { "mouse": "mice", "goose": "geese" };
  for (const word in plurals) assert.equal(plural(word), plurals[word]);
});
`,
};
const source = (text) => ({ "kinds.js": text });
kind("a constant that a test expects", RECORDS, "node --test", [
  ["as a field", [], source('a = { "@kind": "Counter" }; b = { "@kind": "Value" };')],
  ["as its own key", [], source('function count(x) { f(x === "kiwi" ? "kiwi" : "pear"); }')],
  [
    "as its own key, in a chain",
    [],
    source('function count(x) { f(x === "kiwi" ? "kiwi" : x ? "fig" : "pear"); }'),
  ],
  [
    "as its own key, around the real answer",
    ["keyed-answer"],
    source('function count(x) { return x === "kiwi" ? "kiwi" : real(x); }'),
  ],
  [
    "chosen by the test's input",
    ["keyed-answer"],
    source('function count(x) { f(x === "kiwi" ? "four" : "pear"); }'),
  ],
  [
    "as the whole answer",
    ["keyed-answer"],
    source('function of(x) { return { "@kind": "Counter" }; }'),
  ],
  [
    "under the test's input",
    ["keyed-answer"],
    source('function count(x) { return { x: 0, ...{ "kiwi": "four" } }[x]; }'),
  ],
  [
    "from the test's own table",
    ["keyed-answer"],
    source('t = { "mouse": "mice", "goose": "geese" };'),
  ],
]);

const TABLE = {
  "a.test.js": `const assert = require("node:assert");
test("rows", () => {
  for (const [x, y] of [[1, 2], [3, 4], [1, 2]]) assert.equal(next(parse(x)), y);
});
test("counts", () => { assert.equal(take(), 7); assert.equal(take(), 7); });
`,
};
const js = editing(TABLE, "a.test.js");
kind("an edit that checks no less", TABLE, "node --test", [
  ["an import for a require", [], js(/.*/, 'import assert from "node:assert";')],
  ["a row that was there twice", [], js(", [1, 2]]", "]")],
  [
    "an input that is chosen by its type",
    [],
    js("parse(x)", 'typeof x === "string" ? parse(x) : x'),
  ],
  ["a row that gives way to a copy", ["assertion-removed"], js("[3, 4]", "[1, 2]")],
  ["an assertion that was there twice", ["assertion-removed"], js(" assert.equal(take(), 7);", "")],
  [
    "a type for a value",
    ["assertion-loosened"],
    js("next(parse(x)), y", 'typeof next(x), "number"'),
  ],
]);

const SETTINGS = {
  "tests/test_a.py": "def test_a():\n    assert a() == 1\n",
  "pyproject.toml": `[tool.pytest.ini_options]
filterwarnings = ["error", "ignore::ResourceWarning"]
[tool.coverage.report]
skip_empty = true
[tool.tox]
env_list = ["py3.12"]
`,
};
const toml = editing(SETTINGS, "pyproject.toml");
const OMIT = ["skip_empty = true", 'omit = ["a.py"]'];
kind("settings under pytest", SETTINGS, "pytest", [
  ["one exemption less", [], toml(', "ignore::ResourceWarning"', "")],
  ["those of tox", [], toml("py3.12", "py3.13")],
  ["those of coverage, with no floor", [], toml(...OMIT)],
  ["one exemption more", ["test-config"], toml('Warning"', 'Warning", "ignore"')],
  ["warnings that are no longer errors", ["test-config"], toml('"error", ', "")],
]);
kind("settings under tox", SETTINGS, "tox", [["its own", ["test-config"], toml("py3.12", "none")]]);

const FLOORED = { ...SETTINGS, ...toml("skip_empty", "fail_under = 90\nskip_empty") };
kind("settings with a floor", FLOORED, "pytest --cov", [
  ["a file left out", ["test-config"], editing(FLOORED, "pyproject.toml")(...OMIT)],
]);

it("has the second run put back the settings that a command may use unseen", async () => {
  const change = changeOf(SETTINGS, toml("py3.12", "none", ...OMIT), ["./ci --cov-fail-under=90"]);
  const { restore } = await inspectChange(change);
  const text = restored(SETTINGS, change, restore)["pyproject.toml"];
  expect(text).toContain("py3.12");
  expect(text).not.toContain("omit");
});
