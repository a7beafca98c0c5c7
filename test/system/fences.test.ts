import { describe, expect, it } from "vitest";
import { Goals } from "../../shared/ledger/rows/goal.ts";
import { gitOrg, TRUNK } from "../support/git-org.ts";

async function waitingToLand(landing) {
  const org = await gitOrg({ landing, limits: { faultBackoffSeconds: 0 } });
  const first = org.tipOf(TRUNK);
  org.commit(TRUNK, { secret: "" });
  const goal = await org.submitChange("a");
  await org.playAll(({ kind }) => kind === "land");
  return { org, goal, first };
}

/** The runner is lost with its push under way, and that push arrives after `meanwhile`. */
async function pushLate(org, meanwhile) {
  const lander = await org.claim("land");
  const at = async (moment) => {
    if (moment !== "before push") return;
    await org.lose(lander);
    await meanwhile();
  };
  await org.land(lander, { at });
}

async function beRefused(org) {
  org.protect(true);
  await org.playAll();
  org.protect(false);
}

const branchesOf = (org) => org.lines("for-each-ref", "refs/heads");

describe("a late push", () => {
  it.each(["merge", "branch"])("does not %s a goal that was cancelled", async (landing) => {
    const { org, goal } = await waitingToLand(landing);
    const before = branchesOf(org);
    await pushLate(org, async () => {
      expect((await org.steer("cancel", goal)).status).toBe("landing");
      await org.playAll();
      expect((await org.task(goal)).status).toBe("cancelled");
    });
    expect(branchesOf(org)).toEqual(before);
  });

  it("does not merge a goal that was refused, and then published", async () => {
    const { org, goal } = await waitingToLand("merge");
    await pushLate(org, async () => {
      await beRefused(org);
      await org.steer("retry", goal, { publish: true });
    });
    await org.playAll();
    const { branch } = await org.task(goal);
    expect([org.landedIn(TRUNK), org.landedIn(branch)]).toEqual([[], [goal]]);
  });

  it("does not put back a branch that a person has deleted", async () => {
    const { org, goal } = await waitingToLand("branch");
    await pushLate(org, async () => {
      await org.playAll();
      org.git(["branch", "-D", (await org.task(goal)).branch]);
    });
    expect(org.lines("for-each-ref", "--format=%(refname)")).toEqual([TRUNK]);
  });

  it("keeps a cancel open where the host has no atomic push", async () => {
    const { org, goal } = await waitingToLand("merge");
    org.git(["config", "receive.advertiseAtomic", "false"]);
    await pushLate(org, async () => {
      await beRefused(org);
      await org.steer("cancel", goal);
      await beRefused(org);
      expect((await org.task(goal)).hold.detail).toContain("may still arrive");
      await expect(org.steer("retry", goal, { publish: true })).rejects.toThrow("push has begun");
    });
    await org.steer("retry", goal);
    await org.playAll();
    expect([(await org.task(goal)).status, org.landedIn(TRUNK)]).toEqual(["done", [goal]]);
  });

  it("finds the goal's tip still there, where the host has no atomic push", async () => {
    const org = await gitOrg({ landing: "branch", limits: { faultBackoffSeconds: 0 } });
    org.git(["config", "receive.advertiseAtomic", "false"]);
    const goal = await org.submitPlan({ a: [] });
    await org.playAll(({ kind }) => kind === "land");
    await pushLate(org, async () => {
      await org.playAll();
      const { status, commit } = await org.task(goal);
      expect([status, org.tipOf(`refs/downbeat/${goal}/tip`)]).toEqual(["done", commit]);
    });
  });
});

it("does not undo a reset of the branch in the instant before the push", async () => {
  const { org, goal, first } = await waitingToLand("merge");
  const lander = await org.claim("land");
  const at = (moment) => moment === "before push" && org.git(["update-ref", TRUNK, first]);
  await lander.report((await org.land(lander, { at })).outcome);
  await org.playAll();
  expect([org.filesOf(TRUNK), org.landedIn(TRUNK)]).toEqual([["README", "work-a"], [goal]]);
});

it("does not push again what landed, and was taken out before its runner could report", async () => {
  const { org, goal } = await waitingToLand("merge");
  const before = org.tipOf(TRUNK);
  const lander = await org.claim("land");
  const at = (moment) => moment === "after push" && Promise.reject(new Error("It crashed."));
  await expect(org.land(lander, { at })).rejects.toThrow("It crashed.");
  org.git(["update-ref", TRUNK, before]);
  await org.lose(lander);
  await org.playAll();
  expect([(await org.task(goal)).status, org.tipOf(TRUNK)]).toEqual(["done", before]);
});

it("removes the refs that hide branches, of a goal from format 4 and of those before it", async () => {
  const org = await gitOrg();
  const older = "downbeat/older/integration";
  org.git(["update-ref", `refs/heads/${older}`, TRUNK]);
  const extra = org.commit(`refs/${older}`, { extra: "" }, org.tipOf(TRUNK));
  const goal = await org.submitPlan({ a: [] });
  await org.edit(Goals, goal, (row) => ({ ...row, ref: undefined, source: undefined }));
  await org.playAll(({ kind, task }) => kind === "land" && task === goal);
  expect(org.landedIn(`refs/downbeat/${goal}/integration`)).toEqual([`${goal}-1`]);
  await org.playAll();
  expect(org.lines("for-each-ref", "--format=%(refname) %(objectname)", "refs/downbeat")).toEqual([
    `refs/downbeat/older/tip ${extra}`,
  ]);
  expect(org.landedIn((await org.task(goal)).branch)).toEqual([`${goal}-1`]);
});
