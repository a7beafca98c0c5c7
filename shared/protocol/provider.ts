import type { Config, Protocol, RoleSettings } from "./config.ts";
import {
  type Family,
  type ModelClient,
  OPENAI_ELSEWHERE,
  PROVIDERS,
  type Provider,
} from "./providers.ts";

export type ModelTier = keyof Config["models"];

/** Names the role whose provider a trial beat's call is for. The gateway ignores it from any other beat. */
export const ROLE_HEADER = "downbeat-role";

const CLIENTS = { anthropic: "anthropic", openai: "chat", responses: "responses" } as const;

/** The provider that is named, or the one whose address is given for a compatible server. */
export function providerOf({ provider: { api, baseUrl } }: Config): Provider {
  if (baseUrl === undefined || (api !== "openai" && api !== "compatible")) return PROVIDERS[api];
  const { host } = new URL(baseUrl);
  const known = Object.values(PROVIDERS).find(({ hosts }) => hosts?.test(host));
  return known ?? (api === "openai" ? OPENAI_ELSEWHERE : PROVIDERS.compatible);
}

/** Whether a model runs on the team's own machines, and so bills nothing. */
export function isSelfHosted(config: Config, model: string): boolean {
  const provider = providerOf(config);
  return provider.isSelfHosted === true && !provider.cloudModels?.test(model);
}

export function clientFor(config: Config): ModelClient {
  const { clients } = providerOf(config);
  const { protocol } = config.provider;
  return clients.find((client) => protocol && client === CLIENTS[protocol]) ?? clients[0];
}

/** The protocol that agents are told to speak. Gemini serves OpenAI's beside its own. */
export function protocolOf(config: Config): Protocol {
  return clientFor(config) === "anthropic" ? "anthropic" : "openai";
}

/** The address that a path such as `/messages` or `/chat/completions` is appended to. */
export function providerRoot(config: Config, family: Family, homeRegion = "us-east-1"): string {
  const { root, baseUrl: usual = "" } = providerOf(config);
  const { baseUrl, region = homeRegion } = config.provider;
  const base = baseUrl?.replace(/\/+$/, "") ?? usual.replace("{region}", region);
  return root?.(base, family) ?? base;
}

/** Whether calls go to the provider itself, and not to some other server that speaks as it does. */
export function isAtVendor(
  { baseUrl: usual, hosts }: Provider,
  baseUrl: string | undefined,
): boolean {
  if (baseUrl === undefined || baseUrl.replace(/\/+$/, "") === usual) return true;
  return baseUrl.startsWith("https:") && hosts?.test(new URL(baseUrl).host) === true;
}

/** A reference to the key. A vendor's key goes to another address only when a person says so. */
export function providerKey({ provider: { api, baseUrl, key } }: Config): string | undefined {
  const { keyVariable } = PROVIDERS[api];
  if (key !== undefined || keyVariable === undefined) return key;
  return isAtVendor(PROVIDERS[api], baseUrl) ? `ref:env/${keyVariable}` : undefined;
}

export function modelFor(config: Config, tier: ModelTier): string {
  const { strong, balanced, fast } = config.models;
  // llama.cpp serves its one model under any name.
  const other = balanced ?? strong ?? fast ?? "default";
  return config.models[tier] ?? providerOf(config).models?.[tier] ?? other;
}

/** The configuration as it applies to one role's agents. */
export function configFor(config: Config, role: string | undefined): Config {
  const set = settingsOfRole(config, role);
  const { engine = config.engine, reasoningEffort = config.reasoningEffort, provider, model } = set;
  // The org's models are those of the org's provider.
  const inherited = provider === undefined ? config.models : {};
  const models = model === undefined ? inherited : { strong: model, balanced: model, fast: model };
  return { ...config, engine, reasoningEffort, provider: provider ?? config.provider, models };
}

export function settingsOfRole({ roles }: Config, role = ""): RoleSettings {
  return (Object.hasOwn(roles, role) && roles[role]) || {};
}

export function explainMissingSecret(what: string, reference: string): string {
  const [kind, name] = reference.split("/");
  return kind === "ref:secret"
    ? `There is no ${what}: the secret ${name} is not set. Run \`downbeat secret set ${name}\`.`
    : `There is no ${what}: ${name} is not set. Export it where Downbeat runs, or on AWS use a ref:secret/.`;
}
