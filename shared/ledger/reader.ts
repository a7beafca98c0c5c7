import { decodeOnce } from "./decoded.ts";
import { fitsAsKey } from "./limits.ts";
import type { Candidate, IndexQuery, Item, Key, Store } from "./store.ts";
import type { Table } from "./table.ts";

const PAGE_ROWS = 200;

/** Typed reads of the ledger. */
export class Reader {
  protected readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  get<Row>(table: Table<Row>, id: string): Promise<Row | undefined> {
    return this.at(table, table.key(id));
  }

  async at<Row>(table: Table<Row>, key: Key): Promise<Row | undefined> {
    if (!fitsAsKey(key.pk) || !fitsAsKey(key.sk)) return undefined;
    const item = await this.store.get(key);
    this.saw(key, item);
    return item && decodeOnce(table, item);
  }

  /** The rows that an index has found, less those that have gone since. */
  async atAll<Row>(table: Table<Row>, candidates: Candidate[]): Promise<Row[]> {
    const rows = await Promise.all(candidates.map(({ key }) => this.at(table, key)));
    return rows.filter((row) => row !== undefined);
  }

  /** One page of the rows whose ids start with `prefix`, after the row with the id `after`. */
  async page<Row>(
    table: Table<Row>,
    range: { prefix: string; after?: string; limit: number },
  ): Promise<Row[]> {
    const { pk, sk: prefix } = table.key(range.prefix);
    const after = range.after === undefined ? undefined : table.key(range.after).sk;
    if (after !== undefined && !(after.startsWith(prefix) && fitsAsKey(after))) return [];
    const items = await this.store.query({ pk, prefix, after, limit: range.limit });
    return items.map((item) => {
      this.saw(item, item);
      return decodeOnce(table, item);
    });
  }

  /** Every such row. Only for ranges that do not grow with history. */
  async all<Row>(table: Table<Row>, prefix = ""): Promise<Row[]> {
    const rows: Row[] = [];
    for (let after: string | undefined; ; ) {
      const page = await this.page(table, { prefix, after, limit: PAGE_ROWS });
      rows.push(...page);
      const last = page[PAGE_ROWS - 1];
      if (last === undefined) return rows;
      after = table.id(last);
    }
  }

  async find(query: IndexQuery): Promise<Candidate[]> {
    if (query.after !== undefined && !fitsAsKey(query.after)) return [];
    return await this.store.find({ ...query, after: query.after || undefined });
  }

  protected saw(_key: Key, _item: Item | undefined): void {
    // A transaction remembers the version; a plain read has no use for it.
  }
}
