import { describe, expect, it } from "vitest";
import { createGateway } from "../../functions/gateway/app.ts";
import { httpServer, sendEvents, sendJson } from "../support/http.ts";
import { until } from "../support/project.ts";
import { testOrg } from "../support/test-org.ts";

const PRICE = { inputPerMTok: 10, outputPerMTok: 100, cacheReadPerMTok: 1, cacheWritePerMTok: 20 };

/** 100 fresh, 1000 cached and 50 newly cached tokens in, and `output` out. */
const costUsd = (output) => (100 * 10 + 1000 * 1 + 50 * 20 + output * 100) / 1e6;

const PROTOCOLS = {
  anthropic: {
    path: "/v1/messages",
    keyHeader: { "x-api-key": "provider-key" },
    usage: (output_tokens) => ({
      input_tokens: 100,
      cache_read_input_tokens: 1000,
      cache_creation_input_tokens: 50,
      output_tokens,
    }),
    body(output, cut) {
      return {
        content: [],
        stop_reason: cut ? "max_tokens" : "end_turn",
        usage: this.usage(output),
      };
    },
    events(output, cut) {
      const delta = { stop_reason: cut ? "max_tokens" : "end_turn" };
      return [
        { type: "message_start", message: { usage: this.usage(1) } },
        { type: "message_delta", delta, usage: { output_tokens: output, input_tokens: null } },
        { type: "message_stop" },
      ];
    },
  },
  openai: {
    path: "/v1/chat/completions",
    keyHeader: { authorization: "Bearer provider-key" },
    usage: (completion_tokens) => ({
      prompt_tokens: 1150,
      prompt_tokens_details: { cached_tokens: 1000, cache_write_tokens: 50 },
      completion_tokens,
    }),
    body(output, cut) {
      return { choices: [{ finish_reason: cut ? "length" : "stop" }], usage: this.usage(output) };
    },
    events(output, cut) {
      const choices = [{ finish_reason: cut ? "length" : "stop" }];
      return [{ choices, usage: null }, { choices: [], usage: this.usage(output) }, "[DONE]"];
    },
  },
  responses: {
    api: "openai",
    path: "/v1/responses",
    limit: "max_output_tokens",
    final: 400,
    keyHeader: { authorization: "Bearer provider-key" },
    body: (output_tokens, cut) => ({
      output: [],
      error: null,
      status: cut ? "incomplete" : "completed",
      incomplete_details: cut ? { reason: "max_output_tokens" } : null,
      usage: {
        input_tokens: 1150,
        input_tokens_details: { cached_tokens: 1000, cache_write_tokens: 50 },
        output_tokens,
      },
    }),
    events(output, cut) {
      const response = this.body(output, cut);
      return [
        { type: "response.output_item.added" },
        { type: `response.${response.status}`, response },
      ];
    },
  },
};

describe.each(Object.keys(PROTOCOLS))("the gateway, on %s", (name) => {
  const protocol = PROTOCOLS[name];
  const { api = name, limit = "max_tokens", final = 402 } = protocol;
  const reply = (response, { stream }, output, cut = false) =>
    stream
      ? sendEvents(response, protocol.events(output, cut))
      : sendJson(response, protocol.body(output, cut));
  const briefly = ({ body }, response) => reply(response, body, 10);
  const toTheLimit = ({ body }, response) => reply(response, body, body[limit], true);

  async function setUp(answer, settings = {}) {
    const provider = await httpServer(answer);
    const baseUrl = api === "openai" ? `${provider.url}/v1/` : provider.url;
    const org = await testOrg({
      provider: { api, baseUrl, key: "ref:env/KEY" },
      prices: { m: PRICE },
      models: { balanced: "m" },
      ...settings,
    });
    const goal = await org.single();
    const runner = await org.claim("work");
    const gateway = createGateway({
      ports: org.ports,
      aws: {},
      onError: (error) => org.errors.push(error),
    });
    const post = (body = {}, headers = { authorization: `Bearer ${runner.claim.model.token}` }) => {
      const request = {
        model: "m",
        [limit]: 1000,
        messages: [{ role: "user", content: "Hi" }],
        ...body,
      };
      return gateway.request(protocol.path, {
        method: "POST",
        headers,
        body: JSON.stringify(request),
      });
    };
    const call = async (...args) => {
      const response = await post(...args);
      return { status: response.status, text: await response.text() };
    };
    const giveUp = async () => {
      await runner.report({ kind: "failed", reason: "The agent exited with code 1." });
      return await org.task(goal);
    };
    const spent = async () => (await org.task(goal)).spentUsd;
    return { org, goal, runner, provider, gateway, post, call, spent, giveUp };
  }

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
        { messages: [{ content: [{ tool: { type: "web_fetch_20250910" } }] }] },
      ],
      openai: [{ n: 8 }, { service_tier: "priority" }, { web_search_options: {} }],
      responses: [
        { tools: [{ type: "web_search" }] },
        { tools: [{ type: "namespace", tools: [{ type: "mcp" }] }] },
        { input: [{ type: "additional_tools", tools: [{ type: "web_search" }] }] },
        { input: [{ id: "stored" }] },
        { input: [{ content: [{ type: "input_file", file_url: "https://example.invalid" }] }] },
        { previous_response_id: "earlier" },
        { background: true },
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
      (_, response) => sendJson(response, { error: "overloaded" }, 529),
      "answered 529",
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
      (_, response) =>
        sendEvents(response, [{ type: "error", error: { type: "overloaded_error" } }]),
      "overloaded_error",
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
    ["a dropped connection", (_, response) => response.destroy(), "did not answer", "the prompt"],
  ])("takes %s as a fault that uses no attempt", async (_, answer, cause, charged) => {
    const { call, giveUp } = await setUp(answer, { limits: { faults: 1 } });
    await call({ stream: true });
    const task = await giveUp();
    expect(task).toMatchObject({
      attempts: 1,
      hold: { reason: "faults", detail: expect.stringContaining(cause) },
    });
    const part = task.spentUsd > 0.1 ? "the reservation" : "the prompt";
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
    expect(await spent()).toBeGreaterThan(0.01);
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
