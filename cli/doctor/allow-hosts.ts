import { detectHosts } from "../../runner-image/registries/detect-hosts.ts";
import { expectCommands } from "../../runner-image/toolchains/check.ts";
import { Config } from "../../shared/protocol/config.ts";
import type { RepoView } from "../../shared/protocol/org.ts";
import { type Finding, finding } from "../../shared/protocol/task.ts";
import { describeError } from "../../shared/protocol/text.ts";
import { hostSettings, notesOnHosts } from "../allowed-hosts.ts";
import type { OrgSession } from "../session.ts";
import { fetchTree, inScratchFolder } from "./base.ts";

/** Adds to `sandbox.allowedHosts` all that each repository seems to need, and says what that was. */
export async function allowHosts(session: OrgSession, repos: RepoView[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const repo of repos) {
    const name = `hosts of ${repo.name}`;
    session.output.progress(`Asking the package managers of ${repo.name} for their hosts.`);
    try {
      const { added, notes } = await allowFor(session, repo);
      const detail = added.length > 0 ? `allowed ${added.join(", ")}` : "it needs no more";
      findings.push(finding(name, "ok", detail));
      findings.push(...notes.map((note) => finding(name, "warning", note)));
    } catch (error) {
      findings.push(finding(name, "failed", describeError(error)));
    }
  }
  return findings;
}

async function allowFor(
  session: OrgSession,
  repo: RepoView,
): Promise<{ added: string[]; notes: string[] }> {
  const { api, env, local } = session;
  const asking = { env, builtIn: local === undefined, isAllowed: true };
  const found = await inScratchFolder(session, async (directory) => {
    const tree = await fetchTree(session, repo, directory);
    const commands = repo.detecting ? await expectCommands(tree, repo.commands) : repo.commands;
    return await detectHosts(tree, commands, asking);
  });
  // The org has offered these under the name of this step.
  const proposal = { ...found, all: [...new Set([...found.all, ...(repo.proposedHosts ?? [])])] };
  const { settings } = await api.getConfig({});
  const patch = await hostSettings(proposal, settings, asking);
  await api.patchConfig({ body: patch });
  const before = Config.parse(settings).sandbox.allowedHosts;
  const added = Config.parse(patch).sandbox.allowedHosts.filter((host) => !before.includes(host));
  return { added, notes: notesOnHosts(proposal) };
}
