import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { Reader } from "../../shared/ledger/reader.ts";
import { Accounts } from "../../shared/ledger/rows/account.ts";
import { INDEX_NAMES } from "../../shared/ledger/store.ts";
import { commitFor, TestOrg } from "../support/test-org.ts";

// The rows, less events, that format 1 left with a planned goal in mid-flight: one task landed, one
// running with a call in flight, one held, one launched and one waiting. A second goal is queued.
const [{ goal, queued, leaseToken, claimTokens, blobs }, ...rows] = readFileSync(
  new URL("../fixtures/ledger-format-1.jsonl", import.meta.url),
  "utf8",
)
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

async function oldOrg() {
  const org = new TestOrg();
  for (const row of rows) {
    const { pk, sk, version, format, body } = row;
    const indexes = INDEX_NAMES.filter((name) => row[`${name}_pk`]).map((name) => [
      name,
      { partition: row[`${name}_pk`], sort: row[`${name}_sk`] },
    ]);
    const item = { pk, sk, version, format, body: JSON.stringify(body) };
    await org.ports.store.commit([
      { op: "put", key: { pk, sk }, item, indexes: Object.fromEntries(indexes) },
    ]);
  }
  for (const [key, text] of Object.entries(blobs)) await org.ports.blobs.put(key, text);
  for (const [beat, claimToken] of Object.entries(claimTokens)) {
    org.ports.launcher.launched.push({ beat, claimToken });
  }
  return org;
}

it("finishes the goals of a ledger in format 1, and its books add up", async () => {
  const org = await oldOrg();
  expect(await org.statuses(goal)).toEqual({
    a: "done",
    b: "working",
    c: "held",
    d: "working",
    e: "waiting",
  });

  const { base } = await org.task(goal);
  const outcome = { kind: "worked", result: { summary: "b" }, base, commit: commitFor("b") };
  await org.client(leaseToken).report({ body: { outcome: { ...outcome, unresolved: [] } } });
  await org.call("sendMail", undefined, { to: `${goal}-3`, text: "That one." });
  await org.tick();
  await org.passAll();

  expect(await org.task(goal)).toMatchObject({ status: "done", spentUsd: 0.5 });
  expect((await org.task(queued)).status).toBe("done");
  const accounts = await new Reader(org.ports.store).all(Accounts, "org");
  expect(accounts.map(({ lent }) => lent)).toEqual([0, 0]);
  await org.expectNothingLeft();
});
