import { AwsV4Signer } from "aws4fetch";
import { fetchOwnServer, proxiedFetch } from "../../shared/http/proxy.ts";
import type { Secrets } from "../../shared/kernel/core/ports.ts";
import type { Config } from "../../shared/protocol/config.ts";
import {
  explainMissingSecret,
  providerKey,
  providerOf,
  providerRoot,
} from "../../shared/protocol/provider.ts";
import { describeError } from "../../shared/protocol/text.ts";
import { explainRegionDeny, headersForBedrock, requestForBedrock } from "./bedrock.ts";
import type { Dialect, ModelRequest } from "./dialect.ts";
import type { Rates } from "./pricing.ts";

/** The gateway's own identity, with which it calls Bedrock. */
export interface AwsIdentity {
  region: string | undefined;
  credentials(): Promise<{ accessKeyId: string; secretAccessKey: string; sessionToken?: string }>;
}

export interface Destination {
  root: string;
  url: string;
  fetch: typeof fetch;
  /** A secret that the request carries, to be kept out of every message. */
  key: string | undefined;
  /** What to do about an error, where the provider's own words would not say. */
  explain?(error: string): string | undefined;
  /** The request as this provider takes it, at no more than these rates. */
  adapt(ceiling: Rates): ModelRequest;
  /** For a request to `url`, unless another address of the provider's is given. */
  headers(body: Uint8Array<ArrayBuffer>, to?: string): Promise<Record<string, string>>;
}

/** Where a call goes, and how it is authorised; or why it cannot be. */
export async function findDestination(
  { secrets, aws }: { secrets: Secrets; aws: AwsIdentity },
  config: Config,
  dialect: Dialect,
  { request, headers: incoming }: { request: ModelRequest; headers: Headers },
): Promise<Destination | { problem: string }> {
  const region = config.provider.region ?? aws.region ?? "us-east-1";
  const provider = providerOf(config);
  const root = providerRoot(config, dialect.family, region);
  const url = root + dialect.path(request);
  const reference = providerKey(config);
  const key = reference && (await secrets.resolve(reference));
  if (reference !== undefined && key === undefined)
    return { problem: explainMissingSecret("model key", reference) };

  const isBedrock = config.provider.api === "bedrock";
  const adapt: Destination["adapt"] = (ceiling) => ({
    ...(isBedrock ? requestForBedrock(request) : request),
    ...(request.stream && provider.adds),
    ...(provider.resells && { provider: sellersUnder(ceiling, request.provider) }),
  });
  const explain = (error: string): string | undefined =>
    isBedrock ? explainRegionDeny(request.model, region, error) : undefined;
  const fetch = provider.isSelfHosted ? fetchOwnServer : proxiedFetch;
  const route = { root, url, adapt, explain, fetch };
  const headers = {
    "content-type": "application/json",
    ...dialect.headers(key, isBedrock ? headersForBedrock(incoming, request) : incoming),
  };
  if (!isBedrock || key !== undefined) return { ...route, key, headers: async () => headers };
  try {
    const signing = { ...(await aws.credentials()), method: "POST", service: "bedrock", region };
    const sign: Destination["headers"] = async (body, to = url) =>
      Object.fromEntries(
        (await new AwsV4Signer({ ...signing, url: to, headers, body }).sign()).headers,
      );
    return { ...route, key: signing.sessionToken, headers: sign };
  } catch (error) {
    return { problem: `There are no AWS credentials for Bedrock: ${describeError(error)}.` };
  }
}

/** OpenRouter's routing preferences, with the prices above which it may not go. */
function sellersUnder({ input, output }: Rates, preferences: unknown): object {
  const max_price = { prompt: String(input), completion: String(output), request: "0" };
  return { ...(typeof preferences === "object" && preferences), max_price };
}
