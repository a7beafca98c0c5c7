import { replayId } from "../../ledger/ids.ts";
import type { Reader } from "../../ledger/reader.ts";
import { Experiments } from "../../ledger/rows/experiment.ts";
import { type Slot, Slots } from "../../ledger/rows/slot.ts";
import { queueOf, queueOrder, Tasks } from "../../ledger/rows/task.ts";
import type { Candidate } from "../../ledger/store.ts";
import type { ErrorLog } from "../core/error-log.ts";
import { readerOf } from "../core/ports.ts";
import type { Reach } from "../core/reach.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { loadConfig, loadOrg, type Org } from "../org/org.ts";
import { allPools } from "./pools.ts";
import { countFilled, findSlots, ORG_SLOTS } from "./slots.ts";
import { startBeat } from "./start-beat.ts";

/** Read beyond the free slots, for index entries that turn out to be stale. */
const SPARE_CANDIDATES = 10;

/** The search of a pool ends once so many of its tasks are found to wait for a running beat. */
const MAX_WAITING = 10;

interface Queued extends Candidate {
  pool: string;
  /** The task was read from its goal, and not from an index. */
  isFresh?: boolean;
}

/** What one dispatch has seen and done so far. */
interface Pass {
  org: Org;
  now: number;
  filled: Slot[];
  started: string[];
  /** By pool, how many tasks were found to wait for a running beat. */
  waiting: Map<string, number>;
}

export interface DispatchRequest {
  reach: Reach;
  /** A goal that was just written to. The index may not show its tasks yet. */
  fresh?: string;
}

/** Starts queued tasks in order until no slot or no task is left. Returns the new beats. */
export async function dispatch(
  kernel: Kernel,
  order: DispatchRequest,
  errorLog: ErrorLog,
): Promise<string[]> {
  if (order.reach.kind === "none") return [];
  const reader = readerOf(kernel);
  const [config, filled] = await Promise.all([loadConfig(reader), reader.all(Slots)]);
  const free = config.concurrency - countFilled(filled, ORG_SLOTS);
  if (free <= 0) return [];

  const org = await loadOrg(reader);
  const pass: Pass = { org, now: kernel.clock.now(), filled, started: [], waiting: new Map() };
  // Slots that are freed meanwhile bring dispatches of their own, so this one need not go on.
  for (let progressed = true; progressed && pass.started.length < free; ) {
    progressed = false;
    for (const queued of await findQueued(reader, pass, order, errorLog)) {
      if (await errorLog.contain(queued.key.sk, () => tryStart(kernel, pass, queued)))
        progressed = true;
    }
  }
  return pass.started;
}

/** Returns whether the task's goal has moved on, so that the queues are worth another look. */
async function tryStart(kernel: Kernel, pass: Pass, queued: Queued): Promise<boolean> {
  const { key, pool, isFresh } = queued;
  const waiting = pass.waiting.get(pool) ?? 0;
  if ((waiting >= MAX_WAITING && !isFresh) || !findSlots(pool, pass, pass.filled)) return false;
  const reader = readerOf(kernel);
  const task = await reader.at(Tasks, key);
  if (task?.pool === undefined) return false;

  const start = await startBeat(kernel, task.id);
  if (start.kind === "started") pass.started.push(start.beat);
  if (start.kind === "waiting") pass.waiting.set(pool, waiting + 1);
  else pass.filled = await reader.all(Slots);
  return start.kind === "started" || start.kind === "needless";
}

async function findQueued(
  reader: Reader,
  pass: Pass,
  order: DispatchRequest,
  errorLog: ErrorLog,
): Promise<Queued[]> {
  const { org, filled } = pass;
  const free = org.config.concurrency - countFilled(filled, ORG_SLOTS);
  if (free <= 0) return [];
  const goals = await goalsToRead(reader, order);
  const open =
    order.reach.kind === "org" ? allPools(org).filter((pool) => findSlots(pool, pass, filled)) : [];
  const found = await Promise.all([
    ...goals.map((goal) => errorLog.contain(goal, () => queuedInGoal(reader, goal))),
    ...open.map(async (pool) => {
      const heads = await reader.find({ ...queueOf(pool), limit: free + SPARE_CANDIDATES });
      return heads.map((candidate) => ({ ...candidate, pool }));
    }),
  ]);
  return found.flatMap((queued) => queued ?? []).sort((a, b) => (a.sort < b.sort ? -1 : 1));
}

async function goalsToRead(reader: Reader, { reach, fresh }: DispatchRequest): Promise<string[]> {
  if (reach.kind === "goal") return [reach.goal];
  if (reach.kind !== "experiment") return fresh === undefined ? [] : [fresh];
  const { open = [] } = (await reader.get(Experiments, reach.id)) ?? {};
  return open.map(({ ordinal }) => replayId(reach.id, ordinal));
}

async function queuedInGoal(reader: Reader, goal: string): Promise<Queued[]> {
  return (await reader.all(Tasks, goal)).flatMap((task) =>
    task.pool === undefined
      ? []
      : { key: Tasks.key(task.id), sort: queueOrder(task), pool: task.pool, isFresh: true },
  );
}
