import { describe, expect, it, vi } from "vitest";
import { BASE } from "../support/fake-ports.ts";
import { commitFor, conflict, planned, testOrg } from "../support/test-org.ts";

const untilLanding = ({ kind }) => kind === "land";
const tasksOf = (lander) => lander.job.changes.map(({ task }) => task);
const statusesOf = (org, goals) =>
  Promise.all(goals.map(async (id) => (await org.task(id)).status));

/** Goals that are all verified, and wait for the base branch. */
async function waitingToMerge(count, settings) {
  const org = await testOrg({ landing: "merge", concurrency: 9, ...settings });
  const goals = [];
  for (let at = 0; at < count; at++) {
    await org.wait(1);
    goals.push(await org.single());
    await org.passAll(untilLanding);
  }
  return { org, goals };
}

it("merges the goals that wait for one branch as one batch, in one beat", async () => {
  const { org, goals } = await waitingToMerge(20, { notify: "http://127.0.0.1/hook" });
  expect(await org.running()).toEqual([`land ${goals[0]}`]);
  const lander = await org.claim("land");
  expect([lander.job.target, tasksOf(lander)]).toEqual(["refs/heads/trunk", goals]);
  await lander.succeed();
  expect(new Set(await statusesOf(org, goals))).toEqual(new Set(["done"]));
  const last = await org.task(goals.at(-1));
  expect(last).toMatchObject({ ref: "refs/heads/trunk", mergesInto: "trunk" });
  expect(last.branch).toBeUndefined();
  await org.expectNothingLeft();
});

it.each([0, 1])(
  "merges a goal with shelved work by itself, from place %i of the queue",
  async (at) => {
    const org = await testOrg({ landing: "merge", concurrency: 9 });
    const goals = [];
    for (const place of [0, 1, 2]) {
      await org.wait(1);
      goals.push(await org.single());
      await org.passAll(({ kind }) => kind === "work" || kind === "land");
      const worker = await org.claim("work");
      if (place === at) await worker.api.shelve({ body: { commit: BASE, bundle: "AAAA" } });
      await worker.succeed();
      await org.passAll(untilLanding);
    }
    expect(tasksOf(await org.claim("land"))).toEqual(at === 0 ? [goals[0]] : [goals[0], goals[2]]);
  },
);

it("keeps a queue for each branch", async () => {
  const { org, goals } = await waitingToMerge(1);
  org.ports.git.branch = async () => "release";
  const other = await org.single();
  await org.passAll(untilLanding);
  expect(tasksOf(await org.claim("land", other))).toEqual([other]);
  expect(tasksOf(await org.claim("land", goals[0]))).toEqual(goals);
});

it("refuses a goal that starts from no branch", async () => {
  const org = await testOrg({ landing: "merge" });
  org.ports.git.branch = async () => undefined;
  await expect(org.submit()).rejects.toThrow("Give --base a branch");
});

it("merges no goal that was submitted before the setting, or that is read-only", async () => {
  const org = await testOrg();
  const before = await org.single();
  await org.call("patchConfig", undefined, { landing: "merge" });
  const readOnly = await org.single({ trust: "read_only" });
  await org.passAll(untilLanding);
  expect((await org.claim("land", before)).job.publish).toContain("/integration");
  expect((await org.claim("land", readOnly)).job.target).toBeUndefined();
});

it("runs one land beat on a branch, even if the setting changes as one starts", async () => {
  const org = await testOrg({ landing: "merge" });
  const [first, second] = [await org.single(), await org.single()];
  await org.call("patchConfig", undefined, { landing: "branch" });
  await org.passAll(untilLanding);
  await org.call("patchConfig", undefined, { landing: "merge" });
  for (const goal of [first, second])
    await expect(org.claim("land", goal)).rejects.toThrow("has ended");
  await org.deliver();
  expect(await org.running()).toHaveLength(1);
});

describe("a refused push", () => {
  it.each([
    ["GH006: Protected branch update failed", "trunk is protected"],
    ["pre-receive hook declined", "trunk may be protected"],
    ["branch is currently checked out", "trunk is checked out, and is never moved under you"],
  ])("(%s) holds every goal of the batch, and says why", async (reason, detail) => {
    const { org, goals } = await waitingToMerge(2);
    const lander = await org.claim("land");
    await lander.record();
    await lander.report({ kind: "refused", reason });
    for (const goal of goals) expect((await org.task(goal)).hold.detail).toContain(detail);
  });

  it("frees a whole batch of the largest size to be cancelled, in one commit", async () => {
    const { org, goals } = await waitingToMerge(20, { notify: "http://127.0.0.1/hook" });
    const lander = await org.claim("land");
    await lander.record();
    for (const goal of goals) expect((await org.steer("cancel", goal)).status).toBe("landing");
    await lander.report({ kind: "refused", reason: "declined" });
    expect(new Set(await statusesOf(org, goals))).toEqual(new Set(["cancelled"]));
    await org.expectNothingLeft();
  });

  it.each([
    ["`retry --publish`", { publish: true }, {}],
    ["a change of the setting", {}, { landing: "branch" }],
  ])("can be followed by %s", async (_, options, settings) => {
    const { org, goals } = await waitingToMerge(1);
    await (await org.claim("land")).report({ kind: "refused", reason: "declined" });
    await org.call("patchConfig", undefined, settings);
    await org.steer("retry", goals[0], options);
    await org.passAll();
    const goal = await org.task(goals[0]);
    expect([goal.branch, goal.mergesInto]).toEqual([`downbeat/${goal.id}/integration`, undefined]);
  });
});

it("sees a lost runner's record through, before anything else", async () => {
  const { org, goals } = await waitingToMerge(3, { limits: { batch: 2 } });
  const head = await (await org.claim("land")).record();
  await org.call("patchConfig", undefined, { landing: "branch" });
  await org.call("patchConfig", undefined, { landing: "merge" });
  await org.wait(91);
  await org.tick();
  const successor = await org.claim("land");
  expect(successor.job).toMatchObject({ recorded: { head }, changes: [] });
  await successor.succeed();
  expect(await statusesOf(org, goals)).toEqual(["done", "done", "landing"]);
});

it("lets a fenced runner's report touch no goal", async () => {
  const { org, goals } = await waitingToMerge(2);
  const lander = await org.claim("land");
  await org.wait(91);
  await org.tick();
  await expect(lander.land(goals.map(conflict))).rejects.toMatchObject({ status: 410 });
  expect(await statusesOf(org, goals)).toEqual(["landing", "landing"]);
});

it("lets a fenced runner's report set off no rule of another goal", async () => {
  const { org, goals } = await waitingToMerge(2);
  const lander = await org.claim("land");
  await org.steer("cancel", goals[0]);
  await (await org.claim("land", goals[1])).report({ kind: "faulted", reason: "It broke." });
  // The back-off is over, and nothing has seen to that yet.
  org.ports.clock.advance(60_000);
  const commit = vi.spyOn(org.ports.store, "commit");
  await expect(lander.report({ kind: "overtaken" })).rejects.toMatchObject({ status: 410 });
  expect(commit).not.toHaveBeenCalled();
});

it.each([
  ["cancel", {}, []],
  ["tell", { text: "Use tabs." }, ["work by dev"]],
])(
  "starts no land beat for a goal whose `%s` waited for another's push",
  async (route, body, started) => {
    const { org, goals } = await waitingToMerge(2);
    const lander = await org.claim("land");
    await lander.record();
    await org.steer("cancel", goals[0]);
    await org.steer(route, goals[1], body);
    const before = await org.told("beat.started", goals[1]);

    await lander.api.report({ body: { outcome: { kind: "overtaken" } } });
    // The dispatch comes before the word that the other goal's rules are due.
    org.ports.queue.messages.reverse();
    await org.deliver();
    expect(await org.told("beat.started", goals[1])).toEqual([...before, ...started]);
  },
);

describe("repairs", () => {
  it("go in order, each on the branch as the last one left it", async () => {
    const { org, goals } = await waitingToMerge(4);
    await (await org.claim("land")).land(goals.slice(1).map(conflict));
    for (const [at, goal] of goals.slice(1).entries()) {
      await org.wait(3);
      expect(await org.running()).toEqual([`work ${goal}`]);
      const repair = await org.claim("work");
      expect(repair.job.tip).toBe((await org.task(goals[at])).commit);
      await repair.succeed();
      await org.passAll();
    }
    await org.expectNothingLeft();
  });

  it("do not wait for ever for one that nobody drives", async () => {
    const { org, goals } = await waitingToMerge(2, { beatTimeoutSeconds: 60 });
    await (await org.claim("land")).land(goals.map(conflict));
    await org.wait(3);
    expect(await org.running()).toEqual([`work ${goals[0]}`]);
    await org.wait(120);
    expect(await org.running()).toContain(`work ${goals[1]}`);
  });

  it("of a planned goal are a new task, and the goal passes its gate again", async () => {
    const org = await testOrg({ landing: "merge" });
    const goal = await org.plan([planned("a")]);
    await org.passAll(({ kind, task }) => kind === "land" && task === goal);
    const moved = commitFor("moved");
    await (await org.claim("land")).report({
      kind: "bounced",
      commit: moved,
      bounces: [conflict(goal)],
    });

    const repair = await org.claim("work");
    const { commit: goalTip } = await org.task(`${goal}-1`);
    expect(repair.job).toMatchObject({ tip: moved, goalTip });
    expect(repair.facts.notes).toEqual([expect.stringContaining("shared.txt")]);
    await repair.succeed();
    await org.pass("verify");
    const lander = await org.claim("land");
    expect(lander.job.changes[0].keeps).toBe(moved);
    await lander.succeed();
    await org.pass("integrate");
    const gate = await org.claim("verify", goal);
    expect(gate.job.base).toBe(moved);
    await gate.succeed();
    await org.passAll();
    expect(await org.task(goal)).toMatchObject({ status: "done", mergesInto: "trunk" });
  });
});

it("verifies a goal again once it is carried off a base that people took out", async () => {
  const { org, goals } = await waitingToMerge(1);
  const lander = await org.claim("land");
  expect(lander.job.changes[0].since).toBe(BASE);
  const change = { base: commitFor("amended"), commit: commitFor("carried") };
  await lander.report({ kind: "carried", ...change, conflicts: [] });
  const verifier = await org.claim("verify");
  expect(verifier.job).toMatchObject(change);
  await verifier.succeed();
  expect((await org.claim("land")).job.changes[0].since).toBe(change.base);
  expect(await org.task(goals[0])).toMatchObject({ base: change.base, attempts: 1 });
});

describe("a goal whose base moves on each time that it is verified", () => {
  async function carry(org, name, more = {}) {
    const change = { base: commitFor(`base ${name}`), commit: commitFor(name) };
    await (await org.claim("land")).report({ kind: "carried", ...change, conflicts: [], ...more });
    await org.passAll(untilLanding);
    return change;
  }

  it.each([
    ["workflow files changed", { behind: true }],
    ["history was rewritten", {}],
    ["workflow files changed", { behind: true, conflicts: ["a.txt"] }],
  ])("is held the third time, as its %s, and goes on when retried", async (cause, more) => {
    const org = await testOrg();
    const goal = await org.plan([planned("a"), planned("b")]);
    const isPublishing = ({ kind, task }) => kind === "land" && task === goal;
    for (const name of ["one", "two", "three"]) {
      await org.passAll(isPublishing);
      await carry(org, name, more);
    }
    const { hold } = await org.task(goal);
    expect([hold.reason, await org.running()]).toEqual(["landing", []]);
    expect(hold.detail).toMatch(new RegExp(`3 times.*${cause}`));

    await org.steer("retry", hold.next.split(" ").at(-1));
    await org.passAll();
    expect((await org.task(goal)).status).toBe("done");
  });

  it("says why its approval is asked for again", async () => {
    const { org, goals } = await waitingToMerge(1, { oversight: { gates: ["result"] } });
    const [first] = await org.list("listApprovals");
    await org.decide(first.id, "approve");
    const { base } = await carry(org, "one");
    const second = await org.list("listApprovals", { status: "pending" });

    expect(first.detail).not.toContain("again");
    expect(second).toHaveLength(1);
    expect(second[0].detail).toContain(
      `its base has moved to ${base.slice(0, 10)} since ${first.id} approved ${first.commit.slice(0, 10)}.`,
    );
    expect((await org.task(goals[0])).hold.detail).toBe(second[0].detail);
  });
});

it("gives a fresh runner a change that the last one found astray, and did not carry", async () => {
  const { org, goals } = await waitingToMerge(1);
  org.runnersStay = true;
  await (await org.claim("land")).land([{ cause: "rewritten", task: goals[0] }]);
  expect([org.handed, await org.running()]).toEqual([[], [`land ${goals[0]}`]]);
});
