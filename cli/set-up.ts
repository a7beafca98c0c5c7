import { mkdir, realpath } from "node:fs/promises";
import { basename, relative } from "node:path";
import type { Environment } from "../runner-image/process/environment.ts";
import { detectHosts } from "../runner-image/registries/detect-hosts.ts";
import { detectProjects } from "../shared/detection/commands.ts";
import { inTurn } from "../shared/detection/shell.ts";
import { isRefusal } from "../shared/kernel/core/refusal.ts";
import { mergePatch } from "../shared/kernel/org/merge-patch.ts";
import { mergeSettings } from "../shared/kernel/org/settings.ts";
import type { Config, Settings } from "../shared/protocol/config.ts";
import type { RepoView } from "../shared/protocol/org.ts";
import { hostSettings, notesOnHosts } from "./allowed-hosts.ts";
import { UsageError } from "./errors.ts";
import { HOME_NAME } from "./local/home.ts";
import { isSameFolder, readOwnRepository, resolveStoredPath } from "./local/locate/links.ts";
import type { Repository } from "./local/repository.ts";
import type { Connection } from "./session.ts";

export interface OrgLocation {
  home: string;
  url: string;
  name: string;
}

export interface Registration extends Omit<OrgLocation, "home"> {
  repository: Repository;
  settings: Settings;
  env: Environment;
  /** A reference to the token for its remote. */
  token?: string;
  /** Allow every host that its setup seems to need. */
  allowHosts?: boolean;
}

/** How the ledger names the org's own repository, wherever that moves. */
const OWN_REPOSITORY = "..";

/** A folder of the user's choosing is made, and kept out of the repository's commits. */
export async function localLocation(home: string, repository: Repository): Promise<OrgLocation> {
  await mkdir(home, { recursive: true, mode: 0o700 });
  const inside = relative(repository.root, await realpath(home));
  if (inside !== "" && !inside.startsWith("..")) await repository.exclude(`/${inside}/`);
  const own = readOwnRepository(home);
  const isOwn = own ? isSameFolder(own.gitDir, await repository.commonDir()) : inside === HOME_NAME;
  const root = isOwn ? resolveStoredPath(home, OWN_REPOSITORY) : repository.root;
  return { home, url: isOwn ? OWN_REPOSITORY : root, name: basename(root) || "repo" };
}

/** A mistake should leave nothing behind, so the settings are checked before the org is made. */
export function checkSettings(settings: Settings): Config {
  const checked = mergeSettings({}, settings);
  if (isRefusal(checked)) throw new UsageError(checked.detail);
  return checked.effective;
}

/** Safe to repeat: the org's settings are kept, and the commands are detected again. */
export async function registerRepository(
  { api, local }: Connection,
  { repository, name, url, token, settings, env, allowHosts }: Registration,
): Promise<{ repo: RepoView; notes: string[] }> {
  const tree = await repository.committedTree();
  const { commands: detected, notes } = await detectProjects(tree);
  const { items } = await api.listRepos({});
  const known =
    items.find((one) => one.url === url) ?? items.find((one) => one.url === repository.root);
  const set = mergePatch((await api.getConfig({})).settings, settings);
  // What is in force may be the repository's own setting.
  const setup = inTurn(known?.commands.setup, checkSettings(set).setupCommand ?? detected.setup);
  // What is true of this machine says nothing of a deployment.
  const asking = { env, builtIn: local === undefined, isAllowed: allowHosts };
  const hosts = await detectHosts(tree, { setup }, asking);
  const body = { name, url: known?.url ?? url, detected, hosts: hosts.all, token };
  const registered = await api.registerRepo({ body });
  await api.patchConfig({ body: settings });
  const provider = local && set.provider === undefined ? providerFrom(env) : {};
  await api.patchConfig({ body: { ...provider, ...(await hostSettings(hosts, set, asking)) } });
  const repo =
    (await api.listRepos({})).items.find((one) => one.name === registered.name) ?? registered;
  const isDetected = repo.commands.test === detected.test;
  return { repo, notes: [...(isDetected ? notes : []), ...notesOnHosts(hosts)] };
}

function providerFrom(env: Environment): Settings {
  if (env.ANTHROPIC_API_KEY) {
    return { provider: { api: "anthropic", key: "ref:env/ANTHROPIC_API_KEY" } };
  }
  if (!env.OPENAI_API_KEY) return {};
  const baseUrl = env.OPENAI_BASE_URL || undefined;
  return { provider: { api: "openai", baseUrl, key: "ref:env/OPENAI_API_KEY" } };
}
