import { useSyncExternalStore } from "react";

/** With the slowest pace of reading, a page learns of a hang within 15 seconds. */
const PATIENCE_MS = 4000;

const overdue = new Set<Promise<unknown>>();
const listeners = new Set<() => void>();

/** Counts the org as silent while this reply is overdue. A slow one is still waited for. */
export async function watchSilence<Reply>(reply: Promise<Reply>): Promise<Reply> {
  const timer = setTimeout(() => {
    overdue.add(reply);
    announce();
  }, PATIENCE_MS);
  try {
    return await reply;
  } finally {
    clearTimeout(timer);
    if (overdue.delete(reply)) announce();
  }
}

export function useIsSilent(): boolean {
  return useSyncExternalStore(subscribe, () => overdue.size > 0);
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function announce(): void {
  for (const listener of listeners) listener();
}
