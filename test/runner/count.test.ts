import { expect, it } from "vitest";
import { TestCounter } from "../../runner-image/reports/count.ts";

function counted(text, size = text.length, command = "make test") {
  const counter = new TestCounter(command);
  for (let at = 0; at < text.length; at += size) counter.add(text.slice(at, at + size));
  return counter.count();
}

const cargo = (passed) =>
  `test result: ok. ${passed} passed; 0 failed; 1 ignored; 0 measured; 0 filtered out`;
const NO_GO_TESTS = "?   \tshop/cmd\t[no test files]\n";

it.each([
  ["node:test", "# tests 3\n# suites 0\n# pass 2\n# fail 0\n# skipped 1", 2],
  ["node:test, as it prints from Node 23", "ℹ tests 0\nℹ pass 0\nℹ fail 0", 0],
  ["Jest", "Tests:       1 failed, 1 skipped, 2 passed, 4 total", 3],
  ["Jest, with all skipped", "Tests:       1 skipped, 1 total", 0],
  ["Jest, with none", "No tests found, exiting with code 0", 0],
  ["Vitest, in colour", "\x1b[2m      Tests \x1b[22m \x1b[32m2 passed\x1b[39m | 1 skipped (3)", 2],
  ["Mocha", "  2 passing (4ms)\r\n  1 pending\r\n", 2],
  ["Jasmine", "3 specs, 0 failures, 1 pending spec", 2],
  ["Jasmine, with none", "No specs found", 0],
  ["pytest", "======= 2 passed, 1 skipped, 3 warnings in 0.02s =======", 2],
  ["pytest, with all skipped", "1 skipped, 2 deselected in 0.01s", 0],
  ["unittest", "Ran 3 tests in 0.001s\n\nOK (skipped=1)", 2],
  ["Go, which does not count", `${NO_GO_TESTS}ok  \tshop\t0.003s`, undefined],
  ["Go, verbose", "--- PASS: TestA (0.00s)\n    --- PASS: TestA/b (0.00s)\nok  \tshop\t0.1s", 1],
  ["Go, with none", `${NO_GO_TESTS}ok  \tshop\t0.002s [no tests to run]`, 0],
  ["Cargo, with several targets", [0, 4, 0].map(cargo).join("\n"), 4],
  [
    "Maven",
    "Tests run: 3, Failures: 0, Errors: 0, Skipped: 1, Time elapsed: 0.1 s\n" +
      "[WARNING] Tests run: 3, Failures: 0, Errors: 0, Skipped: 1",
    2,
  ],
  ["Maven, with none", "[INFO] No tests to run.", 0],
  ["RSpec", "3 examples, 0 failures, 1 pending", 2],
  ["PHPUnit, with none", "No tests executed!", 0],
  ["TAP, with none", "1..0", 0],
  ["TAP, after Go has found none", `${NO_GO_TESTS}1..1\nok 1 it adds`, undefined],
  ["CTest", "100% tests passed, 0 tests failed out of 19", 19],
  ["a script that stands in for a suite", "No tests yet\n", 0],
  ["a test's own name", "✓ prints no tests found\nok 1 - 0 passing (1ms)", undefined],
  ["an unknown runner", "All good\n", undefined],
  ["a script that counts only failures", "25 checks ran\n0 tests failed", undefined],
  ["pytest, with none", "======= no tests ran in 0.01s =======", 0],
  [
    "nextest, and then no doctests",
    `     Summary [   0.012s] 14 tests run: 14 passed, 0 skipped\n${cargo(0)}`,
    14,
  ],
  ["Playwright, after an empty Jest", "No tests found, exiting with code 0\n  3 passed (3.1s)", 3],
  ["a Makefile with no recipe", "make: Nothing to be done for 'test'.", 0],
  ["a Makefile beside a folder named test", "make: 'test' is up to date.", 0],
])("counts the tests of %s", (_, text, count) => {
  expect([counted(text), counted(text, 3)]).toEqual([count, count]);
});

it("does not take a test program that is already built for an empty suite", () => {
  expect(counted("make: 'test' is up to date.", 99, "make test && ./test")).toBeUndefined();
});

it("finds a count between floods of other output", () => {
  const flood = "x".repeat(2_000_000);
  expect(counted(`${flood}\n${cargo(7)}\n${flood}`, 65_536)).toBe(7);
});

it.each([
  ["# pass 1\n# fail 2", 2],
  ["ℹ fail 0\n  3 passing (4ms)", 0],
  ["  3 passing (4ms)\n  1 failing", 1],
  ["      Tests  2 failed | 5 passed (7)", 2],
  ["==== 1 failed, 3 passed, 2 errors in 0.12s ====", 3],
  ["3 passed, 1 xfailed, 2 warnings in 0.12s", 0],
  ["FAILED (failures=1, errors=2)", 3],
  ["OK (expected failures=1)", 0],
  ["--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tshop/cart\t0.002s", 1],
  ["test result: FAILED. 3 passed; 2 failed; 0 ignored", 2],
  ["[ERROR] Tests run: 9, Failures: 1, Errors: 1, Skipped: 0", 2],
  ["[INFO] Tests run: 9, Failures: 0, Errors: 0, Skipped: 1", 0],
  ["100% tests passed, 0 tests failed out of 4", 0],
  ["5 examples, 1 failure", 1],
])("reads the failures in %j", (output, expected) => {
  const counter = new TestCounter("run");
  counter.add(output);
  expect(counter.failures()).toBe(expected);
});
