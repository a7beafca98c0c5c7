import * as z from "zod";

export const ProviderName = z.enum([
  "anthropic",
  "openai",
  "bedrock",
  "llama.cpp",
  "ollama",
  "compatible",
]);
export type ProviderName = z.infer<typeof ProviderName>;

/** All that varies by provider. */
export interface Provider {
  /** Without one, the configuration must give `provider.baseUrl`. */
  baseUrl?: string;
  /** The variable that holds the key for `baseUrl`. */
  keyVariable?: string;
  /** Without them, the configuration must name a model. */
  models?: { strong: string; balanced: string; fast: string };
  /** It runs its models on the team's own machines, and bills nothing. */
  isFree?: true;
  /** Fields that the gateway adds to a streamed call. */
  adds?: Record<string, unknown>;
}

export const PROVIDERS: Record<ProviderName, Provider> = {
  anthropic: {
    baseUrl: "https://api.anthropic.com",
    keyVariable: "ANTHROPIC_API_KEY",
    models: { strong: "claude-opus-5-5", balanced: "claude-sonnet-5-5", fast: "claude-haiku-5-5" },
  },
  openai: {
    baseUrl: "https://api.openai.com/v1",
    keyVariable: "OPENAI_API_KEY",
    models: { strong: "gpt-5.2", balanced: "gpt-5.2", fast: "gpt-5-mini" },
  },
  bedrock: {
    models: {
      strong: "global.anthropic.claude-opus-5-5",
      balanced: "global.anthropic.claude-sonnet-5-5",
      fast: "global.anthropic.claude-haiku-5-5",
    },
  },
  "llama.cpp": {
    baseUrl: "http://127.0.0.1:8080/v1",
    isFree: true,
    // A long prompt takes minutes on a CPU, which would otherwise pass in silence.
    adds: { return_progress: true },
  },
  ollama: { baseUrl: "http://127.0.0.1:11434/v1", isFree: true },
  compatible: {},
};
