import { basename } from "node:path";
import { readerOf } from "../../shared/kernel/core/ports.ts";
import { isRefusal } from "../../shared/kernel/core/refusal.ts";
import { mergePatch } from "../../shared/kernel/org/merge-patch.ts";
import { loadOrg } from "../../shared/kernel/org/org.ts";
import { chooseRepo } from "../../shared/kernel/org/repositories/describe.ts";
import { accessTo } from "../../shared/kernel/org/repositories/remote.ts";
import type { Repo } from "../../shared/ledger/rows/org.ts";
import type { Settings } from "../../shared/protocol/config.ts";
import { isRemoteUrl } from "../../shared/protocol/hosts.ts";
import { RepoSettings } from "../../shared/protocol/org.ts";
import type { GitCredential } from "../../shared/protocol/runner.ts";
import { withOrg } from "../connection.ts";
import { UsageError } from "../errors.ts";
import { workTreeOf } from "../local/git-host.ts";
import { holdsOrg } from "../local/home.ts";
import type { LocalOrg } from "../local/local-org.ts";
import { locateHome, locatorOf } from "../local/locate/find.ts";
import { Repository } from "../local/repository.ts";
import { findLogin } from "../login-file.ts";
import { asHttps } from "../repo-address.ts";
import type { OrgSession, Session } from "../session.ts";

/** The repository whose history is replayed, and what its org has set. */
export interface Source {
  name: string;
  /** A work tree on this machine, or else an address to clone. */
  place: Repository | { url: string; credential?: GitCredential };
  org:
    | { kind: "none" }
    | ({ kind: "deployed" } & Terms)
    | ({ kind: "local"; home: string } & Terms);
}

interface Terms {
  settings: Settings;
  repo: Pick<Repo, "detected" | "hosts" | "settings">;
}

/** A repository can be tried before `init`, and gets no org by that. */
export async function findSource(session: Session, name: string | undefined): Promise<Source> {
  const { cwd, env } = session;
  const isInOrg = name !== undefined || env.DOWNBEAT_HOME || (await findLogin(env));
  const home = isInOrg ? undefined : await locateHome(locatorOf(session), "use");
  if (isInOrg || (home !== undefined && holdsOrg(home)))
    return await withOrg(session, (org) => sourceIn(org, name));
  const place = await Repository.around(cwd, env);
  return { name: basename(place.root), place, org: { kind: "none" } };
}

export async function sourceIn(org: OrgSession, name: string | undefined): Promise<Source> {
  const { settings } = await org.api.getConfig({});
  return await (org.local
    ? localSource(org, org.local, name, settings)
    : deployedSource(org, name, settings));
}

async function localSource(
  { cwd, env }: Session,
  { home, ports }: LocalOrg,
  name: string | undefined,
  settings: Settings,
): Promise<Source> {
  const repo = chooseRepo(await loadOrg(readerOf(ports)), name);
  if (isRefusal(repo)) throw new UsageError(repo.detail);
  const place = await (isRemoteUrl(repo.url)
    ? accessTo(ports, repo)
    : workTreeOf(repo.url, { home, env, cwd }));
  if (isRefusal(place)) throw new UsageError(place.detail);
  return { name: repo.name, place, org: { kind: "local", home, settings, repo } };
}

/** A deployed org gives out no token, so its repository is read with the user's own access. */
async function deployedSource(
  { api, cwd, env }: OrgSession,
  name: string | undefined,
  settings: Settings,
): Promise<Source> {
  const { items } = await api.listRepos({});
  const here = await Repository.aroundIfAny(cwd, env);
  const origin = await here?.originUrl();
  const cloned = items.find(({ url }) => origin !== undefined && url === asHttps(origin));
  const [only] = items.length === 1 ? items : [];
  const view = name === undefined ? (cloned ?? only) : items.find((one) => one.name === name);
  if (view === undefined) {
    const names = items.map((one) => one.name).join(", ") || "none";
    throw new UsageError(`Give --repo one of the org's repositories. It has: ${names}.`);
  }
  const repo = {
    detected: view.detecting ? undefined : view.commands,
    settings: { ...RepoSettings.parse(view), taskTestCommand: view.commands.taskTest },
  };
  const place = here && view === cloned ? here : { url: view.url };
  // Only its owner may open this machine to commands that the org's admins have set.
  const sandbox = { backend: null, readPaths: null, shareLoopback: null };
  const terms = { settings: mergePatch(settings, { sandbox }), repo };
  return { name: view.name, place, org: { kind: "deployed", ...terms } };
}
