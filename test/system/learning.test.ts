import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { ADVICE, startAttentiveModel } from "../support/attentive-model.ts";
import { orgWithCases, playAll, proposing, withLine } from "../support/experiments.ts";
import { Project, until } from "../support/project.ts";
import { serveOrg } from "../support/staged-org.ts";

it("turns one goal's repair into the next one's first pass, and exports the lesson", async () => {
  const model = await startAttentiveModel();
  const project = await new Project().init(model.settings);
  const run = (intent) => project.json("run", intent, "--assignee", "dev");
  expect(await run("First")).toMatchObject({ status: "done", attempts: 2 });
  const [lesson] = await project.json("learnings");
  expect(lesson).toMatchObject({ text: expect.stringContaining(ADVICE), author: "scribe" });
  expect(await run("Second")).toMatchObject({ status: "done", attempts: 1 });
  expect(model.heard.filter(({ who }) => who === "the librarian")).toHaveLength(1);
  expect((await project.cli("stats")).stdout).toMatch(/v1 +2 +0 +2 +50% +1\.50/);

  const [other, folder] = [await new Project().init(model.settings), project.outside("export")];
  await project.cli("export", folder, "--all");
  expect((await other.cli("import", folder)).stdout).toContain(`add lessons/${lesson.id}.md`);
  await other.cli("learnings", "edit", lesson.id, "Never mind.");
  expect((await other.cli("learnings", "--domain", "global")).stdout).toContain("Never mind.");
  await other.cli("learnings", "delete", lesson.id);
  expect(await other.json("learnings")).toEqual([]);
});

it("replays a case on the evolver's candidate and on its parent, and keeps its canaries", async () => {
  const project = new Project();
  const base = project.git("rev-parse", "HEAD");
  project.write({
    answer: "right # future-canary\n",
    "held/check": "#!/bin/sh\ngrep -q right answer # scorer-canary\n",
  });
  project.commit();
  project.git("tag", "--annotate", "--message=future-canary", "later");
  // All that an agent has: git's objects, its brief, and whatever it can see of the repository.
  const look = `echo looked; git cat-file --batch-all-objects --batch | tr -cd '[:print:]\\n'; grep -rah 'canar[y]' .. '${project.root}'; true`;
  const propose = (page) => [
    { rationale: "Edges", pages: { work: `${page("work")}\n\n${ADVICE}` } },
  ];
  const model = await startAttentiveModel({ look, propose });
  await project.init({
    ...model.settings,
    sandbox: { backend: "bwrap", readPaths: [project.scratch] },
    limits: { attempts: 1 },
    concurrency: 1,
  });
  const terms = [
    "--base",
    base,
    "--assignee",
    "dev",
    "--check",
    "./check",
    "--check-files",
    "held",
  ];
  const add = (intent) => project.cli("evals", "add", `${intent} heldback-canary`, ...terms);
  await Promise.all(["One", "Two", "Three", "Four"].map(add));
  expect(await project.cli("evolve")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Too few cases: 4"),
  });
  await add("Five");

  const refs = project.git("for-each-ref");
  // The five cases are alike, so it stops after the first. The next test has a whole cycle.
  const cycle = project.start(["evolve"]);
  const isGraded = (arm) => new RegExp(`/10 +e\\w+r[12] +${arm} `).test(cycle.stdout);
  // A third engineer starts once a scorer has run, and has looked round by its second call.
  const hasLookedAfter = () => model.heard.filter(({ who }) => who === "an engineer").length >= 6;
  const isShown = () => ["v1", "v2"].every(isGraded) && hasLookedAfter();
  await until(() => cycle.child.exitCode !== null || isShown(), { timeout: 110_000 });
  cycle.child.kill("SIGINT");
  const { code, stdout, stderr } = await cycle.ended;
  expect(code, stderr).toBe(130);
  expect(stdout).toMatch(/10 replays.*It may cost up to \$55\.00.*Started e/s);
  expect(stdout).toMatch(/failed +passed +\w+ heldback-canary/);
  expect(project.git("for-each-ref")).toBe(refs);

  const heardBy = (name) =>
    model.heard.flatMap(({ who, text }) => (who === name ? text : [])).join();
  expect(heardBy("an engineer")).toMatch(/looked.*A small project\..*heldback-canary/);
  expect(model.heard.map(({ text }) => text).join()).not.toMatch(/(scorer|future)-canary/);
  expect(heardBy("the evolver")).toContain("looked");
  expect(heardBy("the evolver")).not.toContain("-canary");
});

// Worse and lenient candidates are in `evolution.test.ts`.
it("reports the promotion of a better candidate, and rolls back", async () => {
  const org = await orgWithCases(5);
  const project = new Project();
  const { origin } = new URL((await serveOrg(org))());
  Object.assign(project.env, { DOWNBEAT_URL: origin, DOWNBEAT_TOKEN: "owner-token" });

  const cycle = project.cli("evolve");
  await until(() => org.deliver().then(async () => (await org.unclaimed()).length > 0));
  await playAll(org, {
    evolve: proposing(await withLine(org, "work", ADVICE)),
    isRight: (told) => told.includes(ADVICE),
    usd: 0.5,
  });
  const { code, stdout, stderr } = await cycle;
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/10 replays.*It may cost up to \$55\.00.*Started e.*10\/10/s);
  expect(stdout).toMatch(
    /failed +passed +Case 0.*v2 is promoted.*5 won and 0 lost: p = 0\.0313.*downbeat promote v1/s,
  );
  expect(await project.json("stats")).toMatchObject([
    { version: "v2", counters: { goalsDone: 0, spent: 0 } },
  ]);

  expect((await project.cli("promote", "v1")).code).toBe(0);
  expect(await project.json("submit", "Rolled back")).toMatchObject({ harness: "v1" });
  expect((await project.cli("show", /Started (e\w+)/.exec(stdout)[1])).stdout).toContain(
    "v2 is promoted",
  );
});

it("holds a goal whose base commit has gone, at once, and says so", async () => {
  const project = new Project();
  await project.init(project.scripted({ work: { goal: "touch a" } }));
  project.write({ lost: "x" });
  project.commit();
  const { id } = await project.json("submit", "Do it", "--assignee", "dev");
  project.git("reset", "--hard", "HEAD^");
  project.git("reflog", "expire", "--expire=now", "--all");
  project.git("gc", "--prune=now");
  expect((await project.json("resume", id)).hold).toMatchObject({
    reason: "base_gone",
    detail: expect.stringContaining("is gone"),
  });
});

it("adds a version from a folder that a person has edited, and refuses one that breaks a rule", async () => {
  const project = await new Project().init({});
  await project.cli("harness", "show", "--out", "../mine");
  const edit = (name, change) =>
    project.write({
      [`../mine/${name}`]: change(readFileSync(project.outside(`mine/${name}`), "utf8")),
    });
  expect((await project.cli("harness", "add", "../mine")).stderr).toContain(
    "does not differ from v1",
  );
  edit("style.md", (text) =>
    Buffer.from(`\uFEFF${text}- Prefer café.\n`.replaceAll("\n", "\r\n"), "utf16le"),
  );
  expect(await project.json("harness", "add", "../mine", "--rationale", "Taste")).toMatchObject({
    version: "v2",
    status: "candidate",
  });
  expect((await project.json("harness", "diff", "v1", "v2")).diff.match(/^[+-].*/gm)).toEqual([
    "--- v1/style.md",
    "+++ v2/style.md",
    "+- Prefer café.",
  ]);

  edit("checklist.md", (text) => text.replace(/- No test.*\n/, ""));
  expect(await project.cli("harness", "add", "../mine")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("No test was deleted"),
  });
  expect(await project.cli("promote", "v3")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no harness version "v3"'),
  });
  expect((await project.cli("harness", "list")).stdout).toMatch(
    /v2 +candidate +from v1 +Taste\nv1 +active/,
  );
});
