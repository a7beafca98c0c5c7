import type { Repo } from "../../ledger/rows/org.ts";
import type { Config } from "../../protocol/config.ts";
import type { Finding } from "../../protocol/task.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { isRefusal } from "../core/refusal.ts";
import { publishedBranch } from "../goal/refs.ts";
import { loadOrg } from "../org/org.ts";
import { activeRepos, describeRepo } from "../org/repositories/describe.ts";
import { codeHostOf, resolveBaseBranch } from "../org/repositories/remote.ts";

/** What must be done about a host's demand for signed commits. Empty if nothing. */
export interface SignaturePlan {
  hostSigns?: true;
  /** Why no goal's commits would be taken. */
  unsignable?: string;
}

interface GoalBranches {
  /** The one that it starts from, if it starts from one. */
  base?: string;
  published: string;
}

/** A key comes first, since it leaves each commit its author. */
export async function planSignatures(
  ports: Ports,
  config: Config,
  repo: Repo,
  { base, published }: GoalBranches,
): Promise<SignaturePlan> {
  const { signatures } = codeHostOf(ports, config, repo.url) ?? {};
  const { sign, signingKey } = config.commits;
  if (signatures === undefined || !sign || signingKey !== undefined) return {};
  if ((await ports.git.ownCommitter?.(repo.url))?.signing !== undefined) return {};

  const required = await signatures.requiredOn(
    { ports, config },
    repo,
    [base ?? [], published].flat(),
  );
  // Where the host does not say, a needless signature does less harm than a missing one.
  if (signatures.signer?.canSign(config, repo))
    return required?.length === 0 ? {} : { hostSigns: true };
  // Whoever takes a branch in place of a merge can sign its commits as they bring them in.
  const isBranch = describeRepo(config, repo).landing === "branch";
  const branch = required?.find((one) => one === published || !isBranch);
  if (branch === undefined) return {};
  const orElse = signatures.signer ? `, or ${signatures.signer.advice}` : "";
  const unsignable =
    `${repo.name} takes only signed commits on ${branch}, and Downbeat has no key. Set ` +
    `\`commits.signingKey\` and \`commits.author\`${orElse}. If you will sign ` +
    "them yourself, or are exempt from the rule, set `commits.sign` to false.";
  return { unsignable };
}

/** For `doctor`: the repositories whose goals would be refused. */
export async function checkSignatures(ports: Ports): Promise<Finding[]> {
  const org = await loadOrg(readerOf(ports));
  const check = async (repo: Repo): Promise<Finding[]> => {
    const { signatures } = codeHostOf(ports, org.config, repo.url) ?? {};
    if (signatures === undefined || signatures.signer?.canSign(org.config, repo)) return [];
    const branch = await resolveBaseBranch(ports, repo);
    const base = isRefusal(branch) ? undefined : branch;
    const goal = { base, published: publishedBranch("goal") };
    const { unsignable: detail } = await planSignatures(ports, org.config, repo, goal);
    return detail ? [{ name: `commits of ${repo.name}`, status: "failed", detail }] : [];
  };
  return (await Promise.all(activeRepos(org).map(check))).flat();
}
