import { expect, it } from "vitest";
import { z } from "zod";
import { FORMAT } from "../../shared/ledger/format.ts";
import { Reader } from "../../shared/ledger/reader.ts";
import { Tasks } from "../../shared/ledger/rows/task.ts";
import { Transaction } from "../../shared/ledger/transaction.ts";
import { storedOrg } from "../support/stored-ledger.ts";
import { commitFor } from "../support/test-org.ts";

const noting = (format) => (row) => ({ ...row, steps: [...row.steps, format] });

/** Its rows tell which migrations they have been through. */
const Trails = {
  schema: z.object({ id: z.string(), steps: z.array(z.number()) }),
  key: (id) => ({ pk: "trails", sk: `trail#${id}` }),
  id: ({ id }) => id,
  migrations: { 2: noting(2), 4: noting(4) },
};

/** How older rows move up, on any store. */
export function migrationContract(openStore) {
  async function withTrails(...formats) {
    const store = await openStore();
    const writes = formats.map((format) => {
      const [key, body] = [Trails.key(`${format}`), JSON.stringify({ id: `${format}`, steps: [] })];
      return { op: "put", key, item: { ...key, version: "old", format, body }, indexes: {} };
    });
    await store.commit(writes);
    return store;
  }

  it("takes each row through the migrations that it lacks, in order, and once", async () => {
    const store = await withTrails(1, 2, 3, 4);
    const steps = async () => (await new Reader(store).all(Trails)).map((row) => row.steps);
    expect(await steps()).toEqual([[2, 4], [4], [4], []]);
    expect(await store.get(Trails.key("1"))).toMatchObject({ format: 1, version: "old" });

    const tx = new Transaction(store);
    tx.put(Trails, await tx.get(Trails, "1"));
    expect(await tx.commit("new")).toBe("committed");
    expect((await store.get(Trails.key("1"))).format).toBe(FORMAT);
    expect(await steps()).toEqual([[2, 4], [4], [4], []]);
  });

  it("refuses a row of a newer format, alone or in a page", async () => {
    const reader = new Reader(await withTrails(FORMAT, FORMAT + 1));
    await expect(reader.get(Trails, `${FORMAT + 1}`)).rejects.toThrow("newer Downbeat");
    await expect(reader.all(Trails)).rejects.toThrow("newer Downbeat");
  });

  it("counts the repair of a task in format 2", async () => {
    const { org, repaired } = await storedOrg(2, await openStore());
    const task = await new Reader(org.ports.store).get(Tasks, `${repaired}-1`);
    expect(task.landing).toMatchObject({ bounces: 1 });
  });

  it("takes the report of a beat that began in format 1", async () => {
    const { org, goal, leaseToken } = await storedOrg(1, await openStore());
    const change = { base: (await org.task(goal)).base, commit: commitFor("b"), unresolved: [] };
    const outcome = { kind: "worked", result: { summary: "b" }, ...change };
    await org.client(leaseToken).report({ body: { outcome } });
    expect(await org.statuses(goal)).toMatchObject({ a: "done", b: "verifying" });
    const formatOf = async (id) => (await org.ports.store.get(Tasks.key(id))).format;
    expect([await formatOf(`${goal}-1`), await formatOf(`${goal}-2`)]).toEqual([1, FORMAT]);
  });
}
