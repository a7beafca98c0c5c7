import { afterEach, describe, expect, it, vi } from "vitest";
import { anthropic } from "../../functions/gateway/anthropic.ts";
import { NOTHING_READ } from "../../functions/gateway/dialect.ts";
import { openAiChat } from "../../functions/gateway/openai-chat.ts";
import { openAiResponses } from "../../functions/gateway/openai-responses.ts";
import { tariffFor } from "../../functions/gateway/pricing.ts";
import { relay } from "../../functions/gateway/relay.ts";
import { watchSilence } from "../../functions/gateway/watchdog.ts";
import { Config } from "../../shared/protocol/config.ts";
import { gatewayOn, PRICE } from "../support/gateway.ts";
import { sendEvents, sendJson } from "../support/http.ts";
import { PICTURE } from "../support/providers/agent.ts";
import { generateContent } from "../support/providers/wires.ts";

describe("a call to Gemini", () => {
  const EVENTS = generateContent({ calls: [{ name: "look", input: {} }] });
  const saying = (...parts) => ({ contents: [{ role: "user", parts }] });

  async function geminiThat(answer, settings) {
    const scene = await gatewayOn("anthropic", (_, response) => answer(response), settings);
    const provider = { api: "gemini", baseUrl: scene.provider.url, key: "ref:env/KEY" };
    await scene.org.api.patchConfig({ body: { provider } });
    const call = async (body, path = "m:streamGenerateContent?alt=sse") => {
      const reply = await scene.gateway.request(`/v1beta/models/${path}`, {
        method: "POST",
        headers: { "x-goog-api-key": scene.runner.claim.model.token },
        body: JSON.stringify({ generationConfig: { maxOutputTokens: 1000 }, ...body }),
      });
      return [reply.status, await reply.text()];
    };
    return { ...scene, call };
  }

  it("is refused for any field whose cost has no bound, however it is spelt", async () => {
    const { call, provider } = await geminiThat((response) => sendEvents(response, EVENTS));
    const hi = saying({ text: "Hi" });
    for (const [body, named] of [
      [{ ...hi, tools: [{ googleSearch: {} }] }, "googleSearch"],
      [{ ...hi, cachedContent: "cachedContents/1" }, "cachedContent"],
      [{ ...hi, serviceTier: "priority" }, "serviceTier"],
      [{ ...hi, generation_config: { max_output_tokens: 60_000 } }, "generation_config"],
      [{ ...hi, generationConfig: { candidateCount: 8 } }, "candidateCount"],
      [saying({ fileData: { fileUri: "files/1" } }), "fileData"],
      [saying({ inlineData: { mimeType: "video/mp4", data: "" } }), "mimeType"],
    ])
      expect(await call(body)).toEqual([400, expect.stringContaining(named)]);
    expect(await call({ ...hi, model: "m" }, "dearer:generateContent")).toEqual([
      400,
      expect.stringContaining("This beat may call m"),
    ]);
    expect(provider.requests).toEqual([]);
  });

  it("is charged for its thoughts, and for its whole limit if it breaks off", async () => {
    const usageMetadata = { ...EVENTS[1].usageMetadata, cachedContentTokenCount: 900 };
    const answers = [
      (response) => sendJson(response, { ...EVENTS[1], usageMetadata }),
      (response) => sendEvents(response, EVENTS.slice(0, 1)),
    ];
    const { call, spent } = await geminiThat((response) => answers.shift()(response));
    await call(saying({ text: "Hi" }), "m:generateContent");
    expect(await spent()).toBe((100 * 10 + 900 * 1 + 100 * 100) / 1e6);
    await call(saying({ text: "Hi" }));
    expect(await spent()).toBe((11_900 + 1000 * 10 + 1000 * 100) / 1e6);
  });

  it("has its limit lowered to what is left of a cap, after its picture is reserved for", async () => {
    const { call, provider } = await geminiThat((response) => sendEvents(response, EVENTS), {
      goalBudgetUsd: 0.1,
      prices: { m: PRICE },
    });
    await call(saying({ inlineData: { mimeType: PICTURE.mediaType, data: PICTURE.data } }));
    const { maxOutputTokens } = provider.requests[0].body.generationConfig;
    // Its 4,884 tokens alone take that of 488 output tokens.
    expect(maxOutputTokens).toBeLessThan(1000 - 488);
    expect(maxOutputTokens).toBeGreaterThan(400);
  });
});

it("counts each of Anthropic's iterations", () => {
  const iterations = [
    { type: "compaction", input_tokens: 5000, output_tokens: 300, cache_read_input_tokens: 70 },
    { type: "message", input_tokens: 100, output_tokens: 10 },
  ];
  const usage = { input_tokens: 100, output_tokens: 10, iterations };
  const event = JSON.stringify({ type: "message_delta", delta: {}, usage });
  expect(anthropic.readEvent(event, NOTHING_READ).usage).toMatchObject({
    input: 5100,
    cacheRead: 70,
    output: 310,
  });
});

it("adds to OpenRouter's fee what a key of the team's own was charged", () => {
  const usage = { cost: 0.001, is_byok: true, cost_details: { upstream_inference_cost: 0.02 } };
  expect(openAiChat.readBody({ choices: [], usage }).reportedCost).toBe(21_000);
});

it("refuses OpenAI's longer and dearer cache", () => {
  const asking = (ttl) => openAiResponses.unmeterable({ prompt_cache_options: { ttl } }, "");
  expect([asking("30m"), asking("12h")]).toEqual([undefined, "prompt_cache_options.ttl"]);
});

it("prices a model that is newer than the list, with its rate for long prompts", () => {
  const tariff = tariffFor(Config.parse({ provider: { api: "openai" } }), "gpt-6.1-terra", 0);
  expect([tariff(1000).output, tariff(300_000).output]).toEqual([5, 7.5]);
});

describe("a silence", () => {
  afterEach(() => vi.useRealTimers());

  it.each([
    ["in mid-sentence", true, 60],
    ["while the model may be thinking", false, 240],
  ])("%s is a stall in time", (_, isMidSentence, seconds) => {
    vi.useFakeTimers();
    const watchdog = watchSilence(new AbortController().signal);
    watchdog.heard(true);
    watchdog.heard(isMidSentence);
    vi.advanceTimersByTime(seconds * 1000 - 1);
    expect(watchdog.signal.aborted).toBe(false);
    vi.advanceTimersByTime(1);
    expect(watchdog.signal.aborted).toBe(true);
  });

  it.each([
    [true, { kind: "unbilled", trouble: { limited: true } }],
    [false, { kind: "billed" }],
  ])("before any reply is a limit only at a server that queues: %s", async (queues, ending) => {
    vi.useFakeTimers();
    const settle = vi.fn();
    const fetch = (_, { signal }) =>
      new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    const { signal } = new AbortController();
    const url = "http://127.0.0.1:9/v1";
    const relayed = relay({
      dialect: openAiChat,
      url,
      fetch,
      queues,
      signal,
      settle,
      now: Date.now,
    });
    await vi.advanceTimersByTimeAsync(240_000);
    await relayed;
    expect(settle.mock.calls).toMatchObject([[ending]]);
  });
});

it("takes Ollama's own models for free, and not those of its cloud", () => {
  const config = Config.parse({ provider: { api: "ollama" } });
  const output = (model) => tariffFor(config, model, 0)?.(0).output;
  expect([output("my-model:8b"), output("my-model:120b-cloud")]).toEqual([0, undefined]);
});
