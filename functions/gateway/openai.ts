import type { Dialect, ModelRequest } from "./dialect.ts";

/** What OpenAI's two protocols have in common. */
export const OPENAI: Pick<Dialect, "protocol" | "headers" | "cacheWrite" | "errorBody"> = {
  protocol: "openai",
  headers: (key): Record<string, string> =>
    key === undefined ? {} : { authorization: `Bearer ${key}` },
  // Caching is the provider's own choice here, so any call may be billed as a write.
  cacheWrite: () => "short",
  errorBody: (type, message) => ({ error: { type, code: type, message } }),
};

export function hasDearerTier({ service_tier: tier }: ModelRequest): boolean {
  return !["auto", "default", "flex"].includes(String(tier ?? "auto"));
}
