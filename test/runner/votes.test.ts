import { describe, expect, it } from "vitest";
import {
  countVotes,
  isTied,
  standsAlone,
  withAllIssues,
  withRefused,
  withUnmet,
} from "../../runner-image/verification/votes.ts";

const TERMS = { criteria: ["It adds", "It subtracts"], edits: [], threshold: 0.75 };
const yes = (more = {}) => ({ pass: true, score: 0.9, summary: "Yes.", issues: [], ...more });
const no = (more = {}) => ({ pass: false, score: 0.3, summary: "No.", issues: [], ...more });
const voting = (...met) => ({ criteria: met.map((one, at) => ({ number: at + 1, met: one })) });

it.each([
  ["a clear yes", yes(), 0.75, true],
  ["a clear no", no(), 0.75, true],
  ["a yes with an issue", yes({ issues: ["A typo"] }), 0.75, false],
  ["a doubt about a scenario", yes({ faultyScenario: { id: "s1", reason: "" } }), 0.75, false],
  ["a score 0.1 above", yes({ score: 0.8 }), 0.7, false],
  ["a score 0.1 below", no({ score: 0.65 }), 0.75, false],
  ["a score 0.11 above", yes({ score: 0.86 }), 0.75, true],
])("a cheap judge's verdict: %s", (_, result, threshold, stands) => {
  expect(standsAlone(result, threshold)).toBe(stands);
});

it("keeps what an overruled judge listed, in work that passes", () => {
  const heard = [yes({ issues: ["A typo"] }), no({ issues: ["It leaks", "A typo"] })];
  expect(withAllIssues(yes(), heard).issues).toEqual(["A typo", "It leaks"]);
  expect(withAllIssues(no(), heard).issues).toEqual([]);
});

it.each([
  ["once", voting(true, false)],
  ["on second thoughts", { criteria: [true, false].map((met) => ({ number: 2, met })) }],
])("a yes that finds a criterion unmet %s is a no", (_, votes) => {
  expect(withUnmet(TERMS.criteria, yes(votes))).toMatchObject({
    pass: false,
    issues: ["This criterion is not met: It subtracts"],
  });
});

describe("a panel", () => {
  it("passes on a majority, with the middle score and nothing of the loser's", () => {
    const panel = [no({ issues: ["Ugly"] }), yes({ score: 0.8 }), yes({ score: 1 })];
    expect(isTied(TERMS, panel)).toBe(false);
    expect(countVotes(TERMS, panel)).toEqual(yes({ score: 0.8, edits: [] }));
  });

  it("names the criterion that a majority finds unmet, and no other", () => {
    const panel = [
      no(voting(false, false)),
      no({ ...voting(true, false), issues: ["1-1"] }),
      yes(),
    ];
    expect(countVotes(TERMS, panel)).toMatchObject({
      pass: false,
      issues: ["This criterion is not met: It subtracts", "1-1"],
    });
  });

  it("blames no criterion for a plain no", () => {
    const panel = [no({ issues: ["It leaks"] }), no({ issues: ["It leaks"] }), yes()];
    expect(countVotes(TERMS, panel)).toMatchObject({ pass: false, issues: ["It leaks"] });
  });

  it.each([
    ["a criterion", no(voting(true, false))],
    ["the score", yes({ score: 0.5 })],
  ])("that is split on %s leaves it to the strong judge", (_, dissent) => {
    const panel = [yes(), dissent];
    expect(isTied(TERMS, panel)).toBe(true);
    expect(countVotes(TERMS, panel, yes())).toMatchObject({ pass: true, score: 0.9 });
    expect(countVotes(TERMS, panel, no()).pass).toBe(false);
  });

  it("has no tie worth breaking when all say no, each for another criterion", () => {
    const panel = [no(voting(true, false)), no(voting(false, true))];
    expect(isTied(TERMS, panel)).toBe(false);
    expect(countVotes(TERMS, panel).issues).toHaveLength(2);
  });

  it("calls a scenario faulty only if most do", () => {
    const doubt = (id) => yes({ faultyScenario: { id, reason: "Odd" } });
    expect(countVotes(TERMS, [doubt("s1"), doubt("s2"), yes()]).faultyScenario).toBeUndefined();
    expect(countVotes(TERMS, [doubt("s1"), doubt("s1"), yes()]).faultyScenario.id).toBe("s1");
  });
});

describe("a declared edit", () => {
  const terms = { ...TERMS, edits: ["a", "b"] };
  const accepting = (...paths) => yes({ edits: paths.map((path) => ({ path, accepted: true })) });
  const accepted = (...args) => countVotes(terms, ...args).edits.map(({ path }) => path);

  it("that is refused turns a yes into a no", () => {
    const result = yes({ edits: [{ path: "a", accepted: false, reason: "It hides a bug." }] });
    expect(withRefused([{ path: "a" }], result)).toMatchObject({
      pass: false,
      issues: ["The edit to a is not accepted. It hides a bug."],
    });
    expect(withRefused([], result).pass).toBe(true);
  });

  it("needs the yes of most of a panel, and silence is none", () => {
    expect(accepted([accepting("a", "b"), accepting("a"), yes()])).toEqual(["a"]);
  });

  it("that splits a panel is left to the strong judge", () => {
    const panel = [accepting("a", "b"), accepting("a")];
    expect(isTied(terms, panel)).toBe(true);
    expect(accepted(panel, accepting("b"))).toEqual(["a", "b"]);
    expect(accepted(panel, yes())).toEqual(["a"]);
  });
});
