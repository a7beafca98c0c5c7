import { readAll } from "../../shared/protocol/client.ts";

/** Moves the clock to a time, and delivers what is due by then. */
export function waitUntil(org, time) {
  return org.wait((Date.parse(time) - org.ports.clock.now()) / 1000);
}

/** The messages of one type of event so far, from the org's whole feed. */
export async function messagesOf(org, type) {
  const seen = new Map();
  for (let cursor, size = -1; size < seen.size; ) {
    size = seen.size;
    const page = await org.api.events({ query: { cursor, limit: 100 } });
    for (const event of page.items) seen.set(event.id, event);
    cursor = page.cursor;
  }
  return [...seen.values()].filter((event) => event.type === type).map(({ message }) => message);
}

export function stuck(org) {
  return readAll((cursor) => org.api.stuck({ query: { cursor } }));
}

/** The text of every write from now on, to the ledger and to the blobs. */
export function recordWrites({ ports: { store, blobs } }) {
  const written = [];
  const commit = store.commit.bind(store);
  store.commit = (writes) => written.push(JSON.stringify(writes)) && commit(writes);
  return () => [...written, ...blobs.all.values()].join("\n");
}
