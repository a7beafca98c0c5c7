import { describe, expect, it } from "vitest";
import { checkRepos } from "../../shared/kernel/org/repositories/register.ts";
import { testOrg } from "../support/test-org.ts";

const add = (org, body) =>
  org.api.registerRepo({ body: { name: "other", url: "https://git.invalid/a.git", ...body } });
const set = (org, body) => org.api.patchRepo({ params: { id: "repo" }, body });

describe("a repository that was registered without its commands", () => {
  async function detecting(commands) {
    const org = await testOrg();
    await add(org);
    const goal = await org.submit({ repo: "other" });
    expect(await org.running()).toEqual([`baseline ${goal}-0`]);
    await (await org.claim("baseline")).report({ kind: "detected", commands });
    return { org, goal };
  }

  it("has them detected by its first goal, once", async () => {
    const { org } = await detecting({ test: "make test" });
    const { job, claim } = await org.claim("baseline");
    expect([job.detect, claim.assignment.commands]).toEqual([false, { test: "make test" }]);
    expect(await add(org)).toMatchObject({
      name: "other",
      detecting: false,
      commands: { test: "make test" },
    });
  });

  it("is held before any planning is paid for, if it has no tests", async () => {
    const { org, goal } = await detecting({});
    expect([(await org.task(goal)).hold.reason, await org.running()]).toEqual([
      "no_test_command",
      [],
    ]);
    await org.api.patchRepo({ params: { id: "other" }, body: { testCommand: "true" } });
    await org.deliver();
    await org.passAll();
    expect((await org.task(goal)).status).toBe("done");
  });
});

it("puts a repository's own settings before the org's, and those before what was detected", async () => {
  const org = await testOrg({ testCommand: "org" });
  expect((await set(org, { testCommand: "own" })).commands.test).toBe("own");
  expect((await set(org, { testCommand: null })).commands.test).toBe("org");
});

it.each([
  [{ url: "git@git.invalid:a/b.git" }, "SSH is not supported"],
  [{ url: "ext::sh -c true" }, "https:// address"],
  [{ url: "http://git.invalid/a.git" }, "in the clear"],
  [{ url: "https://me:secret@git.invalid/a.git" }, "by reference"],
  [{ token: "ghp_raw" }, "never the secret itself"],
  [{ token: "ref:secret/MISSING" }, "downbeat secret set MISSING"],
  [{ refPrefix: "refs/heads/downbeat" }, "where goals are published"],
])("refuses to register %j", async (body, message) => {
  const org = await testOrg();
  await expect(add(org, body)).rejects.toThrow(message);
  expect((await org.api.listRepos({})).items).toHaveLength(1);
});

it("lends a live runner the current token, and a fenced one nothing", async () => {
  const org = await testOrg();
  const store = (value) => org.api.putSecret({ params: { name: "GIT" }, body: { value } });
  await store("first-value");
  await set(org, { token: "ref:secret/GIT" });
  const goal = await org.single();
  const runner = await org.claim("work");
  await store("second-value");
  expect(await runner.api.gitCredential({})).toEqual({
    credential: { username: "x-access-token", password: "second-value" },
  });
  const shown = [
    runner.claim,
    await org.api.listSecrets({ query: {} }),
    await org.api.listRepos({}),
  ];
  expect(JSON.stringify(shown)).not.toContain("-value");
  await org.steer("cancel", goal);
  await expect(runner.api.gitCredential({})).rejects.toMatchObject({ status: 410 });
});

it("keeps a goal to the ref prefix that it began with, and lets it finish when its repository is removed", async () => {
  const org = await testOrg();
  await set(org, { refPrefix: "refs/heads/wip" });
  const goal = await org.single();
  await set(org, { refPrefix: null });
  await org.api.removeRepo({ params: { id: "repo" } });
  await expect(org.submit()).rejects.toThrow("has no repository");
  expect((await org.task(goal)).ref).toBe(`refs/heads/wip/${goal}/tip`);
  await org.passAll();
  expect((await org.task(goal)).status).toBe("done");
});

it("ends a trial at its first fault, with the cause", async () => {
  const org = await testOrg({}, {});
  const { id } = await org.api.startTrial({ body: {} });
  await org.deliver();
  await (await org.claim("trial")).report({ kind: "faulted", reason: "CannotPullContainerError" });
  expect(await org.task(id)).toMatchObject({
    status: "failed",
    reason: "CannotPullContainerError",
  });
  await org.expectNothingLeft();
});

it("starts from a published branch, and not from the integration ref of the same short name", async () => {
  const org = await testOrg();
  const refs = {
    "refs/heads/downbeat/g1/integration": "c".repeat(40),
    "downbeat/g1/integration": "d".repeat(40),
  };
  org.ports.git.resolve = async (_, revision) => refs[revision];
  expect((await org.task(await org.submit({ base: "downbeat/g1/integration" }))).base).toBe(
    "c".repeat(40),
  );
});

it("offers a repository's hooks until a person takes or declines them", async () => {
  const org = await testOrg();
  await org.api.registerRepo({ body: { name: "repo", url: "/repo", hookManagers: ["husky"] } });
  const offers = async () =>
    (await checkRepos(org.ports)).filter(({ name }) => name === "hooks of repo");
  expect(await offers()).toMatchObject([{ detail: expect.stringContaining("(husky) do not run") }]);
  expect((await set(org, { commitHooks: false })).commands.hooks).toBeUndefined();
  expect(await offers()).toEqual([]);
});
