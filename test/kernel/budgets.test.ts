import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Reader } from "../../shared/ledger/reader.ts";
import { Goals } from "../../shared/ledger/rows/goal.ts";
import { DOLLAR, flat, reserve, spend } from "../support/money.ts";
import { planned, testOrg } from "../support/test-org.ts";

const budgetOf = async (org, goal) => (await new Reader(org.ports.store).get(Goals, goal)).budget;

it("keeps concurrent beats and calls within both caps, and the money adds up", async () => {
  const Call = fc.record({
    runner: fc.nat(2),
    input: fc.nat(150_000),
    perOutputToken: fc.double({ min: 0, max: 75, noNaN: true }),
    outputTokens: fc.integer({ min: 1, max: 8000 }),
    share: fc.double({ min: 0, max: 1, noNaN: true }),
    settles: fc.boolean(),
  });
  const property = fc.asyncProperty(
    fc.array(fc.array(Call, { maxLength: 6 }), { minLength: 4 }),
    async (waves) => {
      const org = await testOrg({ goalBudgetUsd: 1, beatBudgetUsd: 0.5 });
      const goal = await org.plan([planned("a"), planned("b"), planned("c")]);
      const runners = [await org.claim("work"), await org.claim("work"), await org.claim("work")];
      const owed = [0, 0, 0];
      const make = async ({ runner, share, settles, ...quote }) => {
        const grant = await reserve(org, runners[runner], quote);
        if (grant.kind !== "granted") return;
        expect(grant.amount + 1).toBeGreaterThanOrEqual(
          quote.input + quote.perOutputToken * grant.outputTokens,
        );
        const cost = settles ? Math.floor(grant.amount * share) : grant.amount;
        owed[runner] += cost;
        if (settles) await grant.settle(cost);
      };
      for (const wave of waves) await Promise.all(wave.map(make));
      await org.steer("cancel", goal);

      const total = owed[0] + owed[1] + owed[2];
      expect(Math.max(...owed)).toBeLessThanOrEqual(DOLLAR / 2);
      expect(total).toBeLessThanOrEqual(DOLLAR);
      expect(await budgetOf(org, goal)).toMatchObject({ cap: DOLLAR, spent: total, lent: 0 });
      const books = { spentUsd: total / DOLLAR, computeUsd: 0, reservedUsd: 0 };
      const { items } = await org.api.listBudgets({});
      expect(items.filter(({ scope }) => ["org", "dev"].includes(scope))).toMatchObject([
        books,
        books,
      ]);
      expect((await org.task(goal)).spentUsd).toBe(total / DOLLAR);
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 40 });
});

it("writes only the beat's own row for a call that its allowance covers", async () => {
  const org = await testOrg();
  await org.single();
  const runner = await org.claim("work");
  await spend(org, runner, 0.01);
  const { store } = org.ports;
  const commit = store.commit.bind(store);
  const written = [];
  store.commit = (writes) =>
    written.push(writes.map(({ key }) => key.sk.split("#")[0])) && commit(writes);
  await spend(org, runner, 0.01);
  expect(written).toEqual([["beat"], ["beat"]]);
});

it("keeps an underestimate from the goal's other beats at once", async () => {
  const org = await testOrg({ goalBudgetUsd: 1 });
  await org.plan([planned("a"), planned("b")]);
  const [one, other] = [await org.claim("work"), await org.claim("work")];
  await (await reserve(org, one, flat(0.4))).settle(0.8 * DOLLAR);
  expect(await spend(org, other, 0.3)).toBe("short");
});

describe("a cap that is hit", () => {
  it("holds the work though the agent claims success, and a raise lets it go on from its progress", async () => {
    const org = await testOrg();
    const goal = await org.plan([planned("a")], { budgetUsd: 1 });
    const runner = await org.claim("work");
    const outcomes = [
      await spend(org, runner, 0.6),
      await spend(org, runner, 0.6),
      await spend(org, runner, 0.01),
    ];
    expect(outcomes).toEqual(["granted", "short", "stopped"]);
    await runner.worked();
    const hold = { reason: "budget", next: `downbeat budget raise ${goal} 2` };
    expect(await org.task(goal)).toMatchObject({ status: "held", spentUsd: 0.6, hold });
    await org.expectNothingLeft();

    await expect(org.steer("raiseBudget", goal, { usd: 0.5 })).rejects.toThrow("already $1.00");
    await org.steer("raiseBudget", goal, { usd: 2 });
    const next = await org.claim("work");
    expect(next.job.earlierRefs).toEqual([runner.claim.assignment.ownRef]);
    expect(next.facts.task.attempt).toBe(1);
    expect(await spend(org, next, 1.4)).toBe("granted");
  });

  it.each([
    ["a task", (org) => org.plan([planned("a")]), "-1", "", {}],
    ["a goal", (org) => org.single(), "", " --beat", { beat: true }],
  ])(
    "on a beat of %s names that cap, which can be raised",
    async (_, start, suffix, flag, options) => {
      const org = await testOrg({ beatBudgetUsd: 1 });
      const id = (await start(org)) + suffix;
      const runner = await org.claim("work");
      await spend(org, runner, 2);
      await runner.report({ kind: "failed", reason: "402" });
      expect((await org.task(id)).hold.next).toBe(`downbeat budget raise ${id} 3${flag}`);
      await expect(org.steer("raiseBudget", id, { usd: 0.5, ...options })).rejects.toThrow(
        "already $1.00",
      );
      await org.steer("raiseBudget", id, { usd: 3, ...options });
      expect(await spend(org, await org.claim("work"), 2)).toBe("granted");
    },
  );

  it("only because another beat had reserved the money clears by itself", async () => {
    const org = await testOrg({ goalBudgetUsd: 1 });
    const goal = await org.plan([planned("a"), planned("b")]);
    const [one, other] = [await org.claim("work", `${goal}-1`), await org.claim("work")];
    const large = await reserve(org, one, flat(0.8));
    await spend(org, other, 0.5);
    await other.report({ kind: "failed", reason: "402" });
    expect(await org.statuses(goal)).toEqual({ a: "working", b: "held" });
    await large.settle(0.1 * DOLLAR);
    await one.worked();
    expect(await org.statuses(goal)).toEqual({ a: "verifying", b: "working" });
  });

  it("exactly starts no further runner that would need a model", async () => {
    const org = await testOrg({ goalBudgetUsd: 1 });
    const goal = await org.single();
    const runner = await org.claim("work");
    await spend(org, runner, 1);
    await runner.worked();
    expect((await org.task(goal)).hold.reason).toBe("budget");
    await org.expectNothingLeft();
  });
});
