import { expect, it } from "vitest";
import { enlistLanders } from "../../shared/kernel/landers/deliveries.ts";
import { receiveHook } from "../../shared/kernel/threads/receive.ts";
import { Hooks } from "../../shared/ledger/rows/hook.ts";
import { OwedWork } from "../../shared/ledger/rows/owed.ts";
import { joinGcPages } from "../../shared/protocol/gc.ts";
import { addVersion, orgWithCases, playAll, withLine } from "../support/experiments.ts";
import { testOrg } from "../support/test-org.ts";

const DAY = 86_400;

const gc = (org, body = {}) => joinGcPages((cursor) => org.api.gc({ body: { ...body, cursor } }));
const rowsOf = (org, pk) =>
  org.ports.store.scan({ limit: 1000 }).then((rows) => rows.filter((row) => row.pk.startsWith(pk)));
const logsOf = (org) => [...org.ports.blobs.all.keys()].filter((key) => key.includes("/logs/"));
const reasons = ({ kept }) => Object.fromEntries(kept.map(({ goal, reason }) => [goal, reason]));

async function logged(org, kind, goal) {
  const runner = await org.claim(kind, goal);
  await runner.api.putLog({ params: { chunk: 0 }, body: { text: `The log of ${kind}` } });
  return runner;
}

async function landedGoal(org, body) {
  const goal = await org.single(body);
  for (const kind of ["work", "verify", "land"]) await (await logged(org, kind, goal)).succeed();
  await org.passAll();
  return goal;
}

async function cancelledGoal(org) {
  const goal = await org.single();
  await logged(org, "work", goal);
  await org.steer("cancel", goal);
  return goal;
}

it("removes an old goal's spent blobs, and leaves all that shows why it landed and what it cost", async () => {
  const org = await testOrg();
  const params = { id: await landedGoal(org, { intent: "Long ".repeat(400) }) };
  const { id } = params;
  for (const folder of ["outputs", "shelf", "pictures"])
    await org.ports.blobs.put(`goals/${id}/${folder}/a`, "four");
  await org.wait(89 * DAY);
  expect(await gc(org)).toMatchObject({ olderThan: "90d", removed: [], kept: [] });
  await org.wait(DAY);

  const record = async () => ({
    task: { ...(await org.task(id)), collectedAt: undefined },
    diff: await org.api.getDiff({ params }),
    beats: await org.api.listBeats({ params, query: {} }),
    events: await org.list("events", { goal: id }),
    report: await org.api.orgReport({}),
  });
  const [before, rows] = [await record(), await rowsOf(org, "")];
  const dry = await gc(org, { dryRun: true });
  expect([await rowsOf(org, ""), logsOf(org).length]).toEqual([rows, 3]);
  expect(await gc(org)).toEqual({ ...dry, dryRun: false });
  expect(dry.removed).toEqual([
    { kind: "logs", goal: id, count: 1, bytes: 15 },
    { kind: "outputs", goal: id, count: 1, bytes: 4 },
    { kind: "bundles", goal: id, count: 1, bytes: 4 },
  ]);

  expect(await record()).toEqual(before);
  const read = async (epoch) =>
    (await org.api.getLog({ params: { id: `${id}_${epoch}` }, query: {} })).items[0];
  expect(await Promise.all([1, 2, 3].map(read))).toEqual([
    expect.stringContaining("has removed this log"),
    "The log of verify",
    "The log of land",
  ]);
  expect((await gc(org)).removed).toEqual([]);
  expect((await org.call("tell", id, { text: "More" })).effect).toBe("follow_up");
});

it("keeps open and held goals, and one that another may still build on", async () => {
  const org = await testOrg();
  const first = await landedGoal(org);
  const follower = await org.submit({ assignee: "dev", after: [first] });
  await org.wait(1);
  await org.steer("cancel", follower);
  const held = await org.single();
  await (await logged(org, "work", held)).worked({ needsHuman: "Which?" });
  const open = await org.single();
  await logged(org, "work", open);

  expect(reasons(await gc(org, { olderThan: "0s", dryRun: true }))).toEqual({
    [first]: `${follower} builds on it, and is open or can be retried`,
    [held]: "it is held",
    [open]: "it is open",
  });
  await gc(org, { olderThan: "0s" });
  await gc(org, { olderThan: "0s" });
  expect(logsOf(org).map((key) => key.split("/")[3])).toEqual([
    `${first}_2`,
    `${first}_3`,
    `${held}_1`,
    `${open}_1`,
  ]);
});

it("says in a dry run that a goal goes with a follower that was cancelled before it ended", async () => {
  const org = await testOrg();
  const first = await org.single();
  await org.steer("cancel", await org.submit({ assignee: "dev", after: [first] }));
  await org.wait(1);
  await (await logged(org, "work", first)).succeed();
  await org.passAll();

  const dry = await gc(org, { olderThan: "0s", dryRun: true });
  expect(dry.removed).toContainEqual(expect.objectContaining({ kind: "logs", goal: first }));
  expect(await gc(org, { olderThan: "0s" })).toEqual({ ...dry, dryRun: false });
});

it("lets nothing go on from a collected goal's work", async () => {
  const org = await testOrg();
  const [done, cause] = [await landedGoal(org), await org.single()];
  const follower = await org.submit({ assignee: "dev", after: [cause] });
  await org.steer("cancel", cause);
  const { removed } = await gc(org, { olderThan: "0s", dryRun: true });
  expect(removed).toContainEqual({ kind: "retry", goal: follower, count: 1 });
  // The follower has ended for longer than its cause, which was cancelled again.
  await org.wait(DAY);
  const { id } = await org.api.retry({ params: { id: cause }, body: {} });
  await gc(org, { olderThan: "1d" });
  await org.deliver();

  expect([(await org.task(id)).status, (await org.task(follower)).status]).toEqual([
    "working",
    "cancelled",
  ]);
  await expect(org.steer("retry", follower)).rejects.toThrow(
    /gc` removed the saved work.*new goal/,
  );
  await expect(org.submit({ after: [done] })).rejects.toThrow(/Leave out --after/);
  expect((await org.call("tell", follower, { text: "Go on" })).detail).toContain("No agent will");
});

it("loses to a retry that commits first", async () => {
  const org = await testOrg();
  const goal = await cancelledGoal(org);
  org.beforeNextCommit(() => org.steer("retry", goal));

  expect(await gc(org, { olderThan: "0s" })).toMatchObject({
    removed: [],
    kept: [{ goal, reason: "it is open" }],
  });
  expect([(await org.task(goal)).collectedAt, logsOf(org).length]).toEqual([undefined, 1]);
});

it("works in pages, even within a goal, and finishes what a failure left", async () => {
  const org = await testOrg();
  const goals = [await cancelledGoal(org), await cancelledGoal(org)];
  const { blobs, clock } = org.ports;
  for (let chunk = 1; chunk < 450; chunk++)
    await blobs.put(`goals/${goals[0]}/logs/${goals[0]}_1/${chunk}`, "a");
  const { remove } = blobs;
  blobs.remove = async (key) => {
    if (key.includes(goals[1])) throw new Error("S3 is down");
    clock.advance(100);
    await remove(key);
  };
  const pages = [];
  const report = await joinGcPages(async (cursor) => {
    pages.push(await org.api.gc({ body: { olderThan: "0s", cursor } }));
    return structuredClone(pages.at(-1));
  });

  expect(pages.map(({ removed }) => removed.find(({ bytes }) => bytes)?.count).slice(0, 3)).toEqual(
    [200, 200, 50],
  );
  expect(report.errors).toEqual([{ subject: goals[1], message: "S3 is down" }]);
  await expect(org.steer("retry", goals[1])).rejects.toThrow(/gc` removed/);
  blobs.remove = remove;
  await gc(org, { olderThan: "0s" });
  expect(logsOf(org)).toEqual([]);
});

it("removes deliveries only after 30 days, and still knows a replay of what a person asked", async () => {
  const org = await testOrg();
  const deliver = (id, identity, signal) =>
    receiveHook(org.ports, { id, identity, signal, service: "github", event: "issues" });
  const labeled = { kind: "labeled", number: "1", sender: "pat", at: 0 };
  await deliver("a", "asked", labeled);
  await deliver("b", "pushed", { kind: "stirred", branches: [] });
  await deliver("c", "waiting", labeled);
  for (const id of ["a", "b"]) {
    await org.edit(Hooks, id, (hook) => ({ ...hook, status: "handled", signal: undefined }));
    await org.edit(OwedWork, `hook/${id}`, () => undefined);
  }
  org.ports.clock.advance(29 * DAY * 1000);
  expect((await gc(org, { olderThan: "0s" })).removed).toEqual([]);
  org.ports.clock.advance(DAY * 1000);

  expect((await gc(org, { olderThan: "0s" })).removed).toMatchObject([
    { kind: "webhooks", count: 2 },
  ]);
  const left = (await rowsOf(org, "hook#")).map(({ pk }) => pk);
  expect(left).toEqual(["hook#asked", "hook#c", "hook#waiting"]);
  expect(await deliver("a", "asked", labeled)).toMatchObject({ status: "ignored" });
});

it("waits 30 days for a lander, and then says that it gave up", async () => {
  const org = await testOrg();
  await enlistLanders(org.ports, { code: () => undefined });
  const goal = await landedGoal(org);
  expect(reasons(await gc(org, { olderThan: "0s" }))[goal]).toContain("lander");
  await org.wait(30 * DAY);

  const { removed } = await gc(org, { olderThan: "0s" });
  expect(removed).toContainEqual({ kind: "delivery", goal, count: 1 });
  expect(await rowsOf(org, "deliveries")).toEqual([]);
  expect(await org.told("goal.collected")).toContain(`no lander took the outcome of ${goal}`);
});

it("collects replays once their experiment has ended", async () => {
  const org = await orgWithCases(5, { concurrency: 1 });
  const version = await addVersion(org, await withLine(org, "work", "Be brief."));
  const { id } = await org.call("evolve", undefined, { candidate: version });
  let scored = 0;
  await playAll(org, { until: ({ kind }) => kind === "score" && ++scored > 1 });
  const key = `goals/${id}r1/shelf/a`;
  await org.ports.blobs.put(key, "a bundle");
  expect(Object.values(reasons(await gc(org, { olderThan: "0s" })))).toContain(
    `experiment ${id} is running`,
  );
  await playAll(org);

  const view = await org.api.getExperiment({ params: { id } });
  expect((await gc(org, { olderThan: "0s" })).removed).toMatchObject([{ goal: `${id}r1` }]);
  expect(await org.api.getExperiment({ params: { id } })).toEqual(view);
});

it("has the heartbeat collect only under a retention, once a day", async () => {
  const org = await testOrg();
  await cancelledGoal(org);
  await org.wait(400 * DAY);
  await cancelledGoal(org);
  const afterTick = async () => [(await org.tick()).errors, logsOf(org).length];
  expect(await afterTick()).toEqual([[], 2]);

  await expect(org.call("patchConfig", undefined, { retention: 30 })).rejects.toThrow(
    /such as 90d/,
  );
  await expect(gc(org, { olderThan: "6m" })).rejects.toThrow(/s, h or d/);
  await org.call("patchConfig", undefined, { retention: "30d" });
  await org.wait(29.5 * DAY);
  expect(await afterTick()).toEqual([[], 1]);
  expect((await gc(org)).olderThan).toBe("30d");
  await org.wait(0.5 * DAY);
  expect(await afterTick()).toEqual([[], 1]);
  await org.wait(0.5 * DAY);
  expect(await afterTick()).toEqual([[], 0]);
  expect(await org.told("goal.collected")).toEqual(["by retention", "by retention"]);
});
