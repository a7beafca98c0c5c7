import { expect, it } from "vitest";
import { Project } from "../support/project.ts";

const SUITE = `const { test } = require("node:test");
test("old", () => require("node:assert").fail());
test("sum", () => require("node:assert").equal(require("./sum.js"), 3));
`;

it("sends back a new failure that a pipe hides, and tells of one that the base has", async () => {
  const project = new Project({ "sum.test.js": SUITE, "sum.js": "module.exports = 3;\n" });
  const work = ["echo 'module.exports = 4;' > sum.js", "echo 'module.exports = 1 + 2;' > sum.js"];
  await project.init({
    ...project.scripted({ work: { goal: work } }),
    testCommand: "node --test | cat",
  });
  await project.pauseLibrarian();
  const { id, status, notes } = await project.json("run", "Do it", "--assignee=dev");

  expect(status).toBe("done");
  expect(notes).toEqual([expect.stringMatching(/code 0, and told of 2 failures.*4 == 3/s)]);
  expect((await project.cli("show", id)).stdout).toContain("exit 0, but it told of 1 failure");
  expect(project.briefs().at(-1).prompt).toContain("told of 1 failure");
}, 90_000);

it("holds a goal whose suite ran no test, though it also told of a failure", async () => {
  const project = new Project();
  const testCommand = "printf 'FAIL shop/cart [build failed]\\n?  shop  [no test files]\\n'";
  await project.init({ ...project.scripted({ work: { goal: "touch made" } }), testCommand });
  const { json } = await project.cli("run", "Do it", "--assignee=dev", "--json");

  expect(json.hold).toMatchObject({ reason: "no_test_command" });
}, 90_000);
