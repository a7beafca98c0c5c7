import type { Reader } from "../../ledger/reader.ts";
import type { Beat } from "../../ledger/rows/beat.ts";
import { Followers } from "../../ledger/rows/follower.ts";
import { type Goal, Goals } from "../../ledger/rows/goal.ts";
import { ReviewedCommits } from "../../ledger/rows/reviewed.ts";
import { Tasks } from "../../ledger/rows/task.ts";
import type { Reviews } from "../../protocol/reviewed.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { isRefusal, LEASE_LOST, type Refusal, refuse } from "../core/refusal.ts";
import { type Command, transact } from "../core/transact.ts";
import { extendsBranch } from "../goal/refs.ts";
import { announce } from "../org/announce.ts";
import { loadOrg } from "../org/org.ts";
import { chooseRepo } from "../org/repositories/describe.ts";
import { resolveRevision } from "../org/repositories/remote.ts";

// Git shows which commits are agents'. Only the ledger knows whether a person put them on a branch.

const KEPT_COMMITS = 30;

export async function readReviews(
  ports: Ports,
  beat: Beat,
  goals: string[],
): Promise<Reviews | Refusal> {
  const reader = readerOf(ports);
  const own = await reader.get(Goals, beat.id);
  if (beat.end !== undefined || own === undefined) return LEASE_LOST;
  const { repo, refPrefix } = own;
  const { approved = [], found = [] } = (await reader.get(ReviewedCommits, repo)) ?? {};
  const answers = await Promise.all(goals.map((id) => isUnreviewed(reader, id)));
  const unreviewed = goals.filter((_, at) => answers[at]);
  return { repo, refPrefix, commits: [...approved, ...found], unreviewed };
}

/** Another org's goal is, since nothing here says how it landed. */
async function isUnreviewed(reader: Reader, id: string): Promise<boolean> {
  const goal = await reader.get(Goals, id);
  if (goal === undefined) return true;
  if (await isApproved(reader, goal)) return false;
  return await mayBeMergedByUs(reader, goal);
}

/** The diff of a goal that follows others does not show their work, which lands with it. */
async function isApproved(reader: Reader, { id, submittedBase }: Goal): Promise<boolean> {
  const { clearances = [], change, landed } = (await reader.get(Tasks, id)) ?? {};
  if (landed === undefined || submittedBase !== undefined) return false;
  return clearances.some(
    ({ gate, granted, subject }) => gate === "result" && granted && subject === change?.commit,
  );
}

/** By itself or within a goal that follows it, and whatever the ledger heard of the push. */
async function mayBeMergedByUs(reader: Reader, goal: Goal): Promise<boolean> {
  if (goal.proposal !== undefined) return false;
  if (goal.baseBranch !== undefined && goal.branch === undefined && !extendsBranch(goal))
    return true;
  for (const { follower } of goal.followed ? await reader.all(Followers, goal.id) : []) {
    const next = await reader.get(Goals, follower);
    if (next?.repo === goal.repo && (await mayBeMergedByUs(reader, next))) return true;
  }
  return false;
}

export function noteReviewed(
  ports: Ports,
  beat: Beat,
  commit: string,
): Promise<undefined | Refusal> {
  return transact(ports, async (command) => {
    const goal = await readerOf(ports).get(Goals, beat.id);
    if (beat.end !== undefined || goal === undefined) return LEASE_LOST;
    await remember(command, goal.repo, "found", commit);
    return undefined;
  });
}

/** A person answers for all that is in a commit, whoever wrote it. */
export async function approveSetup(
  ports: Ports,
  name: string,
  revision: string,
  by: string,
): Promise<{ commit: string } | Refusal> {
  const repo = chooseRepo(await loadOrg(readerOf(ports)), name);
  if (isRefusal(repo)) return repo;
  const commit = await resolveRevision(ports, repo, revision);
  if (commit === undefined) return refuse("invalid", `${name} has no commit called "${revision}".`);
  if (isRefusal(commit)) return commit;
  await transact(ports, async (command) => {
    await remember(command, name, "approved", commit);
    announce(command, "repo.changed", name, `${by} let setup have \`setupEnv\` at ${commit}`);
  });
  return { commit };
}

async function remember(
  command: Command,
  repo: string,
  list: "approved" | "found",
  commit: string,
): Promise<void> {
  const row = (await command.get(ReviewedCommits, repo)) ?? { repo, approved: [], found: [] };
  const commits = [...new Set([commit, ...row[list]])].slice(0, KEPT_COMMITS);
  command.put(ReviewedCommits, { ...row, [list]: commits });
}
