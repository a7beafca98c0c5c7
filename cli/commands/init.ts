import { mkdir, realpath } from "node:fs/promises";
import { basename, relative } from "node:path";
import type { Command } from "commander";
import { detectCommands } from "../../runner-image/detect.ts";
import { detectHosts } from "../../runner-image/detect-hosts.ts";
import { addressesOf, mayConnectTo } from "../../runner-image/egress/addresses.ts";
import type { Environment } from "../../runner-image/process/environment.ts";
import { isObject, mergePatch } from "../../shared/kernel/org/merge-patch.ts";
import { mergeSettings } from "../../shared/kernel/org/settings.ts";
import { isRefusal } from "../../shared/kernel/refusal.ts";
import { Config, type Settings } from "../../shared/protocol/config.ts";
import { patternFor } from "../../shared/protocol/hosts.ts";
import { readConfigFile } from "../config-file.ts";
import { type Connection, withLocalOrg, withOrg } from "../connection.ts";
import { UsageError } from "../errors.ts";
import { HOME_NAME, locateHome } from "../local/home.ts";
import { Repository } from "../local/repository.ts";
import { findLogin } from "../login-file.ts";
import { missingKey, readCastings } from "../readiness.ts";
import { renderSetUp, type SetUp } from "../render/set-up.ts";
import { asHttps, nameFromAddress } from "../repo-address.ts";
import type { Act, Session } from "../session.ts";

export function defineInit(program: Command, act: Act): void {
  program
    .command("init")
    .description("make the org, register this repository, and detect its commands")
    .option("--config <file>", "a JSON file of settings; comments are allowed")
    .option("--token <reference>", "for a deployed org: the token for this repository's origin")
    .action(act(init));
}

async function init(
  session: Session,
  options: { config?: string; token?: string },
): Promise<undefined> {
  const settings =
    options.config === undefined ? {} : await readConfigFile(session.cwd, options.config);
  const setUp = await setUpOrg(session, settings, options.token);
  session.output.result(setUp, (colors) => renderSetUp(setUp, colors));
}

/** Safe to repeat: it keeps the org and its settings, and detects the commands again. */
export async function setUpOrg(
  session: Session,
  settings: Settings,
  token?: string,
): Promise<SetUp> {
  const repository = await Repository.around(session.cwd, session.env);
  await repository.requireUsable();
  // A mistake should leave nothing behind, so this is checked before the org is made.
  const checked = mergeSettings({}, settings);
  if (isRefusal(checked)) throw new UsageError(checked.detail);

  const login = await findLogin(session.env);
  const { home, url, name } = await (login
    ? deployedPlace(repository, login.url)
    : localPlace(session, repository));
  const register = async (connection: Connection): Promise<SetUp> => {
    const { api } = connection;
    const { created, employees } = await api.foundOrg({});
    const tree = await repository.committedTree();
    const detected = await detectCommands(tree);
    const setup = checked.effective.setupCommand ?? detected.setup;
    const hosts = await detectHosts(tree, { setup }, { env: session.env, cwd: "/" });
    const repo = await api.registerRepo({ body: { name, url, detected, hosts: hosts.all, token } });
    const earlier = (await api.getConfig({})).settings;
    // What is true of this machine says nothing of a deployment.
    const defaults = login
      ? {}
      : await localDefaults(session, mergePatch(earlier, settings), hosts.own);
    await api.patchConfig({ body: settings });
    const config = Config.parse((await api.patchConfig({ body: defaults })).settings);
    const inForce = (await api.listRepos({})).items.find((one) => one.name === repo.name) ?? repo;
    const castings = await readCastings(connection);
    return {
      home,
      created,
      repo: inForce,
      employees,
      config,
      models: [...new Set(castings.map(({ model }) => model))],
      keyProblem: await missingKey(connection, castings),
    };
  };
  return await (login ? withOrg(session, register) : withLocalOrg(session, home, register));
}

interface Place {
  home: string;
  url: string;
  name: string;
}

async function localPlace(session: Session, repository: Repository): Promise<Place> {
  const home = await locateHome(session);
  await mkdir(home, { recursive: true, mode: 0o700 });
  const inside = relative(repository.root, await realpath(home));
  if (inside !== "" && !inside.startsWith("..")) await repository.exclude(`/${inside}/`);
  return {
    home,
    url: inside === HOME_NAME ? ".." : repository.root,
    name: basename(repository.root) || "repo",
  };
}

async function deployedPlace(repository: Repository, home: string): Promise<Place> {
  const origin = await repository.originUrl();
  if (origin !== undefined) return { home, url: asHttps(origin), name: nameFromAddress(origin) };
  throw new UsageError(
    `You are logged in to ${home}, which needs a remote to work on, and this repository has no origin. ` +
      "Add one, or run `downbeat logout` for a local org.",
  );
}

/** For what no person has set: the provider whose key is at hand, and the user's own registries. */
async function localDefaults({ env }: Session, set: Settings, hosts: string[]): Promise<Settings> {
  const hasHosts = isObject(set.sandbox) && "allowedHosts" in set.sandbox;
  const allowedHosts = hasHosts ? [] : (await Promise.all(hosts.map(withPrivateAddresses))).flat();
  return {
    ...(set.provider === undefined && providerFrom(env)),
    ...(allowedHosts.length > 0 && { sandbox: { allowedHosts: [...new Set(allowedHosts)] } }),
  };
}

/** A company's own registry has one, which the proxy refuses unless it is listed itself. */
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
