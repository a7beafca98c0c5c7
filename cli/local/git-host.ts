import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../runner-image/process/environment.ts";
import { httpsGitHost } from "../../shared/git/https-host.ts";
import type { GitHost } from "../../shared/kernel/core/ports.ts";
import { refuse } from "../../shared/kernel/core/refusal.ts";
import { isRemoteUrl } from "../../shared/protocol/hosts.ts";
import { describeError } from "../../shared/protocol/text.ts";
import { isSameFolder, readOwnRepository, resolveStoredPath } from "./locate/links.ts";
import { readOwnCommitter } from "./own-committer.ts";
import { readOwnGitFiles } from "./own-git-files.ts";
import { listRefs } from "./ref-listing.ts";
import { Repository } from "./repository.ts";
import { hasChangesOf } from "./squashes.ts";

/**
 * Repositories on this machine, and remote ones. Each work tree has a HEAD of its own, so `cwd` is
 * where the person is whose revisions are read.
 */
export function localGitHost(home: string, env: Environment, cwd?: string): GitHost {
  const remote = (url: string): string => (isRemoteUrl(url) ? url : resolveStoredPath(home, url));
  const open = (url: string): Promise<Repository> => workTreeOf(url, { home, env, cwd });
  const registered = (url: string): Repository => new Repository(remote(url), env);
  return {
    remote,
    async resolve(repo, revision = "HEAD") {
      if (isRemoteUrl(repo.url)) return await httpsGitHost.resolve(repo, revision);
      const repository = await open(repo.url);
      return existsSync(repository.root) ? await repository.resolve(revision) : undefined;
    },
    async branch(repo, revision = "HEAD") {
      if (isRemoteUrl(repo.url)) return await httpsGitHost.branch(repo, revision);
      const repository = await open(repo.url);
      return await (revision === "HEAD" ? repository.homeBranch() : repository.branch(revision));
    },
    async isUnbranched({ url }, commit) {
      if (isRemoteUrl(url)) return false;
      const refs = await (await open(url)).refs(
        `--contains=${commit}`,
        "refs/heads",
        "refs/remotes",
      );
      return refs.size === 0;
    },
    async listRefs(repo) {
      if (isRemoteUrl(repo.url)) return await httpsGitHost.listRefs(repo);
      const repository = registered(repo.url);
      if (!existsSync(repository.root)) return refuse("invalid", `${repository.root} is gone.`);
      return await listRefs(repository);
    },
    contains: (repo, tip, commit) =>
      isRemoteUrl(repo.url)
        ? httpsGitHost.contains(repo, tip, commit)
        : registered(repo.url).contains(tip, commit),
    hasChangesOf: async ({ url }, tip, commit) =>
      !isRemoteUrl(url) && (await hasChangesOf(registered(url), tip, commit)),
    async deleteRefs(repo, refs) {
      if (isRemoteUrl(repo.url)) return await httpsGitHost.deleteRefs(repo, refs);
      const refusals = new Map<string, string>();
      for (const [ref, commit] of refs) {
        await registered(repo.url)
          .removeRef(ref, commit)
          .catch((error: unknown) => refusals.set(ref, describeError(error)));
      }
      return refusals;
    },
    async ownGitFiles(url) {
      if (isRemoteUrl(url)) return await readOwnGitFiles(undefined, env);
      // A beat whose repository is gone faults with git's own words, before any agent runs.
      return await readOwnGitFiles(existsSync(remote(url)) ? remote(url) : undefined, env);
    },
    ownCommitter(url) {
      const root = remote(url);
      return readOwnCommitter(!isRemoteUrl(url) && existsSync(root) ? { root } : { url }, env);
    },
  };
}

/** The work tree that `cwd` is in, if that is the org's own repository. Else the registered one. */
export async function workTreeOf(
  url: string,
  { home, env, cwd }: { home: string; env: Environment; cwd?: string },
): Promise<Repository> {
  const registered = new Repository(resolveStoredPath(home, url), env);
  const own = readOwnRepository(home);
  if (cwd === undefined || own?.root !== registered.root) return registered;
  if (!existsSync(join(own.gitDir, "worktrees"))) return registered;
  const here = await Repository.aroundIfAny(cwd, env);
  return here && isSameFolder(await here.commonDir(), own.gitDir) ? here : registered;
}
