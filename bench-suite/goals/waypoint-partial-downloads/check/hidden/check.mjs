import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cache, createApp, etag, ranges } from "../src/index.js";

function site(layers, response) {
  const app = createApp();
  for (const layer of layers) app.use(layer);
  app.get("/", () => response);
  app.post("/", () => response);
  return (headers = {}, method = "GET") => app.handle({ method, url: "/", headers });
}
const tagOf = (body) => `"${createHash("sha256").update(body).digest("hex")}"`;
const body = "hello world";
const TAG = tagOf(body);
const headers = { "content-type": "text/plain", "content-length": "11", "x-kept": "yes" };

const tagged = site([etag()], { headers, body });
assert.equal((await tagged()).headers.etag, TAG);
for (const sent of [TAG, `W/${TAG}`, `"a",${TAG} , "b"`, "*"]) {
  const response = await tagged({ "If-None-Match": sent });
  assert.deepEqual([response.status, response.body.length], [304, 0]);
  assert.deepEqual({ ...response.headers }, { etag: TAG, "x-kept": "yes" });
}
for (const sent of ['"other"', '"*"', '"a,*,b"'])
  assert.equal((await tagged({ "if-none-match": sent })).status, 200);
const own = site([etag()], { headers: { ETag: 'W/"v1,2"' }, body });
assert.equal((await own()).headers.etag, 'W/"v1,2"');
assert.equal((await own({ "if-none-match": '"v0", "v1,2"' })).status, 304);
const binary = Buffer.from([255, 0, 254, 128]);
assert.equal((await site([etag()], { body: binary })()).headers.etag, tagOf(binary));

async function partial(get, range, bytes, span) {
  const response = await get({ range });
  assert.equal(response.status, 206, range);
  assert.deepEqual(response.body, Buffer.from(bytes));
  assert.equal(response.headers["content-range"], `bytes ${span}`);
  assert.equal(response.headers["content-length"], String(Buffer.from(bytes).length));
  assert.equal(response.headers["accept-ranges"], "bytes");
}
const ranged = site([ranges()], { headers, body });
await partial(ranged, "bytes=0-4", "hello", "0-4/11");
await partial(ranged, "bytes=0-0", "h", "0-0/11");
await partial(ranged, "bytes=10-", "d", "10-10/11");
await partial(ranged, "bytes=6-11", "world", "6-10/11");
await partial(ranged, "bytes=-5", "world", "6-10/11");
await partial(ranged, "bytes=-99", body, "0-10/11");
await partial(site([ranges()], { body: "héllo" }), "bytes=2-3", [0xa9, 0x6c], "2-3/6");
await partial(site([ranges()], { body: binary }), "bytes=-2", [254, 128], "2-3/4");
assert.equal((await ranged({ range: "bytes=1-2" })).headers["x-kept"], "yes");
for (const range of ["bytes=11-", "bytes=11-20", "bytes=50-", "bytes=-0"]) {
  const response = await ranged({ range });
  assert.deepEqual(
    [response.status, response.body.length, response.headers["content-range"]],
    [416, 0, "bytes */11"],
  );
  assert.equal(Number(response.headers["content-length"] ?? 0), 0);
}
assert.equal((await site([ranges()], { body: "" })({ range: "bytes=-1" })).status, 416);
for (const range of [
  "bytes=0-1,3-4",
  "lines=0-1",
  "bytes=-",
  "bytes=5-2",
  "bytes=30-20",
  "bytes=1-2x",
]) {
  const response = await ranged({ range });
  assert.deepEqual(
    [response.status, String(response.body), response.headers["accept-ranges"]],
    [200, body, "bytes"],
  );
}

const range = "bytes=0-4";
const both = site([ranges(), etag()], { body });
assert.equal((await both({ range, "if-range": TAG })).status, 206);
assert.equal((await both({ range: "bytes=99-", "if-range": '"old"' })).status, 200);
assert.equal((await both({ range, "if-none-match": TAG })).status, 304);
assert.equal((await ranged({ range, "if-range": TAG })).status, 200);
assert.equal(
  (await site([ranges()], { headers: { etag: 'W/"a"' }, body })({ range, "if-range": 'W/"a"' }))
    .status,
  200,
);
const eager = { range, "if-none-match": "*" };
assert.deepEqual(await both(eager, "POST"), { status: 200, headers: {}, body });
assert.deepEqual(await site([ranges(), etag()], { status: 404, body })(eager), {
  status: 404,
  headers: {},
  body,
});

const cached = site([ranges(), etag(), cache({ ttlMs: 1e12 })], { headers, body });
for (const [sent, status] of [
  [{ range }, 206],
  [{ "if-none-match": TAG }, 304],
  [{ range: "bytes=99-" }, 416],
]) {
  assert.equal((await cached(sent)).status, status);
  const next = await cached();
  assert.deepEqual(
    [next.status, String(next.body), next.headers["content-length"], next.headers["content-range"]],
    [200, body, "11", undefined],
  );
}
