import { expect, it } from "vitest";
import { servedOrg } from "../support/github/served-org.ts";

const CI = ".github/workflows/ci.yml";

async function withWorkflow() {
  const org = await servedOrg({ [CI]: "v0\n", "shared.txt": "one\n" });
  const { repo } = org;
  let version = 0;
  /** A commit of Dependabot's, and the command by which an agent has it arrive as it works. */
  const bump = (files = {}, onto = repo.git("rev-parse", "trunk")) => {
    const commit = repo.bare.commit(onto, { [CI]: `v${++version}\n`, ...files });
    return {
      commit,
      now: `git --git-dir '${repo.bare.path}' update-ref refs/heads/trunk ${commit}`,
    };
  };
  const read = (commit, ...paths) => paths.map((path) => repo.git("show", `${commit}:${path}`));
  const refused = () => repo.refusals.map(({ ref }) => ref).join("\n");
  return { ...org, bump, read, refused };
}

it("publishes a goal, and repairs its pull request, although the base's workflow changes under each", async () => {
  const { project, repo, run, review, bump, read, refused } = await withWorkflow();
  const first = bump();
  // The first attempt is red, so the second must find its work, which git did not take.
  const work = [
    `${first.now}; touch early; mkdir checks; echo 'test -e late' > checks/late.sh`,
    "echo ours > late",
  ];
  const goal = await run({ work: { goal: work } });
  const [pull] = repo.pulls;
  expect(goal, goal.hold?.detail).toMatchObject({ status: "in_review", base: first.commit });
  expect(refused()).toContain(`refs/downbeat/${goal.id}/beats/`);
  expect(repo.git("diff", "--name-only", "trunk", pull.head)).toBe("checks/late.sh\nearly\nlate");
  expect(repo.git("rev-parse", `${pull.head}^`)).toBe(first.commit);
  expect(project.briefs().filter(({ kind }) => kind === "work")).toHaveLength(2);
  expect(repo.git("for-each-ref", "refs/downbeat")).toBe("");

  // A repair that merges the base has that base's workflow, which the next bump takes away.
  const second = bump({ late: "theirs\n" });
  const third = bump({}, second.commit);
  project.scripted({ work: { merge: `${third.now}; echo both > late` } });
  // Asked once already, GitHub knows of the conflict when Downbeat asks.
  await Promise.all([repo.move("trunk", second.commit), pull.mergeable()]);
  const checked = () => repo.checkRuns.filter(({ name }) => name === "Downbeat").length;
  await expect.poll(checked, { timeout: 100_000 }).toBe(2);
  expect(repo.git("log", "-1", "--format=%P", pull.head)).toBe(`${goal.commit} ${third.commit}`);
  expect(read(pull.head, CI, "late")).toEqual(["v3", "both"]);

  repo.workflowSources = "refs/heads/trunk";
  const fourth = bump();
  const before = await review(pull, { work: { review: `${fourth.now}; touch more` } });
  expect(repo.git("log", "-1", "--format=%P", pull.head)).toBe(`${before} ${fourth.commit}`);
  expect(read(pull.head, CI, "more")).toEqual(["v4", ""]);
}, 240_000);

it("lands a plan's tasks without their ref, and then merges in the newer base", async () => {
  const { repo, run, bump, read, refused } = await withWorkflow();
  const newer = bump({ "shared.txt": "theirs\n" });
  const plan = {
    tasks: [
      { label: "a", intent: "Add a", assignee: "dev" },
      { label: "b", intent: "Add b", assignee: "dev", dependsOn: ["a"] },
    ],
  };
  const work = {
    a: "touch a",
    b: `${newer.now}; echo ours > shared.txt`,
    merge: "echo both > shared.txt",
  };
  const goal = await run({ plan, work });
  expect(goal.status, goal.hold?.detail).toBe("in_review");
  const { head } = repo.pulls[0];
  expect(refused()).not.toBe("");
  expect(read(head, CI, "a", "shared.txt")).toEqual(["v1", "", "both"]);
  expect(repo.git("for-each-ref", "refs/downbeat")).toBe("");
}, 240_000);

it("carries a goal whose push was already recorded, and has its conflict resolved", async () => {
  const { project, repo, run, bump, read, refused } = await withWorkflow();
  const newer = bump({ "shared.txt": "theirs\n" });
  repo.undecidedPushes = 1;
  repo.beforePush = () => {
    if (repo.git("log", "--glob=refs/downbeat", "--grep=Downbeat-Task", "--oneline") !== "")
      repo.git("update-ref", "refs/heads/trunk", newer.commit);
  };
  const goal = await run({ work: { goal: ["echo ours > shared.txt", "echo both > shared.txt"] } });
  expect(goal.status, goal.hold?.detail).toBe("in_review");
  expect(repo.refusals[0].reason).toContain("Unable to determine");
  expect(refused()).toContain(`refs/heads/downbeat/${goal.id}/integration`);
  expect(read(repo.pulls[0].head, CI, "shared.txt")).toEqual(["v1", "both"]);
  const { prompt } = project.briefs().findLast(({ kind }) => kind === "work");
  expect(prompt).toContain("has moved on");
  const { stdout: events } = await project.cli("events");
  expect(events).toContain("goal.published");
  expect(events).not.toContain("beat.faulted");
});

it("names `--workflows` for a change to a workflow, and publishes that change once it may", async () => {
  const { project, github, repo, run, read } = await withWorkflow();
  const gradingEdits = { goal: [[{ path: CI, reason: "The task asks for it" }]] };
  const goal = await run({ work: { goal: `echo ours > ${CI}` }, gradingEdits });
  await project.cli("approve", goal.id);
  const hold = async () => (await project.json("show", goal.id)).hold?.detail ?? "";
  await expect
    .poll(hold, { timeout: 60_000, interval: 500 })
    .toMatch(/edits \S+ci\.yml.*--workflows/);

  github.app.permissions.workflows = "write";
  await project.cli("config", "set", "github.workflows", "true");
  await project.cli("retry", goal.id);
  await expect.poll(() => repo.pulls, { timeout: 60_000 }).toHaveLength(1);
  expect(read(repo.pulls[0].head, CI)).toEqual(["ours"]);
  expect(project.briefs().filter(({ kind }) => kind === "work")).toHaveLength(1);
});
