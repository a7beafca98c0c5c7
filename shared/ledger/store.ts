export interface Key {
  pk: string;
  sk: string;
}

/** `agenda` finds what must happen next; `catalog` lists things by time. Both are sparse. */
export const INDEX_NAMES = ["agenda", "catalog"] as const;
export type IndexName = (typeof INDEX_NAMES)[number];

export interface IndexEntry {
  partition: string;
  /** Unique within the partition, so that it can serve as a cursor. */
  sort: string;
}

export type IndexEntries = Partial<Record<IndexName, IndexEntry>>;

export interface Item extends Key {
  /**
   * The id of the commit that wrote it. Unlike a counter it does not repeat when a row is deleted
   * and made again, and it lets a writer whose reply was lost recognise its own write.
   */
  version: string;
  format: number;
  body: string;
}

export interface IndexedItem extends Item {
  indexes: IndexEntries;
}

/** `expected` is the version that was read, or undefined for a row that was not there. */
export type Write =
  | { op: "put"; key: Key; expected: string | undefined; item: Item; indexes: IndexEntries }
  | { op: "delete"; key: Key; expected: string | undefined }
  | { op: "check"; key: Key; expected: string | undefined };

export interface RangeQuery {
  pk: string;
  prefix: string;
  /** A sort key that starts with the prefix. */
  after?: string;
  limit: number;
}

export interface IndexQuery {
  index: IndexName;
  partition: string;
  after?: string;
  descending?: boolean;
  limit: number;
}

export interface Candidate {
  key: Key;
  sort: string;
}

/**
 * DynamoDB's shape and no more. Keys sort by their UTF-8 bytes, and a page shorter than its limit
 * is the last one.
 */
export interface Store {
  /** Sees every commit that finished before it. */
  get(key: Key): Promise<Item | undefined>;
  /** As fresh as `get` for each row, but no snapshot. */
  query(query: RangeQuery): Promise<Item[]>;
  /** May be stale. It finds candidates, and decides nothing. */
  find(query: IndexQuery): Promise<Candidate[]>;
  /** Every row once, in an order of the store's own. As fresh as `get` for each, but no snapshot. */
  scan(range: { after?: Key; limit: number }): Promise<IndexedItem[]>;
  /**
   * Applies all the writes or none. After "conflict" or an error, read again before deciding again:
   * the commit may have landed and been overwritten since.
   */
  commit(writes: Write[]): Promise<"committed" | "conflict">;
  close(): Promise<void>;
}
