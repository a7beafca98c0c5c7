import { AwsV4Signer } from "aws4fetch";
import type { Secrets } from "../../shared/kernel/core/ports.ts";
import type { Config } from "../../shared/protocol/config.ts";
import { explainMissingSecret, providerKey, providerRoot } from "../../shared/protocol/provider.ts";
import { PROVIDERS } from "../../shared/protocol/providers.ts";
import { describeError } from "../../shared/protocol/text.ts";
import { headersForBedrock, requestForBedrock } from "./bedrock.ts";
import type { Dialect, ModelRequest } from "./dialect.ts";

/** The gateway's own identity, with which it calls Bedrock. */
export interface AwsIdentity {
  region: string | undefined;
  credentials(): Promise<{ accessKeyId: string; secretAccessKey: string; sessionToken?: string }>;
}

export interface Destination {
  url: string;
  /** A secret that the request carries, to be kept out of every message. */
  key: string | undefined;
  adapt(request: ModelRequest): ModelRequest;
  /** For a request to `url`, unless another address of the provider's is given. */
  headers(body: Uint8Array<ArrayBuffer>, to?: string): Promise<Record<string, string>>;
}

/** Where a call goes, and how it is authorised; or why it cannot be. */
export async function findDestination(
  { secrets, aws }: { secrets: Secrets; aws: AwsIdentity },
  config: Config,
  dialect: Dialect,
  incoming: Headers,
): Promise<Destination | { problem: string }> {
  const region = config.provider.region ?? aws.region ?? "us-east-1";
  const url = providerRoot(config, dialect.protocol, region) + dialect.path;
  const reference = providerKey(config);
  const key = reference && (await secrets.resolve(reference));
  if (reference !== undefined && key === undefined)
    return { problem: explainMissingSecret("model key", reference) };

  const isBedrock = config.provider.api === "bedrock";
  const adapt: Destination["adapt"] = isBedrock
    ? requestForBedrock
    : (request) => ({ ...request, ...(request.stream && PROVIDERS[config.provider.api].adds) });
  const headers = {
    "content-type": "application/json",
    ...dialect.headers(key, isBedrock ? headersForBedrock(incoming) : incoming),
  };
  if (!isBedrock || key !== undefined) return { url, key, adapt, headers: async () => headers };
  try {
    const signing = { ...(await aws.credentials()), method: "POST", service: "bedrock", region };
    const sign: Destination["headers"] = async (body, to = url) =>
      Object.fromEntries(
        (await new AwsV4Signer({ ...signing, url: to, headers, body }).sign()).headers,
      );
    return { url, key: signing.sessionToken, adapt, headers: sign };
  } catch (error) {
    return { problem: `There are no AWS credentials for Bedrock: ${describeError(error)}.` };
  }
}
