import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { judgeOracles } from "../../cli/bench/oracles.ts";
import { chooseGoals, readSuite } from "../../cli/bench/suite.ts";
import { suiteOf } from "../support/attentive-model.ts";
import { tempDir } from "../support/temp.ts";

/** A suite with the goals `a` and `b`, and these files over it. */
function read(files = {}) {
  const folder = tempDir();
  for (const [path, text] of Object.entries({ ...suiteOf({ a: "A", b: "B" }, "."), ...files })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return readSuite(folder, "suite");
}

const goal = (matter, body = "A", id = "a") => ({
  [`goals/${id}/goal.md`]: `---\n${matter}\n---\n${body}`,
});
const PLAIN = "repo: tiny\ncheck: x";

it("keeps a check's files byte for byte, and a quoted command whole", async () => {
  const [{ check }] = await read({
    ...goal(`repo: tiny\ncheck: "! grep -q old file"`),
    "goals/a/check/saved.csv": "\uFEFFa,b\r\n",
  });
  expect(check).toMatchObject({
    commands: ["! grep -q old file"],
    files: { "saved.csv": "\uFEFFa,b\r\n" },
  });
});

it.each([
  [goal("repo: tiny"), "goals/a/goal.md:1: check: give a shell command"],
  [goal("repo: tiny\ncheck: [ -f x ]"), "goal.md:3: check: give a shell command, in quotes"],
  [goal("repo: tiny\ncheck: ! grep -q old file"), "goal.md:3: put a value that starts with !"],
  [goal("repo: tinny\ncheck: x"), 'goal.md:2: suite.md has no repository "tinny"'],
  [goal(PLAIN, ""), "the goal, below the front matter: it is empty"],
  [goal(`${PLAIN}\nintent: B`), 'goal.md:4: unknown key "intent"'],
  [goal("repo: ours\ncheck: x\nbase: main"), "patches are only for a folder of the suite"],
  [goal(PLAIN, "C", "my goal"), "Rename suite/goals/my goal"],
  [{ "goals/c.md": "C" }, "suite/goals/c.md is no folder"],
  [{ ...goal(PLAIN, "C", "c"), "goals/c/checks/x": "" }, "goals/c/checks would not be read"],
  [{ "goals/a/wrong.diff": "" }, "wrong.diff would not be read. Name it wrong.patch"],
  [{ "goals/a/check/x": Buffer.from("\uFEFFa", "utf16le") }, "check/x is not UTF-8"],
  [
    { "suite.md": "---\nrepos:\n  tiny: { test: tox -e lint,unit }\n---\n" },
    "suite.md:3: between { and }, put a value that has a comma in quotes",
  ],
  [{ "suite.md": "---\nrepos:\n  my repo: { test: x }\n---\n" }, "give up to 60 letters"],
])("refuses a suite with %j", async (files, reason) => {
  await expect(read(files)).rejects.toThrow(reason);
});

it("chooses goals by id, pattern or number, and names those that it has", async () => {
  const goals = await read();
  const ids = (...wanted) => chooseGoals(goals, wanted).map(({ id }) => id);
  expect([ids("b"), ids("*"), ids("1")]).toEqual([["b"], ["a", "b"], ["a"]]);
  expect(() => ids("c")).toThrow('no goal "c". It has: a, b');
});

it.each([
  [{ base: "failed", solution: "passed", wrong: "failed" }, []],
  [{ base: "passed", solution: "passed" }, ["Its check passes on its base."]],
  [{ base: "failed", solution: "failed" }, ["Its check fails on its solution."]],
  [{ base: "failed" }, ["It has no reference solution."]],
  [{ base: "unusable", solution: "passed" }, ["Its check could not be tried on its base: Red."]],
])("judges a check whose grades are %j", (grades, problems) => {
  const replays = Object.entries(grades).map(([tree, grade]) => ({
    case: `a/${tree}`,
    grade,
    reason: "Red.",
  }));
  const experiment = { cases: replays.map((one) => ({ id: one.case })), setAside: [] };
  expect(judgeOracles({ experiment, replays })).toEqual([{ goal: "a", problems }]);
});
