import * as z from "zod";

export const ProviderName = z.enum([
  "anthropic",
  "openai",
  "azure",
  "gemini",
  "openrouter",
  "bedrock",
  "groq",
  "cerebras",
  "llama.cpp",
  "ollama",
  "compatible",
]);
export type ProviderName = z.infer<typeof ProviderName>;

/** The library with which the built-in agent calls a provider. `chat` is plain Chat Completions. */
export const ModelClient = z.enum([
  "anthropic",
  "responses",
  "gemini",
  "openrouter",
  "groq",
  "cerebras",
  "chat",
]);
export type ModelClient = z.infer<typeof ModelClient>;

export const ReasoningEffort = z.enum(["low", "medium", "high", "xhigh"]);
export type ReasoningEffort = z.infer<typeof ReasoningEffort>;

/** A family of protocols, which a provider serves under one root. */
export type Family = "anthropic" | "openai" | "gemini";

/** All that varies by provider. */
export interface Provider {
  /** The first is the default. `provider.protocol` can choose another. */
  clients: [ModelClient, ...ModelClient[]];
  baseUrl?: string;
  /** Its own hosts. By these it is known when it is configured as OpenAI, or as compatible. */
  hosts?: RegExp;
  /** The address that a protocol's paths are appended to, if that is not `baseUrl` itself. */
  root?(baseUrl: string, family: Family): string;
  /** The variable that holds the key for its own address. */
  keyVariable?: string;
  /** The variable from which `init` takes `provider.baseUrl`. */
  addressVariable?: string;
  /** Without these, a model that is named for one tier serves the others too. */
  models?: { strong: string; balanced: string; fast: string };
  /** Its id in the price list, whose prices hold at any address. */
  seller?: string;
  /** It runs its models on the team's own machines, and bills nothing. */
  isSelfHosted?: true;
  /** The models that it passes on to a paid service after all. */
  cloudModels?: RegExp;
  /** It sends each call to one of several sellers, and reports what that one charged. */
  resells?: true;
  /** Each model has a quota of its own. */
  limitsEachModel?: true;
  /** It streams what a model writes as it is written, so a silence in mid-sentence is a stall. */
  streamsSteadily?: true;
  /** It takes this name for the output limit of Chat Completions, whatever a model is called. */
  limitField?: "max_completion_tokens";
  /** It reports a stream's usage without `stream_options`, which its schema does not have. */
  reportsUnasked?: true;
  /** It drops the oldest messages of a prompt that is too long, where others refuse it. */
  truncates?: true;
  /** Fields that the gateway adds to a streamed call. */
  adds?: Record<string, unknown>;
}

const OPENAI = {
  clients: ["responses", "chat"],
  models: { strong: "gpt-6.1-sol", balanced: "gpt-6.1-sol", fast: "gpt-6-luna" },
  limitsEachModel: true,
  streamsSteadily: true,
  limitField: "max_completion_tokens",
} satisfies Provider;

export const PROVIDERS: Record<ProviderName, Provider> = {
  anthropic: {
    clients: ["anthropic"],
    baseUrl: "https://api.anthropic.com",
    root: (base) => (base.endsWith("/v1") ? base : `${base}/v1`),
    keyVariable: "ANTHROPIC_API_KEY",
    models: { strong: "claude-opus-5-5", balanced: "claude-sonnet-5-5", fast: "claude-haiku-5-5" },
    streamsSteadily: true,
  },
  openai: {
    ...OPENAI,
    baseUrl: "https://api.openai.com/v1",
    hosts: /^(\w+\.)?api\.openai\.com$/,
    keyVariable: "OPENAI_API_KEY",
    addressVariable: "OPENAI_BASE_URL",
  },
  azure: {
    ...OPENAI,
    hosts: /\.(openai|cognitiveservices|services\.ai)\.azure\.com$/,
    root: (base) => (base.endsWith("/v1") ? base : `${base.replace(/\/openai$/, "")}/openai/v1`),
    keyVariable: "AZURE_OPENAI_API_KEY",
    addressVariable: "AZURE_OPENAI_ENDPOINT",
    seller: "azure",
  },
  gemini: {
    clients: ["gemini"],
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    hosts: /^generativelanguage\.googleapis\.com$/,
    root: (base, family) => base.replace(/(\/openai)?$/, family === "openai" ? "/openai" : ""),
    keyVariable: "GEMINI_API_KEY",
    models: {
      strong: "gemini-3.1-pro-preview",
      balanced: "gemini-3.8-flash",
      fast: "gemini-3.5-flash-lite",
    },
    seller: "google",
    limitsEachModel: true,
  },
  openrouter: {
    clients: ["openrouter"],
    baseUrl: "https://openrouter.ai/api/v1",
    hosts: /(^|\.)openrouter\.ai$/,
    keyVariable: "OPENROUTER_API_KEY",
    models: {
      strong: "anthropic/claude-opus-5.5",
      balanced: "anthropic/claude-sonnet-5.5",
      fast: "anthropic/claude-haiku-5.5",
    },
    seller: "openrouter",
    resells: true,
    limitsEachModel: true,
  },
  bedrock: {
    clients: ["anthropic", "chat", "responses"],
    baseUrl: "https://bedrock-runtime.{region}.amazonaws.com",
    root: (base, family) => `${base}/${family}/v1`,
    models: {
      strong: "global.anthropic.claude-opus-5-5",
      balanced: "global.anthropic.claude-sonnet-5-5",
      fast: "global.anthropic.claude-haiku-5-5",
    },
    seller: "aws",
    limitsEachModel: true,
  },
  groq: {
    clients: ["groq"],
    baseUrl: "https://api.groq.com/openai/v1",
    hosts: /^api\.groq\.com$/,
    keyVariable: "GROQ_API_KEY",
    models: {
      strong: "openai/gpt-oss-120b",
      balanced: "openai/gpt-oss-120b",
      fast: "openai/gpt-oss-20b",
    },
    seller: "groq",
    reportsUnasked: true,
    limitsEachModel: true,
    streamsSteadily: true,
    limitField: "max_completion_tokens",
  },
  cerebras: {
    clients: ["cerebras"],
    baseUrl: "https://api.cerebras.ai/v1",
    hosts: /^api\.cerebras\.ai$/,
    keyVariable: "CEREBRAS_API_KEY",
    models: { strong: "gpt-oss-120b", balanced: "gpt-oss-120b", fast: "gpt-oss-120b" },
    seller: "cerebras",
    limitsEachModel: true,
    streamsSteadily: true,
    limitField: "max_completion_tokens",
  },
  "llama.cpp": {
    clients: ["chat"],
    baseUrl: "http://127.0.0.1:8080/v1",
    isSelfHosted: true,
    // A long prompt takes minutes on a CPU, which would otherwise pass in silence.
    adds: { return_progress: true },
  },
  ollama: {
    clients: ["chat"],
    baseUrl: "http://127.0.0.1:11434/v1",
    hosts: /:11434$/,
    root: (base) => (base.endsWith("/v1") ? base : `${base}/v1`),
    isSelfHosted: true,
    cloudModels: /[:-]cloud$/i,
    truncates: true,
  },
  compatible: { clients: ["chat", "responses"] },
};

/** OpenAI's models behind a proxy. The defaults are ones that take tools on Chat Completions. */
export const OPENAI_ELSEWHERE: Provider = {
  ...PROVIDERS.compatible,
  models: { strong: "gpt-5.2", balanced: "gpt-5.2", fast: "gpt-5.4-mini" },
};
