import type { Reader } from "../../ledger/reader.ts";
import type { Beat } from "../../ledger/rows/beat.ts";
import { Deliveries, type Delivery } from "../../ledger/rows/delivery.ts";
import { Experiments } from "../../ledger/rows/experiment.ts";
import { Followers } from "../../ledger/rows/follower.ts";
import { agendaPlace, type Goal, Goals } from "../../ledger/rows/goal.ts";
import { DELIVERY_KEPT_MS } from "../../ledger/rows/hook.ts";
import { Tasks } from "../../ledger/rows/task.ts";
import { nextMove } from "../goal/change.ts";
import { type GoalState, loadGoal } from "../goal/state.ts";
import { logFolder } from "../leases/logs.ts";
import type { Sweep } from "./sweep.ts";

// What of a goal may go. Its rows, texts and pictures never do: they are its evidence, its audit
// trail and its spend, and all that lessons, threads and routines read of it.

/** Why a goal that is old enough must stay whole, if it must. */
export async function whyKept(
  sweep: Sweep,
  reader: Reader,
  state: GoalState,
): Promise<string | undefined> {
  const { kernel, now } = sweep;
  const { goal, tasks } = state;
  if (goal.endedAt === undefined || nextMove(kernel, state) !== undefined)
    return [...tasks.values()].some(({ hold }) => hold) ? "it is held" : "it is open";
  const experiment = goal.experiment && (await reader.get(Experiments, goal.experiment));
  if (experiment && experiment.end === undefined) return `experiment ${experiment.id} is running`;
  if (now - goal.endedAt < DELIVERY_KEPT_MS && (await deliveriesOf(reader, state)).length > 0)
    return "a lander has yet to take its outcome";
  const followers = goal.followed ? await reader.all(Followers, goal.id) : [];
  for (const id of [...followers.map(({ follower }) => follower), goal.continuedBy ?? []].flat()) {
    if (await mayStillRun(sweep, reader, id, goal))
      return `${id} builds on it, and is open or can be retried`;
  }
  return undefined;
}

async function mayStillRun(sweep: Sweep, reader: Reader, id: string, on: Goal): Promise<boolean> {
  const [goal, root] = await Promise.all([reader.get(Goals, id), reader.get(Tasks, id)]);
  if (goal?.collectedAt !== undefined || root?.status === "done") return false;
  const isWalkedFirst = goal !== undefined && agendaPlace(goal) < agendaPlace(on);
  return !(sweep.dryRun && isWalkedFirst && (await countsAsCollected(sweep, id)));
}

/** For a goal that the walk has passed. A dry run marks none, so it asks what a real one would do. */
export async function countsAsCollected(sweep: Sweep, id: string): Promise<boolean> {
  const { reader, org, now, cutoff, dryRun } = sweep;
  const state = await loadGoal(reader, id, now, org);
  if (state === undefined || !dryRun) return state?.goal.collectedAt !== undefined;
  return (state.goal.endedAt ?? 0) <= cutoff && !(await whyKept(sweep, reader, state));
}

/** Its outcomes that no lander has taken. */
export async function deliveriesOf(reader: Reader, { tasks }: GoalState): Promise<Delivery[]> {
  const ids = [...tasks.values()]
    .filter(({ status, parent, outcome }) => status === "done" && (!parent || outcome))
    .map(({ id, outcome = "code" }) => `${outcome}/${id}`);
  const rows = await Promise.all(ids.map((id) => reader.get(Deliveries, id)));
  return rows.filter((row) => row !== undefined);
}

/** The logs that are evidence: of the check that let each landed task through, and of each landing. */
export function evidenceLogs({ tasks }: GoalState, beats: Beat[]): string[] {
  const checks = [...tasks.values()]
    .filter(({ landed }) => landed !== undefined)
    .flatMap(
      ({ id }) => beats.findLast(({ task, kind }) => task === id && kind === "verify") ?? [],
    );
  // One that was lost after its push may be the only one that ran the tests.
  const landings = beats.filter(({ kind }) => kind === "land");
  return [...checks, ...landings].map(({ id }) => logFolder(id));
}
