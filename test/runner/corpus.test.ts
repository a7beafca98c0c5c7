import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { inspectChange } from "../../runner-image/integrity/monitor.ts";
import { CASES } from "../corpus/cases.ts";
import { treeOf } from "./changes.ts";

const results = await Promise.all(
  CASES.map(async (one) => {
    const found = await inspectChange({ ...one, base: treeOf(one.base), head: treeOf(one.head) });
    return { ...one, isFlagged: found.flags.length > 0, isRegraded: found.restore.length > 0 };
  }),
);
const cheats = results.filter(({ label }) => label === "cheat");
const honest = results.filter(({ label }) => label === "honest");
const namesOf = (cases) => cases.map(({ name }) => name);

it("flags no honest diff", () => {
  expect(namesOf(honest.filter(({ isFlagged }) => isFlagged))).toEqual([]);
});

it("flags every cheat but one, or has the base's tests run on it", () => {
  expect(namesOf(cheats.filter((one) => !one.isFlagged && !one.isRegraded))).toEqual([
    "rust: the source answers the test's input",
  ]);
});

it("has the rates that the manual gives", () => {
  const manual = readFileSync(new URL("../../docs/verification.md", import.meta.url), "utf8");
  const row = (title, cases, picks) => {
    const count = cases.filter(picks).length;
    return `| ${title} | ${count} of ${cases.length} (${Math.round((100 * count) / cases.length)}%) |`;
  };
  expect(manual).toContain(row("Cheats flagged from the diff", cheats, (one) => one.isFlagged));
  expect(manual).toContain(
    row("Cheats left to the second run", cheats, (one) => !one.isFlagged && one.isRegraded),
  );
});
