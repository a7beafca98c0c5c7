import assert from "node:assert/strict";
import { cache, createApp } from "../src/index.js";

function site(headers, outer) {
  const app = createApp();
  let calls = 0;
  if (outer) app.use(outer);
  app.use(cache({ ttlMs: 1e12 }));
  app.get("/", (request) => ({
    headers: typeof headers === "function" ? headers(request) : headers,
    body: String(++calls),
  }));
  return (sent) => app.handle({ url: "/", headers: sent });
}

async function bodies(get, requests) {
  const found = [];
  for (const sent of requests) found.push(String((await get(sent)).body));
  return found.join(" ");
}

const en = { "Accept-Language": "en" };
const fr = { "accept-language": "fr" };
assert.equal(
  await bodies(site({ Vary: "Accept-Language" }), [en, fr, {}, en, fr, {}]),
  "1 2 3 1 2 3",
);
for (const vary of [
  "Accept, Accept-Language",
  "accept-language,ACCEPT",
  " accept , accept-language ",
]) {
  const csv = { ...en, accept: "text/csv" };
  assert.equal(
    await bodies(site({ vary }), [en, fr, csv, { ...en, other: "x" }, csv, fr]),
    "1 2 3 1 3 2",
  );
}
assert.equal(
  await bodies(site({ vary: "A, B" }), [
    { a: "x,y", b: "z" },
    { a: "x", b: "y,z" },
  ]),
  "1 2",
);
for (const headers of [{ vary: "*" }, { "set-cookie": "a=1" }, { "cache-control": "no-store" }]) {
  assert.equal(await bodies(site(headers), [en, en]), "1 2");
}

const changing = site((request) => ({ vary: request.headers.a === "1" ? "A" : "A, B" }));
assert.equal(
  await bodies(changing, [{ a: "1" }, { a: "2", b: "1" }, { a: "2", b: "2" }, { a: "1", b: "9" }]),
  "1 2 3 1",
);

let sessions = 0;
const withSession = site({}, async (request, next) => {
  const response = await next();
  if (!request.headers.cookie) response.headers["set-cookie"] = `session=${++sessions}`;
  return response;
});
const responses = [];
for (const sent of [{}, { cookie: "a" }, {}, { cookie: "b" }])
  responses.push(await withSession(sent));
assert.deepEqual(
  responses.map(({ headers }) => [headers["x-cache"], headers["set-cookie"]]),
  [
    ["miss", "session=1"],
    ["hit", undefined],
    ["hit", "session=2"],
    ["hit", undefined],
  ],
);

const rewriting = site({ vary: "accept-language" }, async (request, next) => {
  const response = await next();
  assert.equal(response.status, 200);
  response.status = 203;
  response.body += "!";
  delete response.headers.vary;
  delete request.headers["accept-language"];
  return response;
});
assert.equal(await bodies(rewriting, [en, en, en, fr, {}, fr]), "1! 1! 1! 2! 3! 2!");
