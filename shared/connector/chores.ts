import { ServiceError } from "../kernel/core/connector.ts";
import { type Ports, readerOf } from "../kernel/core/ports.ts";
import { transact } from "../kernel/core/transact.ts";
import { type ServiceTimer, ServiceTimers } from "../ledger/rows/thread.ts";

/** Work that the heartbeat does at a service from time to time, such as a sweep for lost events. */
export interface Chore {
  /** It names the chore's stored timer. */
  id: string;
  everyMs: number;
  /** The wait in place of `everyMs`, if `run` gives back a lasting `ServiceError`. */
  afterRefusalMs?: number;
  run(timer: ServiceTimer): Promise<unknown>;
}

/**
 * Does the chores that are due, those that have waited longest first, for as long as `hasTime` says
 * after each. Of several heartbeats, only one takes a chore's turn.
 */
export async function doChores(
  ports: Ports,
  service: string,
  chores: Chore[],
  hasTime: () => boolean,
): Promise<void> {
  if (chores.length === 0) return;
  const timers = await readerOf(ports).all(ServiceTimers, `${service}/`);
  const dueAt = ({ id }: Chore): number => timers.find((timer) => timer.id === id)?.until ?? 0;
  const now = ports.clock.now();
  const due = chores.filter((chore) => dueAt(chore) <= now).sort((a, b) => dueAt(a) - dueAt(b));
  for (const { id, everyMs, afterRefusalMs, run } of due) {
    const timer = await claim(ports, { service, id, until: now + everyMs }, now);
    const result = timer && (await run(timer));
    if (afterRefusalMs !== undefined && result instanceof ServiceError && result.isLasting)
      await changeTimer(ports, { service, id }, { until: now + afterRefusalMs });
    if (!hasTime()) return;
  }
}

export function changeTimer(
  ports: Ports,
  { service, id }: Pick<ServiceTimer, "service" | "id">,
  fields: Partial<ServiceTimer>,
): Promise<void> {
  const blank = { service, id, until: 0 };
  return transact(ports, async (command) => {
    const known = await command.get(ServiceTimers, ServiceTimers.id(blank));
    command.put(ServiceTimers, { ...blank, ...known, ...fields });
  });
}

function claim(ports: Ports, next: ServiceTimer, now: number): Promise<ServiceTimer | undefined> {
  return transact(ports, async (command) => {
    const known = await command.get(ServiceTimers, ServiceTimers.id(next));
    if ((known?.until ?? 0) > now) return undefined;
    const timer = { ...known, ...next };
    command.put(ServiceTimers, timer);
    return timer;
  });
}
