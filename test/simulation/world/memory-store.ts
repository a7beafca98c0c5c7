/** The store port in memory, with indexes that take `lag()` to show each write. */
export class MemoryStore {
  partitions = new Map();
  /** By index and partition, its entries, each with the time in which it shows. */
  listings = new Map();

  constructor({ now = () => 0, lag = () => 0 } = {}) {
    Object.assign(this, { now, lag });
  }

  get({ pk, sk }) {
    return this.partitions.get(pk)?.get(sk)?.item;
  }

  query({ pk, prefix, after = "", limit }) {
    const rows = this.partitions.get(pk) ?? new Map();
    const keys = [...rows.keys()].filter((sk) => sk.startsWith(prefix) && sk > after);
    return keys
      .sort()
      .slice(0, limit)
      .map((sk) => rows.get(sk).item);
  }

  find({ index, partition, after, descending, limit }) {
    const now = this.now();
    const sign = descending ? -1 : 1;
    const follows = (a, b) => (a > b ? sign : a < b ? -sign : 0);
    return (this.listings.get(`${index} ${partition}`) ?? [])
      .filter(
        ({ from, until, sort }) =>
          from <= now && now < until && (!after || follows(sort, after) > 0),
      )
      .sort((a, b) => follows(a.sort, b.sort))
      .slice(0, limit)
      .map(({ key, sort }) => ({ key, sort }));
  }

  scan({ after, limit }) {
    const rows = [...this.partitions.values()].flatMap((partition) => [...partition.values()]);
    const start = rows.findIndex(({ item }) => item.pk === after?.pk && item.sk === after.sk) + 1;
    return rows.slice(start, start + limit).map(({ item, indexes }) => ({ ...item, indexes }));
  }

  commit(writes) {
    if (writes.some(({ key, expected }) => this.get(key)?.version !== expected)) return "conflict";
    for (const write of writes) if (write.op !== "check") this.apply(write);
    return "committed";
  }

  apply({ key, item, indexes = {} }) {
    if (!this.partitions.has(key.pk)) this.partitions.set(key.pk, new Map());
    const rows = this.partitions.get(key.pk);
    const before = rows.get(key.sk);
    // The writes of one row reach an index in their order.
    const from = Math.max(before?.from ?? 0, this.now() + this.lag());
    for (const entry of before?.entries ?? []) entry.until = from;
    const entries = Object.entries(indexes).map(([index, { partition, sort }]) => {
      const [name, entry] = [
        `${index} ${partition}`,
        { key, sort, from, until: Number.POSITIVE_INFINITY },
      ];
      const shown = (this.listings.get(name) ?? []).filter(({ until }) => until > this.now());
      this.listings.set(name, [...shown, entry]);
      return entry;
    });
    if (item === undefined) rows.delete(key.sk);
    else rows.set(key.sk, { item, indexes, entries, from });
  }
}
