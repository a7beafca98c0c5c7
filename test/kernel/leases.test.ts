import { describe, expect, it } from "vitest";
import { ErrorLog } from "../../shared/kernel/core/error-log.ts";
import { dispatch } from "../../shared/kernel/dispatch/dispatch.ts";
import { commitFor, testOrg } from "../support/test-org.ts";

const LEASE_LOST = { status: 410 };

it("fences and stops a runner whose lease ran out, and runs its task again, once", async () => {
  const org = await testOrg();
  const goal = await org.single();
  const old = await org.claim("work");
  await org.wait(91);
  expect((await org.tick()).recovered).toEqual([old.id]);
  await org.wait(1);
  await org.tick();

  expect(org.ports.launcher.stopped).toEqual([old.id]);
  await expect(old.api.renew({})).rejects.toMatchObject(LEASE_LOST);
  await expect(old.api.putLog({ params: { chunk: 0 }, body: { text: "x" } })).rejects.toMatchObject(
    LEASE_LOST,
  );
  await expect(old.worked()).rejects.toMatchObject(LEASE_LOST);
  expect(await org.running()).toEqual([`work ${goal}`]);
  const next = await org.claim("work");
  expect(next.facts.task.attempt).toBe(1);
  expect(next.job.earlierRefs).toEqual([old.claim.assignment.ownRef]);
});

it("starts no successor until the old runner has had its chance to push a checkpoint", async () => {
  const org = await testOrg({ limits: { faultBackoffSeconds: 0 } });
  await org.single();
  await org.claim("work");
  const { launcher, clock } = org.ports;
  const { stop } = launcher;
  const seen = [];
  launcher.stop = async (beat) => {
    await dispatch(org.ports, { reach: { kind: "org" } }, new ErrorLog());
    seen.push(await org.running());
    await stop(beat);
  };
  clock.advance(91_000);
  await org.tick();
  expect(seen[0]).toEqual([]);
  expect(await org.running()).toHaveLength(1);
});

it("keeps a lease that is renewed, but not for ever", async () => {
  const org = await testOrg({ beatTimeoutSeconds: 60 });
  await org.single();
  const runner = await org.claim("work");
  let minutes = 0;
  for (; (await org.tick()).recovered.length === 0; minutes++) {
    await runner.api.renew({});
    await org.wait(60);
  }
  expect(minutes).toBe(34);
});

it("makes one beat when four dispatchers see one ready task", async () => {
  const org = await testOrg();
  const { id } = await org.api.submit({ body: { intent: "Build it", assignee: "dev" } });
  const errorLog = new ErrorLog();
  const started = await Promise.all(
    [1, 2, 3, 4].map(() => dispatch(org.ports, { reach: { kind: "org" } }, errorLog)),
  );
  expect(started.flat()).toEqual([`${id}-0_1`]);
  expect(errorLog.errors).toEqual([]);
});

it.each(["result", "sweep"])(
  "lets the %s win whole, when both decide on the same rows",
  async (winner) => {
    const org = await testOrg();
    const goal = await org.single();
    const runner = await org.claim("work");
    org.ports.clock.advance(91_000);
    const outcome = {
      kind: "worked",
      result: { summary: "" },
      base: runner.job.tip,
      commit: commitFor("x"),
      unresolved: [],
    };
    const result = () =>
      runner.api.report({ body: { outcome } }).then(
        () => "recorded",
        ({ status }) => status,
      );
    const sweep = async () => (await org.api.tick({})).recovered;

    // The winner runs from start to end between the loser's decision and the loser's commit.
    let won;
    org.beforeNextCommit(async () => {
      won = await (winner === "result" ? result : sweep)();
    });
    const lost = await (winner === "result" ? sweep : result)();

    const beats = await org.api.listBeats({ params: { id: goal }, query: {} });
    const ledger = [
      (await org.task(goal)).status,
      beats.items.find(({ id }) => id === runner.id).outcome,
    ];
    expect([won, lost, ...ledger]).toEqual(
      winner === "result"
        ? ["recorded", [], "verifying", "worked"]
        : [[runner.id], 410, "ready", "lost"],
    );
  },
);

it("never overwrites a recorded result", async () => {
  const org = await testOrg();
  const goal = await org.single();
  const runner = await org.claim("work");
  await runner.worked({ summary: "First" });
  await runner.report({ kind: "failed", reason: "Second" });
  await org.ports.queue.send({ kind: "runner-exited", beat: runner.id, detail: "gone" }, 0);
  await org.wait(91);
  await org.tick();
  expect(await org.task(goal)).toMatchObject({ status: "verifying", summary: "First", notes: [] });
});

describe("a beat that is not claimed", () => {
  it("is not taken for dead while its container takes two minutes to start", async () => {
    const org = await testOrg();
    await org.single();
    org.ports.launcher.runners.clear();
    await org.wait(120);
    expect((await org.tick()).recovered).toEqual([]);
    await org.claim("work");
    await org.wait(89);
    expect((await org.tick()).recovered).toEqual([]);
  });

  it("is given up after ten minutes", async () => {
    const org = await testOrg();
    const goal = await org.single();
    await org.wait(600);
    expect((await org.tick()).recovered).toEqual([`${goal}_1`]);
  });
});

it("lets only the runner that claimed a beat repeat the claim", async () => {
  const org = await testOrg();
  await org.single();
  const runner = await org.claim("work");
  const claim = (nonce) => org.client(runner.claimToken).claim({ body: { nonce } });
  expect(await claim(`nonce-of-${runner.id}`)).toEqual(runner.claim);
  await expect(claim("the-nonce-of-another")).rejects.toMatchObject(LEASE_LOST);
});

it("refuses an outcome of another kind of beat", async () => {
  const org = await testOrg();
  await org.single();
  const runner = await org.claim("work");
  await expect(runner.report({ kind: "landed", commit: commitFor("x") })).rejects.toThrow(
    'cannot end as "landed"',
  );
  const commit = commitFor("x");
  const changes = [{ task: runner.facts.task.id, commit }];
  const body = { head: commit, tree: commit, onto: commit, changes, proof: { runs: [] } };
  await expect(runner.api.recordLanding({ body })).rejects.toMatchObject({ status: 403 });
});

it("counts an interruption as neither an attempt nor a fault", async () => {
  const org = await testOrg();
  const goal = await org.single();
  for (let times = 0; times < 6; times++)
    await (await org.claim("work")).report({ kind: "interrupted" });
  expect(await org.task(goal)).toMatchObject({ status: "working", attempts: 1 });
});
