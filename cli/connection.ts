import { fileURLToPath } from "node:url";
import { fetchOwnServer } from "../shared/http/proxy.ts";
import { type Client, createClient } from "../shared/protocol/client.ts";
import { fetchWithTimeout, type RequestLimits } from "./fetch-with-timeout.ts";
import type { LocalOrg, LocalOrgOptions } from "./local/local-org.ts";
import { findHome } from "./local/locate/find.ts";
import { findLogin } from "./login-file.ts";
import type { Colors } from "./output.ts";
import type { OrgSession, Session } from "./session.ts";

/** Commands use the same API whether the org is in this process or deployed. */
export async function withOrg<Result>(
  session: Session,
  use: (org: OrgSession) => Promise<Result>,
  limits?: RequestLimits,
): Promise<Result> {
  const login = await findLogin(session.env);
  if (login === undefined) return await withLocalOrg(session, await findHome(session), use);
  const api = createClient({ ...login, fetch: limits ? fetchWithTimeout(limits) : fetchOwnServer });
  return await use({ ...session, api, url: login.url });
}

/** Puts one question to the org, and prints the answer. */
export async function answer<Value>(
  session: Session,
  ask: (api: Client) => Promise<Value>,
  render: (value: Value, colors: Colors) => string,
): Promise<undefined> {
  const value = await withOrg(session, ({ api }) => ask(api));
  session.output.result(value, (colors) => render(value, colors));
}

export async function withLocalOrg<Result>(
  session: Session,
  home: string,
  use: (org: OrgSession & { local: LocalOrg }) => Promise<Result>,
  options: Pick<LocalOrgOptions, "runner" | "secrets" | "standsFor"> = {},
): Promise<Result> {
  const { cwd, env, output } = session;
  const { LocalOrg } = await import("./local/local-org.ts");
  const { unhideBranches } = await import("./local/shadows.ts");
  const local = new LocalOrg({
    ...options,
    home,
    env,
    cwd,
    programs: fileURLToPath(new URL("../runner-image", import.meta.url)),
    warn: (text) => output.notice(text),
  });
  try {
    await unhideBranches(local, env);
    return await use({ ...session, api: local.api, local });
  } finally {
    await local.close();
  }
}
