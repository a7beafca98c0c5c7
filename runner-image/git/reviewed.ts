import { MAX_GOALS_ASKED, type Reviews } from "../../shared/protocol/reviewed.ts";
import type { Mirror } from "./mirror.ts";
import type { Remote } from "./remote.ts";

// An agent's commit is reviewed once a person has put it on a branch, or approved it or a commit
// that has it. A person's own commit on top says nothing of what lies below.

/** Git's own reading of trailers ends at a scissors line, which an agent's summary could hold. */
const GOAL_TRAILER = /^Downbeat-Goal: (\S{1,200})$/gm;
const PUBLISHED = /^refs\/(heads|remotes\/[^/]+)\/downbeat\//;

export interface History {
  mirror: Mirror;
  remote: Remote;
  ask(goals: string[]): Promise<Reviews>;
}

/** The latest commit on the line of `base` that has no unreviewed work of an agent's in it. */
export async function latestReviewed(
  history: History,
  base: string,
  reviews: Reviews,
): Promise<string | undefined> {
  let commit: string | undefined = base;
  // An approval does not hold for the commits before it, so each earlier commit is checked too.
  while (commit !== undefined && !reviews.commits.includes(commit)) {
    const tainted = await findTainted(history, commit, reviews);
    if (tainted.size === 0) break;
    while (commit !== undefined && tainted.has(commit)) commit = tainted.get(commit);
  }
  return commit;
}

/** The unreviewed commits of `head` and all that descend from them, each with its first parent. */
async function findTainted(
  history: History,
  head: string,
  reviews: Reviews,
): Promise<Map<string, string | undefined>> {
  const { range, commits } = await listSinceReviewed(history.mirror, head, reviews.commits);
  const agents = await findAgents(history.mirror, range);
  const tainted = new Map<string, string | undefined>();
  if (agents.size === 0) return tainted;

  const unchosen = await findUnchosen(history, range, [...agents.keys()], reviews.refPrefix);
  const isUnreviewed = goalChecker(history, [...new Set([...agents.values()].flat())]);
  for (const [commit = "", ...parents] of commits) {
    const isTainted =
      parents.some((parent) => tainted.has(parent)) ||
      unchosen.has(commit) ||
      (await isUnreviewed(agents.get(commit) ?? []));
    if (isTainted) tainted.set(commit, parents[0]);
  }
  return tainted;
}

/** The commits, oldest first, each with its parents. A shallow history is completed if need be. */
async function listSinceReviewed(
  mirror: Mirror,
  head: string,
  reviewed: string[],
): Promise<{ range: string[]; commits: string[][] }> {
  const range = [head];
  for (const commit of await present(mirror, reviewed)) {
    if (await mirror.isKnownToContain(head, commit)) range.push(`^${commit}`);
  }
  const flags = ["--parents", "--topo-order", "--reverse"];
  const listing = await mirror.git(["rev-list", ...flags, ...range]);
  const commits = listing.split("\n").map((line) => line.split(" "));
  if (!mirror.cut || commits.every((line) => line.length > 1)) return { range, commits };
  await mirror.completeHistory();
  return await listSinceReviewed(mirror, head, reviewed);
}

/** Agents' commits, oldest first, each with its goals. Unverified work names none. */
async function findAgents(mirror: Mirror, range: string[]): Promise<Map<string, string[]>> {
  const agents = new Map<string, string[]>();
  for (const filter of ["--grep=^Downbeat-Goal: ", "--committer=@downbeat\\.invalid>"]) {
    const log = await mirror.git(["log", "-z", "--reverse", "--format=%H%n%B", filter, ...range]);
    for (const entry of log.split("\0").filter(Boolean)) {
      const goals = [...entry.matchAll(GOAL_TRAILER)].map(([, goal = ""]) => goal);
      agents.set(entry.slice(0, entry.indexOf("\n")), goals);
    }
  }
  return agents;
}

/** The given commits that are on no branch but Downbeat's own. */
async function findUnchosen(
  { mirror, remote }: History,
  range: string[],
  commits: string[],
  refPrefix: string,
): Promise<Set<string>> {
  const tips = [...(await remote.refs("refs/heads/*", "refs/remotes/*"))].flatMap(([ref, tip]) =>
    PUBLISHED.test(ref) || ref.startsWith(`${refPrefix}/`) ? [] : tip,
  );
  const outside = async (): Promise<Set<string>> => {
    const input = (await present(mirror, tips)).map((tip) => `^${tip}\n`).join("");
    const listing = await mirror.git(["rev-list", ...range, "--stdin"], { input });
    const all = new Set(listing.split("\n"));
    return new Set(commits.filter((commit) => all.has(commit)));
  };
  // The base is most often a branch's tip, and then no other branch need be fetched.
  if ((await outside()).size > 0) await remote.fetch(...tips);
  return await outside();
}

/** Asks the kernel about goals in batches, and only once an answer is needed. */
function goalChecker({ ask }: History, all: string[]): (goals: string[]) => Promise<boolean> {
  const answers = new Map<string, boolean>();
  return async (goals) => {
    for (const goal of goals) {
      if (answers.has(goal)) continue;
      const asked = all.slice(all.indexOf(goal)).slice(0, MAX_GOALS_ASKED);
      const { unreviewed } = await ask(asked);
      for (const one of asked) answers.set(one, unreviewed.includes(one));
    }
    return goals.some((goal) => answers.get(goal));
  };
}

async function present(mirror: Mirror, commits: string[]): Promise<string[]> {
  const lacking = new Set(await mirror.lacking(commits));
  return commits.filter((commit) => !lacking.has(commit));
}
