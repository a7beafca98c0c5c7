import { expect, it } from "vitest";
import { testOrg } from "../support/test-org.ts";

it("shows a goal whole when it ends between the reads of its row and its tasks", async () => {
  const org = await testOrg();
  const goal = await org.single();
  await (await org.claim("work")).worked();
  org.duringNextRead(goal, () => org.passAll());

  expect(await org.task(goal)).toMatchObject({
    status: "done",
    branch: `downbeat/${goal}/integration`,
  });
});

it("records who changed settings, repositories, secrets and tokens, and no value", async () => {
  const org = await testOrg({ oversight: { gates: ["plan"] } });
  const { id, token } = await org.api.createToken({ body: { name: "pat", scope: "admin" } });
  const pat = org.client(token);
  const steps = [
    () => pat.patchConfig({ body: { oversight: null, concurrency: 7 } }),
    () => pat.patchConfig({ body: { concurrency: 7 } }),
    () => pat.patchRepo({ params: { id: "repo" }, body: { testCommand: "true" } }),
    () => pat.putSecret({ params: { name: "NPM" }, body: { value: "hush-hush" } }),
    () => pat.removeSecret({ params: { name: "NPM" } }),
    () => pat.removeRepo({ params: { id: "repo" } }),
    () => pat.revokeToken({ params: { id } }),
  ];
  for (const step of steps) {
    await org.wait(1);
    await step();
  }

  const { items } = await org.api.events({ query: {} });
  const lines = items.map(({ type, label, message }) => `${type} ${label}: ${message}`);
  expect(lines).toContain(`token.created pat: owner made the admin token ${id}`);
  expect(lines.filter((line) => line.includes(": pat "))).toEqual([
    "config.changed org: pat changed concurrency, oversight.gates",
    "repo.changed repo: pat changed settings.testCommand",
    "secret.changed NPM: pat set it",
    "secret.changed NPM: pat removed it",
    "repo.changed repo: pat removed it",
    `token.revoked pat: pat revoked the token ${id}`,
  ]);
});
