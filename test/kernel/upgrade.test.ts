import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { Reader } from "../../shared/ledger/reader.ts";
import { Accounts } from "../../shared/ledger/rows/account.ts";
import { INDEX_NAMES } from "../../shared/ledger/store.ts";
import { commitFor, TestOrg } from "../support/test-org.ts";

/** An org with the rows, less events, that an older version left. The first line tells of them. */
async function oldOrg(fixture) {
  const [{ blobs, claimTokens, ...about }, ...rows] = readFileSync(
    new URL(`../fixtures/${fixture}`, import.meta.url),
    "utf8",
  )
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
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
  return { org, ...about };
}

// A planned goal is in mid-flight: one task landed, one running with a call in flight, one held,
// one launched and one waiting. A second goal is queued.
it("finishes the goals of a ledger in format 1, and its books add up", async () => {
  const { org, goal, queued, leaseToken } = await oldOrg("ledger-format-1.jsonl");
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

// Its queue landed one task at a time. In one goal a landing is recorded and not reported, and in
// another a task is under repair. A second task waits behind each.
describe("a ledger in format 2", () => {
  const open = () => oldOrg("ledger-format-2.jsonl");

  async function expectBothDone({ org, recorded, repaired }) {
    await org.passAll();
    for (const goal of [recorded, repaired]) {
      expect(await org.statuses(goal)).toEqual({ a: "done", b: "done" });
      expect((await org.task(goal)).status).toBe("done");
    }
    await org.expectNothingLeft();
  }

  it.each([
    ["is lost", (org) => org.wait(91)],
    [
      "still reports",
      (org, { leaseToken, head }) =>
        org.client(leaseToken).report({ body: { outcome: { kind: "landed", commit: head } } }),
    ],
  ])("lands the recorded commit, and then the rest, if its runner %s", async (_, happen) => {
    const old = await open();
    const { org, recorded, head } = old;
    await happen(org, old);
    await org.tick();
    await org.wait(1);
    const successor = await org.claim("land", `${recorded}-1`);
    expect(successor.job).toMatchObject({ recorded: { head }, changes: [] });
    await successor.succeed();
    expect((await org.task(`${recorded}-1`)).commit).toBe(head);
    const next = await org.claim("land", `${recorded}-2`);
    expect(next.job.tip).toBe(head);
    await next.succeed();
    await expectBothDone(old);
  });

  it("makes the landing anew, if the target has moved on without it", async () => {
    const old = await open();
    const { org, recorded } = old;
    await org.wait(91);
    await org.tick();
    await org.wait(1);
    await (await org.claim("land", `${recorded}-1`)).report({ kind: "overtaken" });
    const again = await org.claim("land", `${recorded}-1`);
    expect(again.job.recorded).toBeUndefined();
    await again.succeed();
    await expectBothDone(old);
  });

  it("keeps the commit message of the task under repair", async () => {
    const { org, repaired } = await open();
    const repair = await org.claim("work", `${repaired}-1`);
    expect(repair.facts.notes).toEqual([expect.stringContaining("shared.txt")]);
    await repair.worked({ summary: "Resolve the conflict" });
    await org.pass("verify", `${repaired}-1`);
    const { task } = (await org.unclaimed()).find((beat) => beat.task.startsWith(repaired));
    const { changes } = (await org.claim("land", task)).job;
    expect(changes.find((one) => one.task === `${repaired}-1`).message).toMatch(/^Did it\n/);
  });
});
