import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Project, until } from "../support/project.ts";
import { smallDisk } from "../support/small-disk.ts";

const FULL = /The disk that holds \S.* is full\. Make room on it/;
const ONE_TASK = ["--assignee", "dev"];

/** The first time, it does `first`, waits for the file `<name>-go`, and does `then`. */
function firstTime(project, first, then = "true", name = "paused") {
  const at = project.outside(name);
  return (
    `if mkdir "${at}-once" 2>/dev/null; then ${first}; touch "${at}"; ` +
    `until [ -e "${at}-go" ]; do sleep 0.05; done; ${then}; fi`
  );
}

async function diskAt(project, path) {
  const disk = await smallDisk(path, 16);
  project.enter = disk.enter;
  return disk;
}

async function fillWhenPaused(project, disk, args, name = "paused") {
  const run = project.start(args);
  await project.reached(name);
  disk.fill();
  writeFileSync(project.outside(`${name}-go`), "");
  return run;
}

function expectLanded(project, goal, files) {
  expect(goal).toMatchObject({ status: "done", attempts: 1 });
  expect(project.landed(goal)).toEqual([goal.id]);
  for (const [path, text] of Object.entries(files))
    expect(project.git("show", `${goal.ref}:${path}`)).toBe(text);
}

it("says that the ledger's disk is full, and goes on by itself once there is room", async () => {
  const project = new Project();
  project.env.DOWNBEAT_HOME = project.outside("org");
  const disk = await diskAt(project, project.env.DOWNBEAT_HOME);
  await project.init(project.scripted({ work: { goal: firstTime(project, "echo a > a") } }));
  const run = await fillWhenPaused(project, disk, ["run", "Build it", ...ONE_TASK, "--json"]);
  await until(() => FULL.test(run.stderr));
  const refused = await project.cli("submit", "Another");
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/ledger\.db is full/) });

  disk.makeRoom();
  expectLanded(project, (await run.ended).json, { a: "a" });
  disk.fill();
  expect((await project.cli("submit", "Another")).stderr).toMatch(/ledger\.db is full/);
  disk.makeRoom();
  expect(project.inspectLedger()).toEqual({ integrity: ["ok"], slots: [], leases: [], goals: 1 });
});

it("leaves no half-written blob on a full disk, and stores the whole once there is room", async () => {
  const project = new Project();
  await project.init(project.scripted({}));
  const disk = await diskAt(project, join(project.home, "blobs"));
  const input = "Build it. ".repeat(30_000);
  const submit = () => project.start(["submit", "-", "--key=once", "--json"], { input }).ended;
  disk.fill(100_000);
  expect(await submit()).toMatchObject({ code: 1, stderr: expect.stringMatching(FULL) });
  const entries = readdirSync(disk.seen, { recursive: true, withFileTypes: true });
  expect(entries.filter((one) => one.isFile()).map(({ name }) => name)).toEqual(["filler"]);

  disk.makeRoom();
  expect((await submit()).json.intent).toBe(input);
  expect(project.inspectLedger().goals).toBe(1);
});

const WRITE = 'head -c 100000 /dev/zero > "$TMPDIR/scratch" || exit 1';
/** As package managers leave one. Its room is what lets the last checkpoint be made. */
const CACHE = 'head -c 200000 /dev/zero > "$TMPDIR/cache"';

it("blames no attempt when an agent, and then a test, fails on a full disk, and keeps the edits", async () => {
  const project = new Project();
  const work = firstTime(project, `echo a > a; ${CACHE}`, WRITE, "agent");
  const check = `if [ -e a ]; then ${firstTime(project, "true", WRITE, "test")}; fi`;
  project.write({ "checks/write.sh": check });
  project.commit();
  const disk = await diskAt(project, project.env.TMPDIR);
  await project.init({ ...project.scripted({ work: { goal: work } }), limits: { faults: 1 } });
  const { id } = await project.json("submit", "Build it", ...ONE_TASK);
  for (const failing of ["agent", "test"]) {
    const run = await fillWhenPaused(project, disk, ["resume", id, "--json"], failing);
    const { hold } = (await run.ended).json;
    expect(hold, failing).toMatchObject({ reason: "faults", detail: expect.stringMatching(FULL) });
    disk.makeRoom();
    await project.cli("retry", id);
  }

  expectLanded(project, await project.json("resume", id), { a: "a" });
  expect(readdirSync(disk.seen)).toEqual([]);
});

it("leaves edits that there is no room to push in a folder that it names", async () => {
  const project = new Project();
  const disk = await diskAt(project, project.env.TMPDIR);
  const work = { goal: firstTime(project, "head -c 2000000 /dev/urandom > large") };
  await project.init({ ...project.scripted({ work }), limits: { faults: 1 } });
  const run = await fillWhenPaused(project, disk, ["run", "Build it", ...ONE_TASK, "--json"]);
  const { detail } = (await run.ended).json.hold;
  expect(detail).toContain("No space left on device");
  const [, folder] = /left in \S+\/(\S+-unsaved)/.exec(detail);
  expect(readFileSync(join(disk.seen, folder, "checkout/large"))).toHaveLength(2_000_000);
});
