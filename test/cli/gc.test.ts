import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { localGitHost } from "../../cli/local/git-host.ts";
import { localDisk } from "../../cli/local/local-disk.ts";
import { SqliteStore } from "../../cli/local/sqlite-store.ts";
import { pruneKept } from "../../runner-image/git/lfs/local-host.ts";
import { Goals } from "../../shared/ledger/rows/goal.ts";
import { Tasks } from "../../shared/ledger/rows/task.ts";
import { serveRemote } from "../support/git-server.ts";
import { Project } from "../support/project.ts";
import { TestOrg } from "../support/test-org.ts";

const branchOf = (goal) => `refs/heads/downbeat/${goal}/integration`;
const lines = (first, last) => `${first}\n${"same\n".repeat(9)}${last}\n`;

/** Played goals on a real repository, which is on this machine or behind git's HTTP protocol. */
async function stage(where) {
  const project = new Project({ list: lines("first", "last") });
  const remote = where === "remote" ? await serveRemote(project, "token") : undefined;
  const org = new TestOrg();
  Object.assign(org.ports.git, localGitHost(project.scratch, project.env));
  await org.api.foundOrg({});
  await org.ports.secrets.put("GIT", "token");
  const token = remote && "ref:secret/GIT";
  const repo = {
    name: "repo",
    url: remote?.url ?? project.root,
    detected: { test: "true" },
    token,
  };
  await org.call("registerRepo", undefined, repo);
  const git = remote?.git ?? project.git.bind(project);
  const sync = () => remote && git("fetch", "--quiet", "--force", project.root, "refs/*:refs/*");

  /** Commits on a ref, which starts from the trunk if it is new. */
  function commitOn(ref, files) {
    project.git(
      "checkout",
      "--quiet",
      "--detach",
      project.git("for-each-ref", ref) ? ref : "trunk",
    );
    project.write(files);
    const commit = project.commit();
    project.git("update-ref", ref, commit);
    project.git("checkout", "--quiet", "trunk");
    return commit;
  }
  async function published(files) {
    const goal = await org.single();
    await org.passAll();
    commitOn(branchOf(goal), files ?? { [goal]: "work" });
    return goal;
  }
  async function gc(dryRun) {
    const { removed, kept, errors } = await org.api.gc({ body: { olderThan: "0s", dryRun } });
    expect(errors).toEqual([]);
    const deleted = removed.flatMap(({ ref }) => ref ?? []).sort();
    return {
      deleted,
      kept: Object.fromEntries(kept.map((one) => [one.ref ?? one.goal, one.reason])),
    };
  }
  const refs = () => git("for-each-ref", "--format=%(refname)").split("\n");
  const squash = (goal) => {
    project.git("merge", "--quiet", "--squash", branchOf(goal));
    return project.commit();
  };
  return { project, org, git, sync, commitOn, published, gc, refs, squash };
}

it.each(["local", "remote"])("deletes only merged branches and spent refs, %s", async (where) => {
  const { project, org, sync, commitOn, published, gc, refs, squash } = await stage(where);
  const [merged, unmerged, added] = [await published(), await published(), await published()];
  const [pulled, pushedLate] = [await published(), await published()];
  for (const goal of [merged, added]) project.git("merge", "--quiet", "--no-edit", branchOf(goal));
  for (const [number, goal] of [pulled, pushedLate].entries()) {
    project.git("update-ref", `refs/pull/${number + 1}/head`, branchOf(goal));
    const pull = { number: number + 1, url: "https://forge.invalid", merged: squash(goal) };
    await org.edit(Goals, goal, (row) => ({ ...row, proposal: { pull, causes: [] } }));
  }
  for (const goal of [added, pushedLate]) commitOn(branchOf(goal), { mine: "A person's" });
  const [checkpoint, fence, tip] = [`beats/${merged}_1`, `beats/${merged}_3`, "tip"].map(
    (name) => `refs/downbeat/${merged}/${name}`,
  );
  for (const ref of [checkpoint, fence, tip, "refs/downbeat/gother/tip"]) commitOn(ref, { ref });
  sync();

  const before = refs();
  const dry = await gc(true);
  expect(refs()).toEqual(before);
  expect(dry).toEqual({
    deleted: [checkpoint, branchOf(merged), branchOf(pulled)].sort(),
    kept: {
      [branchOf(unmerged)]: "it is not known to be merged",
      [branchOf(added)]: "it is not known to be merged",
      [branchOf(pushedLate)]: "it is not known to be merged",
      [fence]: "it guards a push that may still arrive",
      [tip]: "it has a commit of a person's",
    },
  });
  expect(await gc()).toEqual(dry);
  expect(refs()).toEqual(before.filter((ref) => !dry.deleted.includes(ref)));
  const views = [await org.task(merged), await org.task(unmerged)];
  expect(views.map((view) => view.isBranchDeleted)).toEqual([true, undefined]);
  await org.wait(3600);
  expect((await gc()).deleted).toEqual([fence]);
});

it.each(["local", "remote"])("keeps a branch that moves as it is deleted, %s", async (where) => {
  const { project, org, git, sync, commitOn, published, gc } = await stage(where);
  const branch = branchOf(await published());
  project.git("merge", "--quiet", branch);
  sync();
  const { deleteRefs } = org.ports.git;
  let late;
  org.ports.git.deleteRefs = (...args) => {
    late = commitOn(branch, { mine: "late" });
    sync();
    return deleteRefs(...args);
  };

  expect(await gc()).toEqual({
    deleted: [],
    kept: { [branch]: expect.stringMatching(/^git refused/) },
  });
  expect(git("rev-parse", branch)).toBe(late);
});

it("goes on from merged work whose goal names no base branch, and knows a shared branch is gone", async () => {
  const { project, org, published, gc, squash } = await stage("local");
  project.git("config", "init.defaultBranch", "trunk");
  const start = project.git("rev-parse", "trunk");
  const goals = [];
  while (goals.length < 5) goals.push(await published());
  const [collected, merged, squashed, moved, tried] = goals;
  for (const goal of goals) {
    await org.edit(Goals, goal, (row) => ({ ...row, source: undefined }));
    const landed = project.git("rev-parse", branchOf(goal));
    // Git has dropped the first one's commit.
    if (goal !== collected) await org.edit(Tasks, goal, (row) => ({ ...row, landed }));
  }
  const linked = await published();
  await org.edit(Goals, linked, (row) => ({ ...row, branch: `downbeat/${collected}/integration` }));
  squash(collected);
  await gc();
  expect((await org.task(linked)).isBranchDeleted).toBe(true);

  project.git("merge", "--quiet", "--no-edit", branchOf(merged));
  const tip = squash(squashed);
  project.git("checkout", "--quiet", "-b", "develop");
  project.git("merge", "--quiet", "--no-edit", branchOf(moved), branchOf(tried));
  project.git("update-ref", "-d", branchOf(moved));
  const bases = [];
  for (const goal of goals) {
    const { became } = await org.call("tell", goal, { text: "And VAT" });
    bases.push((await org.task(became)).base);
  }
  expect(bases).toEqual([tip, tip, tip, project.git("rev-parse", "develop"), start]);
});

it("finds squashes and rebases in a local repository, and keeps what somebody starts from", async () => {
  const { project, org, commitOn, published, gc, squash } = await stage("local");
  const squashed = await published({ list: lines("edited", "last") });
  const dropped = await published({ ours: "work" });
  const [rebased, studied, stacked, used] = [
    await published(),
    await published(),
    await published(),
    await published(),
  ];
  commitOn(branchOf(rebased), { second: "work" });
  project.write({
    list: lines("first", "other"),
    ours: "mine",
    ".git/info/attributes": "ours merge=ours",
  });
  project.git("config", "merge.ours.driver", "true");
  project.commit();
  for (const goal of [squashed, studied, stacked, used]) squash(goal);
  project.git("cherry-pick", `trunk..${branchOf(rebased)}`);
  project.write({ list: lines("edited again", "other") });
  project.commit();
  const check = { commands: ["true"] };
  const { id } = await org.call("addCase", undefined, {
    intent: "A",
    base: branchOf(studied),
    check,
  });
  const open = await org.submit({ base: branchOf(stacked) });
  project.git(
    "worktree",
    "add",
    "--quiet",
    project.outside("tree"),
    `downbeat/${used}/integration`,
  );

  const objects = project.git("count-objects");
  expect(await gc()).toEqual({
    deleted: [squashed, rebased].map(branchOf).sort(),
    kept: {
      [open]: "it is open",
      [branchOf(dropped)]: "it is not known to be merged",
      [branchOf(studied)]: expect.stringContaining(`case ${id} starts from`),
      [branchOf(stacked)]: `goal ${open} starts from it`,
      [branchOf(used)]: "it is checked out",
    },
  });
  expect(project.git("count-objects")).toBe(objects);
});

it("keeps a branch that is only being tried out, rebased or bisected, or was reverted on itself", async () => {
  const { project, published, gc } = await stage("local");
  const goals = [];
  for (let count = 0; count < 4; count++) goals.push(await published());
  const [tried, rebased, bisected, undone] = goals.map(branchOf);
  const inTreeOf = (branch, ...args) => {
    const tree = project.outside(branch.split("/")[3]);
    project.git("worktree", "add", "--quiet", tree, branch.replace("refs/heads/", ""));
    project.git("-C", tree, ...args);
    return tree;
  };
  project.git("worktree", "remove", inTreeOf(undone, "revert", "--no-edit", "HEAD"));
  for (const branch of [rebased, bisected]) project.git("merge", "--quiet", "--no-edit", branch);
  inTreeOf(rebased, "-c", "sequence.editor=echo break >", "rebase", "--interactive", "HEAD~");
  project.git("-C", inTreeOf(bisected, "bisect", "start"), "checkout", "--quiet", "--detach");
  project.git("checkout", "--quiet", "-b", "try", tried);
  expect(await gc()).toEqual({
    deleted: [],
    kept: {
      [tried]: "it is not known to be merged",
      [undone]: "it is not known to be merged",
      [rebased]: "it is checked out",
      [bisected]: "it is checked out",
    },
  });

  // The goal started from `trunk`, so `try` counts only as the default branch.
  project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/try");
  expect((await gc()).deleted).toEqual([tried]);
});

it("keeps a merged branch for as long as a lost push could make it again", async () => {
  const { project, org, commitOn, gc } = await stage("local");
  const goal = await org.single();
  for (const kind of ["work", "verify"]) await (await org.claim(kind, goal)).succeed();
  const lander = await org.claim("land", goal);
  await lander.record();
  await lander.report({ kind: "faulted", reason: "A push timed out" });
  await org.wait(60);
  await org.passAll();
  commitOn(branchOf(goal), { work: "work" });
  project.git("merge", "--quiet", branchOf(goal));

  expect((await gc()).kept).toEqual({
    [branchOf(goal)]: "a push that may still arrive could make it again",
  });
  await org.wait(3600);
  expect((await gc()).deleted).toEqual([branchOf(goal)]);
});

it("lets go of the LFS content that no checkpoint needs", async () => {
  const { project, commitOn } = await stage("local");
  const [needed, spent] = ["a", "b"].map((digit) => digit.repeat(64));
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${needed}\nsize 4\n`;
  commitOn("refs/downbeat/g1/beats/g1_1", { pointer });
  project.write(
    Object.fromEntries([needed, spent].map((oid) => [`.git/lfs/downbeat/${oid}`, "data"])),
  );
  const prune = (before, dryRun, spared = []) =>
    pruneKept(project.root, project.env, { before, dryRun, sparedRefs: async () => spared });
  const has = (path) => existsSync(join(project.root, ".git/lfs", path));

  const later = Date.now() + 1000;
  expect(await prune(later, true, ["refs/downbeat/g1/beats/g1_1"])).toEqual([4, 4]);
  expect([await prune(0), await prune(later, true), await prune(later)]).toEqual([[], [4], [4]]);
  const places = [`downbeat/${needed}`, `downbeat/${spent}`, `objects/bb/bb/${spent}`];
  expect(places.map(has)).toEqual([true, false, true]);
});

it("tells the disk which refs a dry run spared, even those of its earlier pages", async () => {
  const { org, commitOn, published } = await stage("local");
  const goals = [await published(), await published()];
  const checkpoints = goals.map((goal) => `refs/downbeat/${goal}/beats/${goal}_1`).sort();
  for (const ref of checkpoints) commitOn(ref, { ref });
  const told = [];
  org.ports.disk = { tidy: async ({ sparedRefs }) => void told.push((await sparedRefs()).sort()) };

  for (const dryRun of [true, false])
    await org.api.gc({ body: { olderThan: "0s", dryRun, cursor: "3 " } });
  expect(told).toEqual([checkpoints, []]);
});

it("gives the disk back: collected goals' checkouts, and the ledger's free pages", async () => {
  const { scratch: home, env } = new Project({}, { commit: false });
  const store = new SqliteStore(join(home, "ledger.db"));
  const key = { pk: "hook#a", sk: "hook" };
  const item = { ...key, version: "1", format: 5, body: "x".repeat(1e6) };
  await store.commit([{ op: "put", key, item, indexes: {} }]);
  await store.commit([{ op: "delete", key, expected: "1" }]);
  for (const folder of ["unsaved", "g1-unsaved", "g2-unsaved"]) mkdirSync(join(home, folder));
  for (const goal of ["g1", "g2"]) {
    writeFileSync(join(home, `${goal}-unsaved/unsaved.json`), "{}");
    writeFileSync(
      join(home, `unsaved/${goal}_1.json`),
      JSON.stringify({ directory: join(home, goal) }),
    );
  }

  const order = { urls: [], cutoff: 0, dryRun: false, isCollected: async (goal) => goal === "g1" };
  expect(await localDisk(home, env, store).tidy(order)).toEqual([
    { kind: "checkouts", goal: "g1", count: 1 },
  ]);
  expect(["g1", "g2"].map((goal) => existsSync(join(home, `${goal}-unsaved`)))).toEqual([
    false,
    true,
  ]);
  const sizes = ["ledger.db", "ledger.db-wal"].map((name) => statSync(join(home, name)).size);
  expect(Math.max(...sizes)).toBeLessThan(50_000);
  await store.close();
});
