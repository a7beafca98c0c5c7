import { type Ports, readerOf } from "../../shared/kernel/core/ports.ts";
import { isRefusal, type Refusal, refuse } from "../../shared/kernel/core/refusal.ts";
import { type Owner, readFirstToken } from "../../shared/kernel/org/access/identify.ts";
import { loadRoster } from "../../shared/kernel/org/access/roster.ts";
import { signIn } from "../../shared/kernel/org/access/sign-in.ts";
import { loadConfig } from "../../shared/kernel/org/org.ts";
import { checkProvider } from "../../shared/oidc/doctor.ts";
import { type Flow, finishFlow, startFlow } from "../../shared/oidc/flow.ts";
import { discover } from "../../shared/oidc/provider.ts";
import { FIRST_TOKEN, type NewToken } from "../../shared/protocol/people.ts";
import type { RouteRequest, RouteResponse } from "../../shared/protocol/routes.ts";
import { SIGN_IN_PATH, type SignInClient } from "../../shared/protocol/sign-in.ts";
import { type Finding, finding } from "../../shared/protocol/task.ts";

// This file is loaded when first needed, since most commands have no use for the OIDC client.

const FIRST_TOKEN_WORKS = finding(
  "first admin token",
  "warning",
  `It still works, and names nobody. Sign in as an admin, and run \`downbeat token revoke ${FIRST_TOKEN}\`.`,
);

export async function startSignIn(
  ports: Ports,
  origin: string,
  client: SignInClient,
): Promise<RouteResponse<"startSignIn"> | Refusal> {
  const flow = await openFlow(ports, origin);
  return isRefusal(flow) ? flow : await startFlow(flow, client);
}

export async function finishSignIn(
  ports: Ports,
  origin: string,
  given: RouteRequest<"finishSignIn">["body"],
): Promise<NewToken | Refusal> {
  const flow = await openFlow(ports, origin);
  if (isRefusal(flow)) return flow;
  const vouched = await finishFlow(flow, given);
  return isRefusal(vouched) ? vouched : await signIn(ports, flow.settings, vouched);
}

export async function checkSignIn(ports: Ports, origin: string, owner?: Owner): Promise<Finding[]> {
  const flow = await openFlow(ports, origin);
  if (isRefusal(flow)) return [finding("sign-in", "failed", flow.detail)];
  const first = await readFirstToken(ports, owner);
  const { revoked } = await loadRoster(readerOf(ports));
  const warnings = first === undefined || revoked.includes(first.hash) ? [] : [FIRST_TOKEN_WORKS];
  return [await checkProvider(flow), ...warnings];
}

async function openFlow(ports: Ports, origin: string): Promise<Flow | Refusal> {
  const { signIn: settings } = await loadConfig(readerOf(ports));
  if (settings === undefined)
    return refuse("conflict", "This org has no single sign-on. An admin can set `signIn`.");
  const provider = await discover(settings, ports.secrets);
  if (isRefusal(provider)) return provider;
  return { provider, settings, redirectUri: new URL(SIGN_IN_PATH, origin).href };
}
