import { replayId } from "../../ledger/ids.ts";
import { Reader } from "../../ledger/reader.ts";
import { Experiments } from "../../ledger/rows/experiment.ts";
import { type Slot, Slots } from "../../ledger/rows/slot.ts";
import { queueOf, queueOrder, Tasks } from "../../ledger/rows/task.ts";
import type { Candidate } from "../../ledger/store.ts";
import { loadOrg, type Org } from "../org/org.ts";
import type { Ports } from "../ports.ts";
import type { Mishaps } from "../recovery/mishaps.ts";
import { allPools } from "./pools.ts";
import type { Reach } from "./reach.ts";
import { countFilled, findSeat, ORG_SLOTS } from "./slots.ts";
import { startBeat } from "./start-beat.ts";

/** Read beyond the free slots, for index entries that turn out to be stale. */
const SPARE_CANDIDATES = 10;

interface Queued extends Candidate {
  pool: string;
}

export interface DispatchOrder {
  reach: Reach;
  /** A goal that was just written to. The index may not show its tasks yet. */
  fresh?: string;
}

/** Starts queued tasks in order until no slot or no task is left. Returns the new beats. */
export async function dispatch(
  ports: Ports,
  order: DispatchOrder,
  mishaps: Mishaps,
): Promise<string[]> {
  const started: string[] = [];
  if (order.reach.kind === "none") return started;
  const reader = new Reader(ports.store);
  const moment = { org: await loadOrg(reader), now: ports.clock.now() };
  let filled = await reader.all(Slots);

  for (let progressed = true; progressed; ) {
    progressed = false;
    for (const { key, pool } of await findQueued(reader, moment, filled, order, mishaps)) {
      if (findSeat(pool, moment, filled) === undefined) continue;
      const start = await mishaps.contain(key.sk, async () => {
        const task = await reader.at(Tasks, key);
        return task?.pool === undefined ? undefined : await startBeat(ports, task.id);
      });
      if (start === undefined) continue;
      if (start.kind === "started") started.push(start.beat);
      progressed ||= start.kind !== "skipped";
      filled = await reader.all(Slots);
    }
  }
  return started;
}

async function findQueued(
  reader: Reader,
  moment: { org: Org; now: number },
  filled: Slot[],
  order: DispatchOrder,
  mishaps: Mishaps,
): Promise<Queued[]> {
  const { org } = moment;
  const free = org.config.concurrency - countFilled(filled, ORG_SLOTS);
  if (free <= 0) return [];
  const goals = await goalsToRead(reader, order);
  const open =
    order.reach.kind === "org"
      ? allPools(org).filter((pool) => findSeat(pool, moment, filled))
      : [];
  const found = await Promise.all([
    ...goals.map((goal) => mishaps.contain(goal, () => queuedInGoal(reader, goal))),
    ...open.map(async (pool) => {
      const heads = await reader.find({ ...queueOf(pool), limit: free + SPARE_CANDIDATES });
      return heads.map((candidate) => ({ ...candidate, pool }));
    }),
  ]);
  return found.flatMap((queued) => queued ?? []).sort((a, b) => (a.sort < b.sort ? -1 : 1));
}

async function goalsToRead(reader: Reader, { reach, fresh }: DispatchOrder): Promise<string[]> {
  if (reach.kind === "goal") return [reach.goal];
  if (reach.kind !== "experiment") return fresh === undefined ? [] : [fresh];
  const { open = [] } = (await reader.get(Experiments, reach.id)) ?? {};
  return open.map(({ ordinal }) => replayId(reach.id, ordinal));
}

async function queuedInGoal(reader: Reader, goal: string): Promise<Queued[]> {
  return (await reader.all(Tasks, goal)).flatMap((task) =>
    task.pool === undefined
      ? []
      : { key: Tasks.key(task.id), sort: queueOrder(task), pool: task.pool },
  );
}
