import type { Config, Protocol, RoleSettings } from "./config.ts";
import { PROVIDERS } from "./providers.ts";

export type ModelTier = keyof Config["models"];

/** The protocol that agents are told to speak. */
export function protocolOf({ provider }: Config): Protocol {
  if (provider.api === "bedrock") return provider.protocol ?? "anthropic";
  return provider.api === "anthropic" ? "anthropic" : "openai";
}

/** The address that `/messages` or `/chat/completions` is appended to. */
export function providerRoot(
  { provider }: Config,
  protocol: Protocol,
  homeRegion = "us-east-1",
): string {
  const own = provider.baseUrl?.replace(/\/+$/, "");
  if (provider.api === "bedrock") {
    const base = own ?? `https://bedrock-runtime.${provider.region ?? homeRegion}.amazonaws.com`;
    return `${base}/${protocol}/v1`;
  }
  const base = own ?? PROVIDERS[provider.api].baseUrl ?? "";
  return provider.api === "anthropic" && !base.endsWith("/v1") ? `${base}/v1` : base;
}

/** A reference to the key. A vendor's key goes to another address only when a person says so. */
export function providerKey({ provider: { api, baseUrl, key } }: Config): string | undefined {
  if (key !== undefined || api === "bedrock") return key;
  const atVendor = baseUrl === undefined || baseUrl.replace(/\/+$/, "") === PROVIDERS[api].baseUrl;
  const { keyVariable } = PROVIDERS[api];
  return atVendor && keyVariable ? `ref:env/${keyVariable}` : undefined;
}

export function modelFor(config: Config, tier: ModelTier): string {
  return (
    config.models[tier] ??
    PROVIDERS[config.provider.api].models?.[tier] ??
    Object.values(config.models)[0] ??
    "default"
  );
}

/** The configuration as it applies to one role's agents. */
export function configFor(config: Config, role: string | undefined): Config {
  const { engine = config.engine, provider, model } = settingsOfRole(config, role);
  // The org's models are those of the org's provider.
  const inherited = provider === undefined ? config.models : {};
  const models = model === undefined ? inherited : { strong: model, balanced: model, fast: model };
  return { ...config, engine, provider: provider ?? config.provider, models };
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
