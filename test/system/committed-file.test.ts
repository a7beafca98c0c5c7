import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { Project } from "../support/project.ts";

const FILE = ".downbeat.yml";
const declared = { goal: [[{ path: FILE, reason: "Quicker" }]] };

async function init(project, script, settings) {
  await project.init({ ...project.scripted(script), testCommand: undefined, ...settings });
  await project.pauseLibrarian();
}

it("verifies an edit of the file by the base's commands, and has a person approve it", async () => {
  const project = new Project();
  const goal = [`touch bug; echo 'testCommand: "true"' > ${FILE}`, "rm bug"];
  await init(project, { work: { goal }, gradingEdits: declared });
  project.write({ [FILE]: "testCommand: test ! -e bug\n" });
  project.commit();
  project.write({ [FILE]: "testCommand: exit 3\n" });

  expect(await project.json("run", "Do it", "--assignee=dev")).toMatchObject({
    notes: [expect.stringContaining("`test ! -e bug` exited with code 1")],
    hold: { reason: "approval", detail: expect.stringContaining(FILE) },
  });
});

it("keeps setupEnv from a setup command that no person has reviewed", async () => {
  const project = new Project({ [FILE]: "setupCommand: sh test.sh\ntestCommand: sh test.sh\n" });
  project.env.TOKEN = "registry-token";
  const seen = project.outside("seen");
  const setup = `setupCommand: test -z "$TOKEN" || touch "${seen}"`;
  const goal = `sed -i '1c ${setup}' ${FILE}; echo $$ >> made`;
  const settings = { setupEnv: { TOKEN: "ref:env/TOKEN" }, verification: { integrity: false } };
  await init(project, { work: { goal } }, { ...settings, landing: "merge" });
  project.git("switch", "--quiet", "--detach");
  const run = async () =>
    (await project.json("run", "Do it", "--assignee=dev", "--base=trunk")).status;
  expect([await run(), await run(), existsSync(seen)]).toEqual(["done", "done", false]);

  await project.cli("repo", "approve-setup", "my repo", project.git("rev-parse", "trunk"));
  expect([await run(), existsSync(seen)]).toEqual(["done", true]);
});
