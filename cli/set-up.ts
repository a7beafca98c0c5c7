import { mkdir, realpath } from "node:fs/promises";
import { basename, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Environment } from "../runner-image/process/environment.ts";
import { detectHosts } from "../runner-image/registries/detect-hosts.ts";
import { detectProjects } from "../shared/detection/commands.ts";
import { readCommitted } from "../shared/detection/committed.ts";
import { hookManagers } from "../shared/detection/hooks.ts";
import { inTurn } from "../shared/detection/shell.ts";
import type { Tree } from "../shared/detection/tree.ts";
import { isRefusal } from "../shared/kernel/core/refusal.ts";
import { mergePatch } from "../shared/kernel/org/merge-patch.ts";
import { mergeSettings } from "../shared/kernel/org/settings.ts";
import type { Config, Settings } from "../shared/protocol/config.ts";
import { FileProblem } from "../shared/protocol/front-matter.ts";
import type { RepoView } from "../shared/protocol/org.ts";
import { PROVIDERS, ProviderName } from "../shared/protocol/providers.ts";
import { type CommittedSettings, offerOfHooks } from "../shared/protocol/suite.ts";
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
  const committed = await committedSettings(tree);
  const { items } = await api.listRepos({});
  const known =
    items.find((one) => one.url === url) ?? items.find((one) => one.url === repository.root);
  const set = mergePatch((await api.getConfig({})).settings, settings);
  // What is in force may be the repository's own setting.
  const given = checkSettings(set);
  const either = (name: "setup" | "test"): string =>
    inTurn(
      known?.commands[name],
      given[`${name}Command`] ?? committed?.[`${name}Command`] ?? detected[name],
    );
  const hooks = known?.commands.hooks || (given.commitHooks ?? committed?.commitHooks) || undefined;
  const commands = { ...detected, setup: either("setup"), test: either("test"), hooks };
  // What is true of this machine says nothing of a deployment.
  const asking = { env, builtIn: local === undefined, isAllowed: allowHosts };
  const hosts = await detectHosts(tree, commands, asking);
  const managers = await hookManagers(tree);
  const body = {
    name,
    url: known?.url ?? url,
    detected,
    committed: committed ?? null,
    hookManagers: managers,
    hosts: hosts.all,
    token,
  };
  const registered = await api.registerRepo({ body });
  await api.patchConfig({ body: settings });
  const provider = local && set.provider === undefined ? providerFrom(env) : {};
  await api.patchConfig({ body: { ...provider, ...(await hostSettings(hosts, set, asking)) } });
  const repo =
    (await api.listRepos({})).items.find((one) => one.name === registered.name) ?? registered;
  return {
    repo,
    notes: [
      ...(repo.commands.test === detected.test ? notes : []),
      ...notesOnFile(repo, committed),
      ...(managers.length > 0 && !repo.commands.hooks ? [offerOfHooks(repo.name, managers)] : []),
      ...notesOnHosts(hosts),
    ],
  };
}

export function committedSettings(tree: Tree): Promise<CommittedSettings | undefined> {
  return readCommitted(tree).catch((error: unknown) => {
    throw error instanceof FileProblem ? new UsageError(error.message) : error;
  });
}

function notesOnFile({ commands }: RepoView, committed: CommittedSettings = {}): string[] {
  const inForce = {
    setupCommand: commands.setup ?? "",
    testCommand: commands.test ?? "",
    checkCommands: commands.checks ?? [],
  };
  return Object.entries(inForce).flatMap(([key, value]) => {
    const own = committed[key as keyof typeof inForce];
    const isOverridden = own !== undefined && !isDeepStrictEqual(own, value);
    return isOverridden
      ? `The committed \`${key}\` is not used, since the org has a setting of its own.`
      : [];
  });
}

/** The first provider whose key is set. Azure has no address of its own, and needs that set too. */
function providerFrom(env: Environment): Settings {
  const providers = ProviderName.options.flatMap((api) => {
    const { keyVariable = "", addressVariable = "", baseUrl: usual } = PROVIDERS[api];
    const baseUrl = env[addressVariable] || undefined;
    const isSet = env[keyVariable] && (baseUrl ?? usual);
    return isSet ? { provider: { api, baseUrl, key: `ref:env/${keyVariable}` } } : [];
  });
  return providers[0] ?? {};
}
