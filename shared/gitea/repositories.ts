import * as z from "zod";
import { isNamed } from "../connector/names.ts";
import { secretFor } from "../connector/secret.ts";
import { unless } from "../connector/trouble.ts";
import { type ServiceCall, ServiceError } from "../kernel/core/connector.ts";
import { transact } from "../kernel/core/transact.ts";
import { announce } from "../kernel/org/announce.ts";
import { type Repo, Repos } from "../ledger/rows/org.ts";
import { fullNameOf, reposOn } from "./address.ts";
import { GiteaApi, read } from "./api.ts";

const Repository = z.object({
  id: z.number(),
  full_name: z.string(),
  private: z.boolean(),
  archived: z.boolean(),
  mirror: z.boolean(),
  has_pull_requests: z.boolean(),
  permissions: z.object({ push: z.boolean() }),
});
type Repository = z.infer<typeof Repository>;

export function readRepository(api: GiteaApi): Promise<Repository> {
  return read(Repository, api.repos.repoGet(...api.repo));
}

export async function apiOf(call: Omit<ServiceCall, "repos">, repo: Repo): Promise<GiteaApi> {
  const { gitea } = call.config;
  const fullName = fullNameOf(gitea, repo.url);
  if (gitea.url === undefined || fullName === undefined)
    throw new ServiceError(`${repo.name} is not on \`gitea.url\`.`, { isLasting: true });
  const reference = repo.settings.token ?? gitea.token;
  if (reference === undefined) {
    const problem = `${repo.name} has no token. Run \`downbeat gitea setup ${repo.url}\`.`;
    throw new ServiceError(problem, { isLasting: true });
  }
  const token = await secretFor(call.ports, `token for ${repo.name}`, reference);
  return new GiteaApi({ url: gitea.url, fullName, token }, call);
}

/** No webhook tells of a new name, so one that is unknown may be a registered repository's. */
export async function repoNamed(call: ServiceCall, fullName: string): Promise<Repo | undefined> {
  const { gitea } = call.config;
  const repos = reposOn(gitea, call.repos);
  const isIt = ({ url }: Repo): boolean => isNamed(fullNameOf(gitea, url), fullName);
  const known = repos.find(isIt);
  if (known !== undefined) return known;
  for (const repo of repos.filter(({ settings }) => settings.token ?? gitea.token)) {
    const now = await readRepository(await apiOf(call, repo)).catch(unless(401, 403, 404));
    if (now && isNamed(now.full_name, fullName)) return await followRename(call, repo, now);
  }
  return undefined;
}

/** Gitea answers to an old name only until another repository takes it. */
export async function followRename(
  { ports, config: { gitea }, repos }: ServiceCall,
  repo: Repo,
  { full_name }: Repository,
): Promise<Repo> {
  if (reposOn(gitea, repos).some(({ url }) => isNamed(fullNameOf(gitea, url), full_name)))
    return repo;
  const url = `${gitea.url}/${full_name}.git`;
  return await transact(ports, async (command) => {
    const current = (await command.get(Repos, repo.name)) ?? repo;
    if (current.url === url) return current;
    command.put(Repos, { ...current, url });
    announce(command, "repo.changed", repo.name, `Gitea has it as ${full_name}`);
    return { ...current, url };
  });
}
