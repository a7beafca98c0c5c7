import { describe, expect, it } from "vitest";
import { testOrg } from "../support/test-org.ts";

const pause = (org, body = {}) => org.call("pauseOrg", undefined, body);
const launches = (org) => org.ports.launcher.launched.map(({ beat }) => beat);

describe("a paused org", () => {
  it("lets a running beat end, starts no other, and goes on when it is unpaused", async () => {
    const org = await testOrg();
    const goal = await org.single();
    const work = await org.claim("work");
    org.runnersStay = true;
    expect((await pause(org)).running).toHaveLength(1);
    await work.worked();
    const later = await org.submit();
    await org.expectNothingLeft();
    for (const id of [goal, later])
      expect((await org.task(id)).hold).toMatchObject({ next: "downbeat unpause" });

    await org.call("unpauseOrg");
    await org.passAll();
    expect([(await org.task(goal)).status, (await org.task(later)).status]).toEqual([
      "done",
      "done",
    ]);
  });

  it("stops its beats if it is asked to, with no attempt used", async () => {
    const org = await testOrg({ limits: { attempts: 1 } });
    await org.single();
    const work = await org.claim("work");
    expect((await pause(org, { now: true })).running).toEqual([]);
    expect(org.ports.launcher.stopped).toContain(work.id);
    await org.call("unpauseOrg");
    expect((await org.claim("work")).facts.task.attempt).toBe(1);
  });

  it("launches no beat that was recorded just before", async () => {
    const org = await testOrg();
    await org.api.submit({ body: { intent: "Build it", assignee: "dev" } });
    const { launch } = org.ports.launcher;
    org.ports.launcher.launch = async () => ({ wait: "no capacity" });
    await org.deliver();
    org.ports.launcher.launch = launch;
    expect((await pause(org)).running).toHaveLength(1);
    await org.wait(5);
    expect([launches(org), await org.running()]).toEqual([[], []]);
  });

  it("fires no routine, and does not make up for that", async () => {
    const org = await testOrg();
    const terms = { employee: "dev", intent: "Tidy", schedule: "every 1m", overlap: "always" };
    await org.call("addRoutine", undefined, { id: "tidy", ...terms });
    await pause(org);
    for (const _ of [1, 2, 3]) await org.wait(60);
    await org.call("unpauseOrg");
    expect(await org.list("listGoals")).toEqual([]);
    await org.wait(60);
    expect(await org.list("listGoals")).toHaveLength(1);
  });
});

describe("a container that is alive, and cannot reach a throttled API", () => {
  async function silent(settings) {
    const org = await testOrg(settings);
    org.ports.launcher.usdPerHour = 0.06;
    const goal = await org.single();
    const work = await org.claim("work");
    const pass = async (minutes) => {
      for (let minute = 0; minute < minutes; minute++) await org.wait(60).then(() => org.tick());
    };
    return { org, goal, work, pass };
  }

  it("keeps its lease, and has the same patience again once it has renewed", async () => {
    const { org, goal, work, pass } = await silent();
    await pass(9);
    await work.api.renew({});
    await pass(9);
    await work.worked();
    expect(await org.told("beat.faulted", goal)).toEqual([]);
  });

  it("loses it in the end", async () => {
    const { org, goal, pass } = await silent();
    await pass(15);
    expect(await org.told("beat.faulted", goal)).toEqual([expect.stringContaining("renewing")]);
  });
});
