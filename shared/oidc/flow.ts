import * as oidc from "openid-client";
import { digest } from "../kernel/core/digest.ts";
import { type Refusal, refuse } from "../kernel/core/refusal.ts";
import type { Vouched } from "../kernel/org/access/sign-in.ts";
import { Email, type SignInClient, type SignInSettings } from "../protocol/sign-in.ts";
import { explain } from "./provider.ts";

// The authorization code flow. Whoever starts it keeps one secret, the PKCE verifier, and the state
// and the nonce are made from that. So the org stores nothing for a stranger, and an answer is of
// use only in the tab or the terminal that asked for it.

export interface Flow {
  provider: oidc.Configuration;
  settings: SignInSettings;
  redirectUri: string;
}

type Claims = Record<string, unknown>;

const stateOf = (verifier: string): string => digest(`state ${verifier}`).slice(0, 32);
const nonceOf = (verifier: string): string => digest(`nonce ${verifier}`);

export async function startFlow(
  { provider, settings, redirectUri }: Flow,
  client: SignInClient,
): Promise<{ url: string; verifier: string }> {
  const verifier = oidc.randomPKCECodeVerifier();
  const url = oidc.buildAuthorizationUrl(provider, {
    redirect_uri: redirectUri,
    scope: [...new Set(["openid", "email", ...settings.extraScopes])].join(" "),
    code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    state: `${client}.${stateOf(verifier)}`,
    nonce: nonceOf(verifier),
  });
  return { url: url.href, verifier };
}

export async function finishFlow(
  { provider, settings, redirectUri }: Flow,
  { verifier, answer }: { verifier: string; answer: string },
): Promise<Vouched | Refusal> {
  const url = new URL(redirectUri);
  url.search = answer;
  const state = url.searchParams.get("state") ?? "";
  if (!state.endsWith(`.${stateOf(verifier)}`))
    return refuse("unauthenticated", "That is not the answer to this sign-in. Start again.");
  try {
    const tokens = await oidc.authorizationCodeGrant(provider, url, {
      pkceCodeVerifier: verifier,
      expectedState: state,
      expectedNonce: nonceOf(verifier),
    });
    // With a nonce to expect, the client has insisted on an ID token.
    const claims = tokens.claims() as oidc.IDToken;
    const lacksGroups =
      Object.values(settings.groups).flat().length > 0 && !(settings.groupsClaim in claims);
    const asksMore =
      (lacksGroups || !isVerified(claims, settings)) && provider.serverMetadata().userinfo_endpoint;
    const more = asksMore
      ? await oidc.fetchUserInfo(provider, tokens.access_token, claims.sub)
      : {};
    return readClaims(settings, claims.sub, [claims, more]);
  } catch (error) {
    return refuse("unauthenticated", `The sign-in failed: ${explain(error)}. Start again.`);
  }
}

/** An address counts only with the word on it that came in the same document. */
function readClaims(settings: SignInSettings, subject: string, all: Claims[]): Vouched | Refusal {
  const isDenied = all.some((claims) => String(verificationOf(claims)) === "false");
  const given = isDenied ? undefined : all.find((claims) => isVerified(claims, settings))?.email;
  if (given === undefined) return refuse("forbidden", whyNoAddress(all, isDenied));
  const email = Email.safeParse(given).data;
  if (email === undefined)
    return refuse(
      "forbidden",
      "Downbeat takes only a plain ASCII address, of up to 100 characters.",
    );
  const named = all.map((claims) => claims[settings.groupsClaim]).find(Boolean);
  return { subject, email, groups: [named].flat().filter((group) => typeof group === "string") };
}

function whyNoAddress(all: Claims[], isDenied: boolean): string {
  if (isDenied) return "Your e-mail address is not verified. Verify it at the provider first.";
  return all.some(({ email }) => email !== undefined)
    ? "The provider did not say that your e-mail address is verified. An admin can see to that, or set signIn.trustEmails."
    : "The provider gave no e-mail address for you. Ask an admin to have it send the email claim.";
}

function isVerified(claims: Claims, { trustEmails }: SignInSettings): boolean {
  return claims.email !== undefined && String(verificationOf(claims) ?? trustEmails) === "true";
}

/** Cognito gives it as text, and Entra ID under a name of its own. */
function verificationOf(claims: Claims): unknown {
  return claims.email_verified ?? claims.xms_edov;
}
