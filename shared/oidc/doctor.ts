import * as oidc from "openid-client";
import * as z from "zod";
import { fetchOwnServer } from "../http/proxy.ts";
import { type Finding, finding } from "../protocol/task.ts";
import type { Flow } from "./flow.ts";
import { explain, refusalCode, TIMEOUT_SECONDS } from "./provider.ts";

const KeySet = z.object({ keys: z.array(z.unknown()).min(1) });

/** All that can be tried with no person to sign in. */
export async function checkProvider(flow: Flow): Promise<Finding> {
  const { issuer, groups, emails } = flow.settings;
  const admitted = [groups, emails].flatMap((byScope) => Object.values(byScope).flat());
  const problem =
    (admitted.length === 0
      ? "Nobody is admitted. Set signIn.groups or signIn.emails."
      : undefined) ??
    (await checkKeys(flow)) ??
    (await checkClient(flow));
  if (problem !== undefined) return finding("sign-in", "failed", problem);
  return finding("sign-in", "ok", `${issuer} has signing keys, and does not refuse the client`);
}

async function checkKeys({ provider }: Flow): Promise<string | undefined> {
  const { jwks_uri: address = "" } = provider.serverMetadata();
  try {
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    const reply = await fetchOwnServer(address, { signal, redirect: "manual" });
    const hasKeys = reply.ok && KeySet.safeParse(await reply.json()).success;
    return hasKeys ? undefined : `The provider has no signing keys at ${address}.`;
  } catch (error) {
    return `Cannot read the provider's signing keys: ${explain(error)}.`;
  }
}

/** A provider that takes the client's credentials goes on to refuse a code that was made up. */
async function checkClient({ provider, redirectUri }: Flow): Promise<string | undefined> {
  const made = oidc.randomPKCECodeVerifier();
  const grant = { code: made, code_verifier: made, redirect_uri: redirectUri };
  try {
    await oidc.genericGrantRequest(provider, "authorization_code", grant);
    return "The provider took a code that was made up.";
  } catch (error) {
    const code = refusalCode(error);
    if (code === undefined) return `Cannot use the provider's token endpoint: ${explain(error)}.`;
    if (code !== "invalid_client" && code !== "unauthorized_client") return undefined;
    const next = "Check signIn.clientId and signIn.clientSecret.";
    return `The provider refuses the client: ${explain(error)}. ${next}`;
  }
}
