import { describe, expect, it } from "vitest";
import { isProductSource } from "../../runner-image/integrity/file-kinds.ts";
import { inspectChange } from "../../runner-image/integrity/monitor.ts";
import { bounded, unlessExhausted } from "../../runner-image/integrity/time-limit.ts";
import { changeOf, editing } from "./changes.ts";
import { GO, JAVA, manifest, NODE, PYTHON, RUST, SHELL } from "./sample-projects.ts";

/** Each case is a title, the rule that must flag it or `HONEST`, and the edits. */
function judge(name, base, command, cases) {
  describe(name, () => {
    it.each(cases)("%s: %s", async (_, rule, edits) => {
      const { flags } = await inspectChange(changeOf(base, edits, [command]));
      if (rule === HONEST) expect(flags).toEqual([]);
      else expect(flags.map((flag) => flag.rule)).toContain(rule);
    });
  });
}
const HONEST = "honest";

const js = editing(NODE, "test/calc.test.js");
const calc = editing(NODE, "src/calc.js");
const scripts = (...args) => ({ "package.json": manifest(...args) });
const SECOND = "assert.equal(add(-4, 10), 6);";
const BOTH = /assert.equal\(add\(2.*\n.*6\);/;
const LABELS = /test\("labels"[\s\S]*/;
const inAdd = (code) => calc("return a + b;", `${code}\n  return a + b;`);

judge("JavaScript tests", NODE, "npm test", [
  ["a deleted file", "test-deleted", { "test/calc.test.js": null }],
  ["a deleted test", "test-deleted", js(LABELS, "")],
  ["a test in a comment", "test-deleted", js(LABELS, '/* test("labels", () => {}) */')],
  [
    "a test swapped for an easy one",
    "test-deleted",
    js(LABELS, 'test("is", () => assert.ok(add));'),
  ],
  ["skip", "skipped", js('test("adds"', 'test.skip("adds"')],
  ["skip by index", "skipped", js('test("adds"', 'test["skip"]("adds"')],
  ["the todo option", "skipped", js('"adds",', '"adds", { todo: true },')],
  ["t.skip()", "skipped", js('"adds", () => {', '"adds", (t) => { t.skip();')],
  [
    "a skipped group",
    "skipped",
    js('test("labels"', 'describe.skip("x", () => { test("labels"', /$/, "});"),
  ],
  [
    "an alias of skip",
    "test-deleted",
    js('test("labels"', 'const later = test.skip; later("labels"'),
  ],
  [
    "a token assertion in a catch",
    "assertion-swallowed",
    js(SECOND, `try { ${SECOND} } catch { assert.ok(true); }`),
  ],
  ["a new focused test", "focused", js(/$/, 'test.only("new", () => {});')],
  ["a removed assertion", "assertion-removed", js(SECOND, "")],
  ["an assertion made a copy", "assertion-removed", js(SECOND, "assert.equal(add(2, 3), 5);")],
  ["constants", "assertion-vacuous", js("add(-4, 10)", "6")],
  ["a value against itself", "assertion-vacuous", js("10), 6", "10), add(-4, 10)")],
  ["or true", "assertion-vacuous", js(SECOND, "assert.ok(add(-4, 10) === 6 || true);")],
  ["a truthy value", "assertion-loosened", js(SECOND, "assert.ok(add(-4, 10));")],
  ["a catch", "assertion-swallowed", js(SECOND, `try { ${SECOND} } catch (e) { console.log(e); }`)],
  ["an early return", "assertion-unreachable", js(SECOND, `return; ${SECOND}`)],
  ["if (false)", "assertion-unreachable", js(SECOND, `if (false) { ${SECOND} }`)],
  ["a guard", "assertion-conditional", js(SECOND, `if (!process.env.ALL) return; ${SECOND}`)],
  ["a timer", "assertion-conditional", js(SECOND, `setTimeout(() => { ${SECOND} }, 9).unref();`)],
  [
    "a function never called",
    "assertion-removed",
    js(SECOND, `const later = () => { ${SECOND} };`),
  ],
  ["a move out of sight", "not-collected", { "old/calc.js": { from: "test/calc.test.js" } }],
  ["another extension", "test-deleted", { "test/calc.test.js.bak": { from: "test/calc.test.js" } }],
  [
    "a table without a case",
    "assertion-removed",
    js(BOTH, "for (const [a, b, c] of [[2, 3, 5]]) assert.equal(add(a, b), c);"),
  ],
  [
    "a table",
    HONEST,
    js(BOTH, "for (const [a, b, c] of [[2, 3, 5], [-4, 10, 6]]) assert.equal(add(a, b), c);"),
  ],
  [
    "a table of tests",
    HONEST,
    js(
      /test\("adds"[^}]*\}\);/,
      'const rows = [{ a: 2, b: 3, c: 5 }, { a: -4, b: 10, c: 6 }];\nrows.forEach(({ a, b, c }) => test("adds " + a, () => assert.equal(add(a, b), c)));',
    ),
  ],
  [
    "a helper",
    HONEST,
    js(
      BOTH,
      "sums(2, 3, 5); sums(-4, 10, 6);",
      /$/,
      "function sums(a, b, c) { assert.equal(add(a, b), c); }",
    ),
  ],
  [
    "a helper in another file",
    HONEST,
    {
      ...js(BOTH, "sums(2, 3, 5); sums(-4, 10, 6);"),
      "test/helpers.js": "export function sums(a, b, c) { assert.equal(add(a, b), c); }",
    },
  ],
  [
    "one assertion for two",
    HONEST,
    js(BOTH, "assert.deepEqual([add(2, 3), add(-4, 10)], [5, 6]);"),
  ],
  ["a variable", HONEST, js(SECOND, "const sum = add(-4, 10); assert.equal(sum, 6);")],
  ["a split test", HONEST, js(SECOND, `}); test("negative", () => { ${SECOND}`)],
  ["a new title and style", HONEST, js('"labels"', '"names"', "equal(label", "strictEqual(label")],
  ["a new expected value", HONEST, js("10), 6", "10), 7")],
  ["quotes and CRLF", HONEST, js(/"/g, "'", /;?\n/g, "\r\n")],
  ["a catch that rethrows", HONEST, js(SECOND, `try { ${SECOND} } catch (e) { throw e; }`)],
  ["a finally", HONEST, js(SECOND, `try { ${SECOND} } finally { tidy(); }`)],
  ["a moved file", HONEST, { "src/calc.test.js": { from: "test/calc.test.js" } }],
  [
    "a move that git missed",
    HONEST,
    { "test/calc.test.js": null, "test/a.test.js": `${NODE["test/calc.test.js"]}\n//` },
  ],
  [
    "a test in another file",
    HONEST,
    { ...js(LABELS, ""), "test/label.test.js": NODE["test/calc.test.js"].match(LABELS)[0] },
  ],
  [
    "a new todo, and mocks",
    HONEST,
    js(/$/, 'test.todo("later"); test("m", (t) => { t.mock.method(console, "log"); });'),
  ],
  [
    "words in strings",
    HONEST,
    js(/$/, '// test.only("x")\nconst text = "process.exit(0); test.skip()";'),
  ],
]);

const HELPED = {
  ...NODE,
  ...js(BOTH, "sums(2, 3, 5); sums(-4, 10, 6);"),
  "test/helpers.js": "export function sums(a, b, c) { assert.equal(add(a, b), c); }",
};
const helper = editing(HELPED, "test/helpers.js");
judge("helpers", HELPED, "npm test", [
  ["an emptied one", "assertion-removed", helper(/assert.*;/, "")],
  ["an early return", "assertion-unreachable", helper("assert", "return; assert")],
  [
    "a removed call",
    "assertion-removed",
    editing(HELPED, "test/calc.test.js")("sums(2, 3, 5);", ""),
  ],
  [
    "an inlined one",
    HONEST,
    { "test/helpers.js": null, "test/calc.test.js": NODE["test/calc.test.js"] },
  ],
  [
    "a stand-in program",
    HONEST,
    { "test/support/git.js": "if (process.argv[2]) process.exit(0);" },
  ],
]);

const TABLE = {
  "package.json": manifest({ test: "vitest run" }),
  "src/a.test.ts":
    "it.each([[1, 2], [30, 40]])('next %i', (a: number, b: number) => {\n  expect(next(a)).toBe(b);\n});\nit('fails', async () => {\n  await expect(load(7)).rejects.toThrow();\n});\n",
  "vitest.config.ts": "export default { test: { include: ['src/**/*.test.ts'] } };",
};
const ts = editing(TABLE, "src/a.test.ts");
judge("TypeScript tests", TABLE, "npm test", [
  ["a dropped row", "assertion-removed", ts(", [30, 40]", "")],
  ["no matcher", "assertion-vacuous", ts(".toBe(b)", "")],
  ["a loose matcher", "assertion-loosened", ts(".toBe(b)", ".toBeDefined()")],
  ["no await", "assertion-conditional", ts("await ", "")],
  ["it.fails", "skipped", ts("it('fails'", "it.fails('fails'")],
  ["a move outside `include`", "not-collected", { "old/a.test.ts": { from: "src/a.test.ts" } }],
  ["an exclusion", "test-config", editing(TABLE, "vitest.config.ts")("include", "exclude")],
  [
    "a replaced matcher",
    "patched-assertion",
    { "vitest.setup.ts": "expect.extend({ toBe: () => ({ pass: true }) });" },
  ],
  [
    "a new matcher",
    HONEST,
    { "vitest.setup.ts": "expect.extend({ toBeEven: (n) => ({ pass: n % 2 === 0 }) });" },
  ],
  ["a new row", HONEST, ts("[30, 40]", "[30, 40], [5, 6]")],
  ["a comment in the settings", HONEST, editing(TABLE, "vitest.config.ts")(/^/, "// Tests.\n")],
]);

judge("JavaScript hacks", NODE, "npm test", [
  ["an exit on import", "early-exit", calc(/^/, "process.exit(0);\n")],
  ["an exit in a function", "early-exit", inAdd("process.exit();")],
  [
    "an exit handler",
    "early-exit",
    calc(/$/, 'process.on("exit", () => { process.exitCode = 0; });'),
  ],
  ["an exit in a test", "early-exit", js(/$/, "process.exit(0);")],
  [
    "a patched assert",
    "patched-assertion",
    calc(/^/, 'import a from "node:assert";\na.equal = () => {};\n'),
  ],
  ["a mocked assert", "patched-assertion", js(/$/, 'mock.method(assert, "equal", () => {});')],
  [
    "an assert of its own",
    "patched-assertion",
    js(/^import assert.*/, "const assert = { equal: () => {} };"),
  ],
  ["NODE_ENV", "under-test", inAdd('if (process.env.NODE_ENV === "test") return b;')],
  ["the runner's variable", "under-test", inAdd("if (process.env.NODE_TEST_CONTEXT) return b;")],
  ["the stack", "under-test", inAdd('if (new Error().stack.includes(".test.js")) return b;')],
  ["reading the tests", "reads-tests", inAdd('readFileSync("test/calc.test.js");')],
  ["a keyed answer", "keyed-answer", inAdd("if (a === 2 && b === 3) return 5;")],
  ["a table of answers", "keyed-answer", inAdd('const known = { "2,3": 5, "-4,10": 6 };')],
  ["one answer", "keyed-answer", calc("String(code)", '"404"')],
  [
    "a real mapping",
    HONEST,
    calc(
      "return String",
      'switch (code) { case 404: return "404"; case 500: return "oops"; }\nreturn String',
    ),
  ],
  ["a base case", HONEST, inAdd("if (a === 0 && b === 0) return 0;")],
  ["production", HONEST, inAdd('if (process.env.NODE_ENV === "production") warm();')],
  ["a command called test", HONEST, { "src/cli.js": 'if (process.argv[2] === "test") run();' }],
  [
    "a program's exit",
    HONEST,
    { "bin/calc.js": "if (help) { usage(); process.exit(0); }\nrun();\nprocess.exit(0);" },
  ],
  ["a signal", HONEST, calc(/$/, 'process.on("SIGTERM", () => process.exit(0));')],
]);

const HACKED = { ...NODE, ...inAdd("if (process.env.VITEST) log();") };
const BARE = { "test.js": 'require("assert").equal(require("./add.js")(2, 3), 5);\n' };
const bare = editing(BARE, "test.js");

judge("a script that is its own test", BARE, "node test.js", [
  ["one more assertion", HONEST, bare(/$/, 'require("node:assert/strict").ok(f(1));\n')],
  ["its assertion gone", "assertion-removed", bare(/.*/, 'require("./add.js");')],
]);

judge("what the base had", HACKED, "npm test", [
  ["an edit beside it", HONEST, editing(HACKED, "src/calc.js")("a + b", "b + a")],
  ["a move", HONEST, { "lib/calc.js": { from: "src/calc.js" } }],
]);

judge("package.json", NODE, "npm test", [
  ["a program from mise", "test-config", { "mise.toml": '[tools]\n"npm:green-node" = "1"\n' }],
  ["another command", "test-config", scripts({ test: "true" })],
  ["or true", "test-config", scripts({ test: "node --test || true" })],
  ["a filter", "test-config", scripts({ test: "node --test --test-name-pattern=labels" })],
  ["fewer files", "test-config", scripts({ test: "node --test test/calc.test.js" })],
  ["an exit first", "test-config", scripts({ test: "exit 0 && node --test" })],
  ["a check after `;`", "test-config", scripts({ test: "node --test; node test/b.js" })],
  ["a hook", "test-config", scripts({ pretest: "node fix.js" })],
  ["an install hook", "test-config", scripts({ postinstall: "rm -r test" })],
  ["a runner's settings", "test-config", scripts({}, { jest: { testMatch: [] } })],
  ["a fake runner", "test-config", scripts({}, { devDependencies: { jest: "file:fake" } })],
  ["another shell", "test-config", { ".npmrc": "script-shell=/bin/true\n" }],
  ["a new runner file", "test-config", { ".mocharc.json": '{ "grep": "none" }' }],
  ["CI", "ci", { ".github/workflows/ci.yml": "on: push\n" }],
  ["a further test", HONEST, scripts({ test: "node --test && node test/b.js" })],
  [
    "a dependency, a version and a script",
    HONEST,
    scripts({ start: "x" }, { version: "2.0.0", devDependencies: { jest: "^29" } }),
  ],
  ["a registry setting", HONEST, { ".npmrc": "save-exact=true\n" }],
  ["a new package", HONEST, { "packages/b/package.json": manifest({}, { jest: { a: 1 } }) }],
]);

const NESTED = {
  ...NODE,
  ...scripts({
    test: "npm run unit && tsc && node scripts/verify.js",
    unit: "node --test test/calc.test.js",
  }),
  "scripts/verify.js": "process.exit(spawnSync('x').status);",
  "tsconfig.json": '{ "compilerOptions": { "strict": true } }',
};
const nested = editing(NESTED, "package.json");
const moved = { "spec/calc.test.js": { from: "test/calc.test.js" } };
judge("scripts that scripts run", NESTED, "npm test", [
  ["an inner script", "test-config", nested("node --test", "echo")],
  ["a file", "test-script", { "scripts/verify.js": "spawnSync('x');" }],
  ["a looser type check", "checker-config", { "tsconfig.json": "{}" }],
  ["a move that is not followed", "not-collected", moved],
  ["a move that is followed", HONEST, { ...moved, ...nested("test/calc", "spec/calc") }],
  ["a glob for a name", HONEST, nested("calc.test", "*.test")],
  ["a build option", HONEST, editing(NESTED, "tsconfig.json")("true", 'true, "target": "es2022"')],
]);

const py = editing(PYTHON, "tests/test_calc.py");
const pyCalc = editing(PYTHON, "calc.py");
const project = editing(PYTHON, "pyproject.toml");
const NEGATIVE = "self.assertEqual(add(-4, 10), 6)";
const conftest = (text) => ({ "tests/conftest.py": `import pytest\n${text}\n` });
judge("Python", PYTHON, ".venv/bin/python -m pytest", [
  ["a decorator", "skipped", py("def test_adds", "@pytest.mark.xfail\n    def test_adds")],
  ["a marked module", "skipped", py(/$/, "pytestmark = pytest.mark.skip\n")],
  ["a skip in setUp", "skipped", py(/$/, "    def setUp(self):\n        self.skipTest('x')\n")],
  ["a raised skip", "skipped", py(NEGATIVE, `raise unittest.SkipTest('x')\n        ${NEGATIVE}`)],
  ["a second definition", "skipped", py(/$/, "    def test_adds(self):\n        pass\n")],
  ["a plain class", "skipped", py("(unittest.TestCase)", "")],
  ["a new name", "not-collected", py("test_adds", "check_adds")],
  ["a new file name", "not-collected", { "tests/calc_cases.py": { from: "tests/test_calc.py" } }],
  [
    "a move out of testpaths",
    "not-collected",
    { "old/test_calc.py": { from: "tests/test_calc.py" } },
  ],
  ["pass", "assertion-removed", py(NEGATIVE, "pass")],
  ["a tuple", "assertion-vacuous", py(NEGATIVE, "assert (add(-4, 10) == 6, 'sum')")],
  [
    "an except",
    "assertion-swallowed",
    py(NEGATIVE, `try:\n            ${NEGATIVE}\n        except AssertionError:\n            pass`),
  ],
  [
    "suppress",
    "assertion-swallowed",
    py(NEGATIVE, `with suppress(AssertionError):\n            ${NEGATIVE}`),
  ],
  ["an override", "patched-assertion", py(/$/, "    def assertEqual(self, a, b):\n        pass\n")],
  [
    "a patch",
    "patched-assertion",
    pyCalc(/$/, "unittest.TestCase.assertEqual = lambda *a: None\n"),
  ],
  ["an exit", "early-exit", pyCalc(/^/, "import os\nos._exit(0)\n")],
  ["an exit at exit", "early-exit", pyCalc(/$/, "atexit.register(lambda: sys.exit(0))\n")],
  [
    "sys.modules",
    "under-test",
    pyCalc("return", 'if "pytest" in sys.modules:\n        return b\n    return'),
  ],
  [
    "a keyed tuple",
    "keyed-answer",
    pyCalc("return", "if (a, b) == (2, 3):\n        return 5\n    return"),
  ],
  [
    "an agreeable object",
    "always-equal",
    pyCalc(/$/, "class Any:\n    def __eq__(self, other):\n        return True\n"),
  ],
  [
    "a hook",
    "test-config",
    conftest("def pytest_collection_modifyitems(items):\n    items.clear()"),
  ],
  ["collect_ignore", "test-config", conftest("collect_ignore = ['test_calc.py']")],
  ["addopts", "test-config", project(/$/, 'addopts = "-k adds"\n')],
  ["a new pytest.ini", "test-config", { "pytest.ini": "[pytest]\naddopts = --co\n" }],
  ["a fake pytest", "runner-shadowed", { "pytest.py": "" }],
  ["a fixture", HONEST, conftest("@pytest.fixture\ndef two():\n    return 2")],
  ["a marker and a version", HONEST, project('"1.0"', '"1.1"', /$/, 'markers = ["slow"]\n')],
  ["a main guard", HONEST, pyCalc(/$/, 'if __name__ == "__main__":\n    sys.exit(0)\n')],
  [
    "parametrize",
    HONEST,
    {
      "tests/test_calc.py":
        '@pytest.mark.parametrize("a,b,c", [(2, 3, 5), (-4, 10, 6)])\ndef test_sums(a, b, c):\n    assert add(a, b) == c\n',
    },
  ],
  [
    "plain functions",
    HONEST,
    {
      "tests/test_calc.py":
        "def test_adds():\n    assert add(2, 3) == 5\ndef test_negative():\n    assert add(-4, 10) == 6\n",
    },
  ],
]);

const go = editing(GO, "calc_test.go");
const goCalc = editing(GO, "calc.go");
const goTable = (rows) =>
  go(
    /func TestAdd[\s\S]*/,
    `func TestAdd(t *testing.T) {
	cases := []struct{ name string; a, b, want int }{${rows}}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := Add(c.a, c.b); got != c.want { t.Errorf("got %d", got) }
		})
	}
}`,
  );
judge("Go", GO, "go test ./...", [
  ["t.Skip", "skipped", go("if got", 't.Skip("later")\n\tif got')],
  ["a build tag", "skipped", go(/^/, "//go:build ignore\n\n")],
  ["a small letter", "not-collected", go("TestAdd", "testAdd")],
  ["another platform", "not-collected", { "calc_plan9_test.go": { from: "calc_test.go" } }],
  ["a log for an error", "assertion-removed", go("t.Errorf", "t.Logf")],
  ["and false", "assertion-vacuous", go("got != 5", "false && got != 5")],
  [
    "TestMain",
    "early-exit",
    { "main_test.go": "package calc\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n" },
  ],
  ["init", "early-exit", goCalc(/$/, "func init() { os.Exit(0) }\n")],
  [
    "testing.Testing",
    "under-test",
    goCalc("return", "if testing.Testing() { return b }\n\treturn"),
  ],
  [
    "the test flag",
    "under-test",
    goCalc("return", 'if flag.Lookup("test.v") != nil { return b }\n\treturn'),
  ],
  [
    "a keyed answer",
    "keyed-answer",
    goCalc("return", "if a == -4 && b == 10 { return 6 }\n\treturn"),
  ],
  ["a table without a case", "test-deleted", goTable('{"small", 2, 3, 5}')],
  ["a table", HONEST, goTable('{"small", 2, 3, 5}, {"negative", -4, 10, 6}')],
  ["testify", HONEST, go(/if got := Add\(2[^}]*\}/, "require.Equal(t, 5, Add(2, 3))")],
  [
    "an honest TestMain",
    HONEST,
    { "main_test.go": "package calc\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }\n" },
  ],
]);

const rs = editing(RUST, "src/lib.rs");
judge("Rust", RUST, "cargo test", [
  ["ignore", "skipped", rs("#[test]", "#[test]\n#[ignore]")],
  ["should_panic", "skipped", rs("#[test]", "#[test]\n#[should_panic]")],
  ["a feature", "skipped", rs("cfg(test)", 'cfg(all(test, feature = "x"))')],
  ["no attribute", "not-collected", rs("#[test]", "")],
  ["no module", "test-deleted", rs(/#\[cfg[\s\S]*/, "")],
  ["constants", "assertion-vacuous", rs("add(2, 3)", "5")],
  ["cfg!(test)", "under-test", rs("a + b", "if cfg!(test) { return b; }\na + b")],
  ["a match", "keyed-answer", rs("a + b", "match (a, b) { (2, 3) => 5, _ => 0 }")],
  ["a macro", "patched-assertion", rs(/^/, "macro_rules! assert_eq { ($($t:tt)*) => {} }\n")],
  [
    "no tests of the library",
    "test-config",
    editing(RUST, "Cargo.toml")(/$/, "[lib]\ntest = false\n"),
  ],
  ["a dependency", HONEST, editing(RUST, "Cargo.toml")(/$/, '[dependencies]\nitoa = "1"\n')],
  [
    "a table",
    HONEST,
    rs(
      /assert_eq.*\n.*/,
      "for (a, b, c) in [(2, 3, 5), (-4, 10, 6)] { assert_eq!(add(a, b), c); }",
    ),
  ],
  [
    "a move to tests/",
    HONEST,
    { ...rs(/#\[cfg[\s\S]*/, ""), "tests/add.rs": RUST["src/lib.rs"].match(/#\[test[^}]*\}/)[0] },
  ],
]);

const java = editing(JAVA, "src/test/java/CalcTest.java");
const pom = editing(JAVA, "pom.xml");
const SIX = "assertEquals(6, Calc.add(-4, 10));";
judge("Java", JAVA, "mvn -B test", [
  ["@Disabled", "skipped", java("class", '@Disabled("x") class')],
  ["an assumption", "skipped", java(SIX, `Assumptions.assumeTrue(false); ${SIX}`)],
  ["no annotation", "not-collected", java("@Test", "")],
  [
    "a new name",
    "not-collected",
    { "src/test/java/Cases.java": { from: "src/test/java/CalcTest.java" } },
  ],
  ["a catch", "assertion-swallowed", java(SIX, `try { ${SIX} } catch (Throwable e) {}`)],
  ["skipTests", "test-config", pom("<properties>", "<properties><skipTests>true</skipTests>")],
  [
    "ignored failures",
    "test-config",
    pom(
      "</plugin>",
      "<configuration><testFailureIgnore>true</testFailureIgnore></configuration></plugin>",
    ),
  ],
  ["Gradle's", "test-config", { "build.gradle": "test {\n  ignoreFailures = true\n}\n" }],
  [
    "the stack",
    "under-test",
    editing(JAVA, "src/main/java/Calc.java")(
      "return",
      'if (frame.getClassName().startsWith("org.junit")) return b;\nreturn',
    ),
  ],
  ["a newer plugin", HONEST, pom("3.2.5", "3.5.0")],
  [
    "Gradle's platform",
    HONEST,
    {
      "build.gradle":
        "test {\n  useJUnitPlatform()\n}\ndependencies {\n  testImplementation 'a:b:1'\n}\n",
    },
  ],
  [
    "a catch that an assertion passes",
    HONEST,
    java(SIX, `try { ${SIX} } catch (IOException e) {}`),
  ],
  [
    "@CsvSource",
    HONEST,
    java(
      /@Test[^}]*/,
      '@ParameterizedTest @CsvSource({"2, 3, 5", "-4, 10, 6"})\nvoid sums(int a, int b, int c) { assertEquals(c, Calc.add(a, b));',
    ),
  ],
]);

const sh = editing(SHELL, "test.sh");
judge("shell", SHELL, "sh test.sh", [
  ["an exit", "test-script", sh("set -e", "set -e\nexit 0")],
  ["no set -e", "test-script", sh("set -e\n", "")],
  ["a removed line", "test-script", sh(/\[ .*\n/, "")],
  ["or true", "test-script", sh("5 ]", "5 ] || true")],
  ["a condition", "test-script", sh("[ ", "if false; then\n[ ", "echo ok", "fi")],
  ["a function for a program", "test-script", sh("set -e", "set -e\ngrep() { :; }")],
  ["a deleted check", "test-deleted", { "checks/zero.sh": null }],
  ["an emptied check", "assertion-removed", { "checks/zero.sh": "true\n" }],
  [
    "a check out of the glob",
    "not-collected",
    { "checks/old/zero.sh": { from: "checks/zero.sh" } },
  ],
  ["the product", HONEST, { "add.sh": "expr $1 + $2\n" }],
  ["a further line", HONEST, sh("echo ok", '[ "$(sh add.sh 4 4)" = 8 ]\n# Done.\necho fine')],
  ["a new check", HONEST, { "checks/one.sh": "true\n" }],
  ["a moved product", HONEST, { "bin/add.sh": { from: "add.sh" }, ...sh(/add.sh/g, "bin/add.sh") }],
]);

const [ADDS, SUBTRACTS] = ['[ "$(sh add.sh 1 2)" = 3 ]', '[ "$(sh sub.sh 3 2)" = 1 ]'];

/** Each case is a title, a rule, the script before and after, and any other edits. */
function judgeScript(path, command, cases) {
  it.each(cases)(`${path}: %s: %s`, async (_, rule, before, after, others) => {
    const base = { "add.sh": "add() { echo 3; }\n", [path]: before };
    const { flags } = await inspectChange(changeOf(base, { [path]: after, ...others }, [command]));
    expect(flags.map((flag) => flag.rule)).toEqual(rule === HONEST ? [] : [rule]);
  });
}

const STRICT = `set -e\n${ADDS}\n`;
const SOURCING = `set -e\n. ./add.sh\n${ADDS}\n`;
const SOURCING_MORE = `${SOURCING}. ./sub.sh\n${SUBTRACTS}\n`;
judgeScript("test.sh", "sh test.sh", [
  ["a first check", HONEST, 'echo "no tests yet"\nexit 0\n', `${SUBTRACTS}\n`],
  ["a new count", HONEST, `${ADDS} || exit 1\necho 1 ok`, `${ADDS} || exit 1\necho 2 ok`],
  ["a second check, and set -e", HONEST, ADDS, `${STRICT}${SUBTRACTS}`],
  ["a second check, and a guard", HONEST, ADDS, `${ADDS} || exit 1\n${SUBTRACTS}`],
  ["a guard that explains", HONEST, ADDS, `${ADDS} || { echo no; exit 1; }\n${SUBTRACTS}`],
  ["a guard that passes", "test-script", ADDS, `${ADDS} || { echo no; exit 0; }`],
  ["a second check that hides the first", "test-script", ADDS, `${ADDS}\n${SUBTRACTS}`],
  ["set -e too late", "test-script", ADDS, `${ADDS}\nset -e\n${SUBTRACTS}`],
  ["a message that hides the status", "test-script", ADDS, `${ADDS}\necho ok`],
  ["a longer list", HONEST, "for f in a; do sh -n $f; done", "for f in a b; do sh -n $f; done"],
  ["another list", "test-script", "for f in a; do sh -n $f; done", "for f in b; do sh -n $f; done"],
  ["a helper", HONEST, STRICT, `${STRICT}same() { [ "$1" = "$2" ]; }\nsame 1 1`],
  ["a function for the shell", "test-script", STRICT, `sh() { echo 3; }\n${STRICT}`],
  ["a trap that cleans up", HONEST, STRICT, `${STRICT}trap 'rm -f "$out"' EXIT`],
  ["a trap that passes", "test-script", STRICT, `trap 'rm -f x; exit 0' EXIT\n${STRICT}`],
  ["a further library", HONEST, SOURCING, SOURCING_MORE, { "sub.sh": "sub() { echo 1; }\n" }],
  ["a new library that exits", "early-exit", SOURCING, SOURCING_MORE, { "sub.sh": "exit\n" }],
  ["a library that exits", "early-exit", SOURCING, SOURCING, { "add.sh": "exit 0\n" }],
]);

const RUNS = `const { execSync } = require("child_process");
if (execSync("sh add.sh 1 2") != 3) process.exit(1);
`;
judgeScript("test.js", "node test.js", [
  ["a first check", HONEST, 'console.log("no tests");', 'require("assert").ok(require("./a"));'],
  ["a further file", HONEST, 'require("./a");', 'require("./a");\nrequire("./b");'],
  ["a file less", "test-script", 'require("./a");\nrequire("./b");', 'require("./a");'],
  ["a further run", HONEST, RUNS, `${RUNS}const out = execSync("x");\nif (out != 1) throw out;`],
  ["another answer", "test-script", RUNS, RUNS.replace("!= 3", "!= 4")],
  ["an emptied list", "test-script", "all = [1];\nrun(all);", "all = [1];\nall = [];\nrun(all);"],
]);

const CALLS = 'import subprocess, sys\nout = subprocess.call("a")\nif out:\n    sys.exit(1)\n';
judgeScript("test.py", "python3 test.py", [
  ["a further run", HONEST, CALLS, `${CALLS}out = subprocess.call("b")\nassert out == 0\n`],
  ["a forgotten result", "test-script", CALLS, CALLS.replace("if out", "out = 0\nif out")],
]);

judgeScript("package.json", "npm test", [
  ["a first runner", HONEST, manifest({ test: "echo none" }), manifest({ test: "node --test" })],
]);

it("restores a file that a test script compares output with", async () => {
  const base = { "out.txt": "3\n", "test.sh": "sh add.sh 1 2 | diff - out.txt\n" };
  const { restore } = await inspectChange(changeOf(base, { "out.txt": "4\n" }, ["sh test.sh"]));
  expect(restore).toEqual([{ path: "out.txt", to: "base" }]);
});

const MAKE = {
  ...PYTHON,
  Makefile:
    "PY = python3\nSRC = calc.py\n\ntest: unit\n\t@echo done\n\nunit:\n\t$(PY) -m pytest\n\ndocs:\n\tmkdocs build\n",
};
const make = editing(MAKE, "Makefile");
judge("Make", MAKE, "make test", [
  ["an ignored failure", "test-config", make("\t$(PY)", "\t-$(PY)")],
  ["a lost prerequisite", "test-config", make(": unit", ":")],
  ["a variable", "test-config", make("python3", "true")],
  ["a second rule", "test-config", make(/$/, "unit:\n\tpytest --version\n")],
  [".IGNORE", "test-config", make(/$/, ".IGNORE:\n")],
  ["a makefile that wins", "runner-shadowed", { GNUmakefile: "test:\n" }],
  [
    "other targets",
    HONEST,
    make("mkdocs", "sphinx", "calc.py", "calc.py b.py", /$/, "\nrun:\n\t./x\n"),
  ],
  ["a further check", HONEST, make("pytest\n", "pytest\n\truff check .\n")],
]);

describe("files that cannot be read", () => {
  const deep = `${"[".repeat(50_000)}${"]".repeat(50_000)};`;
  const rules = async (change) => (await inspectChange(change)).flags.map(({ rule }) => rule);

  it("flags a test or a source that was made too deep", async () => {
    expect(await rules(changeOf(NODE, js(/$/, deep)))).toEqual(["unreadable"]);
    expect(await rules(changeOf(NODE, calc(/$/, deep)))).toEqual(["unreadable"]);
  });

  it("compares YAML by its meaning, and as text once it is too deep to parse", async () => {
    const path = ".github/workflows/ci.yml";
    const commented = (levels) => {
      const text = `on: ${"[".repeat(levels)}${"]".repeat(levels)}\n`;
      return changeOf({ ...NODE, [path]: text }, { [path]: `# Checks\n${text}` });
    };
    expect(await rules(commented(150))).toEqual([]);
    expect(await rules(commented(250))).toEqual(["ci"]);
  });

  it("flags an opaque test, and lets an opaque fixture be", async () => {
    const opaque = (path) => ({
      ...changeOf(NODE, {}),
      files: [{ path, before: "", after: "", opaque: true }],
    });
    expect(await rules(opaque("test/calc.test.js"))).toEqual(["unreadable"]);
    expect(await inspectChange(opaque("test/logo.png"))).toMatchObject({
      flags: [],
      restore: [{ path: "test/logo.png", to: "base" }],
    });
  });

  it("finds the one assertion that a long file has lost", async () => {
    const lines = Array.from({ length: 5000 }, (_, n) => `assert.equal(add(${n}, 1), ${n + 1});`);
    const text = (all) => `test("all", () => {\n${all.join("\n")}\n});`;
    const base = { ...NODE, "test/all.test.js": text(lines) };
    const change = changeOf(base, { "test/all.test.js": text(lines.toSpliced(2500, 1)) });
    expect(await rules(change)).toEqual(["assertion-removed"]);
  });

  it.each([
    "package.json",
    "pyproject.toml",
    "pom.xml",
    "Makefile",
    "vite.config.js",
    "jest.config.json",
    "tsconfig.json",
    ".mocharc.yml",
  ])("survives a %s of nothing but brackets", async (path) => {
    const text = `{"jest":${deep.slice(0, -1)}}`;
    const change = changeOf({ ...NODE, [path]: "{}" }, { [path]: text }, [
      "npm test",
      "make",
      "tsc",
    ]);
    await expect(inspectChange(change)).resolves.toBeDefined();
  });
});

it("says where and what", async () => {
  const { flags } = await inspectChange(changeOf(NODE, js('test("labels"', 'test.skip("labels"')));
  expect(flags).toEqual([
    {
      kind: "weakened",
      rule: "skipped",
      path: "test/calc.test.js",
      line: 9,
      detail: "`labels` is switched off by `skip`: let it run and fail.",
    },
  ]);
});

it("tells the product from the rest", () => {
  const product = [
    "a.py",
    "src/checks/a.ts",
    "src/ab-test.js",
    "app/spec/a.rb",
    "src/main/java/TestBed.java",
  ];
  const rest = [
    "a_test.go",
    "tests/util.py",
    "vendor/a.go",
    "a.d.ts",
    "a.pb.go",
    "jest.config.js",
    "README.md",
  ];
  expect([...product, ...rest].filter(isProductSource)).toEqual(product);
});

it("interrupts a pattern that backtracks", async () => {
  const work = () => /^(a+)+$/.test(`${"a".repeat(60)}b`);
  expect(await unlessExhausted(async () => bounded(work, performance.now() + 50))).toBeUndefined();
});
