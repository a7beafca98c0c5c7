import type { Reader } from "../../ledger/reader.ts";
import { ALL_GOALS, ENDED_GOALS, Goals, OPEN_GOALS } from "../../ledger/rows/goal.ts";
import { type Task, Tasks } from "../../ledger/rows/task.ts";
import type { Candidate } from "../../ledger/store.ts";
import { sortable } from "../../ledger/table.ts";
import type { GoalFilter, GoalSummary } from "../../protocol/org.ts";
import type { Page, Paging } from "../core/paging.ts";
import { readerOf } from "../core/ports.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { isFinal } from "../goal/task.ts";
import { loadOrg, type Org } from "../org/org.ts";
import { loadSnapshot, viewGoal } from "./goal-view.ts";

/** A filtered page looks at no more goals than this, however long the history is. */
const SEARCHED = 200;

export async function listGoals(
  kernel: Kernel,
  { cursor, limit, ...filter }: Paging & GoalFilter,
): Promise<Page<GoalSummary>> {
  const reader = readerOf(kernel);
  // The list of open goals has experiments' replays, which must be sifted out.
  const isFiltered = Boolean(filter.search || filter.status || filter.order === "finished");
  const reach = filter.search || filter.status ? SEARCHED : limit;
  const seen = await findLatest(reader, filter, cursor, reach);
  const found = isFiltered ? await sift(reader, seen, filter) : seen;
  const items = await viewGoals(kernel, await loadOrg(reader), found.slice(0, limit));
  return { items, cursor: (found[limit - 1] ?? seen[reach - 1])?.sort };
}

/** Every list of goals sorts by a time and then by id, so one cursor serves two of them. */
async function findLatest(
  reader: Reader,
  { order, status, since }: GoalFilter,
  after: string | undefined,
  limit: number,
): Promise<Candidate[]> {
  const byFinish = status === "open" ? [OPEN_GOALS] : [OPEN_GOALS, ENDED_GOALS];
  const found: Candidate[] = [];
  // In turn, so that a goal which ends meanwhile is found twice, and not missed.
  for (const list of order === "finished" ? byFinish : [ALL_GOALS])
    found.push(...(await reader.find({ ...list, descending: true, after, limit })));
  const earliest = since === undefined ? "" : sortable(Date.parse(since) + 1);
  return [...new Map(found.map((one) => [one.key.pk, one])).values()]
    .filter(({ sort }) => sort >= earliest)
    .sort((a, b) => (a.sort < b.sort ? 1 : -1))
    .slice(0, limit);
}

export async function viewGoals(
  kernel: Kernel,
  org: Org,
  candidates: Candidate[],
): Promise<GoalSummary[]> {
  const reader = readerOf(kernel);
  const goals = await reader.atAll(Goals, candidates);
  const snapshots = await Promise.all(goals.map(({ id }) => loadSnapshot(kernel, id, org)));
  return snapshots.flatMap((snapshot) => (snapshot ? viewGoal(snapshot) : []));
}

async function sift(
  reader: Reader,
  candidates: Candidate[],
  filter: GoalFilter,
): Promise<Candidate[]> {
  const roots = await Promise.all(
    candidates.map(async ({ key }) => {
      const goal = await reader.at(Goals, key);
      if (goal === undefined || goal.experiment !== undefined) return undefined;
      return await reader.get(Tasks, goal.id);
    }),
  );
  return candidates.filter((_, at) => roots[at] !== undefined && matches(roots[at], filter));
}

function matches(root: Task, { search = "", status }: GoalFilter): boolean {
  if (status !== undefined && status !== (isFinal(root) ? root.status : "open")) return false;
  const text = fold(`${root.id} ${root.intent.text}`);
  return fold(search)
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** So that "creme" finds "Crème". */
function fold(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}
