import type { ModelPrice } from "@pydantic/genai-prices";

// Models that are newer than the price list, at the prices that LiteLLM 1.115 gives for them. The
// list comes first, so a row can go once the list has its model.

const LONG_PROMPT_TOKENS = 272_000;

const NEWER: Record<string, ModelPrice> = {
  "claude-fable-5-2": claude(8, 40, 0.2),
  "gemini-4-carbon": gemini(4, 20, 0.2),
  "gemini-4-hydrogen": gemini(1.5, 7.5, 0.075),
  "gemini-4-neon": gemini(3, 15, 0.15),
  "gpt-6.1-terra": gpt(1, 5, 0.05),
  "gpt-6.2-astra": gpt(8, 40, 0.4),
  "gpt-6.2-sol": gpt(2, 10, 0.1),
  "gpt-6.3-astra": gpt(8, 40, 0.4),
};

export function newerPrice(model: string): ModelPrice | undefined {
  return Object.hasOwn(NEWER, model) ? NEWER[model] : undefined;
}

function gemini(input: number, output: number, cacheRead: number): ModelPrice {
  return { input_mtok: input, output_mtok: output, cache_read_mtok: cacheRead };
}

function claude(input: number, output: number, cacheRead: number): ModelPrice {
  const writes = { cache_write_mtok: input * 1.25, cache_write_1h_mtok: input * 2 };
  return { ...gemini(input, output, cacheRead), ...writes };
}

function gpt(input: number, output: number, cacheRead: number): ModelPrice {
  const tiered = (base: number, factor: number): ModelPrice[string] => ({
    base,
    tiers: [{ start: LONG_PROMPT_TOKENS, price: base * factor }],
  });
  return {
    input_mtok: tiered(input, 2),
    output_mtok: tiered(output, 1.5),
    cache_read_mtok: tiered(cacheRead, 2),
    cache_write_mtok: tiered(input * 1.25, 2),
  };
}
