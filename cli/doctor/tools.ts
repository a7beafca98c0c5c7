import { checkServers } from "../../runner-image/mcp/check.ts";
import { supervisorEnvironment } from "../../runner-image/process/environment.ts";
import { checkHosts } from "../../runner-image/registries/check.ts";
import { openStandalone } from "../../runner-image/sandbox/standalone.ts";
import { checkTools, expectCommands } from "../../runner-image/toolchains/check.ts";
import { readerOf } from "../../shared/kernel/core/ports.ts";
import { isRefusal } from "../../shared/kernel/core/refusal.ts";
import { agentConfigsInUse } from "../../shared/kernel/org/agent-config.ts";
import { loadOrg } from "../../shared/kernel/org/org.ts";
import { resolveEnvironment } from "../../shared/kernel/trust/environment.ts";
import { grantServers, serversOf } from "../../shared/kernel/trust/mcp-servers.ts";
import { isRemoteUrl } from "../../shared/protocol/hosts.ts";
import type { RepoView } from "../../shared/protocol/org.ts";
import { type Finding, finding } from "../../shared/protocol/task.ts";
import type { LocalOrg } from "../local/local-org.ts";
import type { Session } from "../session.ts";
import { findBase, inScratchFolder } from "./base.ts";

const QUIET = { write: () => undefined, note: () => undefined };

/** Runs a repository's tools in its sandbox. This records no goal, and pushes nothing. */
export async function checkLocalTools(
  session: Session,
  local: LocalOrg,
  repo: RepoView,
): Promise<Finding[]> {
  const { ports, programs } = local;
  const name = `tools of ${repo.name}`;
  const [choice, base] = await Promise.all([
    local.chooseSandbox(repo.image),
    findBase(local, repo.name),
  ]);
  // Other checks report a repository that cannot be read, and the org's own sandbox.
  if (isRefusal(base)) return [];
  if (choice.refusal !== undefined)
    return repo.image ? [finding(name, "failed", choice.refusal)] : [];
  const trust = "standard" as const;
  const variables = await resolveEnvironment(ports.secrets, { ...repo, trust });
  if ("missing" in variables) return [finding(name, "failed", variables.missing)];

  const org = await loadOrg(readerOf(ports));
  const servers = await grantServers(ports.secrets, serversOf(repo, agentConfigsInUse(org)));
  const { mcpServers = [], secrets: theirs = [] } = "missing" in servers ? {} : servers;
  const unset = "missing" in servers ? [finding("MCP servers", "failed", servers.missing)] : [];
  const { allowedHosts } = org.config.sandbox;
  const secrets = [...variables.secrets, ...theirs];
  const assignment = { ...variables, mcpServers, secrets, trust, allowedHosts };
  const { remote, commit } = base;
  const env = supervisorEnvironment(session.env);
  const repositories = isRemoteUrl(remote.url) ? [] : [remote.url];
  const signal = session.interruption();
  session.output.progress(`Trying the tools of ${repo.name}. One that is missing is downloaded.`);
  return await inScratchFolder(session, async (directory) => {
    const place = { choice, directory, programs, repositories, env };
    const opened = await openStandalone({ place, remote, commit, assignment, log: QUIET, signal });
    try {
      const tree = await opened.mirror.tree(commit);
      const commands = repo.detecting ? await expectCommands(tree, repo.commands) : repo.commands;
      const context = { ...opened, assignment: { ...assignment, commands, suite: [] } };
      // The org itself warns of the hosts that it knows of.
      const hosts =
        choice.backend === "none" || repo.proposedHosts
          ? []
          : await checkHosts(tree, commands, { env, allowedHosts }, `hosts of ${repo.name}`);
      const tools = await checkTools(context, commit, name);
      return [...hosts, ...tools, ...unset, ...(await checkServers(opened, mcpServers))];
    } finally {
      await opened.close();
    }
  });
}
