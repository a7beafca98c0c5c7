import { describe, expect, it } from "vitest";
import { planned, testOrg } from "../support/test-org.ts";

const setTrust = (org, id, trust, api = org.api) =>
  api.setTrust({ params: { id }, body: { trust } }).finally(() => org.deliver());

const WITH_SECRETS = {
  env: { PLAIN: "plain", KEY: "ref:env/KEY" },
  setupEnv: { REGISTRY: "ref:secret/REGISTRY" },
  services: { db: { command: "db", env: { DB_KEY: "ref:env/KEY" } } },
  roles: { engineer: { env: { ROLE_KEY: "ref:env/KEY" } } },
};

async function orgWithSecrets() {
  const org = await testOrg(WITH_SECRETS);
  await org.api.putSecret({ params: { name: "REGISTRY" }, body: { value: "registry-token" } });
  return org;
}

describe("secrets", () => {
  it("reach a standard beat, and a role's reach only that role's agent", async () => {
    const org = await orgWithSecrets();
    await org.single();
    const worker = await org.claim("work");
    expect(worker.claim.assignment).toMatchObject({
      env: { PLAIN: "plain", KEY: "provider-key" },
      setupEnv: { REGISTRY: "registry-token" },
      services: [{ name: "db", env: { DB_KEY: "provider-key" } }],
      job: { agent: { env: { ROLE_KEY: "provider-key" } } },
    });
    await worker.worked();
    expect((await org.claim("verify")).job.agent.env).toEqual({});
  });

  it.each(["low", "read_only"])("reach a %s beat only for setup", async (trust) => {
    const org = await orgWithSecrets();
    await org.single({ trust });
    const { assignment } = (await org.claim("work")).claim;
    expect(JSON.stringify(assignment)).not.toContain("provider-key");
    expect(assignment).toMatchObject({
      trust,
      env: { PLAIN: "plain" },
      setupEnv: { REGISTRY: "registry-token" },
    });
  });

  it("that are missing hold the goal, until they are set and it is retried", async () => {
    const org = await testOrg(WITH_SECRETS);
    const goal = await org.submit({ assignee: "dev" });
    await expect(org.claim("baseline")).rejects.toThrow("has ended");
    await org.deliver();
    expect((await org.task(goal)).hold).toMatchObject({
      reason: "secret",
      detail: expect.stringContaining("downbeat secret set REGISTRY"),
    });
    await org.api.putSecret({ params: { name: "REGISTRY" }, body: { value: "registry-token" } });
    await org.steer("retry", goal);
    await org.passAll();
    expect((await org.task(goal)).status).toBe("done");
  });

  it.each([
    { env: { NPM_TOKEN: "plain-looking" } },
    { setupEnv: { ANY: `ghp_${"a".repeat(36)}` } },
    { env: { URL: "postgres://app:plain-looking@db.example.com/app" } },
    { services: { db: { command: "db", env: { ANY: `sk-${"a".repeat(30)}` } } } },
    { env: { ANY: "ref:vault/plain-looking" } },
  ])("are refused where a reference belongs, and not repeated: %j", async (body) => {
    const org = await testOrg();
    const tries = [
      org.api.patchConfig({ body }),
      org.api.patchRepo({ params: { id: "repo" }, body }),
    ];
    for (const { reason } of await Promise.allSettled(tries)) {
      expect(reason.message).toContain("ref:secret/");
      expect(reason.message).not.toMatch(/plain-looking|aaaa/);
    }
    expect((await org.api.getConfig({})).settings).toEqual({});
  });

  it("are told from ordinary settings", async () => {
    const env = {
      PORT: 5432,
      SKIP_AUTH: true,
      SORT_KEY: "name",
      URL: "postgres://a:b@localhost/c",
      SHA: "a1".repeat(20),
    };
    const { env: stored } = await (await testOrg()).api.patchRepo({
      params: { id: "repo" },
      body: { env },
    });
    expect(stored).toEqual({ ...env, PORT: "5432", SKIP_AUTH: "true" });
  });
});

describe("low trust", () => {
  it("is inherited by children, and the goal is published only once a person approves", async () => {
    const org = await testOrg();
    const goal = await org.plan([planned("a"), planned("b")], { trust: "low" });
    const worker = await org.claim("work");
    expect(worker.facts.trust).toBe("low");
    await worker.worked();
    await org.passAll();
    expect(await org.steer("retry", goal)).toMatchObject({
      hold: { reason: "approval" },
      moving: false,
    });
    const { items } = await org.api.listApprovals({ query: {} });
    expect(items).toMatchObject([{ kind: "result", task: goal, requester: "owner" }]);

    await org.decide(items[0].id, "approve");
    await org.passAll();
    expect((await org.task(goal)).branch).toBeDefined();
  });

  it("spreads to whatever reads its output, and no further", async () => {
    const org = await testOrg();
    const goal = await org.plan([planned("a"), planned("b", { dependsOn: ["a"] }), planned("c")]);
    await setTrust(org, `${goal}-1`, "low");
    const postures = async () => (await org.task(goal)).tasks.map(({ trust }) => trust);
    await org.pass("work", `${goal}-1`);
    expect(await postures()).toEqual(["low", "low", "standard"]);

    // Once it has landed, it is in every checkout.
    await org.passAll(({ task }) => task !== `${goal}-1`);
    expect((await org.claim("work", `${goal}-3`)).claim.assignment.trust).toBe("low");
  });

  it("comes from a role too, and then the whole goal needs an approval", async () => {
    const org = await testOrg({ roles: { engineer: { trust: "low" } } });
    const goal = await org.plan([planned("a")]);
    await org.passAll();
    expect(await org.task(goal)).toMatchObject({ trust: "low", hold: { reason: "approval" } });
  });

  it("restarts a running beat without its secrets, and stops a landing that has not begun", async () => {
    const org = await orgWithSecrets();
    const goal = await org.single();
    const before = await org.claim("work");
    await setTrust(org, goal, "low");
    await expect(before.worked()).rejects.toThrow("has ended");
    const after = await org.claim("work");
    expect([after.claim.assignment.env, after.facts.task.attempt]).toEqual([{ PLAIN: "plain" }, 1]);

    const other = await org.single();
    await org.passAll(({ kind }) => kind === "land");
    const lander = await org.claim("land");
    await setTrust(org, other, "low");
    await expect(lander.record()).rejects.toThrow("has ended");
  });

  it("is widened only by an admin, and never past a parent's", async () => {
    const org = await testOrg();
    const goal = await org.plan([planned("a")], { trust: "low" });
    const operator = await org.person("olive", "operator");
    await expect(setTrust(org, goal, "standard", operator)).rejects.toThrow("Only an admin");
    await expect(setTrust(org, `${goal}-1`, "standard")).rejects.toThrow("would still be low");
    expect((await setTrust(org, goal, "standard")).tasks).toMatchObject([{ trust: "standard" }]);
  });
});

describe("read-only work", () => {
  it("is given no ref to move", async () => {
    const org = await testOrg();
    const goal = await org.single({ trust: "read_only" });
    await org.passAll(({ kind }) => kind === "land");
    const lander = await org.claim("land");
    expect([lander.job.target, lander.job.publish]).toEqual([undefined, undefined]);
    await lander.succeed();
    const task = await org.task(goal);
    expect([task.status, task.branch]).toEqual(["done", undefined]);
  });

  it("does not land in a goal that will be published", async () => {
    const org = await testOrg();
    const goal = await org.plan([planned("a")]);
    await setTrust(org, `${goal}-1`, "read_only");
    await org.passAll(({ kind }) => kind === "integrate");
    const task = await org.task(`${goal}-1`);
    expect([task.status, task.commit]).toEqual(["done", undefined]);
  });
});
