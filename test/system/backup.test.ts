import {
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Project } from "../support/project.ts";
import { runCommand } from "../support/terminal.ts";

const here = (project, ...args) => runCommand(args, { env: project.env, cwd: project.root });

it("restores a backup that was made in mid-beat, though git has gone on without it", async () => {
  const project = new Project();
  const wait = 'touch "$SCRATCH/working"; until [ -e "$SCRATCH/go" ]; do sleep 0.05; done';
  const script = { work: { goal: `echo a > a; ${wait}` } };
  await project.init({ ...project.scripted(script), leaseSeconds: 5 });
  await project.run(["secret", "set", "KEY"], { input: "dummy-secret" });
  const [home, backup] = [project.home, project.outside("backups/first")];
  const intent = "A goal that is long enough to be a blob. ".repeat(40).trim();

  const run = project.start(["run", intent, "--assignee", "dev", "--json"]);
  await project.reached("working");
  expect((await here(project, "backup", backup)).code).toBe(0);
  expect(statSync(join(home, "ledger.db-wal")).size).toBeGreaterThan(0);
  writeFileSync(project.outside("go"), "");
  const { json: first } = await run.ended;
  expect(first.status).toBe("done");

  renameSync(home, project.outside("lost"));
  cpSync(backup, home, { recursive: true });
  // As if a later beat had left a checkpoint, under an id that will now be given out again.
  const later = `refs/downbeat/${first.id}/beats/${first.id}_2`;
  const checkpoint = project.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Unverified");
  project.git("update-ref", later, checkpoint);
  const restored = JSON.parse((await here(project, "show", first.id, "--json")).stdout);
  expect(restored).toMatchObject({ intent, status: "working" });
  expect((await project.json("resume", first.id)).hold.detail).toContain("has other commits");
  project.git("branch", "--move", first.branch, "first");
  await here(project, "retry", first.id);
  const { json: goal, stderr } = await project.cli("resume", first.id, "--json");
  expect(goal, stderr).toMatchObject({ status: "done", attempts: 1 });
  expect(project.git("show", `${goal.branch}:a`)).toBe("a");
  expect(project.git("rev-parse", "first")).toBe(first.commit);
  expect(statSync(backup).mode & 0o777).toBe(0o700);
  expect(statSync(join(backup, "secrets/KEY")).mode & 0o777).toBe(0o600);
});

it("restores into a new local org, which is paused, and then finishes the work", async () => {
  const project = new Project();
  const wait = 'touch "$SCRATCH/working"; until [ -e "$SCRATCH/go" ]; do sleep 0.05; done';
  const work = `[ -e "$SCRATCH/go" ] || { echo a > a; ${wait}; }`;
  await project.init(project.scripted({ work: { goal: work } }));
  await project.run(["secret", "set", "KEY"], { input: "dummy-secret" });
  const run = project.start(["run", "Write a", "--assignee", "dev", "--json"]);
  await project.reached("working");
  expect((await project.json("pause", "--now")).running).toEqual([]);
  const { json: held } = await run.ended;
  expect(held.hold.next).toBe("downbeat unpause");
  const backup = project.outside("backup");
  await project.cli("backup", backup);
  expect((await project.cli("restore", backup)).stderr).toContain("goals or routines of its own");

  project.env.DOWNBEAT_HOME = project.outside("new-org");
  await project.init({});
  expect(await project.json("restore", backup)).toMatchObject({ secretsToSet: [] });
  expect((await project.cli("status")).stdout).toContain("has paused the org");
  expect(readFileSync(join(project.home, "secrets/KEY"), "utf8")).toBe("dummy-secret");
  writeFileSync(project.outside("go"), "");
  await project.cli("unpause");
  const goal = await project.json("resume", held.id);
  expect([goal.attempts, project.git("show", `${goal.branch}:a`)]).toEqual([1, "a"]);
});

it("refuses a damaged backup before it begins, and then takes a sound one", async () => {
  const project = new Project();
  await project.init({});
  await project.cli("pause");
  await project.cli("submit", "A goal that is long enough to be a blob. ".repeat(40));
  const backup = project.outside("backup");
  await project.cli("backup", backup);
  const [blob] = Object.keys(JSON.parse(readFileSync(join(backup, "contents.json"), "utf8")));
  project.env.DOWNBEAT_HOME = project.outside("new-org");
  await project.init({});

  const damages = [
    ["ledger.db", (path) => writeFileSync(path, "A text, and no database."), "no database"],
    ["ledger.db", (path) => truncateSync(path, 16_384), "cut short"],
    [
      "ledger.db",
      (path) => writeFileSync(path, readFileSync(path).fill(0, 16_384)),
      "Nothing was restored",
    ],
    ["blobs", (path) => rmSync(path, { recursive: true }), `${blob} is missing`],
    [blob, (path) => truncateSync(path, 1), `${blob} has changed`],
  ];
  for (const [at, [name, damage, message]] of damages.entries()) {
    const copy = project.outside(`copy-${at}`);
    cpSync(backup, copy, { recursive: true });
    damage(join(copy, name));
    const refusal = { code: 2, stderr: expect.stringContaining(message) };
    expect(await project.cli("restore", copy)).toMatchObject(refusal);
  }
  expect((await project.json("status")).paused).toBeUndefined();
  rmSync(join(backup, "contents.json"));
  expect((await project.json("restore", backup)).status.open).toHaveLength(1);
});

it("writes over nothing, stays out of git, and leaves no half of a backup", async () => {
  const project = new Project();
  await project.init({});
  expect((await here(project, "backup", "copy")).code).toBe(0);
  expect(readdirSync(join(project.root, "copy")).sort()).toEqual([
    ".gitignore",
    "contents.json",
    "ledger.db",
    "repository.json",
  ]);
  expect(project.git("status", "--porcelain")).toBe("");

  const refusal = (stderr) => ({ code: 2, stderr: expect.stringContaining(stderr) });
  expect(await here(project, "backup", "copy")).toMatchObject(refusal("exists already"));
  expect(await here(project, "backup", join(project.home, "blobs/x"))).toMatchObject(
    refusal("outside"),
  );
  Object.assign(project.env, { DOWNBEAT_URL: "http://127.0.0.1:1", DOWNBEAT_TOKEN: "dummy" });
  expect(await here(project, "backup", "other")).toMatchObject({
    stderr: expect.stringContaining("Cannot reach"),
  });
  expect(readdirSync(project.root).filter((name) => name.startsWith("other"))).toEqual([]);
});
