import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { isAlive, RunnerRecords } from "../../cli/local/runner-records.ts";
import { findProcess } from "../../runner-image/process/table.ts";
import { Project, until } from "../support/project.ts";
import { planned } from "../support/test-org.ts";

/** The first time that it is reached, it writes its process id and waits for the file `<name>-go`. */
function pauseOnce(project, name = "paused") {
  const at = project.outside(name);
  return (
    `if mkdir "${at}-once" 2>/dev/null; then echo $$ > "${at}-pid"; mv "${at}-pid" "${at}"; ` +
    `n=0; until [ -e "${at}-go" -o $n -gt 1200 ]; do sleep 0.05; n=$((n+1)); done; fi`
  );
}

const onTargetPush = (project) => `if grep -q /integration; then ${pauseOnce(project, "push")}; fi`;

async function pausedRun(project, ...flags) {
  const run = project.start(["run", "Build it", ...flags]);
  const pid = Number(await project.reached("paused"));
  await until(() => /Goal \w+/.test(run.stdout));
  return { run, pid, id: /Goal (\w+)/.exec(run.stdout)[1] };
}

function signalRunner(project, signal) {
  const records = new RunnerRecords(join(project.home, "runners"));
  const runners = records.beats().map((beat) => records.read(beat)?.runner);
  process.kill(runners.find(isAlive).pid, signal);
}

describe("kill -9 of the controlling process, and then resume, lands each change once", () => {
  async function kill(run) {
    run.child.kill("SIGKILL");
    await run.ended;
  }

  /** `pids` are those of the processes that were paused at a kill. */
  async function resumeToEnd(project, id, pids) {
    const { code, json: goal } = await project.cli("resume", id, "--json");
    expect(code).toBe(0);
    expect(project.git("show", `${goal.ref}:a`)).toBe("a");
    expect(pids.filter((pid) => findProcess(pid))).toEqual([]);
    expect(readdirSync(project.env.TMPDIR)).toEqual([]);
    return goal;
  }

  const MOMENTS = {
    "work, and then between a landing's record and its push": (project) => {
      const isFirst = `[ ! -e "${project.outside("push")}" ]`;
      const refuse = `${pauseOnce(project, "push")}; exit 1`;
      project.hook("pre-receive", `if grep -q /integration && ${isFirst}; then ${refuse}; fi`);
      return { work: { goal: `[ -e a ] || { echo a > a; ${pauseOnce(project)}; exit 1; }` } };
    },
    "verify, and then between a landing's push and its report": (project) => {
      project.hook("post-receive", onTargetPush(project));
      return { work: { goal: "echo a >> a" }, judge: pauseOnce(project) };
    },
  };

  it.each(Object.keys(MOMENTS))("in %s", async (moments) => {
    const project = new Project();
    await project.init(project.scripted(MOMENTS[moments](project)));
    const { run, pid, id } = await pausedRun(project, "--assignee", "dev");
    await kill(run);
    const resumed = project.start(["resume", id]);
    const hook = Number(await project.reached("push"));
    await kill(resumed);
    writeFileSync(project.outside("push-go"), "");

    const goal = await resumeToEnd(project, id, [pid, hook]);
    expect(goal).toMatchObject({ status: "done", attempts: 1 });
    expect(project.landed(goal)).toEqual([goal.id]);
    const beats = await project.json("logs", goal.id);
    expect(beats.filter(({ log }) => log.includes("going on with the recorded"))).toHaveLength(1);
  });

  it("in land, while the merge of two tasks is tested", async () => {
    const project = new Project();
    project.write({ "checks/both.sh": `if [ -e a -a -e b ]; then ${pauseOnce(project)}; fi` });
    project.commit();
    const plan = { tasks: [planned("a"), planned("b")] };
    await project.init(project.scripted({ plan, work: { a: "echo a >> a", b: "echo b >> b" } }));
    const { run, pid, id } = await pausedRun(project);
    await kill(run);
    const goal = await resumeToEnd(project, id, [pid]);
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
      goal: `if [ -e "${project.outside("paused")}" ]; then grep -q precious draft; else ${first}; fi`,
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

  it("survive kill -9 of the runner itself, and a kill while git holds a lock leaves none", async () => {
    const { project, run, pid, id, checkpoint } = await editing({ checkpointSeconds: 0.2 });
    await until(() => project.git("for-each-ref", checkpoint));
    project.hook("reference-transaction", `[ "$1" != prepared ] || ${onTargetPush(project)}`);
    signalRunner(project, "SIGKILL");
    await project.reached("push");
    signalRunner(project, "SIGKILL");

    const { code, stdout } = await run.ended;
    expect([code, findProcess(pid)]).toEqual([0, undefined]);
    expect(stdout.match(/killed by SIGKILL/g)).toHaveLength(2);
    expect(stdout).not.toContain("rejected");
    expect(project.landed(await project.json("show", id))).toEqual([id]);
  });

  it("survive a runner that sleeps past its lease", async () => {
    const { project, run } = await editing({ leaseSeconds: 4 });
    signalRunner(project, "SIGSTOP");
    const { code, stdout } = await run.ended;
    expect([code, stdout.includes("stopped renewing"), stdout.includes("rejected")]).toEqual([
      0,
      true,
      false,
    ]);
  });
});
