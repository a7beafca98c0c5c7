import { describe, expect, it } from "vitest";
import { requestRepair } from "../../shared/kernel/pulls/repairs.ts";
import { Goals } from "../../shared/ledger/rows/goal.ts";
import { gitOrg, TRUNK } from "../support/git-org.ts";

const untilLanding = ({ kind, task }) => kind === "land" && !task.includes("-");

/** The trunk's last commit has a file that a person will take out. */
async function leaking(landing) {
  const org = await gitOrg({ landing });
  org.commit(TRUNK, { secret: "hunter2" });
  return org;
}

/** Gives the files of where the goal landed. No ref leads to the secret any more. */
async function finish(org, goal) {
  await org.playAll();
  const { status, ref } = await org.task(goal);
  expect([status, org.lines("log", "--all", "--format=%h", "--", "secret")]).toEqual(["done", []]);
  return org.filesOf(ref);
}

describe.each(["branch", "merge"])("a base that is amended, with `landing: %s`", (landing) => {
  it("gets a planned goal's own commits, which are verified there", async () => {
    const org = await leaking(landing);
    const goal = await org.submitPlan({ a: [], b: [] });
    await org.playAll(untilLanding);
    org.amend({ mended: "" });
    const files = await finish(org, goal);
    expect(files).toEqual(["README", "mended", "work-a", "work-b"]);
    expect(org.suiteRuns.at(-1)).toMatchObject({ kind: "verify", files });
    expect(org.landedIn((await org.task(goal)).ref)).toEqual([`${goal}-1`, `${goal}-2`]);
  });

  it("has a conflict with the goal repaired", async () => {
    const org = await leaking(landing);
    const goal = await (landing === "merge"
      ? org.submitChange("a", ["shared"])
      : org.submitPlan({ a: ["shared"] }));
    await org.playAll(untilLanding);
    org.amend({ shared: "A person's" });
    expect(await finish(org, goal)).toEqual(["README", "shared", "work-a"]);
    expect(org.git(["show", `${(await org.task(goal)).ref}:shared`])).toMatch(/^resolved/);
  });
});

it("does not publish the old base in place of a merge", async () => {
  const org = await leaking("merge");
  const goal = await org.submitChange("a");
  org.protect(true);
  await org.playAll();
  org.protect(false);
  org.amend({ mended: "" });
  await org.steer("retry", goal, { publish: true });
  expect(await finish(org, goal)).toEqual(["README", "mended", "work-a"]);
});

it("holds a goal whose branch is gone, until it is given another", async () => {
  const org = await gitOrg();
  org.git(["branch", "other"]);
  org.commit(TRUNK, { secret: "" });
  const goal = await org.submitChange("a");
  org.git(["update-ref", "-d", TRUNK]);
  await org.playAll();
  expect((await org.task(goal)).hold.next).toBe(`downbeat retry ${goal} --onto <branch>`);

  org.ports.git.branch = async (_, name) => (name === "other" ? name : undefined);
  await expect(org.steer("retry", goal, { onto: "typo" })).rejects.toThrow("no branch called");
  await org.steer("retry", goal, { onto: "other" });
  expect(await finish(org, goal)).toEqual(["README", "work-a"]);
});

it("takes a branch that was renamed for no rewrite", async () => {
  const org = await gitOrg();
  const goal = await org.submitChange("a");
  org.git(["branch", "-m", "trunk", "main"]);
  org.commit("refs/heads/main", { later: "" });
  expect(await finish(org, goal)).toEqual(["README", "work-a"]);
});

describe("a follower", () => {
  it("gets the work that it follows, without the base that was taken from under that", async () => {
    const org = await leaking("branch");
    const first = await org.submitChange("a");
    await org.playAll();
    org.amend({ mended: "" });
    const goal = await org.submitChange("b", [], { after: [first] });
    await org.playAll();
    const { ref } = await org.task(goal);
    expect(org.filesOf(ref)).toEqual(["README", "mended", "work-a", "work-b"]);
    expect(org.lines("log", ref, "--", "secret")).toEqual([]);
  });

  it("does not bring back a merged goal that was taken out while it worked", async () => {
    const org = await gitOrg({ landing: "merge" });
    const first = await org.submitChange("a", ["secret"]);
    const goal = await org.submitChange("b", [], { after: [first] });
    await org.playAll(({ kind, task }) => kind === "land" && task === goal);
    org.amend({ mended: "" });
    expect(await finish(org, goal)).toEqual(["README", "mended", "work-b"]);
  });
});

describe("a repair of a pull request", () => {
  /** The repository is not on GitHub, so the goal stays open with its branch published. */
  async function repairing() {
    const org = await leaking("branch");
    const goal = await org.submitChange("a");
    await org.edit(Goals, goal, (row) => ({
      ...row,
      baseBranch: "trunk",
      proposal: { causes: [] },
    }));
    await org.playAll();
    org.edits.set("b", []);
    const forge = { repairLimit: { rounds: 5 } };
    await requestRepair(
      { kernel: org.ports, goal, forge },
      {
        cause: "",
        label: "review",
        intent: "Build b",
      },
    );
    return { org, goal, repair: `${goal}-1`, ref: `refs/heads/downbeat/${goal}/integration` };
  }

  it("waits for the branch to be rebased, and is then carried onto it", async () => {
    const { org, goal, repair, ref } = await repairing();
    const base = org.amend({ mended: "" });
    await org.playAll();
    expect((await org.task(repair)).hold.detail).toContain("git rebase --onto origin/trunk");

    org.git(["update-ref", ref, base]);
    org.commit(ref, { "work-a": "a" });
    await org.steer("retry", goal);
    await org.playAll();
    expect(org.filesOf(ref)).toEqual(["README", "mended", "work-a", "work-b"]);
    expect(org.lines("log", "--all", "--", "secret")).toEqual([]);
  });
});
