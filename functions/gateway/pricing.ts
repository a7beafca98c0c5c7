import { calcPrice, type ModelPrice } from "@pydantic/genai-prices";
import * as z from "zod";
import type { Quote } from "../../shared/kernel/budgets/meter.ts";
import type { ModelHistory } from "../../shared/ledger/rows/account.ts";
import type { Config, Price } from "../../shared/protocol/config.ts";
import type { Micros } from "../../shared/protocol/money.ts";
import {
  isSelfHosted,
  protocolOf,
  providerOf,
  providerRoot,
} from "../../shared/protocol/provider.ts";
import type { Provider } from "../../shared/protocol/providers.ts";
import { newerPrice } from "./newer-prices.ts";

// Dollars per million tokens are also millionths of a dollar per token, so no rate needs scaling.

export const MaybeTokens = z.number().nonnegative().nullish();
export const Tokens = MaybeTokens.transform((count) => count ?? 0);

/** Tokens by the rate that they are billed at. No token is in two of these. */
export interface Usage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  cacheWriteHour: number;
  output: number;
}

export type Rates = Usage;

/** A model's rates, which may rise with the length of the prompt. */
export type Tariff = (promptTokens: number) => Rates;

export interface CallShape {
  /** The most that the prompt can take. */
  promptTokens: number;
  outputTokens: number;
  /** How far the model has exceeded those two bounds before, which is reserved on top of them. */
  history: ModelHistory;
  /** The dearest kind of cache write that the request can cause. */
  cacheWrite: "none" | "short" | "hour";
}

/** What Anthropic's `context-1m` betas widen a listed window to. */
const WIDE_WINDOW_TOKENS = 1_000_000;

const FREE: Price = { inputPerMTok: 0, outputPerMTok: 0 };

/** A reseller's sellers charge different prices. It is told to use none above this many times the model's. */
const RESALE_MARGIN = 2;

export function tariffFor(config: Config, model: string, now: number): Tariff | undefined {
  const own = ownPrice(config, model) ?? (isSelfHosted(config, model) ? FREE : undefined);
  if (own !== undefined) return () => ownRates(own);
  const timestamp = new Date(now);
  const { seller: providerId, resells } = providerOf(config);
  const seller = providerId
    ? { providerId }
    : { providerApiUrl: providerRoot(config, protocolOf(config)) };
  const listed =
    calcPrice({}, model, { timestamp, ...seller }) ?? calcPrice({}, model, { timestamp });
  // A reseller puts the maker before a model's name.
  const price = listed?.model_price ?? newerPrice(resells ? model.replace(/^[\w-]+\//, "") : model);
  if (price?.input_mtok === undefined || price.output_mtok === undefined) return undefined;
  return (promptTokens) => listedRates(price, promptTokens);
}

export function ownPrice({ prices }: Config, model: string): Price | undefined {
  return Object.hasOwn(prices, model) ? prices[model] : undefined;
}

/** The most that the provider can charge for a model with this tariff. */
export function ceilingOf(tariff: Tariff, { resells }: Provider): Tariff {
  if (!resells) return tariff;
  return (promptTokens) => {
    const rates = Object.entries(tariff(promptTokens));
    const raised = rates.map(([kind, rate]) => [kind, rate * RESALE_MARGIN]);
    return Object.fromEntries(raised) as Rates;
  };
}

export function contextWindowOf(model: string, headers: Headers): number | undefined {
  const listed = (calcPrice({}, model) ?? calcPrice({}, model, { providerId: "aws" }))?.model
    .context_window;
  const isWidened = headers.get("anthropic-beta")?.includes("context-1m");
  return listed && isWidened ? Math.max(listed, WIDE_WINDOW_TOKENS) : listed;
}

export function promptOf({ input, cacheRead, cacheWrite, cacheWriteHour }: Usage): number {
  return input + cacheRead + cacheWrite + cacheWriteHour;
}

export function costOf(usage: Usage, tariff: Tariff): Micros {
  const rates = tariff(promptOf(usage));
  const kinds = Object.keys(usage) as (keyof Usage)[];
  return roundUp(kinds.reduce((sum, kind) => sum + usage[kind] * rates[kind], 0));
}

/** A floating-point remainder is no reason to round up. */
export function roundUp(exact: number): Micros {
  return Math.ceil(Number(exact.toFixed(6)));
}

export function quoteFor(shape: CallShape, tariff: Tariff): Quote {
  const { outputTokens, history, cacheWrite } = shape;
  const promptTokens = shape.promptTokens + history.extraPromptTokens;
  const rates = tariff(promptTokens);
  const dearest = Math.max(
    rates.input,
    rates.cacheRead,
    cacheWrite === "none" ? 0 : rates.cacheWrite,
    cacheWrite === "hour" ? rates.cacheWriteHour : 0,
  );
  const input = Math.ceil(promptTokens * dearest + history.overrunTokens * rates.output);
  const leastOutputTokens = history.keepsLimit ? 0 : Math.min(outputTokens, history.longestReply);
  return { input, perOutputToken: rates.output, outputTokens, leastOutputTokens };
}

/** Missing cache rates are taken on the dear side: no discount, and Anthropic's premiums. */
function ownRates(price: Price): Rates {
  const cacheWrite = price.cacheWritePerMTok ?? price.inputPerMTok * 1.25;
  return {
    input: price.inputPerMTok,
    cacheRead: price.cacheReadPerMTok ?? price.inputPerMTok,
    cacheWrite,
    cacheWriteHour: Math.max(cacheWrite, price.inputPerMTok * 2),
    output: price.outputPerMTok,
  };
}

function listedRates(price: ModelPrice, promptTokens: number): Rates {
  const rate = (key: string): number | undefined => {
    const value = price[key];
    if (typeof value !== "object") return value;
    return value.tiers.findLast(({ start }) => promptTokens > start)?.price ?? value.base;
  };
  const input = rate("input_mtok") ?? 0;
  const cacheWrite = rate("cache_write_mtok") ?? input;
  return {
    input,
    cacheRead: rate("cache_read_mtok") ?? input,
    cacheWrite,
    cacheWriteHour: rate("cache_write_1h_mtok") ?? cacheWrite,
    output: rate("output_mtok") ?? 0,
  };
}
