import { writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { gitOrg, TRUNK } from "../support/git-org.ts";
import { serveRemote } from "../support/git-server.ts";
import { supervise } from "../support/mirrored.ts";
import { Project } from "../support/project.ts";
import { deploy, runCommand } from "../support/terminal.ts";
import { planned } from "../support/test-org.ts";

const RESOLVE = "sed -i.bak '/^[<=>]\\{7\\}/d' shared.txt; rm shared.txt.bak";

/** Work during which a person does `edit` in their own clone, and pushes it to the base branch. */
const whilePersonPushes = (edit, work) =>
  `set -e; ${work}; cd "$SCRATCH/my repo"; ${edit}; git add --all
  git -c user.name=Pat -c user.email=pat@example.invalid commit -qm "A person's"
  git push -q origin trunk`;

/** An org that merges into `trunk` of a bare repository. The project is a person's clone. */
async function team(script, { overHttp = false } = {}) {
  const project = new Project({ "shared.txt": "start\n" });
  const served = await serveRemote(project, "the-token");
  const path = served.git("rev-parse", "--absolute-git-dir");
  project.git("remote", "add", "origin", path);
  await project.init({ ...project.scripted(script), landing: "merge" });
  await project.pauseLibrarian();
  if (overHttp) await project.run(["secret", "set", "GIT"], { input: served.token });
  const place = overHttp ? [served.url, "--token=ref:secret/GIT"] : [path];
  const added = await project.cli("repo", "add", ...place, "--name=team", "--test=sh test.sh");
  expect(added.code, added.stderr).toBe(0);
  const run = (...flags) => project.cli("run", "Do it", "--repo=team", "--json", ...flags);
  const lines = (...args) => served.git(...args).split("\n");
  return { project, run, lines };
}

const untilLanding = ({ kind }) => kind === "land";

describe("onto a branch that a person pushes to meanwhile", () => {
  it("a goal is merged, over HTTP", async () => {
    const work = { goal: whilePersonPushes("touch theirs", "touch ours") };
    const { run, lines } = await team({ work }, { overHttp: true });
    const { code, json: goal, stderr } = await run("--assignee=dev");
    expect([code, goal.attempts, goal.mergesInto], stderr).toEqual([0, 1, "trunk"]);
    expect(lines("log", "--format=%s", "trunk")).toEqual(["Do goal", "A person's", "Commit"]);
    expect(lines("diff", "--name-only", goal.base, "trunk")).toEqual(["ours", "theirs"]);
    expect(lines("for-each-ref", "--format=%(refname)")).toEqual(["refs/heads/trunk"]);
  });

  const clash = whilePersonPushes("echo theirs >> shared.txt", "echo ours >> shared.txt");

  it("a single task's conflict goes back to its author, until no marker is left", async () => {
    const { project, run, lines } = await team({ work: { goal: [clash, "true", RESOLVE] } });
    const { code, json: goal, stderr } = await run("--assignee=dev");
    expect([code, goal.attempts], stderr).toEqual([0, 3]);
    const last = project.briefs().find(({ task }) => task.attempt === 3);
    expect(last.notes).toEqual([
      expect.stringContaining("conflicts with"),
      expect.stringContaining("markers were left"),
    ]);
    expect(last.prompt).toMatch(/Remove every marker.*- shared\.txt$/s);
    expect(lines("show", "trunk:shared.txt")).toEqual(["start", "ours", "theirs"]);
    expect(lines("log", "--format=%s", "trunk")).toEqual(["Do goal", "A person's", "Commit"]);
  });

  it("a planned goal's conflict is repaired by a task of its own", async () => {
    const plan = { tasks: [planned("a")] };
    const { project, run, lines } = await team({ plan, work: { a: clash, merge: RESOLVE } });
    const { code, json: goal, stderr } = await run();
    expect([code, ...goal.tasks.map(({ label }) => label)], stderr).toEqual([0, "a", "merge"]);
    expect(lines("show", "trunk:shared.txt")).toEqual(["start", "ours", "theirs"]);
    expect(lines("rev-list", "trunk")).toContain(project.git("rev-parse", "HEAD"));
    expect(lines("for-each-ref", "--format=%(refname)")).toEqual(["refs/heads/trunk"]);
  });

  it("a red branch blames no change, and takes it once it is mended", async () => {
    const org = await gitOrg({ landing: "merge" });
    const id = await org.submitChange("ours");
    await org.playAll(untilLanding);
    const red = org.commit(TRUNK, { broken: "" });
    await org.playAll();
    expect((await org.task(id)).hold.detail).toMatch(/^trunk is red by itself/);
    expect(org.tipOf(TRUNK)).toBe(red);

    org.commit(TRUNK, { broken: null });
    await org.steer("retry", id);
    await org.playAll();
    expect(await org.task(id)).toMatchObject({ status: "done", attempts: 1 });
    expect(org.filesOf(TRUNK)).toEqual(["README", "work-ours"]);
  });
});

it("holds for a protected branch, and then publishes a branch if it is asked to", async () => {
  const org = await gitOrg({ landing: "merge" });
  const hook = "#!/bin/sh\nif grep -q ' refs/heads/trunk$'; then echo 'Protected'; exit 1; fi\n";
  writeFileSync(`${org.origin}/hooks/pre-receive`, hook, { mode: 0o755 });
  const id = await org.submitChange("ours");
  await org.playAll();
  expect((await org.task(id)).hold.detail).toMatch(/^trunk is protected.*--publish/);

  const { code, stderr } = await runCommand(["retry", id, "--publish"], { env: await deploy(org) });
  expect(code, stderr).toBe(0);
  await org.playAll();
  const { status, base, branch } = await org.task(id);
  expect([status, org.git(["diff", "--name-only", base, branch])]).toEqual(["done", "work-ours"]);
  expect(org.tipOf(TRUNK)).toBe(base);
});

describe("a branch that is checked out", () => {
  function expectUnmoved(project, base) {
    expect(project.git("rev-parse", "trunk")).toBe(base);
    expect(project.git("status", "--porcelain")).toBe("");
  }

  it("is never moved, though the repository would update its files, until it is left", async () => {
    const project = new Project();
    await project.init({ ...project.scripted({ work: { goal: "touch ours" } }), landing: "merge" });
    project.git("config", "receive.denyCurrentBranch", "updateInstead");
    const held = await project.json("run", "Do it", "--assignee=dev");
    expect(held.hold.detail).toMatch(/^trunk is checked out, and is never moved/);
    expectUnmoved(project, held.base);

    project.git("switch", "--detach");
    await project.cli("retry", held.id);
    const { code, stderr } = await project.cli("resume", held.id);
    expect(code, stderr).toBe(0);
    expect(project.git("diff", "--name-only", "HEAD", "trunk")).toBe("ours");
  });

  it("is not moved where the repository ignores that, or in a linked work tree", async () => {
    const project = new Project();
    project.git("config", "receive.denyCurrentBranch", "ignore");
    const base = project.git("rev-parse", "HEAD");
    const { mirror, remote } = await supervise(project, [base]);
    const to = await mirror.commit(await mirror.treeOf(base), [base], "Ours\n");
    const push = () => remote.trySwap({ ref: TRUNK, from: base, to });
    expect(await push()).toContain("branch is currently checked out");
    expectUnmoved(project, base);

    const linked = project.outside("linked");
    project.git("switch", "--detach");
    project.git("worktree", "add", linked, "trunk");
    expect(await push()).toContain("branch is currently checked out");
    expectUnmoved(project, base);

    project.git("-C", linked, "switch", "--detach");
    expect([await push(), project.git("rev-parse", "trunk")]).toEqual([undefined, to]);
  });
});

it("runs `taskTestCommand` for a task, and the whole suite at its landing", async () => {
  const org = await gitOrg({ landing: "merge", taskTestCommand: "true" });
  const id = await org.submitChange("ours", ["bad-test"]);
  await org.playAll(untilLanding);
  await org.playAll(({ kind }) => kind === "work");
  const repair = await org.claim("work");
  expect(repair.facts.notes).toEqual([expect.stringContaining("It fails the whole suite")]);
  await org.play(repair);
  await org.playAll();

  const goal = await org.task(id);
  expect(goal).toMatchObject({ status: "done", attempts: 2 });
  expect(org.lines("log", "--format=%s", `${goal.base}..trunk`)).toEqual(["Add ours"]);
  expect(org.filesOf(TRUNK)).toEqual(["README", "work-ours"]);
});

it("starts a goal from the one that it follows, once that is merged", async () => {
  const org = await gitOrg({ landing: "merge" });
  // Both add one file, so they would conflict if the second started without the first.
  const first = await org.submitChange("a", ["shared"]);
  const second = await org.submitChange("b", ["shared"], { after: [first] });
  await org.playAll();
  for (const id of [first, second])
    expect(await org.task(id)).toMatchObject({ status: "done", attempts: 1 });
  expect(org.filesOf(TRUNK)).toEqual(["README", "shared", "work-a", "work-b"]);
  expect(org.landedIn(TRUNK)).toEqual([first, second]);
});
