import type { PassIssuer } from "../../shared/protocol/egress-pass.ts";
import { hostOf } from "../../shared/protocol/hosts.ts";
import type { Claim } from "../../shared/protocol/runner.ts";

/** Time for a last checkpoint, after the lease's deadline. */
const GRACE_MS = 5 * 60_000;

/**
 * The agent's pass opens neither the API nor the git host, unless a person has allowed that host.
 */
export async function issuePasses(
  issuer: PassIssuer,
  apiUrl: string,
  claim: Claim,
): Promise<Claim["passes"]> {
  const { assignment, model, deadline } = claim;
  const issue = (hosts: string[]): Promise<string> => issuer.issue(hosts, deadline + GRACE_MS);
  return {
    supervisor: await issue([apiUrl, assignment.remote ?? []].flat().map(hostOf)),
    agent: await issue([hostOf(model.url), ...assignment.allowedHosts]),
  };
}
