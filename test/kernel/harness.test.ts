import { describe, expect, it } from "vitest";
import { activeVersion, addVersion, withLine } from "../support/experiments.ts";
import { spend } from "../support/money.ts";
import { APPROVAL, conflict, planned, ran, testOrg } from "../support/test-org.ts";

const statuses = async (org) =>
  (await org.list("listVersions")).map(({ version, status }) => `${version} ${status}`);

describe("a harness version", () => {
  it("is a candidate until it is promoted, and v1 rolls it back", async () => {
    const org = await testOrg();
    await addVersion(org, await withLine(org, "work", "Be brief."));
    expect(await statuses(org)).toEqual(["v2 candidate", "v1 active"]);
    await org.call("promote", "v2");
    expect(await statuses(org)).toEqual(["v2 active", "v1 retired"]);
    await org.call("promote", "v1");
    expect(await statuses(org)).toEqual(["v2 retired", "v1 active"]);
    expect(await org.told("harness.promoted")).toHaveLength(2);
  });

  it("stays with a goal that began with it", async () => {
    const org = await testOrg();
    const early = await org.single();
    const roles = { engineer: { tier: "fast", limits: { agentSteps: 7 } } };
    await org.call(
      "promote",
      await addVersion(org, {
        ...(await withLine(org, "work", "Be brief.")),
        roles,
        passThreshold: 0.95,
      }),
    );
    const late = await org.single();
    await org.call("promote", "v1");

    const [before, after] = [await org.claim("work", early), await org.claim("work", late)];
    expect(before.job.agent.instructions).not.toContain("Be brief.");
    expect(after.job.agent.instructions).toContain("Be brief.");
    expect([before.facts, after.facts]).toMatchObject([
      { model: "claude-sonnet-5-5", limits: { steps: 200 } },
      { model: "claude-haiku-5-5", limits: { steps: 7 } },
    ]);
    for (const worker of [before, after]) await worker.worked();
    for (const goal of [early, late]) await org.pass("verify", goal);
    expect(await org.task(early)).toMatchObject({ harness: "v1", status: "landing" });
    expect(await org.task(late)).toMatchObject({
      harness: "v2",
      notes: [expect.stringContaining("needs 0.95")],
    });
  });

  it("gives way to the org's own model and to its higher threshold", async () => {
    const org = await testOrg({ roles: { engineer: { model: "gpt-5-mini" } } });
    await org.call(
      "promote",
      await addVersion(org, { roles: { engineer: { model: "other" } }, passThreshold: 0.8 }),
    );
    await org.call("patchConfig", undefined, { passThreshold: 0.99 });
    await org.single();
    const worker = await org.claim("work");
    await worker.worked();
    expect([worker.facts.model, (await org.claim("verify")).job.judging.threshold]).toEqual([
      "gpt-5-mini",
      0.99,
    ]);
  });

  it.each([
    [{ passThreshold: 0.5 }, /never drops.*0.75 to 0.5/],
    [{ passThreshold: 0.85, parent: "v2" }, /never drops.*0.9 to 0.85/],
    [{ pages: { checklist: "- Only this." } }, /checklist only grows.*What a finished change/],
    [{ pages: {} }, /does not differ from v1/],
    [{ pages: { wrok: "x" } }, /did you mean "work"/],
    [{ roles: { engineer: { beatBudgetUsd: 99 } } }, /unknown key "beatBudgetUsd"/],
    [{ pages: { work: "x" }, parent: "v9" }, /no harness version "v9"/],
  ])("is refused if it is %j", async (change, reason) => {
    const org = await testOrg();
    await addVersion(org, { passThreshold: 0.9 });
    await expect(addVersion(org, change)).rejects.toThrow(reason);
    expect(await statuses(org)).toEqual(["v2 candidate", "v1 active"]);
  });

  it("may add to the checklist, and keeps its parent's threshold", async () => {
    const org = await testOrg();
    await addVersion(org, { passThreshold: 0.9 });
    const { checklist } = (await withLine(org, "checklist", "- One more.")).pages;
    const id = await addVersion(
      org,
      { pages: { checklist: checklist.replaceAll("\n- ", "\r\n* ") } },
      "v2",
    );
    expect(await org.api.getVersion({ params: { id } })).toMatchObject({
      parent: "v2",
      passThreshold: 0.9,
    });
  });

  it.each(["v7", "v0", "v01", "latest"])("cannot be promoted if it is %s", async (id) => {
    const org = await testOrg();
    await expect(org.call("promote", id)).rejects.toThrow("There is no harness version");
    expect(await activeVersion(org)).toBe("v1");
  });

  it("gets a number of its own among racing ones, and pages to v1", async () => {
    const org = await testOrg();
    const added = await Promise.all(
      [1, 2, 3].map((at) => addVersion(org, { pages: { work: `No. ${at}` } })),
    );
    expect(added.toSorted()).toEqual(["v2", "v3", "v4"]);
    const first = await org.api.listVersions({ query: { limit: 3 } });
    expect(await org.list("listVersions", { limit: 3, cursor: first.cursor })).toMatchObject([
      { version: "v1" },
    ]);
  });
});

describe("the stats", () => {
  it("count a goal's tasks, money, time, conflicts and verdicts", async () => {
    const org = await testOrg();
    const scenarios = [{ given: "a", when: "b", then: "c", check: "true", task: "a" }];
    const goal = await org.plan([planned("a"), planned("b"), planned("c")], { scenarios });
    await org.wait(30);
    const worker = await org.claim("work", `${goal}-1`);
    await spend(org, worker, 0.9);
    await worker.worked();
    // The judge approves what a hidden check has failed.
    await (await org.claim("verify", `${goal}-1`)).verified({
      checks: [ran("s1", 1)],
      result: APPROVAL,
    });
    await org.passAll(({ kind }) => kind === "land");
    await (await org.claim("land")).land([conflict(`${goal}-2`)]);
    await org.passAll();

    // Attempts: 2, 2 and 1. Verdicts with checks: two on "a", and the goal's gate.
    expect(await org.list("listStats")).toMatchObject([
      {
        version: "v1",
        firstPassYield: 1 / 3,
        attemptsPerTask: 5 / 3,
        usdPerTask: 0.3,
        conflictRate: 1 / 4,
        judgeAgreement: 2 / 3,
        counters: { goalsDone: 1, goalsFailed: 0, tasksLanded: 3 },
      },
    ]);
    expect((await org.list("listStats"))[0].secondsPerTask).toBe(30);
  });

  it("are kept by version, and take back a failure that is retried", async () => {
    const org = await testOrg();
    const goal = await org.single();
    await org.call("promote", await addVersion(org, { pages: { work: "Other" } }));
    await org.fail(goal);
    expect(await org.list("listStats")).toMatchObject([
      { version: "v2", firstPassYield: null },
      {
        version: "v1",
        firstPassYield: 0,
        usdPerTask: null,
        counters: { goalsFailed: 1, tasksFailed: 1 },
      },
    ]);
    await org.steer("retry", goal);
    await org.passAll();
    expect((await org.list("listStats"))[1].counters).toMatchObject({
      goalsDone: 1,
      goalsFailed: 0,
      tasksFailed: 0,
      attempts: 4,
    });
  });

  it("take as many reads after ten goals as after one", async () => {
    const org = await testOrg();
    const reads = [];
    const { store } = org.ports;
    let count = 0;
    for (const name of ["get", "query", "find"]) {
      const real = store[name].bind(store);
      store[name] = async (input) => {
        const found = await real(input);
        count += 1 + (found?.length ?? 0);
        return found;
      };
    }
    for (let at = 0; at < 10; at++) {
      await org.single();
      await org.passAll();
      count = 0;
      expect((await org.list("listStats"))[0].counters.goalsDone).toBe(at + 1);
      reads.push(count);
    }
    expect(new Set(reads).size).toBe(1);
  });
});
