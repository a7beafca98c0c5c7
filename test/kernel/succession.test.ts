import { describe, expect, test } from "vitest";
import { Reader } from "../../shared/ledger/reader.ts";
import { Beats } from "../../shared/ledger/rows/beat.ts";
import { conflict, planned, testOrg } from "../support/test-org.ts";

async function stayingOrg(settings, detected) {
  return Object.assign(await testOrg(settings, detected), { runnersStay: true });
}

/** The kinds of the beats that a runner was launched for. */
async function launches({ ports }) {
  const beats = ports.launcher.launched.map(({ beat }) => new Reader(ports.store).get(Beats, beat));
  return (await Promise.all(beats)).map(({ kind }) => kind);
}

const isLanding = ({ kind }) => kind === "land";

test("a chain of five tasks starts two runners a task, and four for the goal", async () => {
  const org = await stayingOrg();
  const labels = ["a", "b", "c", "d", "e"];
  const goal = await org.plan(
    labels.map((label, at) => planned(label, { dependsOn: labels.slice(Math.max(0, at - 1), at) })),
  );
  await org.passAll();

  expect(await org.task(goal)).toMatchObject({ status: "done", branch: expect.any(String) });
  const perTask = labels.flatMap(() => ["work", "verify"]);
  expect(await launches(org)).toEqual(["baseline", "plan", ...perTask, "integrate", "verify"]);
  await org.expectNothingLeft();
});

test("the runner that detects a repository's commands goes on to run them", async () => {
  const org = await stayingOrg();
  await org.api.registerRepo({ body: { name: "new", url: "https://git.invalid/new.git" } });
  await org.submit({ repo: "new", assignee: "dev" });
  await (await org.claim("baseline")).report({ kind: "detected", commands: { test: "npm test" } });
  await org.pass("baseline");

  expect(await launches(org)).toEqual(["baseline", "work"]);
});

describe("a verify runner", () => {
  async function verified(settings) {
    const org = await stayingOrg(settings);
    const goal = await org.single();
    await org.pass("work");
    const verifier = await org.claim("verify");
    await verifier.succeed();
    return { org, goal, verifier };
  }

  test("lands under a new lease, which may only push, while the old one opens nothing", async () => {
    const { org, goal, verifier } = await verified();
    const lander = await org.claim("land");

    expect(lander).toMatchObject({ runner: verifier.id, job: { pushOnly: true } });
    await expect(verifier.api.gitCredential({})).rejects.toThrow("This beat has ended");
    await lander.succeed();
    expect(await org.task(goal)).toMatchObject({ status: "done" });
  });

  test("gets the same answer to a report that it repeats", async () => {
    const { org, verifier } = await verified();
    const again = await verifier.api.report({ body: verifier.lastReport });

    expect(again).toEqual({ next: org.handed[0].claimToken });
    expect(await org.running()).toHaveLength(1);
  });

  test("is not taken for an orphan, and is the one to be stopped by a cancel", async () => {
    const { org, goal, verifier } = await verified();
    await org.tick();
    expect(org.ports.launcher.stopped).toEqual([]);

    await org.steer("cancel", goal);
    expect(org.ports.launcher.stopped).toEqual([verifier.id]);
    await org.expectNothingLeft();
  });

  test("is missed at once, though its last report overtakes the news of its exit", async () => {
    const org = await stayingOrg();
    const goal = await org.single();
    await org.pass("work");
    const verifier = await org.claim("verify");
    const { store, queue } = org.ports;
    const commit = store.commit.bind(store);
    store.commit = async (writes) => {
      store.commit = commit;
      await verifier.succeed();
      return await commit(writes);
    };
    await queue.send({ kind: "runner-exited", beat: verifier.id, detail: "gone" }, 0);
    await org.deliver();
    await org.wait(60);

    expect((await org.claim("land", goal)).job.pushOnly).toBeUndefined();
    expect(await org.told("beat.faulted", goal)).toEqual([expect.stringMatching(/^land .*gone/)]);
  });

  test.each([
    [
      "its exit",
      (org, beat) => org.ports.queue.send({ kind: "runner-exited", beat, detail: "gone" }, 0),
    ],
    [
      "the heartbeat",
      (org, beat) => org.ports.launcher.runners.set(beat, { beat, exit: "gone" }) && org.tick(),
    ],
  ])("that dies before it lands is missed by %s, and replaced", async (_, die) => {
    const { org, goal, verifier } = await verified();
    await die(org, verifier.id);
    await org.deliver();
    await org.wait(60);

    expect((await org.claim("land", goal)).job.pushOnly).toBeUndefined();
    expect(await org.told("beat.faulted", goal)).toEqual([expect.stringContaining("gone")]);
  });

  test("that finds the branch moved leaves the tests to a fresh runner", async () => {
    const { org } = await verified({ landing: "merge" });
    await (await org.claim("land")).report({ kind: "overtaken" });

    expect(await launches(org)).toEqual(["baseline", "work", "verify", "land"]);
  });

  test.each([
    ["only the task's own tests have run", { taskTestCommand: "npm run some" }],
    ["the result waits for an approval", { oversight: { gates: ["result"] } }],
  ])("is handed nothing when %s", async (_, settings) => {
    expect((await verified(settings)).org.handed).toEqual([]);
  });

  test("is handed nothing when other work has landed meanwhile", async () => {
    const org = await stayingOrg();
    const goal = await org.plan([planned("a"), planned("b")]);
    for (const kind of ["work", "work", "verify", "land"]) await org.pass(kind);
    await org.pass("verify", `${goal}-2`);

    expect((await launches(org)).at(-1)).toBe("land");
  });

  test("is handed nothing when the org has fewer slots than it had", async () => {
    const org = await stayingOrg();
    await org.plan([planned("a"), planned("b")]);
    await org.pass("work");
    await org.api.patchConfig({ body: { concurrency: 1 } });
    await org.pass("verify");

    expect(org.handed).toEqual([]);
    expect(await org.running()).toHaveLength(1);
  });
});

describe("one land runner empties", () => {
  const oneByOne = { taskTestCommand: "npm run some", limits: { batch: 1 } };
  const countLanders = async (org) =>
    (await launches(org)).filter((kind) => kind === "land").length;

  test("a goal's queue, past a change that it sends back", async () => {
    const org = await stayingOrg(oneByOne);
    const goal = await org.plan(["a", "b", "c"].map((label) => planned(label)));
    await org.passAll(isLanding);
    await org.pass("land");
    await (await org.claim("land")).land([conflict(`${goal}-2`)]);
    await org.pass("land");

    expect(await org.statuses(goal)).toEqual({ a: "done", b: "working", c: "done" });
    expect(await countLanders(org)).toBe(1);
  });

  async function queuedGoals(bodies) {
    const org = await stayingOrg({ ...oneByOne, landing: "merge" });
    org.ports.launcher.usdPerHour = 1;
    const goals = [];
    for (const body of bodies) goals.push(await org.single(body));
    await org.passAll(isLanding);
    await org.passAll();
    return { org, views: await Promise.all(goals.map((goal) => org.task(goal))) };
  }

  test("a branch's queue, and its one start is paid for once", async () => {
    const { org, views } = await queuedGoals([{}, {}, {}]);

    expect(views.map(({ status }) => status)).toEqual(["done", "done", "done"]);
    expect(await countLanders(org)).toBe(1);
    // The clock stands still, so only starts cost anything: a minute each.
    const [{ spentUsd }] = (await org.api.listBudgets({})).items;
    expect(spentUsd).toBeCloseTo(org.ports.launcher.launched.length / 60, 3);
    await org.expectNothingLeft();
  });

  test("but leaves a change that is tested on other terms to another", async () => {
    const done = [{ kind: "tests" }, { kind: "command", command: "make docs" }];
    const { org, views } = await queuedGoals([{}, { done }]);

    expect(views.map(({ status }) => status)).toEqual(["done", "done"]);
    expect(await countLanders(org)).toBe(2);
  });
});
