import { type Ports, readerOf } from "../kernel/core/ports.ts";
import { receiveHook } from "../kernel/threads/receive.ts";
import { SeenEvents } from "../ledger/rows/hook.ts";
import { type Arrival, hookOf } from "./door.ts";

/** Records an event as if a webhook had brought it. False if one has, or an earlier look. */
export async function recordFound(ports: Ports, service: string, event: Arrival): Promise<boolean> {
  const hook = hookOf(service, event);
  if (await readerOf(ports).get(SeenEvents, hook.identity)) return false;
  await receiveHook(ports, hook);
  return true;
}
