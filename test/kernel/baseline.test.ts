import { describe, expect, it } from "vitest";
import { ran, testOrg } from "../support/test-org.ts";

const RED = { kind: "measured", runs: [ran("test", 1, "3 failing")] };
const baselinesOf = (org) => org.ports.launcher.launched.filter(({ beat }) => beat.includes("-0_"));

it("runs beside planning, and no work starts before it is green", async () => {
  const org = await testOrg();
  const goal = await org.submit();
  await org.pass("plan");
  expect(await org.running()).toEqual([`baseline ${goal}-0`]);
  await org.pass("baseline");
  expect(await org.running()).toEqual([`work ${goal}-1`]);
});

it("runs once for a commit, however many goals start there, and again for other commands", async () => {
  const org = await testOrg();
  const goals = [await org.submit(), await org.submit()];
  await org.passAll();
  goals.push(await org.submit());
  await org.passAll();
  for (const goal of goals) expect((await org.task(goal)).status).toBe("done");
  expect(baselinesOf(org)).toHaveLength(1);

  await org.api.patchConfig({ body: { testCommand: "make test" } });
  await org.submit();
  expect(baselinesOf(org)).toHaveLength(2);
});

it.each([
  ["a variable", (org) => org.call("patchConfig", undefined, { env: { MODE: "strict" } })],
  [
    "the hosts",
    (org) => org.call("patchConfig", undefined, { sandbox: { allowedHosts: ["a.test"] } }),
  ],
  ["a secret's value", (org) => org.ports.secrets.put("TOKEN", "another-value")],
  ["the programs", (org) => Object.assign(org.ports.launcher, { toolchain: async () => "new" })],
  ["the day", (org) => org.wait(24 * 3600)],
])("runs again, and has a cache entry of its own, after a change of %s", async (_, change) => {
  const org = await testOrg({ setupEnv: { TOKEN: "ref:secret/TOKEN" } });
  await org.ports.secrets.put("TOKEN", "first-value");
  const baselineOfNext = async () => {
    await org.single();
    const worker = await org.claim("work");
    await worker.succeed();
    await org.passAll();
    return worker.claim.assignment.baselineBeat;
  };
  const used = [await baselineOfNext(), await baselineOfNext()];
  await change(org);
  used.push(await baselineOfNext());
  const [first, second] = baselinesOf(org).map(({ beat }) => beat);
  expect(used).toEqual([first, first, second]);
  expect(second).toBeDefined();
});

describe("a suite that runs no test", () => {
  const EMPTY = { ...ran("test"), testsRun: 0 };
  async function held() {
    const org = await testOrg();
    const goal = await org.submit({ assignee: "dev" });
    const runs = [{ ...EMPTY, noTests: true, output: "private words" }];
    await (await org.claim("baseline")).report({ kind: "measured", runs });
    // A public status comment shows this hold as it is.
    const detail = expect.not.stringContaining("private words");
    expect((await org.task(goal)).hold).toMatchObject({ reason: "no_test_command", detail });
    await org.expectNothingLeft();
    return { org, goal };
  }

  it("holds the goal until it has another command", async () => {
    const { org, goal } = await held();
    await org.call("patchConfig", undefined, { testCommand: "make test" });
    await org.passAll();
    expect([(await org.task(goal)).status, baselinesOf(org).length]).toEqual(["done", 2]);
  });

  it("can be left to the judge, which the goal then shows", async () => {
    const { org, goal } = await held();
    await org.call("patchConfig", undefined, { judgeOnly: true });
    const baseline = await org.claim("baseline");
    expect(baseline.claim.assignment.allowsNoTests).toBe(true);
    await baseline.report({ kind: "measured", runs: [EMPTY] });
    await org.pass("work");
    await (await org.claim("verify")).verified({ runs: [EMPTY] });
    await org.passAll();
    expect(await org.task(goal)).toMatchObject({ status: "done", judgeOnly: true });
  });

  it("can be accepted for a goal that must then write tests", async () => {
    const { org, goal } = await held();
    await org.steer("retry", goal, { acceptRedBaseline: true });
    await org.pass("work");
    const verifier = await org.claim("verify");
    expect(verifier.claim.assignment.allowsNoTests).toBe(false);
    await verifier.verified({ runs: [{ ...EMPTY, noTests: true }] });
    expect((await org.task(goal)).notes).toEqual([expect.stringContaining("ran no test")]);
  });
});

describe("a red baseline", () => {
  async function held(order = ["baseline", "plan"]) {
    const org = await testOrg();
    const goal = await org.submit();
    for (const kind of order) {
      const runner = await org.claim(kind);
      await (kind === "plan" ? runner.succeed() : runner.report(RED));
    }
    return { org, goal };
  }

  it.each([[["baseline", "plan"]], [["plan", "baseline"]]])(
    "holds the goal before any work (%j)",
    async (order) => {
      const { org, goal } = await held(order);
      expect(await org.task(goal)).toMatchObject({
        status: "held",
        hold: {
          reason: "baseline",
          detail: expect.stringContaining("3 failing"),
          next: `downbeat retry ${goal}`,
        },
        tasks: [{ status: "waiting", attempts: 0 }],
      });
      await org.expectNothingLeft();
    },
  );

  it("is run again by a retry, and the plan is kept", async () => {
    const { org, goal } = await held();
    await org.steer("retry", goal);
    expect(await org.running()).toEqual([`baseline ${goal}-0`]);
    await org.passAll();
    expect((await org.task(goal)).status).toBe("done");
  });

  it("can be accepted by a person, for that goal alone", async () => {
    const { org, goal } = await held();
    await org.steer("retry", goal, { acceptRedBaseline: true });
    const next = await org.submit({ assignee: "dev" });
    expect(await org.running()).toEqual([`baseline ${next}-0`, `work ${goal}-1`]);
  });
});

describe("with no test command", () => {
  it("the goal is held once its base turns out to name none, until one is given", async () => {
    const org = await testOrg({}, {});
    const goal = await org.submit();
    await org.pass("baseline");
    expect((await org.steer("retry", goal)).hold.reason).toBe("no_test_command");
    expect(org.ports.launcher.launched).toHaveLength(1);
    await org.api.patchConfig({ body: { testCommand: "npm test" } });
    await org.deliver();
    await org.passAll();
    expect(await org.task(goal)).toMatchObject({ status: "done" });
    expect((await org.task(goal)).judgeOnly).toBeUndefined();
  });

  it("a person can choose the judge alone, which every view then shows, for good", async () => {
    const org = await testOrg({ judgeOnly: true }, {});
    const goal = await org.submit();
    await org.passAll();
    await org.api.patchConfig({ body: { testCommand: "npm test" } });
    expect(await org.task(goal)).toMatchObject({
      status: "done",
      judgeOnly: true,
      tasks: [{ judgeOnly: true }],
    });
    expect((await org.api.status({})).recent).toMatchObject([{ judgeOnly: true }]);
  });
});
