import type { LanguageModel, streamText } from "ai";
import type { ModelClient, ReasoningEffort } from "../../../shared/protocol/providers.ts";

type ProviderOptions = Parameters<typeof streamText>[0]["providerOptions"];

export interface Endpoint {
  url: string;
  token: string;
  headers?: Record<string, string>;
}

export interface CallOptions {
  model: string;
  effort: ReasoningEffort | undefined;
  /** The same for calls with the same tools and system prompt. */
  cacheKey: string;
  /** Unset once the provider has refused reasoning. */
  keepsReasoning: boolean;
}

/** How the agent calls one kind of provider. Each library is loaded only if it is used. */
export interface Client {
  open(model: string, endpoint: Endpoint): Promise<LanguageModel>;
  options(call: CallOptions): ProviderOptions;
  /** For these models the provider caches only up to a message that is marked. */
  marksCache?: RegExp;
  /** A reply that ends well has no reason of the provider's own. */
  endsWithoutReason?: true;
  /** For a provider whose default would make every optional field of a tool a required one. */
  strict?: false;
}

/** OpenAI's models that do not reason. An Azure deployment can have any name, so others may. */
const PLAIN_GPT = /gpt-[34]|-chat\b/;

export const CLIENTS: Record<ModelClient, Client> = {
  anthropic: {
    open: async (model, at) => (await import("@ai-sdk/anthropic")).createAnthropic(on(at))(model),
    options: ({ effort }) => ({ anthropic: { effort } }),
    marksCache: /./,
  },
  responses: {
    open: async (model, at) =>
      (await import("@ai-sdk/openai")).createOpenAI(on(at)).responses(model),
    options: ({ model, effort, cacheKey, keepsReasoning }) => ({
      openai: {
        // Nothing is kept at the provider, so the reasoning comes back encrypted, to be sent again.
        store: false,
        forceReasoning: keepsReasoning && !PLAIN_GPT.test(model),
        systemMessageMode: "system",
        reasoningEffort: effort,
        promptCacheKey: cacheKey,
      },
    }),
    endsWithoutReason: true,
    strict: false,
  },
  gemini: {
    open: async (model, at) => (await import("./gemini.ts")).openGemini(model, on(at, "v1beta")),
    options: ({ effort }) =>
      effort && { google: { thinkingConfig: { thinkingLevel: upToHigh(effort) } } },
  },
  openrouter: {
    open: async (model, at) =>
      (await import("@openrouter/ai-sdk-provider")).createOpenRouter(on(at)).chat(model),
    options: ({ effort }) => effort && { openrouter: { reasoning: { effort } } },
    marksCache: /claude/,
  },
  groq: {
    open: async (model, at) => (await import("@ai-sdk/groq")).createGroq(on(at))(model),
    options: ({ effort }) => ({ groq: { reasoningEffort: upToHigh(effort) } }),
  },
  cerebras: {
    open: async (model, at) => (await import("@ai-sdk/cerebras")).createCerebras(on(at))(model),
    options: ({ effort }) => ({ cerebras: { reasoningEffort: upToHigh(effort) } }),
  },
  chat: {
    async open(model, at) {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      return createOpenAICompatible({ ...on(at), name: "gateway", includeUsage: true })(model);
    },
    options: ({ effort }) => ({ gateway: { reasoningEffort: upToHigh(effort) } }),
  },
};

function on(
  { url, token, headers }: Endpoint,
  version = "v1",
): { baseURL: string; apiKey: string; headers?: Record<string, string> } {
  return { baseURL: `${url}/${version}`, apiKey: token, headers };
}

function upToHigh(effort: ReasoningEffort | undefined): string | undefined {
  return effort === "xhigh" ? "high" : effort;
}
