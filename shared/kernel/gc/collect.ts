import { replayId } from "../../ledger/ids.ts";
import { ALL_EXPERIMENTS, Experiments } from "../../ledger/rows/experiment.ts";
import { ENDED_GOALS, Goals, OPEN_GOALS } from "../../ledger/rows/goal.ts";
import { ALL_HOOKS, DELIVERY_KEPT_MS, Hooks, SeenEvents } from "../../ledger/rows/hook.ts";
import { sortable } from "../../ledger/table.ts";
import { ageInMs, DEFAULT_AGE, type GcOptions, type GcPage } from "../../protocol/gc.ts";
import { ErrorLog } from "../core/error-log.ts";
import { readerOf } from "../core/ports.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import { transact } from "../core/transact.ts";
import { RESTORING } from "../dispatch/pause.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { loadOrg } from "../org/org.ts";
import { collectGoal } from "./goal.ts";
import { countsAsCollected } from "./rule.ts";
import { type List, rowsOf, type Sweep } from "./sweep.ts";

/** The HTTP API allows 30 seconds, and a local heartbeat has other work waiting. */
const PAGE_MS = 5000;
const PAGE_LINES = 500;

/** Works on from a place, and yields each place from which it could go on later. */
type Stage = (sweep: Sweep, after: string) => AsyncGenerator<string>;

/** Open goals are walked only to say that they stay. */
const STAGES: Stage[] = [goalsIn(OPEN_GOALS), goalsIn(ENDED_GOALS), replays, webhooks];

/** One page of a collection. The command, its dry run and the heartbeat all come through here. */
export async function collect(
  kernel: Kernel,
  { cursor = "0 ", dryRun = false, ...options }: GcOptions & { cursor?: string },
  by: string,
): Promise<GcPage | Refusal> {
  const [, first, place = ""] = /^([0-3]) (.*)$/.exec(cursor) ?? [];
  if (first === undefined) return refuse("invalid", "That cursor is not one that this route gave.");
  const reader = readerOf(kernel);
  const org = await loadOrg(reader);
  if (org.charter?.restoring !== undefined) return RESTORING;
  const olderThan = options.olderThan ?? org.config.retention ?? DEFAULT_AGE;
  const now = kernel.clock.now();
  const sweep: Sweep = {
    ...{ kernel, reader, org, by, dryRun, now },
    cutoff: now - ageInMs(olderThan),
    deadline: now + PAGE_MS,
    errorLog: new ErrorLog(),
    remotes: new Map(),
    removed: [],
    kept: [],
  };
  const next = await runStages(sweep, Number(first), place);
  const { removed, kept, errorLog } = sweep;
  return { olderThan, dryRun, removed, kept, errors: errorLog.errors, cursor: next };
}

async function runStages(sweep: Sweep, first: number, from: string): Promise<string | undefined> {
  const { kernel, removed, kept, errorLog } = sweep;
  for (const [at, stage] of STAGES.entries()) {
    if (at < first) continue;
    for await (const place of stage(sweep, at === first ? from : "")) {
      const isFull = removed.length + kept.length + errorLog.errors.length >= PAGE_LINES;
      if (isFull || kernel.clock.now() > sweep.deadline) return `${at} ${place}`;
    }
  }
  await errorLog.contain("disk", () => tidyDisk(sweep));
  return undefined;
}

function before(time: number): string {
  return sortable(Math.max(0, time + 1));
}

/** Yields `from` for as long as the goal is unfinished. A goal with trouble is passed over. */
async function* visit(sweep: Sweep, id: string, from: string): AsyncGenerator<string> {
  while ((await sweep.errorLog.contain(id, () => collectGoal(sweep, id))) === false) yield from;
}

function goalsIn(list: List): Stage {
  return async function* (sweep, after) {
    let from = after;
    const range = { after, before: before(sweep.cutoff) };
    for await (const { row, place } of rowsOf(sweep.reader, Goals, list, range)) {
      yield* visit(sweep, row.id, from);
      from = place;
      yield place;
    }
  };
}

/** No index has a replay that has ended. A place is the last whole experiment's, and a number. */
async function* replays(sweep: Sweep, after: string): AsyncGenerator<string> {
  let [from = "", next = "0"] = after.split(" ");
  const range = { after: from, before: before(sweep.cutoff) };
  for await (const { row, place } of rowsOf(sweep.reader, Experiments, ALL_EXPERIMENTS, range)) {
    for (let ordinal = Math.max(0, Number(next) || 0); ordinal <= row.started; ordinal++) {
      yield* visit(sweep, replayId(row.id, ordinal), `${from} ${ordinal}`);
      yield `${from} ${ordinal + 1}`;
    }
    [from, next] = [place, "0"];
  }
}

/** An event's identity outlasts its delivery unless it has lapsed, so no replay starts a goal. */
async function* webhooks(sweep: Sweep, after: string): AsyncGenerator<string> {
  const { kernel, reader, cutoff, now, removed } = sweep;
  const range = { after, before: before(Math.min(cutoff, now - DELIVERY_KEPT_MS)) };
  const line = { kind: "webhooks" as const, count: 0, bytes: 0 };
  for await (const { row, place } of rowsOf(reader, Hooks, ALL_HOOKS, range)) {
    if (row.status !== "pending") {
      if (!sweep.dryRun) await removeHook(kernel, row.id);
      if (line.count++ === 0) removed.push(line);
      line.bytes += Buffer.byteLength(JSON.stringify(row));
    }
    yield place;
  }
}

function removeHook(kernel: Kernel, id: string): Promise<void> {
  return transact(kernel, async (command) => {
    const hook = await command.get(Hooks, id);
    if (hook === undefined || hook.status === "pending") return;
    command.delete(Hooks, id);
    const { until } = (await command.get(SeenEvents, hook.identity)) ?? {};
    if (until !== undefined && until <= command.now) command.delete(SeenEvents, hook.identity);
  });
}

async function tidyDisk(sweep: Sweep): Promise<void> {
  const { kernel, org, cutoff, dryRun } = sweep;
  const isCollected = (id: string): Promise<boolean> => countsAsCollected(sweep, id);
  const urls = org.repos.filter((repo) => !repo.removed).map(({ url }) => url);
  const order = { urls, cutoff, dryRun, isCollected, sparedRefs: () => sparedRefs(sweep) };
  sweep.removed.push(...((await kernel.disk?.tidy(order)) ?? []));
}

/** Walks the goals again, because earlier pages have kept no record of theirs. */
async function sparedRefs(sweep: Sweep): Promise<string[]> {
  if (!sweep.dryRun) return [];
  const again: Sweep = { ...sweep, errorLog: new ErrorLog(), removed: [], kept: [] };
  for await (const _place of goalsIn(ENDED_GOALS)(again, ""));
  return again.removed.flatMap(({ ref }) => ref ?? []);
}
