import { rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../runner-image/process/environment.ts";
import { UsageError } from "./errors.ts";
import { readIfThere, writePrivateFile } from "./local/files.ts";

/** This has no schema, since `statusline` must find out that there is none without loading zod. */
export interface Login {
  url: string;
  token: string;
  /** The token came from single sign-on, and ends with `logout`. */
  signedIn?: true;
}

function loginPath(env: Environment): string {
  const config = env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config");
  return join(config, "downbeat", "login.json");
}

/** The org that runs elsewhere, if that is the one meant. Variables come before a saved login. */
export async function findLogin(env: Environment): Promise<Login | undefined> {
  if (env.DOWNBEAT_URL) {
    if (env.DOWNBEAT_TOKEN) return checkLogin(env.DOWNBEAT_URL, env.DOWNBEAT_TOKEN);
    throw new UsageError(
      "DOWNBEAT_URL is set, so DOWNBEAT_TOKEN must be too. See `downbeat token create`.",
    );
  }
  return env.DOWNBEAT_HOME ? undefined : await savedLogin(env);
}

export async function savedLogin(env: Environment): Promise<Login | undefined> {
  const text = await readIfThere(loginPath(env));
  if (text === undefined) return undefined;
  try {
    const { url, token, signedIn } = JSON.parse(text);
    return { ...checkLogin(url, token), ...(signedIn === true && { signedIn }) };
  } catch {
    throw new UsageError(`${loginPath(env)} is damaged. Run \`downbeat login\` again.`);
  }
}

export function checkAddress(url: string): string {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new UsageError(`"${url}" is not an org's address, which starts with https://.`);
  }
  return url.replace(/\/+$/, "");
}

export function checkLogin(url: string, token: string): Login {
  const address = checkAddress(url);
  if (!/^[\x21-\x7e]+$/.test(token.trim()))
    throw new UsageError("That is no token: it is empty, or has spaces.");
  return { url: address, token: token.trim() };
}

export function saveLogin(env: Environment, login: Login): Promise<void> {
  return writePrivateFile(loginPath(env), JSON.stringify(login));
}

export function forgetLogin(env: Environment): Promise<void> {
  return rm(loginPath(env), { force: true });
}
