import { anthropic } from "../../functions/gateway/anthropic.ts";
import { gemini } from "../../functions/gateway/gemini.ts";
import { readDenial } from "../../functions/gateway/limits.ts";
import { loadedContext } from "../../functions/gateway/ollama.ts";
import { openAiChat } from "../../functions/gateway/openai-chat.ts";
import { tariffFor } from "../../functions/gateway/pricing.ts";
import { fetchOwnServer, hasProxy, isLoopback, proxiedFetch } from "../../shared/http/proxy.ts";
import type { Secrets } from "../../shared/kernel/core/ports.ts";
import type { AgentConfig } from "../../shared/kernel/org/agent-config.ts";
import type { Config } from "../../shared/protocol/config.ts";
import {
  clientFor,
  explainMissingSecret,
  isSelfHosted,
  protocolOf,
  providerKey,
  providerOf,
  providerRoot,
} from "../../shared/protocol/provider.ts";
import { type Finding, finding } from "../../shared/protocol/task.ts";
import { describeError, errorCode } from "../../shared/protocol/text.ts";
import { parseJson } from "../../shared/protocol/validation.ts";

const TIMEOUT_MS = 10_000;
/** The tools and the shortest brief take about 4,000 tokens, as the gateway counts them for Ollama. */
const LEAST_CONTEXT = 6000;

export function checkPrices(agentConfigs: AgentConfig[]): Finding[] {
  return agentConfigs.map(({ config, model }) => {
    const rates = tariffFor(config, model, Date.now())?.(0);
    const name = `price of ${model}`;
    return rates === undefined
      ? finding(name, "failed", "It is unknown, so its calls are refused. Add it to `prices`.")
      : finding(name, "ok", `$${rates.input} in and $${rates.output} out, per million tokens`);
  });
}

/** The gateway does not translate. Some servers speak both protocols, as Bedrock does. */
export function checkProtocols(agentConfigs: AgentConfig[]): Finding[] {
  return agentConfigs
    .filter(({ api, config }) => api !== protocolOf(config))
    .map(({ role: { name: role }, api, config }) =>
      finding(
        `engine of ${role}`,
        "warning",
        `${config.engine} speaks the ${api} protocol, and its provider is set up for the other. See roles.${role}.provider.`,
      ),
    );
}

/** The trial's prompt is short, and fits a context that no brief would. */
export async function checkContexts(
  agentConfigs: AgentConfig[],
  secrets: Secrets,
): Promise<Finding[]> {
  const findings = new Map<string, Finding>();
  for (const { config, model } of agentConfigs) {
    if (!providerOf(config).truncates || !isSelfHosted(config, model)) continue;
    const [root, reference] = [providerRoot(config, openAiChat.family), providerKey(config)];
    if (typeof config.engine !== "string" || findings.has(root + model)) continue;
    const key = reference && (await secrets.resolve(reference));
    const headers = async (): Promise<Record<string, string>> =>
      openAiChat.headers(key, new Headers());
    const tokens = await loadedContext(model, { root, fetch: fetchOwnServer, headers });
    if (tokens === undefined) continue;
    const found = finding.bind(undefined, `context of ${model}`);
    const advice = "Raise OLLAMA_CONTEXT_LENGTH where Ollama runs, to 32768 or so.";
    findings.set(
      root + model,
      tokens < LEAST_CONTEXT
        ? found("failed", `Its ${tokens} tokens leave no room beside a brief. ${advice}`)
        : found("ok", `${tokens} tokens`),
    );
  }
  return [...findings.values()];
}

/** Asks for the list of models, which costs nothing. */
export async function checkProvider(config: Config, secrets: Secrets): Promise<Finding> {
  const isOwn = providerOf(config).isSelfHosted;
  const dialect =
    [anthropic, gemini].find(({ family }) => family === clientFor(config)) ?? openAiChat;
  const [root, reference] = [providerRoot(config, dialect.family), providerKey(config)];
  const found = finding.bind(undefined, "provider");
  if (config.provider.api === "bedrock")
    return found("ok", "Bedrock, which only a call to a model can check");
  // Another engine may never call a model.
  const trouble = typeof config.engine === "string" ? "failed" : "warning";
  const key = reference && (await secrets.resolve(reference));
  if (reference !== undefined && key === undefined)
    return found(trouble, explainMissingSecret("model key", reference));
  try {
    const headers = dialect.headers(key, new Headers());
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const send = isOwn ? fetchOwnServer : proxiedFetch;
    const reply = await send(`${root}/models`, { headers, signal, redirect: "manual" });
    const text = await reply.text();
    if (reply.status !== 404 && readDenial(reply.status, text) === "access") {
      const setting = reference ?? "provider.key";
      return found(trouble, `${root} refuses the key (${reply.status}). Check ${setting}.`);
    }
    if (!isOwn && /"owned_by": ?"llamacpp"/.test(text)) {
      const advice = 'Set provider.api to "llama.cpp", and its calls will need no price.';
      return found("warning", `${root} is llama.cpp. ${advice}`);
    }
    if (reply.ok && parseJson(text) !== undefined) return found("ok", `${root} answers`);
    const detail = `${root} did not list its models (${reply.status}). Check provider.baseUrl if goals fail.`;
    return found(reply.status === 404 ? "warning" : trouble, detail);
  } catch (error) {
    const why = describeError(error);
    return found(trouble, `${root} cannot be reached: ${why}. ${adviceOn(error, root, isOwn)}`);
  }
}

function adviceOn(error: unknown, root: string, isOwn = false): string {
  if (/SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/.test(errorCode(error) ?? ""))
    return "To trust a certificate of your own, give it in NODE_EXTRA_CA_CERTS.";
  return hasProxy() && !(isOwn && isLoopback(root))
    ? "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY, and then provider.baseUrl."
    : "Check provider.baseUrl.";
}
