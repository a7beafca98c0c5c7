import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { UsageError } from "../errors.ts";
import type { Session } from "../session.ts";
import { Repository } from "./repository.ts";

export const HOME_NAME = ".downbeat";

export function ledgerPath(home: string): string {
  return join(home, "ledger.db");
}

export function blobsPath(home: string): string {
  return join(home, "blobs");
}

export function secretsPath(home: string): string {
  return join(home, "secrets");
}

/** Where the local org is, or would be. */
export async function locateHome({ cwd, env }: Session): Promise<string> {
  if (env.DOWNBEAT_HOME) return resolve(cwd, env.DOWNBEAT_HOME);
  return join((await Repository.around(cwd, env)).root, HOME_NAME);
}

export async function findHome(session: Session): Promise<string> {
  const home = await locateHome(session);
  if (existsSync(ledgerPath(home))) return home;
  throw new UsageError(
    `There is no Downbeat org in ${home}. Run \`downbeat init\` first, or \`downbeat login\` for a deployed one.`,
  );
}
