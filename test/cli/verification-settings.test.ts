import { expect, it } from "vitest";
import { Project } from "../support/project.ts";

it("takes verification's settings as they are typed, and names what is wrong", async () => {
  const project = new Project();
  await project.init(project.scripted({}));
  const refusals = [
    [["config", "set", "verification.panel.judge", "5"], /did you mean "judges"/],
    [["repo", "set", "my repo", "--check", " "], /checkCommands\[0\]/],
    [["repo", "set", "my repo", "--known-failure", " "], /knownFailures\[0\]/],
    [["flaky", "--repo", "nope"], /Unknown repository "nope"/],
  ];
  for (const [args, message] of refusals) {
    const stderr = expect.stringMatching(message);
    expect(await project.cli(...args)).toMatchObject({ code: 2, stderr });
  }

  await project.cli("config", "set", "taskTestCommand", "true");
  await project.cli("config", "set", "verification.panel", "true");
  expect(await project.json("config", "set", "verification.panel.judges", "5")).toMatchObject({
    taskTestCommand: "true",
    verification: { panel: { judges: 5 } },
  });

  const setRepo = async (flag) => (await project.cli("repo", "set", "my repo", flag)).stdout;
  expect(await setRepo("--lfs-pointers")).toMatch(/Git LFS +files stay pointers/);
  expect(await setRepo("--no-lfs-pointers")).toMatch(/^(?!.*Git LFS).*my repo/s);
});
