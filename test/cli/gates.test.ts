import { expect, it } from "vitest";
import { deploy, runCommand } from "../support/terminal.ts";
import { planned, testOrg } from "../support/test-org.ts";

it("shows the plan that waits, what a denial cancels, and where cancelled edits are", async () => {
  const org = await testOrg();
  const env = await deploy(org);
  const say = (...words) => runCommand(words, { env });
  const task = planned("parser", { intent: "Read quoted fields", criteria: ["Commas too"] });
  const goal = await org.plan([task], { gates: ["plan"] });
  expect((await say("show", goal)).stdout).toMatch(/parser\n +Read quoted fields\n +- Commas too/);
  expect((await say("approvals")).stdout).toContain(`A denial cancels the goal ${goal}`);

  await org.decide(goal, "approve");
  const { ownRef } = (await org.claim("work")).claim.assignment;
  expect((await say("cancel", goal)).stdout).toContain(`parser  ${ownRef}`);
  expect((await say("diff", goal)).stderr).toContain(ownRef);
});
