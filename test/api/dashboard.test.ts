import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { listAll } from "../../shared/protocol/client.ts";
import { spend } from "../support/money.ts";
import { testOrg } from "../support/test-org.ts";

test("each view's address gives the page, under a policy that allows only its own assets", async () => {
  const { app } = await testOrg();
  for (const path of ["/", "/goals", "/goals/g1/diff", "/tasks/g1-2", "/routines/a", "/stats"]) {
    const reply = await app.request(path);
    expect(reply.headers.get("content-type")).toBe("text/html; charset=utf-8");
    expect(reply.headers.get("content-security-policy").split("; ")).toEqual(
      expect.arrayContaining([
        "default-src 'none'",
        "script-src 'self'",
        "style-src 'self'",
        "frame-ancestors 'none'",
        "trusted-types 'none'",
      ]),
    );
  }
  const assets = (await (await app.request("/")).text()).match(/\/assets\/[^"]+/g);
  expect(assets).toHaveLength(3);
  for (const path of assets) {
    const packed = await app.request(path, { headers: { "accept-encoding": "gzip, br" } });
    expect(packed.headers.get("cache-control")).toContain("immutable");
    expect(gunzipSync(await packed.arrayBuffer()).toString()).toBe(
      await (await app.request(path)).text(),
    );
  }
  for (const path of [
    "/assets/gone.js",
    "/assets/..%2Findex.html",
    `/assets/${"a".repeat(300)}.js`,
    "/elsewhere",
  ]) {
    expect((await app.request(path)).status).toBe(404);
  }
  const typeFor = async (path, accept) =>
    (await app.request(path, { headers: { accept } })).headers.get("content-type");
  expect(await typeFor("/elsewhere", "text/html,*/*")).toContain("text/html");
  expect(await typeFor("/elsewhere", "*/*")).toContain("json");
  expect(await typeFor("/v1/elsewhere", "text/html,*/*")).toContain("json");
});

test("a token tells whose it is", async () => {
  const org = await testOrg();
  expect(await (await org.person("Ana", "viewer")).me({})).toEqual({
    name: "Ana",
    scope: "viewer",
  });
});

test("a budget's history has each day of its window, and adds up to its spend", async () => {
  const org = await testOrg();
  for (const [usd, days] of [
    [1, 40],
    [2, 2],
    [4, 0],
  ]) {
    const runner = await org.claim("work", await org.single());
    await spend(org, runner, usd);
    await runner.worked();
    await org.passAll();
    await org.wait(days * 86_400);
  }
  const month = await org.call("getBudget", "org");
  expect(month).toMatchObject({ spentUsd: 6, capUsd: 200, renewsAt: "2027-03-01T00:00:00.000Z" });
  expect(
    month.days.map(({ day, spentUsd, soFarUsd }) => [day.slice(5), spentUsd, soFarUsd]),
  ).toEqual([
    ["02-01", 0, 0],
    ["02-02", 0, 0],
    ["02-03", 2, 2],
    ["02-04", 0, 2],
    ["02-05", 4, 6],
  ]);
  await org.call("setBudget", "dev", { usd: 50, window: "total" });
  const { days } = await org.call("getBudget", "dev");
  expect([days.length, days[0].soFarUsd, days.at(-1).soFarUsd]).toEqual([30, 1, 7]);
  await org.wait(4 * 86_400);
  await org.call("setBudget", "dev", { usd: 50, window: "week" });
  const week = await org.call("getBudget", "dev");
  expect(week.days.map(({ day }) => day)).toEqual(["2027-02-08", "2027-02-09"]);
  expect(week.earlierDays.map(({ spentUsd }) => spentUsd)).toEqual([0, 0, 2, 0, 4, 0, 0]);
  await expect(org.call("getBudget", "nobody")).rejects.toMatchObject({ status: 404 });
});

test("goals are found by their words and their status, a bounded stretch at a time", async () => {
  const org = await testOrg();
  const submit = async (intent) => {
    org.ports.clock.advance(1);
    return (await org.api.submit({ body: { intent } })).id;
  };
  const oldest = await submit("Crème brûlée\n\nWith a (crust).");
  for (let at = 0; at < 200; at++) await submit("Something else");
  const newest = await submit("CREME caramel");
  await org.api.cancel({ params: { id: newest } });

  async function pages(query) {
    const { items, cursor } = await org.api.listGoals({ query });
    return [items.map(({ id }) => id), ...(cursor ? await pages({ ...query, cursor }) : [])];
  }
  expect(await pages({ search: "creme" })).toEqual([[newest], [oldest]]);
  expect(await pages({ search: " (crust  brulee" })).toEqual([[], [oldest]]);
  expect(await pages({ search: newest.slice(0, 8), status: "cancelled" })).toEqual([[newest], []]);
  expect((await pages({ search: "creme", status: "open" })).flat()).toEqual([oldest]);
  expect((await pages({ status: "open", limit: 100 })).flat()).toHaveLength(201);
});

test("goals are listed by when they finished, even while a librarian is still at work", async () => {
  const org = await testOrg({ leaseSeconds: 3600 });
  const minuteLater = async (act) => {
    await org.wait(60);
    return await act();
  };
  const failed = await org.single();
  const cancelled = await minuteLater(() => org.submit());
  const open = await minuteLater(() => org.submit());
  await minuteLater(() => org.steer("cancel", cancelled));
  await minuteLater(() => org.fail(failed));
  expect(await org.running()).toContain(`learn ${failed}-learn`);
  const ids = async (query) =>
    (await listAll(org.api.listGoals, { limit: 1, ...query })).map(({ id }) => id);
  const order = "finished";
  expect(await ids({})).toEqual([open, cancelled, failed]);
  expect(await ids({ order })).toEqual([failed, cancelled, open]);
  expect(await ids({ order, status: "open" })).toEqual([open]);
  expect(await ids({ order, since: "2026-12-25T00:03:00Z" })).toEqual([failed]);
  expect(await ids({ since: "2026-12-25T01:01:00+01:00" })).toEqual([open]);

  await minuteLater(() => org.pass("learn"));
  const [latest] = await org.list("listGoals", { order });
  expect(latest).toMatchObject({ id: failed, finishedAt: "2026-12-25T00:04:00.000Z" });
  await org.steer("retry", failed);
  expect(await ids({ order })).toEqual([cancelled, open, failed]);
});
