import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { gitHubOrg } from "../support/github/github-org.ts";

const FAULTS = [502, "lost", "cut", "primary", "secondary", 429];

/** From installation to merge, with a repair of each kind. Gives what came of it. */
async function wholeStory(org) {
  const { repo } = org;
  const until = async (isSo) => {
    for (let minutes = 0; minutes < 60; minutes++) {
      await org.deliver();
      await org.passAll();
      if (await isSo()) return;
      await org.elapse(60);
    }
    throw new Error(`It never came to ${isSo}`);
  };
  const repaired = (count) => async () =>
    (await org.repairs(goal)).filter(({ status }) => status === "done").length >= count &&
    repo.checkRuns.some(({ head_sha, name }) => head_sha === pull.head && name === "Downbeat");

  repo.required.ruleset = ["ci"];
  const issue = await repo.openIssue();
  await issue.comment("Use cents", { by: "bob" });
  await issue.label("downbeat");
  await until(() => repo.checkRuns.length > 0);
  const [[goal], [pull]] = [await org.goals(), repo.pulls];
  await pull.review({ comments: [{ path: "cart.js", body: "Rename it" }] });
  await until(repaired(1));
  await repo.check(pull.branch, "ci", "failure", { log: "total is NaN\n" });
  await until(repaired(2));
  await repo.push("main", { "work.txt": "theirs" });
  await until(repaired(3));
  await pull.merge("squash");
  await until(() => issue.comments.at(-1).body.includes("was merged"));
  await org.elapse(600);

  const texts = [await org.task(goal), ...(await org.repairs(goal))].map(({ intent }) => intent);
  return {
    goals: (await org.goals()).length,
    comments: issue.comments.length + pull.comments.length,
    pulls: repo.pulls.length,
    checks: repo.checkRuns.filter(({ name }) => name === "Downbeat").length,
    heard: texts.map((text) => /Use cents|Rename it|total is NaN|up to date/.exec(text)?.[0]),
  };
}

const OUTCOME = {
  ...{ goals: 1, comments: 2, pulls: 1, checks: 4 },
  heard: ["Use cents", "Rename it", "total is NaN", "up to date"],
};

describe("an effect is delayed, and neither lost nor doubled,", () => {
  // The call that failed passes at its next try, so each kind of call has its turn.
  it.each(FAULTS.slice(0, 4))("if each kind of call first meets %s", async (fault) => {
    const org = await gitHubOrg();
    const met = new Set();
    org.github.fault = ({ method, path }) => {
      const kind = `${method} ${path.replace(/[0-9a-f]{40}/, "")}`;
      return met.has(kind) || !met.add(kind) ? undefined : fault;
    };
    expect(await wholeStory(org)).toEqual(OUTCOME);
    expect(met.size).toBeGreaterThan(18);
  });

  const seeds = Array.from(
    { length: Number(process.env.DOWNBEAT_GITHUB_SEEDS ?? 2) },
    (_, at) => at + 1,
  );
  it.each(seeds)("if calls fail at random, by seed %i", async (seed) => {
    const org = await gitHubOrg();
    let faults = 0;
    org.github.fault = () => {
      const [chance, kind] = createHash("sha1")
        .update(`${seed} ${org.github.requests.length}`)
        .digest();
      if (chance >= 24) return undefined;
      faults++;
      return FAULTS[kind % FAULTS.length];
    };
    expect(await wholeStory(org)).toEqual(OUTCOME);
    expect(faults).toBeGreaterThan(0);
  });

  it.each([503, 429])("while git answers %i", async (status) => {
    const org = await gitHubOrg();
    org.github.gitFault = status;
    const { issue } = await org.labelled();
    org.github.gitFault = undefined;
    await org.elapse(10);
    expect(await org.goals()).toHaveLength(1);
    expect(issue.comments).toHaveLength(1);
  });

  it("if an edit's reply is lost, and the goal goes back to how it was", async () => {
    const org = await gitHubOrg();
    const { issue, goal } = await org.labelled();
    const [{ body }] = issue.comments;
    const faults = ["lost"];
    org.github.fault = ({ method }) => (method === "PATCH" ? faults.pop() : undefined);
    await org.steer("cancel", goal);
    expect(issue.comments[0].body).toContain("cancelled");
    await org.steer("retry", goal);
    await org.elapse(120);
    expect(issue.comments).toMatchObject([{ body }]);
  });

  it("if a worker dies between an edit and its record", async () => {
    const org = await gitHubOrg();
    const { issue, goal } = await org.labelled();
    const [{ body }] = issue.comments;
    const { store } = org.ports;
    const { commit } = store;
    org.github.fault = ({ method }) => {
      if (method === "PATCH") store.commit = () => Promise.reject(new Error("It died"));
    };
    await expect(org.steer("cancel", goal)).rejects.toThrow("It died");
    await org.github.post.settled();
    org.errors.length = 0;
    store.commit = commit;
    org.github.fault = () => undefined;
    await org.steer("retry", goal);
    expect(issue.comments[0].body).toContain("cancelled");

    await org.wait(60);
    await org.tick();
    expect(issue.comments).toMatchObject([{ body }]);
  });

  it("through a long outage, which holds the goal meanwhile", async () => {
    const org = await gitHubOrg();
    const { goal } = await org.labelled();
    org.github.fault = () => 503;
    await org.passAll();
    const asked = org.github.requests.length;
    await org.elapse(3600);
    expect(org.github.requests.length - asked).toBeLessThan(30);
    expect(await org.task(goal)).toMatchObject({ hold: { reason: "github" } });

    org.github.fault = () => undefined;
    await org.elapse(300);
    expect(await org.task(goal)).toMatchObject({ status: "in_review" });
    expect(org.repo.pulls).toHaveLength(1);
  });
});

it.each(["primary", "secondary", 429])(
  "a %s limit stops every call until it ends",
  async (kind) => {
    const org = await gitHubOrg();
    const faults = [kind];
    org.github.fault = () => faults.pop();
    const asked = org.github.requests.length;
    await org.labelled();
    await org.labelled();
    await org.tick();
    await org.elapse(119);
    expect(org.github.requests).toHaveLength(asked + 1);
    await org.elapse(1);
    expect(await org.goals()).toHaveLength(2);
  },
);

it("has doctor ask GitHub about a plain token", async () => {
  const org = await gitHubOrg({}, { plain: true });
  const finding = async () => {
    const { items } = await org.api.checks({});
    return items.flatMap((one) => (one.name === "GitHub" ? `${one.status}: ${one.detail}` : []));
  };
  expect(await finding()).toEqual([expect.stringMatching(/^ok/)]);
  for (const { permissions } of org.github.credentials.tokens.values()) delete permissions.checks;
  expect(await finding()).toEqual([expect.stringMatching(/^warning: shop: .*check runs \(403\)/)]);
  org.repo.roles.robot = "read";
  expect(await finding()).toEqual([expect.stringMatching(/^failed: .*may not write shop/)]);
  await org.ports.secrets.put("ACCESS", "revoked");
  expect(await finding()).toEqual([expect.stringMatching(/^failed: Replace the token.*401/)]);
});
