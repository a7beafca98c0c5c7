import assert from "node:assert/strict";
import { createApp } from "../src/index.js";

const app = createApp();
for (const pattern of ["/coupons/:code", "/files/*rest", "/café", "/100%", "/a/b", "/search"]) {
  app.get(pattern, ({ url, path, params, query }) => ({
    body: JSON.stringify({ pattern, url, path, params, query }),
  }));
}

async function seen(url) {
  const response = await app.handle({ url });
  assert.equal(response.status, 200, url);
  const request = JSON.parse(response.body);
  assert.equal(request.url, url);
  assert.equal(request.path, url.split("?")[0]);
  return request;
}

for (const [sent, code] of [
  ["50%25off", "50%off"],
  ["%2541", "%41"],
  ["a%2Fb", "a/b"],
  ["a%3Fb?x=1", "a?b"],
  ["a+b%20c", "a+b c"],
  ["%2F", "/"],
]) {
  assert.deepEqual((await seen(`/coupons/${sent}`)).params, { code });
}
assert.deepEqual((await seen("/files/a%2520b//c%20d")).params, { rest: "a%20b/c d" });
assert.equal((await seen("/caf%C3%A9")).pattern, "/café");
assert.equal((await seen("/100%25")).pattern, "/100%");
assert.equal((await seen("/%61/b")).pattern, "/a/b");
assert.equal((await app.handle({ url: "/a%2Fb" })).status, 404);
assert.equal((await app.handle({ method: "POST", url: "/caf%C3%A9" })).status, 405);

for (const [sent, query] of [
  ["q=salt%26pepper", { q: "salt&pepper" }],
  ["q=c%2B%2B+book", { q: "c++ book" }],
  ["q=%2526", { q: "%26" }],
  ["token=YQ==&next=/a?b=c", { token: "YQ==", next: "/a?b=c" }],
  ["a%3Db=c&d+e", { "a=b": "c", "d e": "" }],
  ["n=1&%6E=2&n=", { n: ["1", "2", ""] }],
  ["constructor=x", { constructor: "x" }],
  ["", {}],
]) {
  assert.deepEqual((await seen(`/search?${sent}`)).query, query);
}

for (const url of ["/coupons/%zz", "/files/a/%", "/nowhere/%E9", "/search?q=%", "/search?%zz=1"]) {
  assert.equal((await app.handle({ url })).status, 400, url);
}
