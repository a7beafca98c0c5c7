import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { RunnerRecords } from "../../cli/local/runner-records.ts";
import { findProcess } from "../../runner-image/process/table.ts";
import { runBeats } from "../support/beats.ts";
import { Project, until } from "../support/project.ts";

const SECRET = "s3cret-canary-0192";
const EDITS = `echo precious > draft; echo sample > a.csv; git add -f a.csv; git rm -q gone
  echo "$KEY" > leak; echo clear > a.enc; touch b.csv`;

/** Each run notes what it finds. The first ones do `steps`, and the last changes nothing. */
async function editing(steps, settings = {}) {
  const project = new Project({
    ".gitignore": "*.csv\n",
    ".gitattributes": "*.enc filter=crypt\n",
  });
  project.write({ gone: "" });
  project.commit();
  project.env.CANARY = SECRET;
  const cases = steps.map((step, at) => `${at + 1}) ${step};;`).join("\n");
  const goal = `echo run >> "$SCRATCH/runs"; case $(grep -c . "$SCRATCH/runs") in ${cases} esac`;
  await project.init({
    ...project.scripted({ work: { goal } }),
    setupCommand: "date > installed; echo setup >> README.md",
    env: { KEY: "ref:env/CANARY" },
    ...settings,
  });
  const { id } = await project.json("submit", "Build it", "--assignee", "dev");
  return { project, id };
}

const PAUSE = 'echo $$ > "$SCRATCH/pid"; mv "$SCRATCH/pid" "$SCRATCH/paused"; exec sleep 100';

/** The command, its runner and the agent's shell, with no time for any of them to act. */
async function killAllWhenPaused(project, id) {
  const run = project.start(["resume", id]);
  const agent = Number(await project.reached("paused"));
  const records = new RunnerRecords(join(project.home, "runners"));
  const runners = records.beats().map((beat) => records.read(beat).runner.pid);
  for (const signal of ["SIGSTOP", "SIGKILL"])
    for (const pid of [run.child.pid, ...runners, agent]) process.kill(pid, signal);
  await run.ended;
  await until(() => runners.every((pid) => findProcess(pid) === undefined));
  rmSync(project.outside("paused"));
}

/** Runs only the work beat that takes the edits up. Returns the ref of what it made. */
async function retryWork(project, id) {
  await project.cli("retry", id);
  const [beat] = await runBeats(project, 1);
  expect(await project.json("show", id)).toMatchObject({ status: "verifying", attempts: 1 });
  return `refs/downbeat/${id}/beats/${beat}`;
}

function expectTakenUp(project, ref, more = []) {
  const changes = project.git("diff", "--name-status", "trunk", ref).split("\n");
  expect(changes).toEqual(["A\ta.csv", "A\tdraft", "D\tgone", ...more]);
  const everything = ["cat-file", "--batch-all-objects", "--batch"];
  const options = { cwd: project.root, env: project.env, encoding: "latin1", maxBuffer: 2 ** 26 };
  const objects = execFileSync("git", everything, options);
  expect(objects).not.toMatch(new RegExp(`${SECRET}|^clear$`, "m"));
  expect(readdirSync(project.env.TMPDIR)).toEqual([]);
  expect(readdirSync(join(project.home, "unsaved"))).toEqual([]);
}

it("takes up the edits after kill -9 of every process, twice, and vets them", async () => {
  const { project, id } = await editing([`${EDITS}; ${PAUSE}`, `echo more > later; ${PAUSE}`]);
  await killAllWhenPaused(project, id);
  expect(project.git("for-each-ref", "refs/downbeat/*/beats/*")).toBe("");
  await killAllWhenPaused(project, id);

  const goal = await project.json("resume", id);
  expect(goal).toMatchObject({ status: "done", attempts: 1 });
  expectTakenUp(project, goal.ref, ["A\tlater"]);
  const { prompt } = project.briefs().filter(({ kind }) => kind === "work")[1];
  expect(prompt).toMatch(/cut short.*\n- a\.enc \(.*crypt.*\n- leak \(.*\n- b\.csv \(ignored/);
});

it("keeps them through a cancel, and for as long as pushes fail", async () => {
  const { project, id } = await editing([`${EDITS}; ${PAUSE}`], { limits: { faults: 1 } });
  await killAllWhenPaused(project, id);
  await project.cli("cancel", id);
  await project.cli("retry", id);
  project.hook("pre-receive", "! grep -q /beats/");
  const { hold } = await project.json("resume", id);
  const [, folder] = /left in (\S+-unsaved)/.exec(hold.detail);
  expect(readFileSync(join(folder, "checkout/draft"), "utf8")).toBe("precious\n");

  project.hook("pre-receive", "true");
  expectTakenUp(project, await retryWork(project, id));
});

it("takes up what a last checkpoint could not push, on top of the one before", async () => {
  const step = `echo first > draft; until [ -e "$SCRATCH/pushed" ]; do sleep 0.05; done; ${EDITS}`;
  const { project, id } = await editing([step], { limits: { faults: 1 }, checkpointSeconds: 0.2 });
  project.hook("pre-receive", `[ ! -e "${project.outside("pushed")}" ]`);
  project.hook("post-receive", `! grep -q /beats/ || touch "${project.outside("pushed")}"`);
  const { hold } = await project.json("resume", id);
  const [, folder] = /left in (\S+-unsaved)/.exec(hold.detail);
  expect(readFileSync(join(folder, "checkout/draft"), "utf8")).toBe("precious\n");

  project.hook("pre-receive", "true");
  const ref = await retryWork(project, id);
  expectTakenUp(project, ref);
  expect(project.git("show", `${ref}:draft`)).toBe("precious");
});

it("needs no folder for what was made while the remote was away, though it takes several requests", async () => {
  const noise = 'head -c 8000000 /dev/urandom | tee "$SCRATCH/noise" > noise';
  const away = 'mv "$SCRATCH/my repo/.git/objects" "$SCRATCH/objects"';
  const { project, id } = await editing([`${EDITS}; ${noise}; ${away}`], { limits: { faults: 1 } });
  const { hold } = await project.json("resume", id);
  // As a restart may.
  rmSync(/left in (\S+-unsaved)/.exec(hold.detail)[1], { recursive: true });

  renameSync(project.outside("objects"), join(project.root, ".git/objects"));
  const ref = await retryWork(project, id);
  const written = project.git("hash-object", project.outside("noise"));
  expect(project.git("rev-parse", `${ref}:noise`)).toBe(written);
  expectTakenUp(project, ref, ["A\tnoise"]);
});

const NO_NOISE = `while read old new ref; do
  git rev-list --objects $new 2> /dev/null | grep -q " noise$" && echo "noise is too large" && exit 1
done; true`;

it("has the agent take out what the remote refuses, from work that only the org has", async () => {
  const noisy = "echo precious > draft; head -c 8000000 /dev/urandom > noise";
  const steps = [noisy, `echo more > later; ${PAUSE}`, "test -s noise && rm noise"];
  const { project, id } = await editing(steps, { limits: { faults: 1 } });
  project.hook("pre-receive", NO_NOISE);
  const { hold } = await project.json("resume", id);
  // A container has no such folder.
  rmSync(/left in (\S+-unsaved)/.exec(hold.detail)[1], { recursive: true });

  await project.cli("config", "set", "limits.faults", "2");
  await project.cli("retry", id);
  await killAllWhenPaused(project, id);
  const goal = await project.json("resume", id);
  expect(goal).toMatchObject({ status: "done", attempts: 1 });
  expect(project.git("diff", "--name-only", "trunk", goal.ref)).toBe("draft\nlater");
  const { prompt } = project.briefs().findLast(({ kind }) => kind === "work");
  expect(prompt).toMatch(/will not accept.*noise is too large/s);
  expect(project.git("for-each-ref", "refs/downbeat/*/beats/*")).toBe("");
});

it("takes up edits on disk whose checkpoints have replaced a start that was refused", async () => {
  const mended = 'rm noise; until [ -e "$SCRATCH/pushed" ]; do sleep 0.05; done';
  const steps = ["echo precious > draft; echo a > noise", `${mended}; ${PAUSE}`, "echo a > later"];
  const { project, id } = await editing(steps, { checkpointSeconds: 0.2 });
  project.hook("pre-receive", NO_NOISE);
  const pushed = `touch "${project.outside("pushed")}"`;
  project.hook("post-receive", `! grep -q "/beats/${id}_2$" || ${pushed}`);
  await killAllWhenPaused(project, id);

  const goal = await project.json("resume", id);
  expect(goal).toMatchObject({ status: "done", attempts: 1 });
  expect(project.git("diff", "--name-only", "trunk", goal.ref)).toBe("draft\nlater");
});

it("runs no second agent while the remote refuses every new commit", async () => {
  const { project, id } = await editing(["echo precious > draft"], { limits: { faults: 2 } });
  const anyNew = 'read old new ref; [ -z "$(git rev-list $new --not --all 2> /dev/null)" ]';
  project.hook("pre-receive", anyNew);
  expect(await project.json("resume", id)).toMatchObject({ status: "held" });
  expect(project.briefs().filter(({ kind }) => kind === "work")).toHaveLength(1);
});
