import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { findProcess } from "../../runner-image/process/table.ts";
import { Project, until } from "../support/project.ts";
import { planned } from "../support/test-org.ts";

/** The first time that it is reached, it writes its process id and waits for the file `go`. */
const pauseOnce = (project) =>
  `if mkdir "${project.outside("once")}" 2>/dev/null; then echo $$ > "${project.outside("pid")}"; ` +
  `mv "${project.outside("pid")}" "${project.outside("paused")}"; ` +
  `n=0; until [ -e "${project.outside("go")}" -o $n -gt 1200 ]; do sleep 0.05; n=$((n+1)); done; fi`;

const onTargetPush = (project) => `if grep -q /integration; then ${pauseOnce(project)}; fi`;

async function pausedRun(project, ...flags) {
  const run = project.start(["run", "Build it", ...flags]);
  const pid = Number(await project.reached("paused"));
  await until(() => /Goal \w+/.test(run.stdout));
  return { run, pid, id: /Goal (\w+)/.exec(run.stdout)[1] };
}

function runnerPids(project) {
  const folder = join(project.home, "runners");
  return readdirSync(folder).map(
    (name) => JSON.parse(readFileSync(join(folder, name), "utf8")).runner.pid,
  );
}

describe("kill -9 of the controlling process, and then resume, lands each change once", () => {
  async function killAndResume(project, { run, pid, id }, afterKill = () => undefined) {
    run.child.kill("SIGKILL");
    await run.ended;
    afterKill();

    const { code, json: goal } = await project.cli("resume", id, "--json");
    expect(code).toBe(0);
    expect(project.git("show", `${goal.ref}:a`)).toBe("a");
    expect(findProcess(pid)).toBeUndefined();
    expect(readdirSync(project.env.TMPDIR)).toEqual([]);
    return goal;
  }

  const MOMENTS = {
    work: (project) => ({
      work: { goal: `[ -e a ] || { echo a > a; ${pauseOnce(project)}; exit 1; }` },
    }),
    verify: (project) => ({ judge: pauseOnce(project) }),
    "land, between the record and the push": (project) =>
      project.hook(
        "pre-receive",
        `if grep -q /integration && [ ! -e "${project.outside("once")}" ]; then ${pauseOnce(project)}; exit 1; fi`,
      ),
    "land, between the push and its report": (project) =>
      project.hook("post-receive", onTargetPush(project)),
  };

  it.each(Object.keys(MOMENTS))("in %s", async (moment) => {
    const project = new Project();
    const script = { work: { goal: "echo a >> a" }, ...MOMENTS[moment](project) };
    await project.init(project.scripted(script));
    const paused = await pausedRun(project, "--assignee", "dev");
    const goal = await killAndResume(project, paused, () => {
      if (moment.includes("push")) writeFileSync(project.outside("go"), "");
    });
    expect(goal).toMatchObject({ status: "done", attempts: 1 });
    expect(project.landed(goal)).toEqual([goal.id]);

    if (!moment.includes("push")) return;
    const beats = await project.json("logs", goal.id);
    expect(beats.filter(({ log }) => log.includes("going on with the recorded"))).toHaveLength(1);
  });

  it("in land, while the merge of two tasks is tested", async () => {
    const project = new Project();
    project.write({ "checks/both.sh": `if [ -e a -a -e b ]; then ${pauseOnce(project)}; fi` });
    project.commit();
    const plan = { tasks: [planned("a"), planned("b")] };
    await project.init(project.scripted({ plan, work: { a: "echo a >> a", b: "echo b >> b" } }));
    const goal = await killAndResume(project, await pausedRun(project));
    expect(goal.tasks).toMatchObject([
      { status: "done", attempts: 1 },
      { status: "done", attempts: 1 },
    ]);
    expect(project.landed(goal).sort()).toEqual([`${goal.id}-1`, `${goal.id}-2`]);
  });
});

describe("hours of uncommitted edits", () => {
  /** Its first run is paused after its edits. A later one only succeeds if it finds them. */
  async function editing(settings = {}) {
    const project = new Project();
    const first = `echo precious > draft; ${pauseOnce(project)}; exit 1`;
    const work = {
      goal: `if [ -e "${project.outside("once")}" ]; then grep -q precious draft; else ${first}; fi`,
    };
    await project.init({ ...project.scripted({ work }), ...settings });
    const paused = await pausedRun(project, "--assignee", "dev");
    return { project, ...paused, checkpoint: `refs/downbeat/${paused.id}/beats/${paused.id}_1` };
  }

  it("are pushed as a checkpoint on Ctrl-C, which stops cleanly and says how to resume", async () => {
    const { project, run, pid, id, checkpoint } = await editing();
    run.child.kill("SIGINT");
    const { code, stderr } = await run.ended;
    expect([code, findProcess(pid)]).toEqual([130, undefined]);
    expect(stderr).toContain(`downbeat resume ${id}`);
    expect(project.git("show", `${checkpoint}:draft`)).toBe("precious");
    expect(await project.json("resume", id)).toMatchObject({ status: "done", attempts: 1 });
  });

  it("are kept when another command cancels the goal", async () => {
    const { project, run, pid, id, checkpoint } = await editing();
    expect(await project.json("cancel", id)).toMatchObject({
      status: "cancelled",
      keptAt: checkpoint,
    });
    expect([(await run.ended).code, findProcess(pid)]).toEqual([1, undefined]);
    expect(project.git("show", `${checkpoint}:draft`)).toBe("precious");
  });

  it("survive kill -9 of the runner itself, from its last checkpoint", async () => {
    const { project, run, pid, checkpoint } = await editing({ checkpointSeconds: 0.2 });
    await until(() => project.git("for-each-ref", checkpoint));
    process.kill(runnerPids(project)[0], "SIGKILL");
    const { code, stdout } = await run.ended;
    expect([code, findProcess(pid)]).toEqual([0, undefined]);
    expect(stdout).toMatch(/killed by SIGKILL/);
    expect(stdout).not.toContain("rejected");
  });

  it("survive a runner that sleeps past its lease", async () => {
    const { project, run } = await editing({ leaseSeconds: 4 });
    process.kill(runnerPids(project)[0], "SIGSTOP");
    const { code, stdout } = await run.ended;
    expect([code, stdout.includes("stopped renewing"), stdout.includes("rejected")]).toEqual([
      0,
      true,
      false,
    ]);
  });
});

it("leaves no lock in the repository when a runner is killed while git holds one", async () => {
  const project = new Project();
  project.hook("reference-transaction", `[ "$1" != prepared ] || ${onTargetPush(project)}`);
  await project.init(project.scripted({ work: { goal: "echo a > a" } }));
  const { run, id } = await pausedRun(project, "--assignee", "dev");
  process.kill(runnerPids(project)[0], "SIGKILL");
  expect(await run.ended).toMatchObject({ code: 0 });
  expect(project.landed(await project.json("show", id))).toEqual([id]);
});
