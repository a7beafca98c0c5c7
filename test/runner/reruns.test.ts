import { expect, it } from "vitest";
import { rerunReds, WITHOUT_CHANGE, withChange } from "../../runner-image/beats/reruns.ts";
import { describeResult } from "../../shared/protocol/evidence.ts";
import { ran } from "../support/test-org.ts";

const ON_CHANGE = withChange({ knownFlaky: ["old"] });

/** Each word is a run: "ok", "red", or the names of the tests that failed, joined by "+". */
async function settle(words, passesNeeded) {
  const runs = words.split(" ").map((word) => {
    const failed = word === "ok" || word === "red" ? undefined : word.split("+");
    return [{ ...ran("test", word === "ok" ? 0 : 1, `it printed ${word}`), failed }];
  });
  const [run] = await rerunReds(runs.shift(), async () => runs.shift(), passesNeeded);
  expect(runs, "runs that were not needed").toEqual([]);
  return run;
}

it.each([
  ["ok", { exitCode: 0 }],
  ["red red", { exitCode: 1 }],
  ["red ok ok ok", { exitCode: 0, flaky: [], passes: 3 }],
  ["red ok red", { exitCode: 1, unsteady: true }],
  ["red ok ok red", { exitCode: 1, unsteady: true }],
  ["old ok", { exitCode: 0, flaky: ["old"], passes: 1 }],
  ["old+new ok ok ok", { exitCode: 0, flaky: ["old", "new"], passes: 3 }],
])("settles a change whose runs are: %s", async (words, expected) => {
  expect(await settle(words, ON_CHANGE)).toMatchObject(expected);
});

it("says in evidence that an earlier attempt is why it ran several times", async () => {
  const run = await settle("ok ok ok", () => 3);
  expect(describeResult(run)).toContain("green 3 times after an earlier attempt was red");
});

it("believes one green run where there is no change, and keeps the red one's output", async () => {
  const { passes, output } = await settle("red ok", WITHOUT_CHANGE);
  expect([passes, output]).toEqual([1, expect.stringMatching(/printed red$/)]);
});

it.each([ran("setup", 1), { ...ran("test"), noTests: true }])(
  "does not run %j again",
  async (run) => {
    expect(await rerunReds([run], () => expect.unreachable(), ON_CHANGE)).toEqual([run]);
  },
);
