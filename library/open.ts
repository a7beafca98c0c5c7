import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { UsageError } from "../cli/errors.ts";
import type { BeatRunner } from "../cli/local/beat-runner.ts";
import { HOME_NAME, ledgerPath } from "../cli/local/home.ts";
import { LocalOrg } from "../cli/local/local-org.ts";
import { Repository } from "../cli/local/repository.ts";
import { checkSettings, localPlace, registerRepository } from "../cli/set-up.ts";
import type { Environment } from "../runner-image/process/environment.ts";
import { enlistLanders, type Landers } from "../shared/kernel/landing/deliveries.ts";
import type { Client } from "../shared/protocol/client.ts";
import type { Settings } from "../shared/protocol/config.ts";
import type { Driver } from "./driver.ts";
import { LocalDriver } from "./local-driver.ts";

export interface OpenOptions {
  /** The org's folder, which is made if need be. By default `.downbeat`. */
  home?: string;
  /** A git repository to register. For a new org, by default the one that `home` is in. */
  repo?: string;
  /** Merged into the org's settings. */
  config?: Settings;
  /** Where `ref:env/NAME` and programs are looked up. By default `process.env`. */
  env?: Environment;
  /** Stands in for the engine, in the beats that this process starts. */
  runner?: BeatRunner;
  /** By outcome kind. They replace those that the org was last opened with. */
  landers?: Landers;
  /** Refuse to work without a sandbox. */
  unattended?: boolean;
  /** By default, `process.emitWarning`. */
  onWarning?(text: string): void;
}

export async function openLocal(options: OpenOptions): Promise<{ api: Client; driver: Driver }> {
  const { env = process.env, config: settings = {}, runner, landers, unattended } = options;
  const home = resolve(options.home ?? HOME_NAME);
  checkSettings(settings);
  const repository = await findRepository(home, options.repo, env);
  await repository?.requireUsable();
  await mkdir(home, { recursive: true, mode: 0o700 });

  const programs = fileURLToPath(new URL("../runner-image", import.meta.url));
  const warn = options.onWarning ?? ((text: string): void => process.emitWarning(text));
  const local = new LocalOrg({ home, env, programs, runner, warn });
  local.sandboxes.wishes = { unattended };
  const { api } = local;
  try {
    await api.foundOrg({});
    if (repository !== undefined) {
      const place = await localPlace(home, repository);
      await registerRepository({ api, local }, { ...place, repository, settings, env });
    } else if (options.config !== undefined) {
      await api.patchConfig({ body: settings });
    }
    if (landers !== undefined) await enlistLanders(local.ports, landers);
  } catch (error) {
    await local.close();
    throw error;
  }
  return { api, driver: new LocalDriver(local, landers ?? {}) };
}

async function findRepository(
  home: string,
  repo: string | undefined,
  env: Environment,
): Promise<Repository | undefined> {
  if (repo !== undefined && !existsSync(repo)) throw new UsageError(`There is no folder ${repo}.`);
  if (repo !== undefined) return await Repository.around(resolve(repo), env);
  if (existsSync(ledgerPath(home))) return undefined;
  // An org with no repository can still hire, and be given one later.
  return await Repository.around(dirname(home), env).catch(() => undefined);
}
