import { describe, expect, it } from "vitest";
import { costUsd, gatewayOn, PRICE, PROTOCOLS } from "../support/gateway.ts";
import { sendEvents, sendJson } from "../support/http.ts";
import { until } from "../support/project.ts";

describe.each(Object.keys(PROTOCOLS))("the gateway, on %s", (name) => {
  const protocol = PROTOCOLS[name];
  const { limit = "max_tokens", final = 402 } = protocol;
  const reply = (response, { stream }, output, cut = false) =>
    stream
      ? sendEvents(response, protocol.events(output, cut))
      : sendJson(response, protocol.body(output, cut));
  const briefly = ({ body }, response) => reply(response, body, 10);
  const toTheLimit = ({ body }, response) => reply(response, body, body[limit], true);

  const setUp = (answer, settings) => gatewayOn(name, answer, settings);

  describe.each([false, true])("with stream %s", (stream) => {
    it("passes the reply on, with its own key, and prices cached tokens", async () => {
      const { call, provider, spent, runner } = await setUp(briefly);
      const { status, text } = await call({ stream }, { "x-api-key": runner.claim.model.token });
      expect([
        status,
        text.includes(JSON.stringify(stream ? protocol.events(10)[1] : protocol.body(10))),
      ]).toEqual([200, true]);
      expect(provider.requests).toMatchObject([
        { url: protocol.path, headers: protocol.keyHeader },
      ]);
      expect(JSON.stringify(provider.requests)).not.toContain(runner.claim.model.token);
      expect(await spent()).toBe(costUsd(10));
    });

    it("stops a beat that keeps calling at its $0.50 cap", async () => {
      const { call, provider, giveUp } = await setUp(toTheLimit, { beatBudgetUsd: 0.5 });
      const statuses = [];
      for (let count = 0; count < 20; count++) statuses.push((await call({ stream })).status);
      expect(statuses).toEqual([...Array(5).fill(200), ...Array(15).fill(final)]);
      expect(provider.requests.map(({ body }) => body[limit] < 1000)).toEqual([
        false,
        false,
        false,
        false,
        true,
      ]);
      const task = await giveUp();
      expect(task).toMatchObject({ status: "held", attempts: 1, hold: { reason: "budget" } });
      expect(task.spentUsd).toBeGreaterThan(0.48);
      expect(task.spentUsd).toBeLessThanOrEqual(0.5);
    });

    it("holds a beat whose reply was cut short for money, but not one whose lowered limit sufficed", async () => {
      for (const [answer, status] of [
        [toTheLimit, "held"],
        [briefly, "verifying"],
      ]) {
        const { call, runner, org, goal } = await setUp(answer, { goalBudgetUsd: 0.08 });
        await call({ stream });
        await runner.worked();
        expect((await org.task(goal)).status).toBe(status);
      }
    });
  });

  it("keeps twenty calls at once within the cap", async () => {
    const { call, spent } = await setUp(toTheLimit, { goalBudgetUsd: 0.5 });
    const replies = await Promise.all(Array.from({ length: 20 }, () => call()));
    expect(replies.filter(({ status }) => status === 200).length).toBeGreaterThanOrEqual(4);
    expect(await spent()).toBeLessThanOrEqual(0.5);
  });

  it("streams a reply as it comes, and charges the reservation if the client hangs up", async () => {
    const start = (_, response) =>
      sendEvents(response, protocol.events(10).slice(0, 1), { end: false });
    const { post, spent } = await setUp(start);
    const reader = (await post({ stream: true })).body.getReader();
    expect(new TextDecoder().decode((await reader.read()).value)).toMatch(/^data: /);
    await reader.cancel();
    await until(async () => (await spent()) > 0);
    expect(await spent()).toBeGreaterThan(0.1);
  });

  it("sets an output limit where the client gives none", async () => {
    const { call, provider } = await setUp(briefly);
    await call({ [limit]: undefined });
    expect(provider.requests[0].body[limit]).toBe(16_000);
  });

  it.each(["unknown-model", "constructor"])(
    "refuses %s, which has no price, and holds the task",
    async (model) => {
      const { call, provider, giveUp } = await setUp(briefly, { models: { balanced: model } });
      expect(await call({ model })).toMatchObject({
        status: final,
        text: expect.stringContaining("no known price"),
      });
      expect(provider.requests).toEqual([]);
      expect((await giveUp()).hold).toMatchObject({
        reason: "unpriced_model",
        next: expect.stringContaining(`prices.${model}`),
      });
    },
  );

  it("allows only the beat's own models, on known paths", async () => {
    const models = { strong: "dear", balanced: "m", fast: "cheap" };
    const prices = { dear: PRICE, m: PRICE, cheap: PRICE };
    const { call, provider, gateway } = await setUp(briefly, { models, prices });
    expect(await call({ model: "dear" })).toMatchObject({
      status: 400,
      text: expect.stringContaining("may call m or cheap"),
    });
    for (const path of ["/v1/files", "/v1/messages/batches", `${protocol.path}/x`]) {
      expect((await gateway.request(path, { method: "POST" })).status).toBe(404);
    }
    expect(provider.requests).toEqual([]);
    expect((await call({ model: "cheap" })).status).toBe(200);
  });

  it("takes only a live beat's model token", async () => {
    const { call, provider, runner, org, goal } = await setUp(briefly);
    for (const token of ["", "owner-token", runner.claim.leaseToken, `model.${runner.id}.0`]) {
      expect((await call({}, { "x-api-key": token })).status).toBe(401);
    }
    await org.steer("cancel", goal);
    expect((await call()).status).toBe(401);
    expect(provider.requests).toEqual([]);
  });

  it("refuses what it could not put a price on", async () => {
    const { call, provider } = await setUp(briefly);
    const image = { type: "image", source: { type: "url", url: "https://example.invalid/a.png" } };
    const extra = {
      anthropic: [
        { speed: "fast" },
        { fallbacks: "default" },
        { context_management: { edits: [{ type: "compact_20260112" }] } },
        { messages: [{ content: [{ tool: { type: "web_fetch_20250910" } }] }] },
      ],
      openai: [
        { n: 8 },
        { service_tier: "priority" },
        { web_search_options: {} },
        { best_of: 4 },
        { modalities: ["text", "image"] },
      ],
      responses: [
        { tools: [{ type: "web_search" }] },
        { tools: [{ type: "namespace", tools: [{ type: "mcp" }] }] },
        { input: [{ type: "additional_tools", tools: [{ type: "web_search" }] }] },
        { input: [{ id: "stored" }] },
        { input: [{ content: [{ type: "input_file", file_url: "https://example.invalid" }] }] },
        { previous_response_id: "earlier" },
        { background: true },
        { context_management: [{ type: "compaction" }] },
      ],
    }[name];
    const bodies = [
      { tools: [{ type: "web_search_20250305" }] },
      { messages: [{ content: [image] }] },
      { max_tokens: -1 },
      ...extra,
    ];
    for (const body of bodies) expect((await call(body)).status).toBe(400);
    expect(provider.requests).toEqual([]);
  });

  it.each([
    [
      "an error status",
      (_, response) => sendJson(response, { error: "internal" }, 500),
      "answered 500",
      "nothing",
    ],
    [
      "a web page",
      (_, response) => response.end("<html>Sign in</html>"),
      "no model's reply",
      "nothing",
    ],
    [
      "JSON of another kind",
      (_, response) => sendJson(response, { hello: 1 }),
      "no model's reply",
      "nothing",
    ],
    [
      "an error as the first event",
      (_, response) => sendEvents(response, [{ type: "error", error: { type: "api_error" } }]),
      "api_error",
      "nothing",
    ],
    [
      "half a reply",
      (_, response) => response.end('{"content":[{"te'),
      "no model's reply",
      "the reservation",
    ],
    [
      "a stream that ends early",
      (_, response) => sendEvents(response, protocol.events(10).slice(0, 1)),
      "broke off",
      "the reservation",
    ],
    [
      "a dropped connection",
      (_, response) => response.destroy(),
      "did not answer",
      "the reservation",
    ],
  ])("takes %s as a fault that uses no attempt", async (_, answer, cause, charged) => {
    const { call, giveUp } = await setUp(answer, { limits: { faults: 1 } });
    await call({ stream: true });
    const task = await giveUp();
    expect(task).toMatchObject({
      attempts: 1,
      hold: { reason: "faults", detail: expect.stringContaining(cause) },
    });
    const part = task.spentUsd > 0.1 ? "the reservation" : "a part of it";
    expect(task.spentUsd === 0 ? "nothing" : part).toBe(charged);
  });

  it("takes an agent that dies waiting for a silent provider as a fault", async () => {
    const { call, provider, giveUp } = await setUp(() => undefined, { limits: { faults: 1 } });
    const pending = call({ stream: true });
    await until(() => provider.requests.length);
    expect(await giveUp()).toMatchObject({
      attempts: 1,
      hold: { detail: expect.stringContaining("did not answer") },
    });
    provider.close();
    await pending;
  });

  it("charges nothing for a provider that is down", async () => {
    const { call, provider, spent } = await setUp(briefly);
    provider.close();
    expect(await call()).toMatchObject({
      status: 502,
      text: expect.stringContaining("ECONNREFUSED"),
    });
    expect(await spent()).toBe(0);
  });

  it.each([undefined, {}])("never books a reply as free when its usage is %j", async (usage) => {
    const { call, spent } = await setUp((_, response) =>
      sendJson(response, { ...protocol.body(1), usage }),
    );
    expect((await call()).status).toBe(200);
    expect(await spent()).toBeGreaterThan(0.1);
  });

  it("holds at once on a rejected key, which it does not repeat", async () => {
    const { call, giveUp } = await setUp((_, response) =>
      sendJson(response, { error: "bad key provider-key" }, 401),
    );
    const { text } = await call();
    const { hold } = await giveUp();
    expect(hold).toMatchObject({
      reason: "provider",
      detail: expect.stringContaining("answered 401"),
    });
    expect(text + hold.detail).not.toContain("provider-key");
  });

  it("blames the agent, not the provider, once the provider has recovered", async () => {
    let calls = 0;
    const flaky = (request, response) =>
      calls++ === 0 ? sendJson(response, {}, 500) : briefly(request, response);
    const { call, giveUp } = await setUp(flaky);
    await call();
    await call();
    expect((await giveUp()).attempts).toBe(2);
  });
});
