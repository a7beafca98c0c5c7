import { describe, expect, it } from "vitest";
import { createGateway } from "../../functions/gateway/app.ts";
import { readLimit } from "../../functions/gateway/limits.ts";
import { httpServer, sendJson } from "../support/http.ts";
import { until } from "../support/project.ts";
import { testOrg } from "../support/test-org.ts";
import { messagesOf, stuck, waitUntil } from "../support/timeline.ts";

const NOW = Date.UTC(2026, 11, 25);
const MONDAY = "2026-12-28T00:00:00.000Z";
const REPLY = {
  content: [],
  stop_reason: "end_turn",
  usage: { input_tokens: 9, output_tokens: 1 },
};

const fine = (response) => sendJson(response, REPLY);
const limit =
  (message, headers = {}) =>
  (response) =>
    response.writeHead(429, headers).end(JSON.stringify({ error: { message } }));
const geminiQuota = (quotaId) => ({
  message: "You exceeded your current quota",
  details: [{ violations: [{ quotaId }] }, { retryDelay: "17s" }],
});
const untilMonday = limit("Your quota is used until 2026-12-28.");

/** Three goals at work, behind the real gateway. `provider.answer` is the test's to set. */
async function threeAtWork() {
  const provider = await httpServer((_, response) => provider.answer(response));
  const org = await testOrg({
    provider: { api: "anthropic", baseUrl: provider.url, key: "ref:env/KEY" },
    prices: { m: { inputPerMTok: 10, outputPerMTok: 100 } },
    models: { balanced: "m" },
  });
  const goals = [await org.single(), await org.single(), await org.single()];
  const onError = (error) => org.errors.push(error);
  const gateway = createGateway({ ports: org.ports, aws: {}, onError });
  const call = async ({ claim }) => {
    const response = await gateway.request("/v1/messages", {
      method: "POST",
      headers: { "x-api-key": claim.model.token },
      body: JSON.stringify({ model: "m", max_tokens: 1000, messages: [] }),
    });
    await response.text();
    return [response.status, response.headers.get("retry-after") ?? []].flat().join(" ");
  };
  const claimAll = async () => {
    const runners = [];
    for (const goal of goals) runners.push(await org.claim("work", goal));
    return runners;
  };
  const giveUp = async (runners) => {
    for (const runner of runners) await runner.report({ kind: "failed", reason: "exit 1" });
  };
  return { org, goals, provider, call, claimAll, giveUp, runners: await claimAll() };
}

describe("a quota that is used until Monday", () => {
  async function paused() {
    const scene = await threeAtWork();
    scene.provider.answer = untilMonday;
    const statuses = [];
    for (const runner of [...scene.runners, ...scene.runners])
      statuses.push(await scene.call(runner));
    expect(statuses).toEqual(Array(6).fill("402"));
    await scene.giveUp(scene.runners);
    return scene;
  }

  it("makes one pause, with no more calls or runners, then one probe, and uses no attempt", async () => {
    const { org, goals, provider, call, claimAll } = await paused();
    const late = await org.single();
    await org.wait(5);
    const launched = org.ports.launcher.launched.length;
    const hold = { reason: "provider_limit", detail: expect.stringContaining(MONDAY) };
    expect(await stuck(org)).toMatchObject(Array(4).fill({ hold, spentUsd: 0 }));
    for (let hours = 1; hours < 72; hours += 10) {
      await waitUntil(org, new Date(NOW + hours * 3_600_000).toISOString());
      await org.expectNothingLeft();
    }
    expect([provider.requests.length, org.ports.launcher.launched.length]).toEqual([1, launched]);
    expect(await messagesOf(org, "provider.paused")).toHaveLength(1);

    await org.steer("cancel", late);
    await waitUntil(org, MONDAY);
    const [first, ...others] = await claimAll();
    let waiting;
    provider.answer = (response) => {
      waiting = response;
    };
    const probe = call(first);
    await until(() => waiting);
    expect(await Promise.all(others.map(call))).toEqual(["429 2", "429 2"]);
    expect(provider.requests).toHaveLength(2);
    provider.answer = fine;
    fine(waiting);
    expect([await probe, ...(await Promise.all(others.map(call)))]).toEqual(["200", "200", "200"]);

    for (const runner of [first, ...others]) await runner.worked();
    await org.passAll();
    for (const id of goals)
      expect(await org.task(id)).toMatchObject({ status: "done", attempts: 1 });
    await org.expectNothingLeft();
  });

  it("does not believe an agent that claims success after it was stopped", async () => {
    const { org, goals, provider, call, runners } = await threeAtWork();
    provider.answer = untilMonday;
    await call(runners[0]);
    await runners[0].worked();
    await org.wait(5);
    expect((await org.task(goals[0])).hold.reason).toBe("provider_limit");
  });

  it.each([
    ["a person retries one task", ({ org, goals }) => org.steer("retry", goals[0])],
    [
      "the key is changed",
      ({ org }) => org.api.patchConfig({ body: { provider: { key: "ref:env/OTHER" } } }),
    ],
  ])("ends for all when %s", async (_, act) => {
    const scene = await paused();
    await scene.org.wait(5);
    await act(scene);
    await scene.org.deliver();
    expect(await scene.org.running()).toHaveLength(3);
  });
});

it("makes one pause of calls that meet the limit together, which agents wait out", async () => {
  const { org, provider, call, runners } = await threeAtWork();
  const waiting = [];
  provider.answer = (response) => waiting.push(response);
  const calls = Promise.all(runners.map(call));
  await until(() => waiting.length === 3);
  waiting.forEach(limit("Slow down", { "retry-after": "20" }));
  expect(await calls).toEqual(Array(3).fill("429 20"));
  await org.wait(15);
  expect(await call(runners[0])).toBe("429 5");
  expect(await messagesOf(org, "provider.paused")).toHaveLength(1);

  provider.answer = fine;
  await org.wait(5);
  expect([await call(runners[0]), provider.requests.length]).toEqual(["200", 4]);
});

it("takes a pause of a few minutes as a wait, and holds nothing", async () => {
  const { org, provider, call, runners, giveUp } = await threeAtWork();
  provider.answer = limit("Slow down", { "retry-after": "240" });
  for (const runner of runners) await call(runner);
  await giveUp(runners);
  await org.wait(239);
  expect([await stuck(org), await org.running()]).toEqual([[], []]);
  await org.wait(1);
  expect(await org.running()).toHaveLength(3);
});

it("backs off from a limit that names no time and never ends, with no attempt or fault", async () => {
  const { org, goals, provider, call, runners } = await threeAtWork();
  for (const id of goals.slice(1)) await org.steer("cancel", id);
  await runners[0].report({ kind: "interrupted" });
  provider.answer = limit("Too many requests");
  const { clock, queue } = org.ports;
  while (clock.now() < NOW + 3 * 3_600_000) {
    for (const { task } of await org.unclaimed()) {
      const runner = await org.claim("work", task);
      await call(runner);
      await runner.report({ kind: "failed", reason: "exit 1" });
    }
    await org.wait((Math.min(...queue.messages.map(({ dueAt }) => dueAt)) - clock.now()) / 1000);
  }
  // One second, doubled up to an hour.
  expect(provider.requests).toHaveLength(14);
  expect(await org.task(goals[0])).toMatchObject({ status: "working", attempts: 1 });
  expect(await messagesOf(org, "beat.faulted")).toEqual([]);
});

it("lets another call probe when the first gets an error, or no answer in a minute", async () => {
  const { org, provider, call, runners } = await threeAtWork();
  provider.answer = limit("Slow down", { "retry-after": "1" });
  await call(runners[0]);
  await org.wait(1);
  provider.answer = (response) => sendJson(response, {}, 500);
  expect(await call(runners[0])).toBe("500");

  let silent;
  provider.answer = (response) => {
    silent = response;
  };
  const lost = call(runners[1]);
  await until(() => silent);
  provider.answer = fine;
  expect(await call(runners[2])).toBe("429 2");
  await org.wait(61);
  expect(await call(runners[2])).toBe("200");
  fine(silent);
  expect(await lost).toBe("200");
});

it("pauses nobody for a request that is larger than the limit, and could never pass", async () => {
  const { org, provider, call, runners, giveUp } = await threeAtWork();
  provider.answer = limit("Request too large for m on tokens per min: Limit 300, Requested 500.");
  await call(runners[0]);
  provider.answer = fine;
  expect(await call(runners[1])).toBe("200");
  await giveUp([runners[0]]);
  expect(await messagesOf(org, "beat.faulted")).toEqual([expect.stringContaining("too large")]);
});

it("has a reviewer wait for the quota of a model on its panel", async () => {
  const provider = await httpServer((_, response) => untilMonday(response));
  const org = await testOrg({
    provider: { api: "bedrock", baseUrl: provider.url, key: "ref:env/KEY" },
    verification: { panel: { judges: 2, models: ["claude-haiku-4-5"] } },
  });
  await org.single();
  await (await org.claim("work")).worked();
  const runner = await org.claim("verify");
  await createGateway({ ports: org.ports, aws: {}, onError: console.error }).request(
    "/v1/messages",
    {
      method: "POST",
      headers: { "x-api-key": runner.claim.model.token },
      body: JSON.stringify({ model: "claude-haiku-4-5", max_tokens: 1000, messages: [] }),
    },
  );
  await runner.report({ kind: "failed", reason: "exit 1" });
  await org.wait(60);
  expect([await stuck(org), await org.running()]).toMatchObject([
    [{ hold: { reason: "provider_limit" } }],
    [],
  ]);
});

it.each([
  [429, { "retry-after": "30" }, {}, 30],
  [429, { "retry-after": "Fri, 25 Dec 2026 00:02:00 GMT" }, {}, 120],
  [429, { "retry-after-ms": "1500" }, {}, 1.5],
  [429, { "retry-after": "-5" }, {}, 0],
  [429, {}, { resets_at: NOW / 1000 + 7200 }, 7200],
  [429, {}, { resets_in_seconds: 90 }, 90],
  [429, {}, { message: "quota used until Monday" }, 900],
  [429, { "x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "6m3.5s" }, {}, 363.5],
  [429, { "x-ratelimit-remaining-tokens": "9", "x-ratelimit-reset-tokens": "6m" }, {}, 0],
  [
    429,
    {
      "anthropic-ratelimit-requests-remaining": "0",
      "anthropic-ratelimit-requests-reset": "2026-12-25T00:00:45Z",
    },
    {},
    45,
  ],
  [
    400,
    {},
    {
      message:
        "You have reached your specified API usage limits. You will regain access on 2026-12-26 at 01:00 UTC.",
    },
    90_000,
  ],
  [400, {}, { message: 'No tool "You have reached your specified API usage limits"' }, undefined],
  [529, { "retry-after": "30" }, {}, 30],
  [503, {}, { message: "The model is overloaded. Please try again later." }, 0],
  [503, {}, { message: "no healthy upstream" }, undefined],
  [429, {}, geminiQuota("GenerateRequestsPerMinutePerProjectPerModel"), 17],
  [429, {}, geminiQuota("GenerateRequestsPerDayPerProjectPerModel"), 900],
  [429, {}, { message: "Too many tokens per day, please wait before trying again." }, 900],
  [429, {}, { message: "Too many tokens, please wait before trying again." }, 0],
])("reads %i with %j and %j as a limit of %s seconds", (status, headers, error, seconds) => {
  const forMs = readLimit(new Response("", { status, headers }), JSON.stringify({ error }), NOW);
  expect(forMs).toBe(seconds && seconds * 1000);
});

it("lets a beat have eight calls in flight, and no more until one ends", async () => {
  const { runners, provider, call } = await threeAtWork();
  const waiting = [];
  provider.answer = (response) => waiting.push(response);
  const [runner] = runners;
  const calls = Array.from({ length: 8 }, () => call(runner));
  await until(() => waiting.length === 8);
  expect(await call(runner)).toBe("429");

  provider.answer = fine;
  waiting.forEach(fine);
  await Promise.all(calls);
  expect(await call(runner)).toBe("200");
});
