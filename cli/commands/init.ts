import type { Command } from "commander";
import { Config, type Settings } from "../../shared/protocol/config.ts";
import { readConfigFile } from "../config-file.ts";
import { withLocalOrg, withOrg } from "../connection.ts";
import { UsageError } from "../errors.ts";
import { locateHome, locatorOf } from "../local/locate/find.ts";
import { Repository } from "../local/repository.ts";
import { findLogin } from "../login-file.ts";
import { missingKey, readAgentConfigs } from "../readiness.ts";
import { renderSetUp, type SetUp } from "../render/set-up.ts";
import { asHttps, nameFromAddress } from "../repo-address.ts";
import type { Actions, Connection, Session } from "../session.ts";
import {
  checkSettings,
  committedSettings,
  localLocation,
  type OrgLocation,
  type Registration,
  registerRepository,
} from "../set-up.ts";

export function defineInit(program: Command, { act }: Actions): void {
  program
    .command("init")
    .description("make the org, register this repository, and detect its commands")
    .option("--config <file>", "a JSON file of settings; comments are allowed")
    .option("--token <reference>", "for a deployed org: the token for this repository's origin")
    .option("--allow-hosts", "let sandboxes reach every host that its setup seems to need")
    .action(act(init));
}

type Flags = Pick<Registration, "token" | "allowHosts">;

async function init(
  session: Session,
  { config, token, allowHosts }: Flags & { config?: string },
): Promise<undefined> {
  const settings = config === undefined ? {} : await readConfigFile(session.cwd, config);
  const setUp = await setUpOrg(session, settings, { token, allowHosts });
  session.output.result(setUp, (colors) => renderSetUp(setUp, colors));
}

/** Safe to repeat: the org and its settings are kept, and the commands are detected again. */
export async function setUpOrg(
  session: Session,
  settings: Settings,
  flags: Flags = {},
): Promise<SetUp> {
  const repository = await Repository.around(session.cwd, session.env);
  await repository.requireUsable();
  checkSettings(settings);
  await committedSettings(await repository.committedTree());

  const login = await findLogin(session.env);
  const place = await (login
    ? deployedLocation(repository, login.url)
    : localLocation(await locateHome(locatorOf(session), "init"), repository));
  const { home } = place;
  const register = async (connection: Connection): Promise<SetUp> => {
    const { api } = connection;
    const { created, employees } = await api.foundOrg({});
    const { env } = session;
    const { repo, notes } = await registerRepository(connection, {
      ...place,
      repository,
      ...flags,
      settings,
      env,
    });
    const config = Config.parse((await api.getConfig({})).settings);
    const agentConfigs = await readAgentConfigs(connection);
    const chosen = await connection.local?.chooseSandbox();
    return {
      home,
      created,
      repo,
      notes,
      employees,
      config,
      models: [...new Set(agentConfigs.map(({ model }) => model))],
      keyProblem: await missingKey(connection, agentConfigs),
      sandbox: chosen && { backend: chosen.backend, problem: chosen.refusal },
    };
  };
  return await (login ? withOrg(session, register) : withLocalOrg(session, home, register));
}

async function deployedLocation(repository: Repository, home: string): Promise<OrgLocation> {
  const origin = await repository.originUrl();
  if (origin !== undefined) return { home, url: asHttps(origin), name: nameFromAddress(origin) };
  throw new UsageError(
    `You are logged in to ${home}, which needs a remote to work on, and this repository has no origin. ` +
      "Add one, or run `downbeat logout` for a local org.",
  );
}
