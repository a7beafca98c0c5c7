import { mkdir, realpath } from "node:fs/promises";
import { basename, relative } from "node:path";
import { detectHosts } from "../runner-image/detect-hosts.ts";
import { addressesOf, mayConnectTo } from "../runner-image/egress/addresses.ts";
import type { Environment } from "../runner-image/process/environment.ts";
import { detectProjects } from "../shared/detection/commands.ts";
import { isRefusal } from "../shared/kernel/core/refusal.ts";
import { isObject, mergePatch } from "../shared/kernel/org/merge-patch.ts";
import { mergeSettings } from "../shared/kernel/org/settings.ts";
import type { Config, Settings } from "../shared/protocol/config.ts";
import { patternFor } from "../shared/protocol/hosts.ts";
import type { RepoView } from "../shared/protocol/org.ts";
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
  { repository, name, url, token, settings, env }: Registration,
): Promise<{ repo: RepoView; notes: string[] }> {
  const tree = await repository.committedTree();
  const { commands: detected, notes } = await detectProjects(tree);
  const setup = checkSettings(settings).setupCommand ?? detected.setup;
  const hosts = await detectHosts(tree, { setup }, { env, cwd: "/" });
  const { items } = await api.listRepos({});
  const known =
    items.find((one) => one.url === url) ?? items.find((one) => one.url === repository.root);
  const body = { name, url: known?.url ?? url, detected, hosts: hosts.all, token };
  const repo = await api.registerRepo({ body });
  const earlier = (await api.getConfig({})).settings;
  // What is true of this machine says nothing of a deployment.
  const defaults = local ? await localDefaults(env, mergePatch(earlier, settings), hosts.own) : {};
  await api.patchConfig({ body: settings });
  await api.patchConfig({ body: defaults });
  const now = (await api.listRepos({})).items.find((one) => one.name === repo.name) ?? repo;
  return { repo: now, notes: now.commands.test === detected.test ? notes : [] };
}

/** Defaults for what is unset: the provider whose key is at hand, and the user's own registries. */
async function localDefaults(env: Environment, set: Settings, hosts: string[]): Promise<Settings> {
  const hasHosts = isObject(set.sandbox) && "allowedHosts" in set.sandbox;
  const allowedHosts = hasHosts ? [] : (await Promise.all(hosts.map(withPrivateAddresses))).flat();
  return {
    ...(set.provider === undefined && providerFrom(env)),
    ...(allowedHosts.length > 0 && { sandbox: { allowedHosts: [...new Set(allowedHosts)] } }),
  };
}

/** Adds a host's private addresses, as a company's registry has: the proxy needs them listed. */
async function withPrivateAddresses(host: string): Promise<string[]> {
  const [name = "", port = "443"] = host.split(":");
  const addresses = await addressesOf(name).catch(() => []);
  const closed = addresses.filter((address) => !mayConnectTo(address, Number(port), []));
  return [host, ...closed.map((address) => patternFor(address, Number(port)))];
}

function providerFrom(env: Environment): Settings {
  if (env.ANTHROPIC_API_KEY) {
    return { provider: { api: "anthropic", key: "ref:env/ANTHROPIC_API_KEY" } };
  }
  if (!env.OPENAI_API_KEY) return {};
  const baseUrl = env.OPENAI_BASE_URL || undefined;
  return { provider: { api: "openai", baseUrl, key: "ref:env/OPENAI_API_KEY" } };
}
