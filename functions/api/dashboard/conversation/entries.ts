import { isWithin } from "../../../../shared/ledger/ids.ts";
import type { Event } from "../../../../shared/protocol/events.ts";
import type { MessageView } from "../../../../shared/protocol/message.ts";
import { isTelling } from "./happened.tsx";

export type Entry = { event: Event } | { message: MessageView };

/**
 * What a task's conversation holds, in the ledger's order. `events` and `messages` are its goal's,
 * and each message has one `message.sent`.
 */
export function entriesOf(task: string, events: Event[], messages: MessageView[]): Entry[] {
  const unplaced = [...messages];
  const entries = events.flatMap((event, at): Entry[] => {
    if (event.type === "message.sent") return unplaced.splice(0, 1).map((message) => ({ message }));
    const isShown = isWithin(event.task, task) && isTelling(event, task);
    return isShown && !isEcho(event, events[at - 1]) ? [{ event }] : [];
  });
  return [...entries, ...unplaced.map((message) => ({ message }))].filter(
    (entry) => "event" in entry || concerns(entry.message, task),
  );
}

/** One cap can hold thirty tasks at once. */
function isEcho({ type, hold, message }: Event, before: Event | undefined): boolean {
  return hold !== "needs_human" && type === "task.held" && message === before?.message;
}

function concerns({ task: addressee }: MessageView, task: string): boolean {
  return isWithin(addressee, task) || isWithin(task, addressee);
}
