import { type HookResult, handled, ignored, type ServiceCall } from "../kernel/core/connector.ts";
import { resyncPulls } from "../kernel/pulls/resync.ts";
import type { Hook } from "../ledger/rows/hook.ts";
import type { Repo } from "../ledger/rows/org.ts";
import { plural } from "../protocol/text.ts";
import { listOf, readAll } from "./api.ts";
import { catchUp, PullHead } from "./catch-up.ts";
import { apiOf, repoNamed } from "./repositories.ts";

export async function routeHook(
  call: ServiceCall,
  { repository, signal }: Hook,
): Promise<Repo | HookResult> {
  if (repository === undefined) return ignored("It names no repository.");
  const repo = await repoNamed(call, repository.fullName);
  if (repo === undefined)
    return ignored(`${repository.fullName} is not registered. See \`downbeat gitea setup\`.`);
  if (signal?.kind !== "stirred" || signal.branches.length > 0) return repo;
  if (signal.head !== undefined) return await resyncCommit(call, repo, signal.head);

  const count = await catchUp(call, repo);
  return count === 0
    ? ignored("The timelines have no new label, command or request for changes.")
    : handled(`It led to ${plural(count, "timeline event")}.`);
}

/** A status names its commit, and no branch. */
async function resyncCommit(call: ServiceCall, repo: Repo, commit: string): Promise<HookResult> {
  const api = await apiOf(call, repo);
  const pulls = await readAll(listOf(PullHead), (page) =>
    api.repos.repoListPullRequests(...api.repo, { state: "open", ...page }),
  );
  const branches = pulls.flatMap(({ head }) => (head.sha === commit ? head.label : []));
  return await resyncPulls(call.ports, repo, { kind: "stirred", branches });
}
