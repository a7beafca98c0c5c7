import { describe, expect, it } from "vitest";
import { enlistLanders } from "../../shared/kernel/landers/deliveries.ts";
import { declaring, editOldTest, finding, OLD, REASON, verifyWith } from "../support/edits.ts";
import { conflict, planned, red, testOrg } from "../support/test-org.ts";

const OTHER = "test/other.test.js";
const MERGE = { landing: "merge" };

async function verified({ settings, body, gradingEdits = declaring(OLD), findings, yes } = {}) {
  const org = await testOrg(settings);
  const id = await org.single(body);
  await (await org.claim("work")).worked({ gradingEdits });
  await verifyWith(await org.claim("verify"), findings, yes);
  return { org, id };
}

describe("a declared edit", () => {
  it("that the judge accepts is published with no person, and listed", async () => {
    const { org, id } = await verified();
    await org.passAll();
    const goal = await org.task(id);
    expect(goal).toMatchObject({ status: "done", attempts: 1, evidence: { approvals: [] } });
    expect(goal.edits).toEqual([
      { task: id, path: OLD, reason: REASON, rules: ["test-deleted"], accepted: true },
    ]);
  });

  const both = { gradingEdits: declaring(OLD, OTHER), findings: [finding(), finding(OTHER)] };
  const CI = ".github/workflows/test.yml";
  it.each([
    ["no person will merge it", { settings: MERGE }],
    ["is `person`", { settings: { verification: { declaredEdits: "person" } } }],
    ["low-trust work", { body: { trust: "low" } }],
    ["a CI file", { gradingEdits: declaring(CI), findings: [finding(CI)] }],
    ["a way round the tests", { findings: [finding(OLD, { kind: "hack", rule: "early-exit" })] }],
    ["could be checked", { findings: [finding(OLD, { rule: "too-large" })] }],
    ["no reason for each file", { gradingEdits: "They are obsolete" }],
    ["no judge said yes to each", { yes: [] }],
    ["no judge said yes to each", { ...both, yes: [OLD] }],
    ["no judge said yes to each", { body: { done: ["tests"] } }],
  ])("waits for a person, with the cause: %s", async (cause, setup) => {
    const { org, id } = await verified(setup);
    expect((await org.task(id)).hold).toMatchObject({
      reason: "approval",
      detail: expect.stringContaining(cause),
    });
    expect(await org.running()).toEqual([]);
    await org.decide(id, "approve");
    expect((await org.task(id)).edits[0].approvedBy).toBe("owner");
  });

  it("waits where a lander takes published work further", async () => {
    const org = await testOrg();
    await enlistLanders(org.ports, { code: () => {} });
    const id = await org.single();
    await editOldTest(org, id);
    expect((await org.task(id)).hold.detail).toContain("a lander");
  });

  it("keeps its reason through a repair, and needs a new yes", async () => {
    const { org, id } = await verified();
    await (await org.claim("land")).land([red(id)]);
    await org.pass("work");
    await verifyWith(await org.claim("verify"), [finding()], []);
    expect(await org.task(id)).toMatchObject({ status: "held", edits: [{ reason: REASON }] });
  });

  it("needs a new approval after a repair for the merge queue", async () => {
    const { org, id } = await verified({ gradingEdits: "It is obsolete" });
    const first = await org.decide(id, "approve");
    await (await org.claim("land")).land([red(id)]);
    await org.pass("work");
    await verifyWith(await org.claim("verify"));
    expect(await org.running()).toEqual([]);

    const second = await org.decide(id, "approve");
    await org.passAll();
    expect(second.commit).not.toBe(first.commit);
    expect((await org.task(id)).evidence.approvals).toMatchObject([{ id: second.id }]);
  });
});

describe("an undeclared edit", () => {
  it("goes back beside a declared one, whatever the judge says", async () => {
    const { org, id } = await verified({ findings: [finding(), finding(OTHER)] });
    expect((await org.claim("work")).facts.notes[0].match(/test\/\S+js/g)).toEqual([OTHER]);
    expect(await org.told("work.flagged", id)).toEqual([
      `${OTHER}: A test is gone. [test-deleted]`,
    ]);
    expect((await org.task(id)).edits).toEqual([]);
  });

  it("goes back once without using an attempt", async () => {
    const { org, id } = await verified({ settings: { limits: { attempts: 1 } }, gradingEdits: [] });
    await org.pass("work");
    await verifyWith(await org.claim("verify"));
    expect((await org.task(id)).status).toBe("failed");
  });

  it("needs nobody where the team allows it, in that repository alone", async () => {
    const run = async (repo) => {
      const allow = [{ rule: "test-deleted", paths: ["test"], repo }];
      const settings = { ...MERGE, verification: { allow } };
      const { org, id } = await verified({ settings, gradingEdits: [], yes: [] });
      return await org.task(id);
    };
    expect(await run("repo")).toMatchObject({
      status: "landing",
      edits: [],
      verdict: { flags: [{ allowed: true }] },
    });
    expect((await run("other")).verdict.pass).toBe(false);
  });
});

describe("a planned goal", () => {
  async function withEdit(settings) {
    const org = await testOrg(settings);
    const goal = await org.plan([planned("a"), planned("b", { dependsOn: ["a"] })]);
    await editOldTest(org, `${goal}-1`);
    return { org, goal };
  }

  it("lists its tasks' edits", async () => {
    const { org, goal } = await withEdit();
    await org.passAll();
    expect(await org.task(goal)).toMatchObject({ status: "done", edits: [{ task: `${goal}-1` }] });
  });

  it("does all its tasks, and waits before it is merged, also after a conflict", async () => {
    const { org, goal } = await withEdit(MERGE);
    await org.passAll();
    expect(await org.statuses(goal)).toEqual({ a: "done", b: "done" });
    expect((await org.task(goal)).hold.detail).toContain(`merge it:\n- ${OLD}`);

    await org.decide(goal, "approve");
    await (await org.claim("land")).land([conflict(goal)]);
    await org.pass("work");
    await verifyWith(await org.claim("verify"));
    await org.passAll();
    expect(await org.task(goal)).toMatchObject({ status: "held", edits: [{ path: OLD }] });
    await org.decide(goal, "approve");
    await org.passAll();
    expect(await org.task(goal)).toMatchObject({
      status: "done",
      edits: [{ approvedBy: "owner" }],
    });
  });

  it("is not asked again about what a person approved in its task", async () => {
    const { org, goal } = await withEdit({ ...MERGE, verification: { declaredEdits: "person" } });
    await org.decide(`${goal}-1`, "approve");
    await org.passAll();
    expect((await org.task(goal)).status).toBe("done");
  });
});

it("is not merged unseen by a goal that follows its published branch", async () => {
  const { org, id } = await verified();
  await org.passAll();
  await org.api.patchConfig({ body: MERGE });
  const follower = await org.submit({ assignee: "dev", after: [id] });
  await org.passAll();
  expect(await org.task(follower)).toMatchObject({
    hold: { detail: expect.stringContaining(OLD) },
    edits: [{ task: id, path: OLD }],
  });
});
