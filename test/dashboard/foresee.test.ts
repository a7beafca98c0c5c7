import { expect, test } from "vitest";
import { foresee } from "../../functions/api/dashboard/conversation/foresee.ts";
import { gitHubOrg } from "../support/github/github-org.ts";
import { planned, testOrg } from "../support/test-org.ts";

const SAYS = {
  briefed: "its next brief",
  running: "The agent reads this",
  planned: "manager, who may",
  sent_back: "sends the work back",
  answered: "answers the open question",
  kept: "until it is retried",
  repair: "becomes a repair",
  follow_up: "starts a linked goal",
};

const plan = (org) => org.plan([planned("a"), planned("b", { dependsOn: ["a"] })]);

async function after(org, act, terms) {
  const goal = await org.single(terms);
  await act(goal);
  return goal;
}

test.each([
  ["has not begun", async (org) => `${await plan(org)}-2`],
  ["waits at its start gate", (org) => org.single({ gates: ["start"] })],
  ["is running", (org) => after(org, () => org.claim("work"))],
  ["is planned", plan],
  ["is being verified", (org) => after(org, () => org.pass("work"))],
  ["waits at its result gate", (org) => after(org, () => org.passAll(), { gates: ["result"] })],
  [
    "has asked",
    (org) => after(org, async () => (await org.claim("work")).worked({ needsHuman: "Which?" })),
  ],
  ["has failed", (org) => after(org, (goal) => org.fail(goal))],
  ["is done", (org) => after(org, () => org.passAll())],
  [
    "is done, in an open goal",
    async (org) => {
      const goal = await plan(org);
      await org.passAll(({ task }) => task === `${goal}-2`);
      return `${goal}-1`;
    },
  ],
  ["is in review", async (org) => (await org.proposed()).goal, gitHubOrg],
])("the box foresees what a message does to work that %s", async (_, stage, found = testOrg) => {
  const org = await found();
  const task = await org.task(await stage(org));
  const { text, question } = foresee(task, await org.task(task.goal));
  const { effect } = await org.call("tell", task.id, { text: "Mind the gap", question });
  expect(text).toContain(SAYS[effect]);
});

test("the box promises no retry of a goal that has been collected", async () => {
  const org = await testOrg();
  const goal = await after(org, (id) => org.call("cancel", id, {}));
  await org.wait(3600);
  await org.api.gc({ body: { olderThan: "0s" } });
  const task = await org.task(goal);
  expect(foresee(task, task)).toMatchObject({
    text: expect.stringContaining("cannot be retried"),
    offersRetry: false,
  });
});
