import assert from "node:assert/strict";
import { test } from "node:test";
import { cache, createApp, rateLimit } from "../src/index.js";

function counter(layer, headers = {}) {
  const app = createApp();
  let calls = 0;
  app.use(layer);
  app.get("/*rest", () => ({ headers, body: String(++calls) }));
  return (url, sent) => app.handle({ url, headers: sent });
}

test("caches by URL, and drops the least recently used", async () => {
  const get = counter(cache({ ttlMs: 60_000, max: 2 }));
  const bodies = [];
  for (const url of ["/a", "/b", "/a", "/c", "/a", "/b"]) bodies.push((await get(url)).body);
  assert.deepEqual(bodies, ["1", "2", "1", "3", "1", "4"]);
});

test("keeps variants apart", async () => {
  const get = counter(cache({ ttlMs: 60_000 }), { vary: "accept" });
  assert.equal((await get("/", { accept: "text/html" })).body, "1");
  assert.equal((await get("/", { accept: "text/csv" })).body, "2");
  assert.equal((await get("/", { accept: "text/html" })).headers["x-cache"], "hit");
});

test("does not keep private responses", async () => {
  const get = counter(cache({ ttlMs: 60_000 }), { "Cache-Control": "private" });
  await get("/");
  assert.equal((await get("/")).headers["x-cache"], "miss");
});

test("limits each key", async () => {
  const get = counter(rateLimit({ limit: 1, windowMs: 60_000 }));
  assert.equal((await get("/", { "X-Api-Key": "a" })).headers["x-ratelimit-remaining"], "0");
  assert.equal((await get("/", { "X-Api-Key": "a" })).status, 429);
  assert.equal((await get("/", { "X-Api-Key": "b" })).status, 200);
});
