import type { Reader } from "../../ledger/reader.ts";
import { Beats } from "../../ledger/rows/beat.ts";
import { FEED } from "../../ledger/rows/events.ts";
import { ENDED_GOALS, OPEN_GOALS } from "../../ledger/rows/goal.ts";
import { OWED_WORK, OwedWork } from "../../ledger/rows/owed.ts";
import { Slots } from "../../ledger/rows/slot.ts";
import { queueOf } from "../../ledger/rows/task.ts";
import { sortable } from "../../ledger/table.ts";
import type { StatusView } from "../../protocol/org.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { allPools } from "../dispatch/pools.ts";
import { countFilled, ORG_SLOTS, slotsOf } from "../dispatch/slots.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { loadOrg, type Org } from "../org/org.ts";
import { viewBeat } from "./goal-view.ts";
import { viewGoals } from "./goals.ts";

const OPEN_SHOWN = 20;
const RECENT_SHOWN = 5;
const OWED_READ = 50;

export async function readStatus(kernel: Kernel): Promise<StatusView> {
  const reader = readerOf(kernel);
  const org = await loadOrg(reader);
  const [filled, open, ended] = await Promise.all([
    reader.all(Slots),
    reader.find({ ...OPEN_GOALS, limit: OPEN_SHOWN + 1 }),
    reader.find({ ...ENDED_GOALS, descending: true, limit: RECENT_SHOWN }),
  ]);
  const live = filled.filter(({ id }) => id.startsWith(ORG_SLOTS));
  const beats = await Promise.all(live.map(({ beat }) => reader.get(Beats, beat)));
  const { paused } = org.charter ?? {};
  return {
    moving: live.length > 0 || (await isWorkPending(reader, org, kernel.clock.now())),
    paused: paused && { by: paused.by, at: new Date(paused.at).toISOString() },
    concurrency: org.config.concurrency,
    running: beats.flatMap((beat) => (beat ? viewBeat(beat) : [])),
    open: await viewGoals(kernel, org, open.slice(0, OPEN_SHOWN)),
    moreOpen: open.length > OPEN_SHOWN,
    recent: await viewGoals(kernel, org, ended),
    employees: org.employees.map((one) => ({ ...one, busy: countFilled(filled, slotsOf(one)) })),
  };
}

/** Whether nothing is moving, and nothing has happened for this long or the org is paused. */
export async function hasBeenIdle(ports: Ports, forMs: number): Promise<boolean> {
  const reader = readerOf(ports);
  const recent = await reader.find({
    ...FEED,
    after: sortable(ports.clock.now() - forMs),
    limit: 1,
  });
  const org = await loadOrg(reader);
  const isQuiet = recent.length === 0 || org.charter?.paused !== undefined;
  return isQuiet && !(await isWorkPending(reader, org, ports.clock.now()));
}

/** Work goes from owed to queued to running, and is sought in that order, so none slips past. */
async function isWorkPending(reader: Reader, org: Org, now: number): Promise<boolean> {
  for (const { key } of await reader.find({ ...OWED_WORK, limit: OWED_READ })) {
    const owed = await reader.at(OwedWork, key);
    // Owed work that keeps failing is no reason to wait, and neither is work for another day.
    if (owed?.tries === 0 && (owed.dueAt <= now || owed.duty.kind === "settle")) return true;
  }
  const heads = await Promise.all(
    allPools(org).map((pool) => reader.find({ ...queueOf(pool), limit: 1 })),
  );
  return (
    heads.flat().length > 0 ||
    (await reader.page(Slots, { prefix: ORG_SLOTS, limit: 1 })).length > 0
  );
}
