import { describe, expect, it } from "vitest";
import { SqliteStore } from "../../cli/local/sqlite-store.ts";
import { FORMAT } from "../../shared/ledger/format.ts";
import { Slots } from "../../shared/ledger/rows/slot.ts";
import { Transaction } from "../../shared/ledger/transaction.ts";
import { testOrg } from "../support/test-org.ts";

describe("a transaction", () => {
  it.each([
    ["101 rows", 101, 1, "limit of 100"],
    ["a row over 400 KB", 1, 400_000, "over 400 KB"],
    ["more than 4 MB", 11, 390_000, "limit of 4 MB"],
  ])("refuses %s on SQLite, as DynamoDB would", async (_, rows, bytes, message) => {
    const tx = new Transaction(new SqliteStore(":memory:"));
    for (let at = 0; at < rows; at++) tx.put(Slots, { id: `${at}`, beat: "x".repeat(bytes) });
    await expect(tx.commit("v1")).rejects.toThrow(message);
  });

  it("conflicts when a guarded row was deleted and made again", async () => {
    const store = new SqliteStore(":memory:");
    const change = async (version, action) => {
      const tx = new Transaction(store);
      await tx.get(Slots, "a");
      action(tx);
      await tx.commit(version);
    };
    await change("v1", (tx) => tx.put(Slots, { id: "a", beat: "one" }));
    const slow = new Transaction(store);
    await slow.get(Slots, "a");
    await change("v2", (tx) => tx.delete(Slots, "a"));
    await change("v3", (tx) => tx.put(Slots, { id: "a", beat: "one" }));
    slow.guard(Slots, "a");
    slow.put(Slots, { id: "b", beat: "two" });
    expect(await slow.commit("v4")).toBe("conflict");
  });
});

it("refuses a ledger of a newer format, and says what to do", async () => {
  const org = await testOrg();
  const key = { pk: "org", sk: "charter" };
  const item = await org.ports.store.get(key);
  const newer = {
    op: "put",
    key,
    expected: item.version,
    item: { ...item, format: FORMAT + 1 },
    indexes: {},
  };
  await org.ports.store.commit([newer]);
  await expect(org.submit()).rejects.toThrow(/newer Downbeat \(format \d.*Upgrade/);
});
