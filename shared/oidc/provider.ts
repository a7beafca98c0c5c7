import * as oidc from "openid-client";
import { fetchOwnServer } from "../http/proxy.ts";
import type { Secrets } from "../kernel/core/ports.ts";
import { type Refusal, refuse } from "../kernel/core/refusal.ts";
import type { SignInSettings } from "../protocol/sign-in.ts";
import { clip, describeError } from "../protocol/text.ts";

/** A sign-in makes up to four calls, within the 30 seconds that the HTTP API allows. */
export const TIMEOUT_SECONDS = 6;

/** Nothing is kept between requests, so a provider's new key or address counts at once. */
export async function discover(
  { issuer, clientId, clientSecret }: SignInSettings,
  secrets: Secrets,
): Promise<oidc.Configuration | Refusal> {
  const secret = clientSecret && (await secrets.resolve(clientSecret));
  if (clientSecret !== undefined && !secret)
    return refuse("unavailable", `signIn.clientSecret is ${clientSecret}, which is not set.`);
  const url = new URL(issuer);
  // The settings allow plain HTTP only on loopback.
  const plain = url.protocol === "http:" ? [oidc.allowInsecureRequests] : [];
  try {
    return await oidc.discovery(url, clientId, undefined, secret ? bySecret(secret) : oidc.None(), {
      [oidc.customFetch]: (address, init) => fetchOwnServer(address, init as RequestInit),
      timeout: TIMEOUT_SECONDS,
      // By default the client trusts TLS, and does not check an ID token's signature.
      execute: [...plain, oidc.enableNonRepudiationChecks],
    });
  } catch (error) {
    const detail = `Cannot read the configuration of ${issuer}: ${explain(error)}.`;
    return refuse("unavailable", `${detail} Check signIn.issuer.`);
  }
}

/** Providers decode Basic credentials in different ways, so the body is used where it is offered. */
function bySecret(secret: string): oidc.ClientAuth {
  return (server, ...request) => {
    const takesPost = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
    return (takesPost ? oidc.ClientSecretPost : oidc.ClientSecretBasic)(secret)(server, ...request);
  };
}

/** The OAuth error with which the provider refused, if it did. */
export function refusalCode(error: unknown): string | undefined {
  if (error instanceof oidc.WWWAuthenticateChallengeError)
    return error.cause[0]?.parameters.error ?? "invalid_client";
  return error instanceof oidc.ResponseBodyError ? error.error : undefined;
}

export function explain(error: unknown): string {
  const isAnswer =
    error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError;
  if (isAnswer) return clip([error.error, error.error_description].filter(Boolean).join(": "), 300);
  // The client's own message names only the class of the fault.
  const cause = error instanceof oidc.ClientError ? error.cause : undefined;
  if (cause instanceof Response) return `it answered ${cause.status}, and not as a provider does`;
  return clip(refusalCode(error) ?? describeError(cause instanceof Error ? cause : error), 300);
}
