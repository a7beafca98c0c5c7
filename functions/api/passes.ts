import type { PassIssuer } from "../../shared/protocol/egress-pass.ts";
import { hostOf } from "../../shared/protocol/hosts.ts";
import type { Assignment, Claim } from "../../shared/protocol/runner.ts";

/** Time for a last checkpoint, after the lease's deadline. */
const GRACE_MS = 5 * 60_000;

/** By git host, where it sends a client to download, upload and confirm Git LFS content. */
const LFS_STORAGE = new Map([
  [
    "github.com:443",
    ["github-cloud.githubusercontent.com", "github-cloud.s3.amazonaws.com", "lfs.github.com"],
  ],
]);

/**
 * The agent's pass opens neither our own hosts, which are the API's and the setup cache's, nor the
 * git host or an MCP server, unless a person has allowed one.
 */
export async function issuePasses(
  issuer: PassIssuer,
  ownUrls: string[],
  claim: Claim,
): Promise<Claim["passes"]> {
  const { assignment, model, deadline } = claim;
  const issue = (hosts: string[]): Promise<string> => issuer.issue(hosts, deadline + GRACE_MS);
  return {
    supervisor: await issue([
      ...ownUrls.map(hostOf),
      ...gitHostsOf(assignment),
      ...mcpHostsOf(assignment),
    ]),
    agent: await issue([hostOf(model.url), ...assignment.allowedHosts]),
  };
}

/** The proxy connects to a private address only if that is listed too, which a person must do. */
function mcpHostsOf({ mcpServers = [], allowedHosts }: Assignment): string[] {
  const hosts = mcpServers.flatMap((server) => ("url" in server ? hostOf(server.url) : []));
  const addresses = allowedHosts.filter((pattern) => /^[\d.:]+$/.test(pattern));
  return hosts.length === 0 ? [] : [...hosts, ...addresses];
}

function gitHostsOf({ remote, lfsHosts = [] }: Assignment): string[] {
  if (remote === undefined) return [];
  const host = hostOf(remote);
  return [host, ...(LFS_STORAGE.get(host) ?? []), ...lfsHosts];
}
