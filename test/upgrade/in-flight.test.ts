import { describe, expect, it } from "vitest";
import { FORMAT } from "../../shared/ledger/format.ts";
import { Reader } from "../../shared/ledger/reader.ts";
import { Accounts } from "../../shared/ledger/rows/account.ts";
import { storedOrg } from "../support/stored-ledger.ts";
import { commitFor } from "../support/test-org.ts";

// A planned goal is in mid-flight: one task landed, one running with a call in flight, one held,
// one launched and one waiting. A second goal is queued.
it("finishes the goals of a ledger in format 1, and its books add up", async () => {
  const { org, goal, queued, leaseToken } = await storedOrg(1);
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
  const open = () => storedOrg(2);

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

const SINCE_FORMAT_3 = Array.from({ length: FORMAT - 2 }, (_, at) => at + 3);

// What these hold is in test/support/full-org.ts. A restored backup is just such a ledger.
describe.each(SINCE_FORMAT_3)("a full org in format %i, whose runners are gone", (format) => {
  it("ends its beats, finishes each goal with no attempt used, and adds up", async () => {
    const { org, goals, beats, approvals } = await storedOrg(format);
    await org.wait(91);
    expect((await org.tick()).recovered.sort()).toEqual(beats.map(({ id }) => id).sort());
    for (const { tokens } of beats)
      await expect(org.client(tokens.lease).renew({})).rejects.toThrow("This beat has ended");

    await org.call("sendMail", undefined, { to: `${goals.busy}-4`, text: "That one." });
    await org.call("raiseBudget", goals.short, { usd: 5 });
    await org.decide(approvals[0], "approve");
    await org.wait(60);
    await org.passAll();
    await org.decide((await org.list("listApprovals"))[0].id, "approve");
    await org.passAll();

    for (const [name, id] of Object.entries(goals))
      expect((await org.task(id)).status, name).toBe(name === "failed" ? "failed" : "done");
    const busy = await org.task(goals.busy);
    expect(busy.tasks.map(({ attempts }) => attempts)).toEqual([1, 1, 1, 1, 1, 1]);
    // The call that was in flight is charged at its worst case.
    expect(busy.spentUsd).toBe(0.5);
    const accounts = await new Reader(org.ports.store).all(Accounts, "org");
    expect(accounts.filter(({ lent }) => lent !== 0)).toEqual([]);
    await org.expectNothingLeft();
  });
});

it("takes no token of a beat that began after the backup, though its id comes again", async () => {
  const [lost, restored] = [await storedOrg(FORMAT), await storedOrg(FORMAT)];
  const successorIn = async ({ org, goals }) => {
    await org.wait(91);
    await org.tick();
    await org.wait(60);
    return await org.claim("work", `${goals.busy}-2`);
  };
  const [stray, own] = [await successorIn(lost), await successorIn(restored)];
  expect(stray.id).toBe(own.id);
  await expect(restored.org.client(stray.claim.leaseToken).renew({})).rejects.toMatchObject({
    status: 401,
  });
});
