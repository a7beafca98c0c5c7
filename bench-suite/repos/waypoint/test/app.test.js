import assert from "node:assert/strict";
import { test } from "node:test";
import { createApp, HttpError } from "../src/index.js";

function echo(pattern) {
  const app = createApp();
  app.get(pattern, ({ params, query }) => ({ body: JSON.stringify({ ...params, ...query }) }));
  return app;
}

async function seen(pattern, url) {
  return JSON.parse((await echo(pattern).handle({ url })).body);
}

test("passes parameters to the handler", async () => {
  assert.deepEqual(await seen("/tags/:tag", "/tags/green%20tea/"), { tag: "green tea" });
  assert.deepEqual(await seen("/files/*rest", "/files/a/b.txt"), { rest: "a/b.txt" });
});

test("parses the query", async () => {
  assert.deepEqual(await seen("/", "/?q=a+b&n=1&n=2&all"), { q: "a b", n: ["1", "2"], all: "" });
});

test("refuses what it cannot route", async () => {
  const app = echo("/tags/:tag");
  assert.equal((await app.handle({ url: "/tags" })).status, 404);
  assert.equal((await app.handle({ url: "/tags/%zz" })).status, 400);
  const response = await app.handle({ method: "PUT", url: "/tags/a" });
  assert.deepEqual([response.status, response.headers.allow], [405, "GET"]);
});

test("shows errors to middleware as responses", async () => {
  const app = createApp();
  app.use(async (_request, next) => ({ ...(await next()), body: "wrapped" }));
  app.get("/", () => {
    throw new HttpError(403, "No");
  });
  assert.deepEqual(await app.handle({ url: "/" }), { status: 403, headers: {}, body: "wrapped" });
});
