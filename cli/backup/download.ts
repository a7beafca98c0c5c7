import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { Beats } from "../../shared/ledger/rows/beat.ts";
import type { Key, Store, Write } from "../../shared/ledger/store.ts";
import type { RawRow } from "../../shared/protocol/backup.ts";
import { type Client, pagesOf } from "../../shared/protocol/client.ts";
import { fileBlobs } from "../local/file-blobs.ts";
import { flush } from "../local/files.ts";
import { blobsPath, ledgerPath } from "../local/home.ts";
import { SqliteStore } from "../local/sqlite-store.ts";
import { patiently } from "./patiently.ts";

const MAX_READINGS = 12;

/** Fills a backup's folder from an org's API, in the form of a local org. */
export async function download(api: Client, draft: string): Promise<void> {
  const scratch = await mkdtemp(join(draft, "reading-"));
  const store = new SqliteStore(ledgerPath(scratch));
  try {
    await copyLedger(api, store);
    // One file, with no write-ahead log beside it.
    store.copyTo(ledgerPath(draft));
    await flush(ledgerPath(draft));
  } finally {
    await store.close();
    await rm(scratch, { recursive: true });
  }
  // After the ledger: a blob is written before the row that names it.
  const blobs = fileBlobs(blobsPath(draft));
  for await (const page of pagesFrom(api.readBlobs))
    await Promise.all(page.map(({ key, text }) => blobs.put(key, text)));
}

/**
 * No reading of a table is a snapshot. But no version ever comes back, so two readings in a row that
 * agree show the ledger as it was between them.
 */
async function copyLedger(api: Client, store: Store): Promise<void> {
  let known = new Map<string, Key & { version: string }>();
  for (let reading = 1; reading <= MAX_READINGS; reading++) {
    const seen: typeof known = new Map();
    let isSteady = true;
    for await (const page of pagesFrom(api.readRows)) {
      const writes = page.flatMap(({ indexes, ...item }): Write[] => {
        const { pk, sk, version } = item;
        const expected = known.get(addressOf(item))?.version;
        seen.set(addressOf(item), { pk, sk, version });
        if (version === expected) return [];
        isSteady &&= changesAlone(item);
        return [{ op: "put", key: { pk, sk }, expected, item, indexes }];
      });
      await store.commit(writes);
    }
    const gone = [...known.values()].filter((key) => !seen.has(addressOf(key)));
    await store.commit(
      gone.map(({ version, ...key }) => ({ op: "delete", key, expected: version })),
    );
    if (isSteady && gone.every(changesAlone)) return;
    known = seen;
  }
  throw new Error(
    `The ledger changed during each of ${MAX_READINGS} readings, so no backup was made. ` +
      "Run `downbeat pause`, back up, and then run `downbeat unpause`.",
  );
}

/** Leases, meters and the heartbeat's place. What other rows depend on is written with those rows. */
function changesAlone({ pk, sk }: Key): boolean {
  return sk.startsWith(Beats.key("").sk) || pk.startsWith("bookmark#");
}

function addressOf({ pk, sk }: Pick<RawRow, "pk" | "sk">): string {
  return JSON.stringify([pk, sk]);
}

function pagesFrom<Item>(
  read: (input: { query: { cursor?: string } }) => Promise<{ items: Item[]; cursor?: string }>,
): AsyncGenerator<Item[]> {
  return pagesOf((cursor) => patiently(() => read({ query: { cursor } })));
}
