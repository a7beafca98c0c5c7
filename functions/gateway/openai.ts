import * as z from "zod";
import type { Dialect, ModelRequest } from "./dialect.ts";
import { Tokens, type Usage } from "./pricing.ts";

/** What OpenAI's two protocols have in common. */
export const OPENAI: Pick<Dialect, "family" | "headers" | "cacheWrite" | "errorBody"> = {
  family: "openai",
  headers: (key): Record<string, string> =>
    key === undefined ? {} : { authorization: `Bearer ${key}` },
  // Caching is the provider's own choice here, so any call may be billed as a write.
  cacheWrite: (text) => (text.includes('"ttl":"1h"') ? "hour" : "short"),
  errorBody: (type, message) => ({ error: { type, code: type, message } }),
};

const LongCache = z.object({ ttl: z.string().refine((ttl) => ttl !== "30m") });

/** A field that raises the rates above the listed ones. */
export function findPremium(request: ModelRequest): string | undefined {
  const tier = String(request.service_tier ?? "auto");
  if (!["auto", "default", "flex"].includes(tier)) return "service_tier";
  return LongCache.safeParse(request.prompt_cache_options).data && "prompt_cache_options.ttl";
}

export const CacheCounts = z
  .object({ cached_tokens: Tokens, cache_write_tokens: Tokens })
  .nullish();

/** The prompt's count includes the tokens that were read from the cache or written to it. */
export function usageOf(prompt: number, cache: z.infer<typeof CacheCounts>, output: number): Usage {
  const { cached_tokens: cacheRead = 0, cache_write_tokens: cacheWrite = 0 } = cache ?? {};
  const input = Math.max(0, prompt - cacheRead - cacheWrite);
  return { input, cacheRead, cacheWrite, cacheWriteHour: 0, output };
}
