import assert from "node:assert/strict";
import { cache, createApp, createMemoryStore as exported, rateLimit } from "../src/index.js";
import { createMemoryStore } from "../src/store.js";

assert.equal(exported, createMemoryStore);
let time = 0;
const now = () => time;

const plain = createMemoryStore();
plain.set("a", 0, 1e12);
assert.equal(plain.get("a"), 0);
plain.delete("a");
assert.equal(plain.get("a"), undefined);

const small = createMemoryStore({ max: 2, now });
small.set("a", 1, 100);
small.set("b", 2, 100);
small.get("a");
small.set("c", 3, 10);
assert.equal(small.get("b"), undefined);
time = 10;
small.set("d", 4, 100);
assert.deepEqual(
  ["a", "c", "d"].map((key) => small.get(key)),
  [1, undefined, 4],
);
small.set("a", 5, 90);
small.set("e", 6, 100);
time = 99;
assert.deepEqual(
  ["a", "d"].map((key) => small.get(key)),
  [5, undefined],
);
time = 100;
assert.equal(small.get("a"), undefined);

function jsonStore() {
  const items = new Map();
  return {
    get: (key) => (time < items.get(key)?.ends ? JSON.parse(items.get(key).text) : undefined),
    set(key, value, ttlMs) {
      assert.equal(typeof key, "string");
      items.set(key, { text: JSON.stringify(value), ends: time + ttlMs });
    },
    delete: (key) => items.delete(key),
  };
}

const BINARY = Buffer.from([255, 0, 128]);
function site(...layers) {
  const app = createApp();
  for (const layer of layers) app.use(layer);
  app.get("/binary", () => ({ body: BINARY }));
  app.get("/*rest", ({ headers }) => ({
    headers: { vary: "accept" },
    body: `é ${headers.accept}`,
  }));
  return (url, headers) => app.handle({ url, headers });
}
const state = async (get, url, headers) => (await get(url, headers)).headers["x-cache"];
async function quota(get, key = "k") {
  const { status, headers } = await get("/", { "x-api-key": key });
  return status === 429 ? `wait ${headers["retry-after"]}` : headers["x-ratelimit-remaining"];
}

/** Two sites on one store, or one site twice on its default store. */
function pair(make, store) {
  const first = site(make(store ? { store } : {}));
  return [first, store ? site(make({ store })) : first];
}

for (const makeStore of [() => undefined, () => createMemoryStore({ now }), jsonStore]) {
  time = 0;
  const [a, b] = pair((more) => cache({ ttlMs: 1000, now, ...more }), makeStore());
  assert.equal(await state(a, "/", { accept: "x" }), "miss");
  assert.equal(await state(a, "/binary"), "miss");
  time = 600;
  assert.equal(await state(b, "/"), "miss");
  time = 999;
  const text = await b("/", { accept: "x" });
  assert.deepEqual([text.headers["x-cache"], text.body], ["hit", "é x"]);
  const binary = await b("/binary");
  assert.deepEqual([binary.headers["x-cache"], binary.body], ["hit", BINARY]);
  time = 1000;
  assert.equal(await state(a, "/"), "hit");
  assert.equal(await state(a, "/", { accept: "x" }), "miss");
  assert.equal(await state(a, "/binary"), "miss");

  time = 0;
  const [c, d] = pair((more) => rateLimit({ limit: 2, windowMs: 5000, now, ...more }), makeStore());
  assert.equal(await quota(c), "1");
  time = 2500;
  assert.deepEqual([await quota(d), await quota(c), await quota(d, "other")], ["0", "wait 3", "1"]);
  time = 5000;
  assert.deepEqual(await Promise.all([quota(c), quota(d), quota(c)]), ["1", "0", "wait 5"]);
}

const bounded = site(cache({ ttlMs: 1000, max: 2, now }));
const states = [];
for (const url of ["/a", "/b", "/a", "/c", "/a", "/b"]) states.push(await state(bounded, url));
assert.equal(states.join(" "), "miss miss hit miss hit miss");

const crowded = site(rateLimit({ limit: 1, windowMs: 1000, now }));
for (let key = 0; key < 300; key++) await quota(crowded, String(key));
assert.equal(await quota(crowded, "0"), "wait 1");

// A client whose key is the very name under which the cache keeps a page.
const store = jsonStore();
const names = new Set(["/"]);
const watched = {
  ...store,
  set(key, value, ttlMs) {
    names.add(key);
    store.set(key, value, ttlMs);
  },
};
const pages = site(cache({ ttlMs: 1000, now, store: watched }));
const limited = site(rateLimit({ limit: 2, windowMs: 1000, now, store }));
assert.equal(await state(pages, "/"), "miss");
for (const name of names) assert.equal(await quota(limited, name), "1");
assert.equal(await state(pages, "/"), "hit");
