import { type Owed, OwedWork, owedId } from "../../ledger/rows/owed.ts";
import { type SyncRecord, SyncRecords } from "../../ledger/rows/thread.ts";
import { type Connector, isForge, ServiceError } from "../core/connector.ts";
import { digest } from "../core/digest.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { callDeadline, LEASE_MS, nextTry, withService } from "../core/service-call.ts";
import type { GoalReport } from "../core/tracker.ts";
import { transact } from "../core/transact.ts";
import { changeTask } from "../goal/change.ts";
import type { GoalDraft } from "../goal/draft.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { type GoalState, loadGoal, repoOf, rootOf } from "../goal/state.ts";
import { isFinal } from "../goal/task.ts";
import type { PullContext } from "../pulls/context.ts";
import { followPull, LOOK_EVERY_MS } from "../pulls/follow.ts";
import { holdUnopened, openPull } from "../pulls/open.ts";
import { oweSync } from "../pulls/resync.ts";
import { connect, connectorNamed, forgeConnectorOf } from "./connect.ts";
import { type Display, readGoalReport } from "./report.ts";
import { lookAgainIn, publishUpdates, type Sync } from "./updates.ts";

/** With the back-off, these tries take about twenty minutes. */
const TRIES_BEFORE_HOLD = 10;

/**
 * Brings a goal and its services into agreement. It compares how things are, and replays nothing,
 * so no effect is lost or doubled.
 */
export async function syncGoal(kernel: Kernel, owed: Owed, goal: string): Promise<void> {
  const claimed = await claim(kernel, owed, goal, kernel.random.text(16));
  if (claimed === undefined) return;
  const sync: Sync = {
    kernel,
    goal,
    claimed,
    record: structuredClone(claimed),
    nextAt: Number.POSITIVE_INFINITY,
  };
  const failures = await syncServices(sync);
  if (failures.length === 0 && !sync.isInDoubt) sync.record.complaint = undefined;
  // What one service has been shown is still news to the one that failed, and so must not wait.
  if (failures.length > 0) sync.record.shown.stage = undefined;

  const state = await readGoal(kernel, goal);
  const now = kernel.clock.now();
  for (const { connector, error } of failures) {
    if (error.isLasting || owed.tries >= TRIES_BEFORE_HOLD) await complain(sync, connector, error);
  }
  const retries = failures.flatMap(({ error }) =>
    error.isLasting ? [] : nextTry(error, owed.tries, now),
  );
  const isInReview = rootOf(state).landed !== undefined && !isFinal(rootOf(state));
  if (failures.length > retries.length && isInReview) lookAgainIn(sync, LOOK_EVERY_MS);
  const next = {
    dueAt: Math.min(sync.nextAt, ...retries),
    tries: retries.length && owed.tries + 1,
  };
  await release(kernel, { ...sync.record, watching: watchOf(state) }, { ...owed, ...next });
}

/** The forge goes first, so that the thread hears of the pull request. Either may fail alone. */
async function syncServices(sync: Sync): Promise<{ connector: Connector; error: ServiceError }[]> {
  const { kernel } = sync;
  const { org, goal } = await readGoal(kernel, sync.goal);
  const repo = repoOf(org, goal);
  const ofPull = goal.proposal && forgeConnectorOf(kernel, org.config, repo.url);
  const ofThread = goal.issue && connectorNamed(kernel, goal.issue.service);
  const call = { ports: kernel, config: org.config, repos: org.repos, signal: callDeadline() };

  const failures = [];
  for (const connector of new Set([ofPull ?? [], ofThread ?? []].flat())) {
    const run = async (): Promise<void> => {
      const { tracker, forge } = await connect(connector, call, repo);
      const thread = connector === ofThread ? goal.issue?.number : undefined;
      const display = { tracker, thread, forge: connector === ofPull ? forge : undefined };
      await syncService(sync, connector, { ...display, isAtForge: isForge(connector) });
    };
    const { nextAt } = sync;
    const error = await withService(kernel, connector, run, call.signal);
    if (error === undefined) continue;
    failures.push({ connector, error });
    // A service that failed is next tried after its back-off, whatever it had asked for.
    sync.nextAt = nextAt;
  }
  return failures;
}

async function syncService(sync: Sync, connector: Connector, display: Display): Promise<void> {
  const { kernel, goal } = sync;
  // A call that is refused must not keep the thread from hearing why.
  let refusal: ServiceError | undefined;
  const isRefused = async (action: (state: GoalState) => Promise<void>): Promise<boolean> => {
    try {
      await action(await readGoal(kernel, goal));
      return false;
    } catch (error) {
      if (!(error instanceof ServiceError && error.isLasting)) throw error;
      refusal ??= error;
      sync.isInDoubt = true;
      await complain(sync, connector, refusal);
      return true;
    }
  };

  const { forge } = display;
  if (forge !== undefined) {
    const context: PullContext = {
      ...{ kernel, goal, forge },
      lookAgainIn: (ms) => lookAgainIn(sync, ms),
      ageOf: (tips) => ageOf(sync, tips),
    };
    const readReport = (): Promise<GoalReport> => readGoalReport(kernel, goal, display);
    for (const tend of [openPull, followPull]) {
      if (await isRefused((state) => tend(context, state, readReport)))
        lookAgainIn(sync, LOOK_EVERY_MS);
    }
  }
  await isRefused(() => publishUpdates(sync, display));
}

function ageOf({ kernel, record }: Sync, { head, base }: { head: string; base: string }): number {
  const now = kernel.clock.now();
  if (record.tips?.head !== head || record.tips.base !== base)
    record.tips = { head, base, at: now };
  return now - record.tips.at;
}

async function readGoal(ports: Ports, id: string): Promise<GoalState> {
  const state = await loadGoal(readerOf(ports), id, ports.clock.now());
  if (state === undefined) throw new Error(`The ledger has lost the goal ${id}.`);
  return state;
}

function watchOf(state: GoalState): SyncRecord["watching"] {
  const { repo, baseBranch: base, proposal } = state.goal;
  return proposal?.pull && base && !isFinal(rootOf(state)) ? { repo, base } : undefined;
}

/** As a hold where it keeps the pull request from opening, and otherwise as one event. */
async function complain(
  { kernel, record }: Sync,
  connector: Connector,
  { message }: ServiceError,
): Promise<void> {
  const complaint = digest(message);
  await changeTask(kernel, record.goal, async (draft, root) => {
    const isHeld = isForge(connector) && (await holdUnopened(draft, message, connector.holdReason));
    if (!isHeld && record.complaint !== complaint)
      draft.emit(connector.failureEvent ?? "service.failed", root, message);
    return undefined;
  });
  record.complaint = complaint;
}

function claim(
  ports: Ports,
  { duty: action }: Owed,
  goal: string,
  holder: string,
): Promise<SyncRecord | undefined> {
  return transact(ports, async (command) => {
    const known = await command.get(SyncRecords, goal);
    if (known?.lease?.holder === holder) return known;
    const owed = await command.get(OwedWork, owedId(action));
    const isTaken = (known?.lease?.until ?? 0) > command.now;
    if (owed === undefined || owed.dueAt > command.now || isTaken) return undefined;
    const until = command.now + LEASE_MS;
    // A round that died with the lease may have written what it never recorded.
    const shown = known === undefined || known.lease ? {} : known.shown;
    const record = { goal, editedAt: 0, ...known, shown, lease: { holder, until } };
    command.put(SyncRecords, record);
    command.put(OwedWork, { duty: action, dueAt: until, tries: owed.tries + 1 });
    return record;
  });
}

function release(
  ports: Ports,
  record: SyncRecord,
  { duty: action, dueAt, tries }: Owed,
): Promise<void> {
  return transact(ports, async (command) => {
    const { lease } = (await command.get(SyncRecords, record.goal)) ?? {};
    if (lease === undefined || lease.holder !== record.lease?.holder) return;
    command.put(SyncRecords, { ...record, lease: undefined });
    const isWantedAgain = (await command.get(OwedWork, owedId(action)))?.dueAt !== lease.until;
    if (isWantedAgain && tries === 0) command.owe(action);
    else if (Number.isFinite(dueAt)) command.owe(action, dueAt, tries);
    else command.delete(OwedWork, owedId(action));
  });
}

export async function oweUpdate({ command, goal, hasEvents }: GoalDraft): Promise<void> {
  if (hasEvents && (goal.issue || (goal.proposal && goal.branch))) await oweSync(command, goal.id);
}
