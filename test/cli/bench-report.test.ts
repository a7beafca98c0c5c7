import { expect, it } from "vitest";
import { drawChart } from "../../cli/bench/chart.ts";
import { toResults, writeReport } from "../../cli/bench/report.ts";
import { summariseArms } from "../../cli/bench/summary.ts";

const ARMS = [
  { name: "v1", harness: "v1" },
  { name: "solo", harness: "v1", ablation: "solo" },
];
const PASSES = {
  v1: ["111", "110", "100", "111", "000", "110"],
  solo: ["110", "000", "100", "101", "000", "010"],
};
const COSTS = { v1: [1.2, 0.8, 2, 1.5, 3, 0.5], solo: [1, 0.9, 1.1, 1, 2, 0.6] };

const REPLAYS = ARMS.flatMap(({ name: arm }) =>
  PASSES[arm].flatMap((runs, goal) =>
    [...runs].map((run, at) => ({
      ...{ arm, case: `goal-${goal}`, repeat: at + 1, computeUsd: 0, goal: "e1r1", reason: "" },
      grade: run === "1" ? "passed" : "failed",
      spentUsd: COSTS[arm][goal] + (at - 1) / 10,
    })),
  ),
);

const near = (mean, low, high) => ({
  mean: expect.closeTo(mean, 9),
  interval: [low, high].map((one) => expect.closeTo(one, 9)),
  goals: 6,
});

// The expected values are those of SciPy 1.17: `ttest_1samp(means, 0).confidence_interval()` on
// each goal's mean, and `math.comb` for pass^k.
it("gives pass@1, pass^k, cost and paired differences, with intervals over goals", () => {
  expect(summariseArms(ARMS, REPLAYS)).toMatchObject([
    {
      replays: 18,
      passAt1: near(0.611111111111111, 0.2021652138761197, 1),
      passHatK: [0.611111111111111, 0.4444444444444444, 0.3333333333333333].map((one) =>
        expect.closeTo(one, 9),
      ),
      usdPerGoal: near(1.5, 0.5520162594096576, 2.4479837405903426),
      difference: undefined,
    },
    {
      passAt1: near(0.3333333333333333, 0.02045207615754513, 0.6462145905091214),
      difference: {
        passAt1: near(-0.2777777777777778, -0.5411065946084285, -0.01444896094712711),
        usdPerGoal: near(-0.4, -0.9054751404865162, 0.10547514048651635),
      },
    },
  ]);
});

it("is no surer for more repeats that say the same", () => {
  const [once, twice] = [REPLAYS, [...REPLAYS, ...REPLAYS]].map(
    (replays) => summariseArms(ARMS, replays)[0].passAt1,
  );
  expect(twice).toEqual(once);
});

it("leaves out faults and cancels, and from all arms a goal that one could not run", () => {
  const extra = (id, arm, grade) => ({ ...REPLAYS[0], case: id, arm, grade });
  const more = [
    extra("goal-0", "v1", "faulted"),
    extra("goal-1", "v1", "cancelled"),
    extra("other", "v1", "passed"),
    extra("other", "solo", "unusable"),
  ];
  expect(summariseArms(ARMS, [...REPLAYS, ...more])).toEqual(summariseArms(ARMS, REPLAYS));
});

it("gives no interval where there is no spread, and no figure where there is no replay", () => {
  const [first, second] = summariseArms(
    ARMS,
    REPLAYS.filter((one) => one.arm === "v1" && one.grade === "passed"),
  );
  expect([first.passAt1, second.passAt1]).toEqual([{ mean: 1, interval: null, goals: 5 }, null]);
});

function resultsOf(more, replays = REPLAYS) {
  const about = {
    id: "e1",
    status: "finished",
    createdAt: "2026-12-25",
    cases: [{ id: "goal-0" }],
    replays: {},
    spentUsd: 1,
    replayBudgetUsd: 1,
  };
  return toResults({
    experiment: { ...about, arms: ARMS, agents: ["builtin with m"], setAside: [], ...more },
    replays,
  });
}

it("labels results as scripted, in the JSON, the report and the chart", () => {
  const unbilled = REPLAYS.map((one) => ({ ...one, spentUsd: 0 }));
  const all = [
    resultsOf({}),
    resultsOf({ agents: ["builtin with scripted-demo"] }),
    resultsOf({}, unbilled),
  ];
  const labels = (results) => [
    results.scripted,
    ...[writeReport, drawChart].map((write) => write(results).includes("no figure of quality")),
  ];
  expect(all.map(labels)).toEqual([false, true, true].map((is) => [is, is, is]));
});

it("says of a cancelled bench that it is incomplete, and blames no fault", () => {
  const results = resultsOf({ status: "cancelled", reason: "Pat did.", replays: { planned: 4 } }, [
    REPLAYS[0],
    { ...REPLAYS[1], grade: "cancelled" },
  ]);
  expect(results.caveats).toEqual(["Incomplete: 1 of 4 replays have run to their end. Pat did."]);
  expect(drawChart(results)).toMatch(/>Incomplete\..*>no result</s);
});

it("says what each ablation is, and has a round axis for cost", () => {
  const results = resultsOf({});
  expect(writeReport(results)).toContain("- **solo** is v1 without a plan or a judge");
  expect(drawChart(results)).toMatch(/>\$0\.00<.*>\$1\.50<.*>\$3\.00</s);
});

it("keeps outside text as text in the report", () => {
  const report = writeReport(
    resultsOf({ setAside: [{ subject: "x", reason: "<img src=x> [a](b) |\n# Big" }] }),
  );
  expect(report).toContain("\\<img src=x\\> \\[a\\](b) \\| # Big");
  expect(report).toContain("| solo | -28 (-54 to -1) | -\\$0.40 (-\\$0.91 to +\\$0.11) |");
});
