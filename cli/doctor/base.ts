import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { git } from "../../runner-image/git/git.ts";
import { supervisorEnvironment } from "../../runner-image/process/environment.ts";
import { removeFolder } from "../../runner-image/process/remove.ts";
import { fetchCommit, type StandaloneOptions } from "../../runner-image/sandbox/standalone.ts";
import type { Tree } from "../../shared/detection/tree.ts";
import { readerOf } from "../../shared/kernel/core/ports.ts";
import { isRefusal, type Refusal } from "../../shared/kernel/core/refusal.ts";
import { loadOrg } from "../../shared/kernel/org/org.ts";
import { chooseRepo } from "../../shared/kernel/org/repositories/describe.ts";
import { accessTo, resolveBase } from "../../shared/kernel/org/repositories/remote.ts";
import type { RepoView } from "../../shared/protocol/org.ts";
import type { LocalOrg } from "../local/local-org.ts";
import { Repository } from "../local/repository.ts";
import { temporaryFolder } from "../local/temporary.ts";
import { asHttps } from "../repo-address.ts";
import type { OrgSession, Session } from "../session.ts";

/** The commit from which a local org's next goal would start, and how to fetch it. */
export async function findBase(
  { ports }: LocalOrg,
  name: string,
): Promise<Pick<StandaloneOptions, "remote" | "commit"> | Refusal> {
  const repo = chooseRepo(await loadOrg(readerOf(ports)), name);
  if (isRefusal(repo)) return repo;
  const [access, commit] = await Promise.all([accessTo(ports, repo), resolveBase(ports, repo)]);
  if (isRefusal(access)) return access;
  if (isRefusal(commit)) return commit;
  return { commit, remote: { ...access, url: ports.git.remote(repo.url) } };
}

export async function inScratchFolder<Result>(
  { env }: Session,
  use: (directory: string) => Promise<Result>,
): Promise<Result> {
  const directory = await mkdtemp(join(temporaryFolder(env), "downbeat-"));
  return await use(directory).finally(() => removeFolder(directory));
}

/** A repository's committed files, for as long as `directory` is there. */
export async function fetchTree(
  session: OrgSession,
  { name, url }: RepoView,
  directory: string,
): Promise<Tree> {
  if (session.local === undefined) return await withUsersGit(session, url, directory);
  const base = await findBase(session.local, name);
  if (isRefusal(base)) throw new Error(base.detail);
  const place = { directory, env: supervisorEnvironment(session.env) };
  return await (await fetchCommit(place, base.remote, base.commit)).tree(base.commit);
}

/** A deployed org lends its token to nobody, so this takes the user's clone, or makes one. */
async function withUsersGit({ cwd, env }: Session, url: string, directory: string): Promise<Tree> {
  const bare = (address = ""): string => asHttps(address).replace(/(\.git)?\/*$/, "");
  const here = await Repository.aroundIfAny(cwd, env);
  if (here && bare(await here.originUrl()) === bare(url)) return await here.committedTree();
  const options = { cwd: directory, env: { ...env, GIT_TERMINAL_PROMPT: "0" } };
  await git(["clone", "--quiet", "--bare", "--depth=1", "--", url, "."], options).catch((cause) => {
    throw new Error("Run this in a clone of the repository, since your git cannot fetch it", {
      cause,
    });
  });
  return await new Repository(directory, env).committedTree();
}
