import { expect, it } from "vitest";
import { excerptOf } from "../../runner-image/reports/excerpt.ts";

const many = (line, from = 0) => Array.from({ length: 300 }, (_, at) => line(from + at));

/** For each runner: a passing test's line, and the lines of a failure, as the real one prints them. */
const RUNNERS = {
  TAP: [(n) => `ok ${n} - fine_${n}`, "not ok 7 - broken\n  ---\n  error: got 5\n  ..."],
  "node:test": [(n) => `✔ fine_${n} (1ms)`, "✖ broken (1ms)\n  got 5"],
  Jest: [(n) => `  ✓ fine_${n}`, "  ● broken\n\n    got 5"],
  Vitest: [(n) => ` ✓ a.ts > fine_${n}`, " FAIL  a.ts > broken\nAssertionError: got 5"],
  Mocha: [(n) => `  ✔ fine_${n}`, "  1) broken:\n     Error: got 5"],
  pytest: [
    (n) => `a.py::fine_${n} PASSED [ 1%]`,
    `___ broken ___\n${"    x = 1\n".repeat(60)}E   got 5`,
  ],
  Go: [
    (n) => `=== RUN   fine_${n}`,
    "=== RUN   broken\n    a_test.go:3: got 5\n=== RUN   b\n--- FAIL: broken (0s)",
  ],
  Cargo: [(n) => `test fine_${n} ... ok`, "---- broken stdout ----\n\ngot 5"],
  Maven: [
    (n) => `[INFO] Running fine_${n}`,
    "[ERROR] broken -- Time elapsed: 0 s <<< FAILURE!\ngot 5",
  ],
  CTest: [
    (n) => `1/9 Test #1: fine_${n} ...   Passed    0.01 sec`,
    "2/9 Test #2: broken ...***Failed\ngot 5",
  ],
  "a compiler": [(n) => `Building fine_${n}.o`, "broken.c:3:1: error: got 5"],
};

it.each(Object.entries(RUNNERS))("finds one failure among 600 passes of %s", (_, [pass, fail]) => {
  const excerpt = excerptOf([...many(pass), fail, ...many(pass, 300), "1 failed"].join("\n"));

  expect(excerpt).toMatch(/broken.*got 5.*1 failed$/s);
  expect(excerpt).not.toMatch(/fine_(1|400)\b/);
});

it("explains the first failures and names more, within its limit", () => {
  const failures = many(
    (n) => `not ok ${n} - broken_${n}\n${`  why_${n} ${"x".repeat(9000)}\n`.repeat(3)}`,
  );
  const excerpt = excerptOf(failures.join("\n"));

  expect(excerpt).toMatch(/why_0 .*why_9 .*broken_20\n/s);
  expect(excerpt.length).toBeLessThan(8000);
});

it("keeps short output whole, and both ends of output that names no failure", () => {
  expect(excerptOf("ok 1\n\nnot ok 2")).toBe("ok 1\n\nnot ok 2");
  expect(excerptOf(`first${"\nand so on".repeat(5000)}\nlast`)).toMatch(/^first.*left out.*last$/s);
});
