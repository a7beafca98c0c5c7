import { describe, expect, it } from "vitest";
import { imageTokens } from "../../functions/gateway/images.ts";
import { gatewayOn, PROTOCOLS } from "../support/gateway.ts";
import { sendJson } from "../support/http.ts";
import { png as pngOf } from "../support/png.ts";

/** In base64. Only its header is sound. */
const png = (...size) => pngOf(...size).toString("base64");

const PDF = Buffer.from("%PDF-1.7 a few bytes, and any number of pages").toString("base64");
const user = (...content) => ({ role: "user", content });

const FORMS = {
  anthropic: {
    model: "claude-sonnet-4-5",
    window: 200_000,
    counter: ["/v1/messages/count_tokens", "messages"],
    image: (data) => ({ type: "image", source: { type: "base64", data } }),
    document: { type: "document", source: { type: "base64", data: PDF } },
    said: (part) => ({ messages: [user(part)] }),
    returned: (part) => ({ messages: [user({ type: "tool_result", content: [part] })] }),
    unbounded: [
      { type: "document", source: { type: "file", file_id: "file_1" } },
      {
        type: "document",
        source: { type: "content", content: [{ type: "image", source: { type: "url" } }] },
      },
      { type: "video", source: { type: "base64", data: "AAAA" } },
      { type: "container_upload", file_id: "file_1" },
    ],
  },
  openai: {
    model: "gpt-5.2",
    window: 400_000,
    image: (data) => ({ type: "image_url", image_url: { url: `data:image/png;base64,${data}` } }),
    document: { type: "file", file: { file_data: `data:application/pdf;base64,${PDF}` } },
    said: (part) => ({ messages: [user(part)] }),
    returned: (part) => ({ messages: [{ role: "tool", content: [part] }] }),
    unbounded: [
      { type: "input_audio", input_audio: { data: "AAAA", format: "mp3" } },
      { type: "video_url", video_url: { url: "data:video/mp4;base64,AAAA" } },
      { type: "image_url", image_url: "s3://bucket/a.png" },
      { type: "file", file: { file_data: "https://example.invalid/a.pdf" } },
      { type: "file", file: { file_data: "data:audio/mpeg;base64,AAAA" } },
      { image_url: "data:image/png;base64,AAAA" },
    ],
  },
  responses: {
    model: "gpt-5.2",
    window: 400_000,
    counter: ["/v1/responses/input_tokens", "input"],
    image: (data) => ({ type: "input_image", image_url: `data:image/png;base64,${data}` }),
    document: { type: "input_file", file_data: `data:application/pdf;base64,${PDF}` },
    said: (part) => ({ input: [user(part)] }),
    returned: (part) => ({ input: [{ type: "function_call_output", output: [part] }] }),
    unbounded: [
      { type: "input_audio", input_audio: { data: "AAAA", format: "mp3" } },
      { type: "input_image", file_id: "file_1" },
      { type: "computer_screenshot", file_id: "file_1" },
    ],
  },
};

/** A token of a prompt costs a millionth of a dollar, and a reply with no usage costs its bound. */
async function setUp(name, { model = FORMS[name].model, count, ...settings } = {}) {
  const { path, body } = PROTOCOLS[name];
  const answer = ({ url }, response) => {
    if (url === path) sendJson(response, { ...body.call(PROTOCOLS[name], 1), usage: undefined });
    else sendJson(response, { input_tokens: count }, count ? 200 : 404);
  };
  const prices = { [model]: { inputPerMTok: 1, cacheWritePerMTok: 1, outputPerMTok: 0 } };
  const world = await gatewayOn(name, answer, { models: { balanced: model }, prices, ...settings });
  const boundOf = async (...request) => {
    const before = await world.spent();
    expect(await world.call(...request)).toMatchObject({ status: 200 });
    return Math.round(((await world.spent()) - before) * 1e6);
  };
  return { ...world, boundOf };
}

// Each count is the provider's own, by the rule that it documents for that model.
it.each([
  ["claude-sonnet-5-5", 1000, 1000, 1296],
  ["claude-3-5-sonnet", 1092, 1092, 1590],
  ["global.anthropic.claude-opus-5-5", 8000, 8000, 4784],
  ["gpt-4o", 2048, 768, 1445],
  ["gpt-4o-mini", 2048, 768, 48_169],
  ["gpt-4.1-nano", 1024, 1024, 2520],
  ["gpt-6-astra", 4032, 3024, 14_364],
])("bounds an image for %s of %i by %i closely", (model, width, height, billed) => {
  const bound = imageTokens(model, png(width, height));
  expect(bound).toBeGreaterThanOrEqual(billed);
  expect(bound).toBeLessThan(billed * 3);
});

it("takes an image of unreadable size for the largest, where the model has a largest", () => {
  expect(imageTokens("claude-sonnet-5-5", "AAAA")).toBeGreaterThanOrEqual(4784);
  expect(imageTokens("gpt-5.2", png(0, 0))).toBeGreaterThanOrEqual(36_000);
  expect(imageTokens("other", "AAAA")).toBe(Number.POSITIVE_INFINITY);
});

describe.each(Object.keys(FORMS))("on %s", (name) => {
  const { model, window, counter, image, document, said, returned, unbounded } = FORMS[name];

  it("reserves for an image by its pixels and not its bytes, in a tool's result too", async () => {
    const { boundOf } = await setUp(name);
    for (const place of [said, returned]) {
      for (const data of [png(64, 64, 400_000), png(4000, 3000)]) {
        const rest = (await boundOf(place(image(data)))) - imageTokens(model, data);
        expect(rest).toBeGreaterThan(600);
        expect(rest).toBeLessThan(1000);
      }
    }
  });

  it("reserves the context window for a document that the provider does not count", async () => {
    const { boundOf } = await setUp(name);
    expect([await boundOf(said(document)), await boundOf(returned(document))]).toEqual([
      window,
      window,
    ]);
  });

  it.runIf(counter)("reserves for a document by the provider's count", async () => {
    const { boundOf, provider } = await setUp(name, { count: 10_000 });
    const bound = await boundOf(returned(document));
    expect(bound).toBeGreaterThan(10_600);
    expect(bound).toBeLessThan(12_000);
    const [url, field] = counter;
    expect(provider.requests[0]).toMatchObject({ url, headers: PROTOCOLS[name].keyHeader });
    expect(provider.requests[0].body).toEqual({ model, [field]: [user(document)] });
  });

  it("sends no document that could pass a cap", async () => {
    const { call, provider, giveUp } = await setUp(name, { count: 150_000, goalBudgetUsd: 0.1 });
    expect((await call(said(document))).text).toContain("spending cap");
    expect(provider.requests.map(({ url }) => url)).not.toContain(PROTOCOLS[name].path);
    expect((await giveUp()).hold.reason).toBe("budget");
  });

  it("refuses what has no bound, and names it", async () => {
    const { call, provider } = await setUp(name, { model: "unlisted" });
    for (const part of [...unbounded, document, image("AAAA")]) {
      for (const place of [said, returned]) {
        expect(await call(place(part))).toMatchObject({
          status: 400,
          text: expect.stringContaining("cannot bound the cost of"),
        });
      }
    }
    expect(provider.requests.map(({ url }) => url)).not.toContain(PROTOCOLS[name].path);
  });
});

it("takes a tool call's arguments and a plain-text document for text, whatever they look like", async () => {
  const { image, said } = FORMS.anthropic;
  const { boundOf } = await setUp("anthropic");
  const data = png(1, 1, 30_000);
  const input = { content: [image(data), { type: "image", source: { type: "url" } }] };
  expect(await boundOf(said({ type: "tool_use", input }))).toBeGreaterThan(data.length);
  const plain = { type: "document", source: { type: "text", data } };
  expect(await boundOf(said(plain))).toBeGreaterThan(data.length);
});

it("reserves for tool definitions that the provider writes out", async () => {
  const { boundOf } = await setUp("anthropic");
  expect(await boundOf({ tools: [{ type: "text_editor_20250728" }] })).toBeGreaterThan(1700);
  const tools = [{ name: "big", description: "x".repeat(10_000) }];
  const content = Array(3).fill({ type: "tool_reference", tool_name: "big" });
  const messages = [user({ type: "tool_result", content })];
  expect(await boundOf({ tools, messages })).toBeGreaterThan(40_000);
});

it("reserves the wider window that a beta opens", async () => {
  const { boundOf, runner } = await setUp("anthropic");
  const { said, document } = FORMS.anthropic;
  const headers = {
    "x-api-key": runner.claim.model.token,
    "anthropic-beta": "context-1m-2025-08-07",
  };
  expect(await boundOf(said(document), headers)).toBe(1_000_000);
});

it("reserves the context window for reasoning that the provider has stored", async () => {
  const { boundOf } = await setUp("responses");
  const stored = { type: "reasoning", id: "rs_1", summary: [] };
  expect(await boundOf({ input: [stored] })).toBe(400_000);
  expect(await boundOf({ input: [{ ...stored, encrypted_content: "abc" }] })).toBeLessThan(1000);
});

it("refuses audio that an earlier reply stored", async () => {
  const { call } = await setUp("openai");
  expect((await call({ messages: [{ role: "assistant", audio: { id: "a" } }] })).status).toBe(400);
});
