import { describe, expect, test } from "vitest";
import { Reader } from "../../shared/ledger/reader.ts";
import { Accounts } from "../../shared/ledger/rows/account.ts";
import { Goals } from "../../shared/ledger/rows/goal.ts";
import { Slots } from "../../shared/ledger/rows/slot.ts";
import { checkedBreakdown } from "../support/breakdown.ts";
import { spend } from "../support/money.ts";
import { OPERATIONS } from "../support/operations.ts";
import { planned, testOrg } from "../support/test-org.ts";

/** A runner costs a cent a minute. */
async function slowOrg(settings) {
  const org = await testOrg({ leaseSeconds: 1200, ...settings });
  Object.assign(org.ports.launcher, { startsSlowly: true, usdPerHour: 0.6 });
  return Object.assign(org, { runnersStay: true });
}

const isStandby = ({ beat }) => beat.includes("standby");
const standbysOf = (org) => org.ports.launcher.launched.filter(isStandby);
const coldStarts = (org) => org.ports.launcher.launched.filter((order) => !isStandby(order));
const running = (org) => [...org.ports.launcher.runners.values()].filter(isStandby);

/** Asks as the latest standby's runner does, and lets the test claim the beat that it is given. */
async function ask(org, nonce = "the-nonce-of-the-runner") {
  const { beat, claimToken } = standbysOf(org).at(-1);
  const { next } = await org.client(claimToken).standBy({ body: { nonce } });
  if (next !== undefined) org.handed.push({ beat, claimToken: next });
  return next;
}

/** A goal of one task, whose work has been claimed, and whose second standby is waiting. */
async function working(org, body) {
  const goal = await org.single(body);
  await ask(org);
  const work = await org.claim("work", goal);
  await org.deliver();
  expect([await ask(org), running(org).length]).toEqual([undefined, 2]);
  return { goal, work, standby: standbysOf(org).at(-1).beat };
}

async function exit(org, beat) {
  org.ports.launcher.runners.delete(beat);
  await org.ports.queue.send({ kind: "runner-exited", beat, detail: "it crashed" }, 0);
  await org.deliver();
}

async function expectNoStandby(org) {
  expect(await new Reader(org.ports.store).all(Slots, "standby/")).toEqual([]);
  expect(org.ports.launcher.stopped).toContain(standbysOf(org).at(-1).beat);
  await expect(ask(org)).rejects.toThrow("not wanted");
}

test("a chain of five tasks waits only for the runners of its first two beats", async () => {
  const org = await slowOrg();
  const labels = ["a", "b", "c", "d", "e"];
  const goal = await org.plan(
    labels.map((label, at) => planned(label, { dependsOn: labels.slice(Math.max(0, at - 1), at) })),
  );
  while ((await org.unclaimed()).length > 0) {
    await ask(org);
    const [{ kind, task }] = await org.unclaimed();
    await org.pass(kind, task);
  }
  expect((await org.task(goal)).status).toBe("done");
  expect(coldStarts(org).map(({ beat }) => beat)).toEqual([`${goal}-0_1`, `${goal}_1`]);
  // Each was given one beat, and none was started for nothing.
  expect([standbysOf(org).length, org.ports.launcher.stopped]).toEqual([12, []]);
  await org.expectNothingLeft();
});

test("no standby is started where runners start quickly, or `concurrency` leaves no room", async () => {
  for (const org of [await testOrg(), await slowOrg({ concurrency: 1 })]) {
    await org.single();
    await org.passAll();
    expect(standbysOf(org)).toEqual([]);
  }
});

describe("a standby's token", () => {
  test("opens no other route, and is no token of the beat that it is given", async () => {
    const org = await slowOrg();
    const { work } = await working(org);
    const { claimToken: token, beat } = standbysOf(org).at(-1);
    await work.worked();
    const [{ id }] = await org.unclaimed();
    const renamed = token.replace("standby.", "claim.");
    const closed = OPERATIONS.filter(({ access }) => !["anyone", "standby"].includes(access));
    for (const { name, method, path } of closed) {
      for (const one of [token, renamed, renamed.replace(beat, id)]) {
        const headers = { authorization: `Bearer ${one}` };
        const { status } = await org.app.request(path.replace(/\{\w+\}/g, "0"), {
          method,
          headers,
        });
        expect(status, name).toBe(401);
      }
    }
  });

  test("is answered for the first runner that used it, as often as that asks", async () => {
    const org = await slowOrg();
    const { work } = await working(org);
    await expect(ask(org, "the-nonce-of-another")).rejects.toThrow("not wanted");
    await work.worked();
    await expect(ask(org, "the-nonce-of-another")).rejects.toThrow("not wanted");
    expect([await ask(org), await ask(org)]).toEqual(Array(2).fill(org.handed.at(-1).claimToken));
  });
});

describe("a standby takes no beat", () => {
  test("that must start from a fenced runner's checkpoint", async () => {
    const org = await slowOrg();
    const { goal, work } = await working(org);
    await exit(org, work.runner);
    await org.wait(60);
    expect([coldStarts(org).at(-1).beat, await ask(org)]).toEqual([`${goal}_2`, undefined]);
  });

  test.each([
    [
      "once its repository has another image",
      (org) => org.call("patchRepo", "repo", { image: "own:1" }),
    ],
    ["after a deploy", (org) => Object.assign(org.ports.launcher, { toolchain: () => "new" })],
  ])("%s", async (_, change) => {
    const org = await slowOrg();
    const { goal, work } = await working(org);
    await change(org);
    await work.worked();
    expect(coldStarts(org).at(-1).beat).toBe(`${goal}_2`);
  });
});

describe("a standby is stopped", () => {
  test.each([
    ["when its goal is cancelled", (org, { goal }) => org.steer("cancel", goal)],
    [
      "when its goal is held",
      (_, { work }) => work.report({ kind: "blocked", by: "engine", reason: "It is missing." }),
    ],
    ["when the org is paused", (org) => org.call("pauseOrg", undefined, {})],
    ["by the heartbeat, after 15 minutes", (org) => org.wait(900).then(() => org.tick())],
    [
      "when `concurrency` is lowered",
      (org) => org.call("patchConfig", undefined, { concurrency: 1 }).then(() => org.tick()),
    ],
  ])("%s", async (_, cause) => {
    const org = await slowOrg();
    await cause(org, await working(org));
    await expectNoStandby(org);
  });

  test("by its own question after 15 minutes, with no heartbeat", async () => {
    const org = await slowOrg();
    await working(org);
    await org.wait(900);
    await expect(ask(org)).rejects.toThrow("not wanted");
    await org.deliver();
    await expectNoStandby(org);
  });

  test("before another goal's runner is launched in its room", async () => {
    const org = await slowOrg({ concurrency: 2 });
    await working(org);
    const { launcher } = org.ports;
    const [launch, others] = [launcher.launch, []];
    launcher.launch = (order) => others.push(launcher.runners.size) && launch(order);
    await org.submit();
    expect(others).toEqual([1]);
    await expectNoStandby(org);
  });

  test("when a beat finds no capacity, and no other is launched while that waits", async () => {
    const org = await slowOrg({ concurrency: 5 });
    const { work } = await working(org);
    const { launcher } = org.ports;
    const { launch } = launcher;
    const own = ({ beat }) => beat.startsWith(work.id.split("_")[0]);
    launcher.launch = async (order) => (own(order) ? launch(order) : { wait: "no capacity" });
    await org.submit();
    await expectNoStandby(org);
    await work.report({ kind: "interrupted" });
    await org.claim("work");
    await org.deliver();
    expect(standbysOf(org)).toHaveLength(2);
  });
});

describe("a lost standby costs no attempt and no fault", () => {
  test.each([
    ["while it waits", (org, { work, standby }) => exit(org, standby).then(() => work.worked())],
    [
      "once it has a beat",
      (org, { work, standby }) => work.worked().then(() => exit(org, standby)),
    ],
    [
      "with no word of its exit",
      async (org, { work }) => {
        await work.worked();
        await org.wait(60);
        await org.tick();
      },
    ],
  ])("%s", async (_, lose) => {
    const org = await slowOrg();
    const started = await working(org);
    await lose(org, started);
    await org.passAll();
    expect(await org.task(started.goal)).toMatchObject({ status: "done", attempts: 1 });
    expect(await org.told("beat.faulted")).toEqual([]);
    await org.expectNothingLeft();
  });

  test("if it cannot be launched", async () => {
    const org = await slowOrg();
    const { launcher } = org.ports;
    const { launch } = launcher;
    launcher.launch = (order) => (isStandby(order) ? Promise.reject(new Error()) : launch(order));
    const goal = await org.single();
    await org.passAll();
    expect([(await org.task(goal)).status, await org.told("beat.faulted")]).toEqual(["done", []]);
    await org.expectNothingLeft();
  });
});

describe("a standby's time", () => {
  async function books(org, goal) {
    const reader = new Reader(org.ports.store);
    const [{ budget }, account] = [
      await reader.get(Goals, goal),
      await reader.get(Accounts, "org"),
    ];
    expect([account.total.spent, account.lent]).toEqual([budget.spent, budget.lent]);
    return budget;
  }

  test("is set aside whole before it starts, and charged to its goal as it was used", async () => {
    const org = await slowOrg();
    const { goal, standby } = await working(org);
    const before = await books(org, goal);
    await org.wait(300);
    await exit(org, standby);
    const after = await books(org, goal);
    expect([before.lent - after.lent, after.spent - before.spent]).toEqual([180_000, 50_000]);
    expect((await org.task(goal)).computeUsd).toBe(after.spent / 1e6);
    // The first standby was given its beat at once, and is charged the minimum of a minute.
    expect((await checkedBreakdown(org, goal)).standbyUsd).toBe(0.06);
  });

  test("is not set aside near a cap", async () => {
    const org = await slowOrg({ leaseSeconds: 90 });
    await org.single({ budgetUsd: 0.3 });
    await org.passAll();
    expect(standbysOf(org)).toEqual([]);
  });

  test("is not spent on a goal while a task of it is held for money", async () => {
    const org = await slowOrg();
    await org.plan([planned("a"), planned("b")], { budgetUsd: 5 });
    await ask(org);
    const first = await org.claim("work");
    await org.deliver();
    expect(await spend(org, first, 6)).not.toBe("granted");
    await first.worked();
    await expectNoStandby(org);
    await org.claim("work");
    await org.deliver();
    await expectNoStandby(org);
  });

  test.each([
    [0.5, 2],
    [2, 3],
  ])("of 5 cents, beside $%s of model, leaves the goal at %s standbys", async (usd, count) => {
    const org = await slowOrg();
    const { work } = await working(org);
    await spend(org, work, usd);
    await org.wait(360);
    await work.report({ kind: "interrupted" });
    await ask(org);
    await org.claim("work");
    await org.deliver();
    expect(standbysOf(org)).toHaveLength(count);
  });

  test("stays within 3% of its goal's spend, however late the last standby is stopped", async () => {
    const org = await slowOrg();
    const { goal, work } = await working(org);
    await spend(org, work, 7);
    await org.wait(840);
    await work.report({ kind: "interrupted" });
    await ask(org);
    await org.claim("work");
    await org.deliver();
    expect(standbysOf(org)).toHaveLength(3);
    await org.wait(1100);
    await org.tick();
    await expectNoStandby(org);
    const { waiting, spent } = await books(org, goal);
    expect(waiting / spent).toBeGreaterThan(0.029);
    expect(waiting / spent).toBeLessThanOrEqual(0.03);
  });
});

test("a launch sees within 3 seconds that the proxy has started, and then backs off as before", async () => {
  const org = await testOrg();
  const { clock, launcher } = org.ports;
  const [from, tries] = [clock.now(), []];
  launcher.launch = async () => {
    tries.push((clock.now() - from) / 1000);
    return tries.at(-1) < 65 ? { wait: "starting", isBrief: true } : { wait: "no capacity" };
  };
  await org.submit({ assignee: "dev" });
  for (let second = 0; second < 140; second++) await org.wait(1);
  expect(tries.slice(-3)).toEqual([63, 66, 135]);
});
