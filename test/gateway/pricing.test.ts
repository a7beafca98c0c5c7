import { expect, it } from "vitest";
import { anthropic } from "../../functions/gateway/anthropic.ts";
import { openAiChat } from "../../functions/gateway/openai-chat.ts";
import { costOf, quoteFor, tariffFor } from "../../functions/gateway/pricing.ts";
import { Config } from "../../shared/protocol/config.ts";
import { modelFor } from "../../shared/protocol/provider.ts";
import { PROVIDERS, ProviderName } from "../../shared/protocol/providers.ts";

const NOW = Date.UTC(2026, 11, 25);
const NONE = { input: 0, cacheRead: 0, cacheWrite: 0, cacheWriteHour: 0, output: 0 };
// Listed at $3 in, $0.30 read, $3.75 and $6 written and $15 out; dearer past 200,000 tokens.
const sonnet = tariffFor(Config.parse({}), "claude-sonnet-4-5", NOW);

it("prices each kind of token at its listed rate", () => {
  const usage = {
    input_tokens: 1000,
    cache_read_input_tokens: 10_000,
    cache_creation_input_tokens: 3000,
    cache_creation: { ephemeral_1h_input_tokens: 1000 },
    output_tokens: 100,
  };
  const state = anthropic.readBody({ content: [], usage });
  expect(costOf(state.usage, sonnet)).toBe(3000 + 3000 + 7500 + 6000 + 1500);
});

it("prices a long prompt at its higher tier, counting its cached part", () => {
  expect(costOf({ ...NONE, input: 1000, cacheRead: 200_000, output: 100 }, sonnet)).toBe(
    6000 + 120_000 + 2250,
  );
});

it.each([
  ["none", 2000, 2000 * 3, 15],
  ["short", 2000, 2000 * 3.75, 15],
  ["hour", 2000, 2000 * 6, 15],
  ["none", 300_000, 300_000 * 6, 22.5],
])(
  "quotes the dearest rate that can apply (cache write %s, %i tokens)",
  (cacheWrite, promptTokens, input, perOutputToken) => {
    const history = { extraPromptTokens: 0, overrunTokens: 0, keepsLimit: true };
    expect(quoteFor({ promptTokens, cacheWrite, outputTokens: 1, history }, sonnet)).toMatchObject({
      input,
      perOutputToken,
    });
  },
);

it.each(ProviderName.options.filter((name) => PROVIDERS[name].models))(
  "knows the price of each default model of %s",
  (api) => {
    const config = Config.parse({
      provider: {
        api,
        baseUrl:
          PROVIDERS[api].baseUrl?.replace("{region}", "us-east-1") ??
          "https://team.openai.azure.com",
      },
    });
    for (const tier of ["strong", "balanced", "fast"]) {
      expect(tariffFor(config, modelFor(config, tier), NOW)(0).output).toBeGreaterThan(0);
    }
  },
);

it("asks OpenAI for usage, and limits output by the field that the model takes", () => {
  expect(openAiChat.limit({ model: "gpt-5.2", max_tokens: 900, stream: true }, 500)).toEqual({
    model: "gpt-5.2",
    max_completion_tokens: 500,
    stream: true,
    stream_options: { include_usage: true },
  });
  expect(openAiChat.limit({ model: "llama" }, 500)).toEqual({ model: "llama", max_tokens: 500 });
});
