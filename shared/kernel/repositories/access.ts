import { Reader } from "../../ledger/reader.ts";
import type { Beat } from "../../ledger/rows/beat.ts";
import { Goals } from "../../ledger/rows/goal.ts";
import { type Repo, Repos } from "../../ledger/rows/org.ts";
import { explainMissingSecret } from "../../protocol/provider.ts";
import type { GitCredential } from "../../protocol/runner.ts";
import { LEASE_LOST } from "../leases/lease.ts";
import type { Ports } from "../ports.ts";
import { isRefusal, type Refusal, refuse } from "../refusal.ts";

/** GitHub wants this name with a token, and most other hosts take any. */
const DEFAULT_USERNAME = "x-access-token";

async function credentialFor(
  ports: Ports,
  { name, settings }: Repo,
): Promise<GitCredential | undefined | Refusal> {
  if (settings.token === undefined) return undefined;
  const password = await ports.secrets.resolve(settings.token);
  if (password === undefined)
    return refuse("invalid", explainMissingSecret(`token for ${name}`, settings.token));
  return { username: settings.username ?? DEFAULT_USERNAME, password };
}

export async function resolveRevision(
  ports: Ports,
  repo: Repo,
  revision: string | undefined,
): Promise<string | undefined | Refusal> {
  const credential = await credentialFor(ports, repo);
  return isRefusal(credential)
    ? credential
    : await ports.git.resolve({ url: repo.url, credential }, revision);
}

/** The commit that a goal would start from. */
export async function resolveBase(
  ports: Ports,
  repo: Repo,
  revision?: string,
): Promise<string | Refusal> {
  const problem =
    revision === undefined
      ? `${repo.name} has no commit to start from. Check that it is still there, and make a commit.`
      : `${repo.name} has no commit called "${revision}". Give --base a branch, a tag or a commit.`;
  return (await resolveRevision(ports, repo, revision)) ?? refuse("invalid", problem);
}

/** The branch that a goal would be merged into. */
export async function resolveBaseBranch(
  ports: Ports,
  repo: Repo,
  revision?: string,
): Promise<string | Refusal> {
  const credential = await credentialFor(ports, repo);
  if (isRefusal(credential)) return credential;
  const problem =
    revision === undefined ? "it has no current branch" : `"${revision}" is none of its branches`;
  return (
    (await ports.git.branch({ url: repo.url, credential }, revision)) ??
    refuse("invalid", `${repo.name} lands by merging, and ${problem}. Give --base a branch.`)
  );
}

/** A runner asks before each use of the remote, so a token that was replaced is picked up. */
export async function lendCredential(
  ports: Ports,
  beat: Beat,
): Promise<{ credential?: GitCredential } | Refusal> {
  if (beat.end !== undefined) return LEASE_LOST;
  const reader = new Reader(ports.store);
  const goal = await reader.get(Goals, beat.id);
  const repo = goal && (await reader.get(Repos, goal.repo));
  const credential = repo && (await credentialFor(ports, repo));
  return isRefusal(credential) ? credential : { credential };
}
