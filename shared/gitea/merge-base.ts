import * as z from "zod";
import { unless } from "../connector/trouble.ts";
import { type GiteaApi, listOf, read, readAll } from "./api.ts";

const BARE = { stat: false, verification: false, files: false };

const Commit = z.object({ sha: z.string(), parents: listOf(z.object({ sha: z.string() })) });
type Commit = z.infer<typeof Commit>;

/** The API has no call for it, but lists the commits that one has and another lacks. */
export async function mergeBase(
  api: GiteaApi,
  one: string,
  other: string,
): Promise<string | undefined> {
  for (const commit of [one, other]) {
    const found = read(Commit, api.repos.repoGetSingleCommit(...api.repo, commit, BARE));
    if (!(await found.catch(unless(404, 422)))) return undefined;
  }
  if (await has(api, one, other)) return other;
  if (await has(api, other, one)) return one;

  // The kernel gives a pull request's side second, and that is the shorter.
  const own = await readAll(listOf(Commit), (page) =>
    api.repos.repoGetAllCommits(...api.repo, { ...BARE, sha: other, not: one, ...page }),
  );
  let latest: string | undefined;
  for (const shared of parentsOutside(own)) {
    if (latest === undefined || (await has(api, shared, latest))) latest = shared;
  }
  return latest;
}

async function has(api: GiteaApi, tip: string, commit: string): Promise<boolean> {
  const query = { ...BARE, sha: commit, not: tip, limit: 1 };
  return (await read(listOf(Commit), api.repos.repoGetAllCommits(...api.repo, query))).length === 0;
}

function parentsOutside(commits: Commit[]): Set<string> {
  const parents = new Set(commits.flatMap((commit) => commit.parents.map(({ sha }) => sha)));
  for (const { sha } of commits) parents.delete(sha);
  return parents;
}
