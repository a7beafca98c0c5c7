import { describe, expect, it } from "vitest";
import { Tasks } from "../../shared/ledger/rows/task.ts";
import { APPROVAL, planned, ran, red, testOrg } from "../support/test-org.ts";

const sized = (lines, ...sensitive) => ({ size: { lines, sensitive } });

async function atVerify(settings) {
  const org = await testOrg(settings);
  const id = await org.single();
  await (await org.claim("work")).worked();
  return { org, id, judge: await org.claim("verify") };
}

it.each([
  ["the integrity monitor", {}, { flags: undefined }],
  ["mutation testing", { verification: { mutation: true } }, {}],
  ["the test command", { checkCommands: ["lint"] }, { runs: [ran("test")] }],
])("is no pass, and no attempt, when %s did not run", async (step, settings, evidence) => {
  const { org, id, judge } = await atVerify({ ...settings, limits: { faults: 1 } });
  await judge.verified(evidence);
  expect(await org.task(id)).toMatchObject({
    attempts: 1,
    hold: { detail: expect.stringContaining(`${step} did not run`) },
  });
});

it.each([
  [{ mutants: 5, killed: 2 }, "work"],
  [{ mutants: 5, killed: 3 }, "land"],
  [{ mutants: 0, killed: 0 }, "land"],
])("under a floor of 0.6, %j leads to %s", async (score, step) => {
  const { org, id, judge } = await atVerify({ verification: { mutation: { floor: 0.6 } } });
  await judge.verified({ mutation: { ...score, survivors: [] } });
  expect(await org.running()).toEqual([`${step} ${id}`]);
});

describe("under contracts", () => {
  const CONTRACTS = { verification: { contracts: true } };
  const tasks = [planned("a", { criteria: ["It works"] })];

  async function ambiguous(settings) {
    const org = await testOrg(settings);
    const goal = await org.submit();
    await org.pass("baseline");
    const result = { tasks, scenarios: [], ambiguities: ["Metres or feet?"] };
    await (await org.claim("plan")).report({ kind: "planned", result });
    return { org, goal };
  }

  it("a task without criteria is refused", async () => {
    const org = await testOrg(CONTRACTS);
    await org.plan([planned("a")]);
    expect((await org.claim("plan")).facts.notes[0]).toContain('"a" has no criteria');
  });

  it("an ambiguity holds all work, and a fresh plan gets each question with its answer", async () => {
    const { org, goal } = await ambiguous(CONTRACTS);
    expect((await org.task(goal)).hold.detail).toContain("- Metres or feet?");
    expect(await org.running()).toEqual([]);

    await org.decide(goal, "revise", "Feet");
    const result = { tasks, scenarios: [], ambiguities: ["Up or down?"] };
    await (await org.claim("plan")).report({ kind: "planned", result });
    await org.decide(goal, "revise", "Upwards");
    const planner = await org.claim("plan");
    expect(planner.facts.notes).toEqual([
      expect.stringMatching(/Metres or feet\?.*Feet.*Up or down\?.*Upwards/s),
    ]);
    await planner.report({ kind: "planned", result: { tasks, scenarios: [] } });
    await org.passAll();
    expect((await org.task(goal)).status).toBe("done");
  });

  it("and only then, an ambiguity counts", async () => {
    const { org, goal } = await ambiguous({});
    expect(await org.running()).toEqual([`work ${goal}-1`]);
  });

  it("criteria that were changed since planning pass nothing", async () => {
    const org = await testOrg(CONTRACTS);
    const id = `${await org.plan(tasks)}-1`;
    await org.edit(Tasks, id, (task) => ({ ...task, criteria: ["Anything goes"] }));
    await org.passAll();
    expect((await org.task(id)).hold.detail).toContain("frozen at planning");
  });
});

describe("an oracle", () => {
  const ORACLES = { verification: { oracles: true } };
  const check = "node probe.js --order ACME-9931 --twice";

  it("is a reviewer's beat on the base, told nothing of earlier attempts", async () => {
    const org = await testOrg(ORACLES);
    await org.single();
    await (await org.claim("work")).report({ kind: "failed", reason: "I tried GADGET." });
    const worker = await org.claim("work");
    await worker.worked({ summary: "Use GADGET" });
    const { job, claim, facts } = await org.claim("oracle");
    expect(job.commit).toBe(worker.job.tip);
    expect(facts.employee).not.toBe(worker.facts.employee);
    expect(JSON.stringify(claim)).not.toContain("GADGET");
  });

  it("writes tests that get out neither in notes, nor in mail, nor in events", async () => {
    const org = await testOrg(ORACLES);
    const id = await org.single();
    await org.pass("work");
    const tests = [{ criterion: "It adds", check }];
    await (await org.claim("oracle")).report({ kind: "devised", result: { tests } });
    const mail = [{ to: "dev", text: `Try ${check}` }];
    await (await org.claim("verify")).verified({
      checks: [ran("o1", 1, "wanted 412.07 for ACME-9931")],
      result: { ...APPROVAL, summary: check, issues: ["It wanted 412.07 for ACME-9931"], mail },
    });
    const worker = await org.claim("work");
    expect(worker.facts.mail).toMatchObject([{ text: "Try [hidden]" }]);
    const shown = [worker.claim, await org.task(id), await org.list("events")];
    expect(JSON.stringify(shown)).not.toContain("ACME");

    await worker.succeed();
    expect((await org.claim("verify")).job.scenarios).toMatchObject([{ id: "o1", check }]);
  });

  it("that fails costs the author no attempt, and lets nothing through", async () => {
    const org = await testOrg({ ...ORACLES, limits: { faults: 1 } });
    const id = await org.single();
    await org.pass("work");
    await (await org.claim("oracle")).report({ kind: "failed", reason: `It broke.\n${check}` });
    const task = await org.task(id);
    expect([task.hold.reason, task.attempts]).toEqual(["faults", 1]);
    expect(JSON.stringify(task)).not.toContain("ACME");
  });
});

describe("under risk tiers", () => {
  const TIERS = { oversight: { riskTiers: true } };

  it.each([
    [sized(400), undefined],
    [sized(401), "It changes 401 lines, which is over 400"],
    [sized(1, "auth/a.js"), "It changes auth/a.js"],
  ])("%j is held for: %s", async (size, reason) => {
    const { org, id, judge } = await atVerify(TIERS);
    await judge.verified(size);
    expect((await org.task(id)).hold?.detail.split(". ")[0]).toBe(reason);
  });

  it("a goal of small tasks waits, for someone other than its requester", async () => {
    const org = await testOrg(TIERS);
    const goal = await org.plan([planned("a"), planned("b")]);
    for (const size of [250, 250, 500]) {
      await org.passAll(({ kind }) => kind === "verify");
      await (await org.claim("verify")).verified(sized(size));
    }
    expect((await org.task(goal)).hold.detail).toContain("500 lines");
    await expect(org.decide(goal, "approve")).rejects.toThrow("someone else must approve");
    await org.decide(goal, "approve", undefined, await org.person("bob", "admin"));
    await org.passAll();
    expect((await org.task(goal)).evidence.approvals).toMatchObject([{ decider: "bob" }]);
  });

  it("a task that was approved at another commit still counts towards its goal", async () => {
    const org = await testOrg(TIERS);
    const goal = await org.plan([planned("a"), planned("b", { dependsOn: ["a"] })]);
    const verify = async (lines) => {
      await org.passAll(({ kind }) => kind === "verify");
      await (await org.claim("verify")).verified(sized(lines));
    };
    await verify(450);
    await org.decide(`${goal}-1`, "approve", undefined, await org.person("bob", "admin"));
    await (await org.claim("land")).land([red(`${goal}-1`)]);
    for (const lines of [300, 300, 600]) await verify(lines);
    expect((await org.task(goal)).hold?.detail).toContain("600 lines");
  });
});

describe("a baseline", () => {
  const DETECTED = { setup: "npm ci", test: "npm test", checks: ["lint"] };
  const measured = (lint) => ({
    kind: "measured",
    runs: [
      { ...ran("setup"), command: "npm ci" },
      { ...ran("test"), seconds: 100 },
      { ...ran("check", lint), command: "lint" },
    ],
  });

  it("sets the time limits of each goal that shares it, unless a person has set one", async () => {
    const org = await testOrg({ taskTestCommand: "quick" }, DETECTED);
    const limitsOf = async (goal) => (await org.claim("work", goal)).claim.assignment.timeLimits;
    const first = await org.submit({ assignee: "dev" });
    await (await org.claim("baseline")).report(measured(0));
    const scaled = Object.entries({ "npm ci": 600, "npm test": 500, lint: 120, quick: 500 }).map(
      ([command, seconds]) => ({ command, seconds }),
    );
    expect(await limitsOf(first)).toEqual(scaled);
    expect(await limitsOf(await org.submit({ assignee: "dev" }))).toEqual(scaled);

    await org.api.patchConfig({ body: { commandTimeoutSeconds: 7 } });
    await org.single();
    expect((await org.claim("work")).claim.assignment).toMatchObject({
      timeLimits: [],
      commandTimeoutSeconds: 7,
    });
  });

  it("that waived a detected check does not waive it once a person gives it", async () => {
    const org = await testOrg({}, DETECTED);
    const first = await org.submit({ assignee: "dev" });
    await (await org.claim("baseline")).report(measured(1));
    expect(await org.running()).toEqual([`work ${first}`]);

    await org.api.patchConfig({ body: { checkCommands: ["lint"] } });
    const second = await org.submit({ assignee: "dev" });
    await (await org.claim("baseline")).report(measured(1));
    expect((await org.task(second)).hold.detail).toContain("The check command `lint`");
  });
});

it.each([
  [{ judgeTiers: "yes" }, /judgeTiers: .*expected boolean/],
  [{ verification: { oracle: true } }, /did you mean "oracles"/],
  [{ verification: { panel: 3 } }, /panel: give true, false, or an object with judges or models/],
  [{ verification: { panel: { judges: 1 } } }, /panel\.judges: .*>=2/],
  [{ verification: { panel: { models: "a" } } }, /panel.*models: give a list/],
  [{ verification: { mutation: { floor: 60 } } }, /floor: give a share from 0 to 1/],
  [{ verification: { mutation: { floor: "60%" } } }, /floor: give a share from 0 to 1/],
  [{ verification: { mutation: { mutants: 21 } } }, /mutants: .*<=20/],
  [{ oversight: { riskTiers: { paths: "auth" } } }, /riskTiers.*paths: give a list/],
  [{ oversight: { riskTiers: { lines: 0 } } }, /riskTiers\.lines: .*>=1/],
  [{ checkCommands: "lint" }, /checkCommands: give a list/],
  [{ knownFailures: "old" }, /knownFailures: give a list/],
])("refuses the setting %j", async (body, message) => {
  const org = await testOrg();
  await expect(org.api.patchConfig({ body })).rejects.toThrow(message);
});
