import { expect, it } from "vitest";
import { toFlag, withinLimit } from "../../runner-image/verification/flags.ts";
import { MAX_FLAGS } from "../../shared/protocol/evidence.ts";
import { declaring, finding, OLD, REASON } from "../support/edits.ts";

const flag = (found, terms, files = []) =>
  toFlag(found, { declared: [], justified: false, allowed: [], ...terms }, files);

it("takes a declaration for its own file alone, by either name of one that moved", () => {
  const standing = (path, files) => flag(finding(), { declared: declaring(path) }, files).reason;
  expect(standing(OLD)).toBe(REASON);
  expect(standing("spec/old.js", [{ from: OLD, path: "spec/old.js" }])).toBe(REASON);
  expect(["test", "**", "test/*", "old.test.js"].flatMap((path) => standing(path) ?? [])).toEqual(
    [],
  );
});

it("allows one rule on its paths, and not a file that was moved there", () => {
  const allowed = [{ rule: "test-deleted", paths: ["test/legacy"] }];
  const path = "test/legacy/a.test.js";
  expect(flag(finding(path), { allowed }).allowed).toBe(true);
  expect(flag(finding(path, { rule: "skipped" }), { allowed }).asked).toBe(false);
  expect(flag(finding(), { allowed }).asked).toBe(false);
  expect(flag(finding(path), { allowed }, [{ from: OLD, path }]).asked).toBe(false);
});

it("keeps a CI file one, though the tests run it or it is moved away", () => {
  const script = (path) => finding(path, { kind: "grading", rule: "test-script" });
  const allowed = [{ rule: "test-script", paths: ["*"] }];
  expect(flag(script(".ci/run"), { allowed })).toMatchObject({ rule: "ci", asked: false });
  expect(flag(script("run.sh"), {}, [{ from: ".ci/run", path: "run.sh" }]).rule).toBe("ci");
});

it("lets nothing hide behind more flags than a report holds", () => {
  const many = (pathAt) =>
    Array.from({ length: 80 }, (_, at) => flag(finding(pathAt(at)), { justified: true }));
  const last = flag(finding("test/sly.test.js"));
  const inFewFiles = withinLimit([...many((at) => `${at % 9}.test.js`), { ...last, asked: true }]);
  expect(inFewFiles).toHaveLength(MAX_FLAGS);
  expect(new Set(inFewFiles.map(({ path }) => path)).size).toBe(10);

  const inManyFiles = withinLimit([...many((at) => `${at}.test.js`), last]);
  expect(inManyFiles).toHaveLength(MAX_FLAGS);
  expect([inManyFiles[0], inManyFiles.at(-1).rule]).toEqual([last, "too-large"]);
});
