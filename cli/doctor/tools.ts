import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { supervisorEnvironment } from "../../runner-image/process/environment.ts";
import { removeFolder } from "../../runner-image/process/remove.ts";
import { openStandalone } from "../../runner-image/sandbox/standalone.ts";
import { checkTools } from "../../runner-image/toolchains/check.ts";
import { readerOf } from "../../shared/kernel/core/ports.ts";
import { isRefusal } from "../../shared/kernel/core/refusal.ts";
import { loadOrg, type Org } from "../../shared/kernel/org/org.ts";
import { activeRepos, describeRepo } from "../../shared/kernel/org/repositories/describe.ts";
import { accessTo, resolveBase } from "../../shared/kernel/org/repositories/remote.ts";
import { resolveEnvironment } from "../../shared/kernel/trust/environment.ts";
import type { Repo } from "../../shared/ledger/rows/org.ts";
import { isRemoteUrl } from "../../shared/protocol/hosts.ts";
import { type Finding, finding } from "../../shared/protocol/task.ts";
import { describeError } from "../../shared/protocol/text.ts";
import type { LocalOrg } from "../local/local-org.ts";
import { temporaryFolder } from "../local/temporary.ts";
import type { OrgSession } from "../session.ts";

const QUIET = { write: () => undefined, note: () => undefined };

/** Runs each repository's tools in its sandbox. This records no goal, and pushes nothing. */
export async function checkLocalTools(
  session: OrgSession,
  local: LocalOrg,
  only?: string,
): Promise<Finding[]> {
  const org = await loadOrg(readerOf(local.ports));
  const findings: Finding[] = [];
  for (const repo of activeRepos(org).filter(({ name }) => name === (only ?? name))) {
    const name = `tools of ${repo.name}`;
    const failure = (error: unknown): Finding[] => [finding(name, "failed", describeError(error))];
    findings.push(...(await checkRepo(session, local, { org, repo, name }).catch(failure)));
  }
  return findings;
}

async function checkRepo(
  session: OrgSession,
  local: LocalOrg,
  { org, repo, name }: { org: Org; repo: Repo; name: string },
): Promise<Finding[]> {
  const { ports, programs } = local;
  const view = describeRepo(org.config, repo);
  const choice = await local.chooseSandbox(view.image);
  const [access, commit] = await Promise.all([accessTo(ports, repo), resolveBase(ports, repo)]);
  // Other checks report a repository that cannot be read, and the org's own sandbox.
  if (isRefusal(access) || isRefusal(commit)) return [];
  if (choice.refusal !== undefined)
    return view.image ? [finding(name, "failed", choice.refusal)] : [];
  const variables = await resolveEnvironment(ports.secrets, { ...view, trust: "standard" });
  if ("missing" in variables) return [finding(name, "failed", variables.missing)];

  const { allowedHosts } = org.config.sandbox;
  const assignment = {
    ...variables,
    trust: "standard" as const,
    allowedHosts,
    commands: view.commands,
    suite: [],
  };
  const remote = { ...access, url: ports.git.remote(repo.url) };
  const signal = session.interruption();
  const directory = await mkdtemp(join(temporaryFolder(session.env), "downbeat-"));
  const repositories = isRemoteUrl(remote.url) ? [] : [remote.url];
  const place = {
    choice,
    directory,
    programs,
    repositories,
    env: supervisorEnvironment(session.env),
  };
  session.output.progress(`Trying the tools of ${repo.name}. One that is missing is downloaded.`);
  try {
    const opened = await openStandalone({ place, remote, commit, assignment, log: QUIET, signal });
    return await checkTools({ ...opened, assignment }, commit, name).finally(opened.close);
  } finally {
    await removeFolder(directory);
  }
}
