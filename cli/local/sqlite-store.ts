import Database from "libsql";
import { explainFullDisk } from "../../runner-image/process/disk.ts";
import {
  type Candidate,
  INDEX_NAMES,
  type IndexQuery,
  type Item,
  type Key,
  type RangeQuery,
  type Store,
  type Write,
} from "../../shared/ledger/store.ts";
import { errorCode } from "../../shared/protocol/text.ts";

const BUSY_TIMEOUT_MS = 10_000;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS items (
    pk TEXT NOT NULL, sk TEXT NOT NULL,
    version TEXT NOT NULL, format INTEGER NOT NULL, body TEXT NOT NULL,
    agenda_pk TEXT, agenda_sk TEXT, catalog_pk TEXT, catalog_sk TEXT,
    PRIMARY KEY (pk, sk)
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS agenda ON items (agenda_pk, agenda_sk) WHERE agenda_pk IS NOT NULL;
  CREATE INDEX IF NOT EXISTS catalog ON items (catalog_pk, catalog_sk) WHERE catalog_pk IS NOT NULL;
`;

const SELECT_ITEMS = "SELECT pk, sk, version, format, body FROM items";
const LAST_CHARACTER = "\u{10FFFF}";

type Value = string | number | null;

/** The store on one file, safe to share between processes. A commit is on disk when it returns. */
export class SqliteStore implements Store {
  private readonly path: string;
  private readonly database: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();

  constructor(path: string) {
    this.path = path;
    try {
      this.database = new Database(path);
      this.database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
      this.enableWriteAheadLog();
      this.database.exec(`PRAGMA synchronous = FULL; ${SCHEMA}`);
    } catch (error) {
      throw explainFullDisk(error, path);
    }
  }

  async get(key: Key): Promise<Item | undefined> {
    return this.read(key);
  }

  async query({ pk, prefix, after, limit }: RangeQuery): Promise<Item[]> {
    const from = after === undefined ? ">=" : ">";
    return this.rows<Item>(
      `${SELECT_ITEMS} WHERE pk = ? AND sk ${from} ? AND sk < ? ORDER BY sk LIMIT ?`,
      [pk, after ?? prefix, prefix + LAST_CHARACTER, limit],
    );
  }

  async find({ index, partition, after, descending, limit }: IndexQuery): Promise<Candidate[]> {
    const [beyond, order, start] = descending ? ["<", "DESC", LAST_CHARACTER] : [">", "ASC", ""];
    const rows = this.rows<Key & { sort: string }>(
      `SELECT pk, sk, ${index}_sk AS sort FROM items
       WHERE ${index}_pk = ? AND ${index}_sk ${beyond} ? ORDER BY ${index}_sk ${order} LIMIT ?`,
      [partition, after ?? start, limit],
    );
    return rows.map(({ pk, sk, sort }) => ({ key: { pk, sk }, sort }));
  }

  async commit(writes: Write[]): Promise<"committed" | "conflict"> {
    this.database.exec("BEGIN IMMEDIATE");
    try {
      if (writes.some(({ key, expected }) => this.read(key)?.version !== expected)) {
        return "conflict";
      }
      for (const write of writes) this.apply(write);
      this.database.exec("COMMIT");
      return "committed";
    } catch (error) {
      throw explainFullDisk(error, this.path);
    } finally {
      if (this.database.inTransaction) this.database.exec("ROLLBACK");
    }
  }

  /** Writes the ledger as of one instant to a new file, while other processes go on committing. */
  copyTo(path: string): void {
    this.database.prepare("VACUUM INTO ?").run([path]);
  }

  async close(): Promise<void> {
    this.database.close();
  }

  /** SQLite ignores the busy time-out when two processes switch a new file's journal at once. */
  private enableWriteAheadLog(): void {
    const deadline = Date.now() + BUSY_TIMEOUT_MS;
    for (;;) {
      try {
        this.database.exec("PRAGMA journal_mode = WAL");
        return;
      } catch (error) {
        if (errorCode(error) !== "SQLITE_BUSY" || Date.now() > deadline) throw error;
      }
    }
  }

  private read({ pk, sk }: Key): Item | undefined {
    return this.rows<Item>(`${SELECT_ITEMS} WHERE pk = ? AND sk = ?`, [pk, sk])[0];
  }

  private apply(write: Write): void {
    const { pk, sk } = write.key;
    if (write.op === "delete") {
      this.statement("DELETE FROM items WHERE pk = ? AND sk = ?").run([pk, sk]);
    } else if (write.op === "put") {
      const { version, format, body } = write.item;
      const entries = INDEX_NAMES.flatMap((index) => {
        const entry = write.indexes[index];
        return [entry?.partition ?? null, entry?.sort ?? null];
      });
      const insert = this.statement("REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
      insert.run([pk, sk, version, format, body, ...entries]);
    }
  }

  private rows<Row>(sql: string, values: Value[]): Row[] {
    return this.statement(sql).all(values) as Row[];
  }

  private statement(sql: string): Database.Statement {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
