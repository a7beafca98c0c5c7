import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { signalProcess } from "../../runner-image/process/tree.ts";
import { Project, until } from "./project.ts";
import { ServedOrg } from "./served-org.ts";
import { planned } from "./test-org.ts";

const LANDINGS = ["branch", "merge"];
const VICTIMS = ["a runner", "the server", "a runner", "the server and every runner", "a runner"];
const PLAN = { tasks: [planned("a"), planned("b"), planned("c", { dependsOn: ["a", "b"] })] };

/** Each run adds a line of its own, and stays long enough for a checkpoint to take it. */
const work = (label, needs = []) =>
  [
    `goal=$(sed -n '/"goal": {/{n;s/.*"id": "\\(.*\\)".*/\\1/p;q;}' "$DOWNBEAT_BRIEF")`,
    ...needs.map((other) => `test -s "$goal-${other}"`),
    `echo "run $$" >> "$goal-${label}"`,
    "sleep 0.4",
  ].join(" && ");

/** A repository that notes each tree which passes its tests, and each move of a ref. */
function watchedProject() {
  const project = new Project();
  const tree = 'export GIT_INDEX_FILE="$TMPDIR/index.$$"; git add --all && git write-tree';
  project.write({ "checks/note.sh": `${tree} >> "${project.outside("tested")}"\n` });
  project.commit();
  project.git("switch", "--quiet", "--detach");
  const moves = project.outside("moves");
  project.hook("reference-transaction", `[ "$1" != committed ] || cat >> "${moves}"`);
  return project;
}

/** Keeps a planned goal open in each of two repositories, and kills what works on them. */
export class KillStorm {
  projects = { branch: watchedProject(), merge: watchedProject() };
  goals = { branch: [], merge: [] };
  /** How often each victim was killed, and each kind of beat was cut short. */
  seen = { victims: {}, beats: {} };
  /** When each runner was first seen, and how long the last that ended had lived. */
  births = new Map();
  lifeMs = 500;

  constructor(random) {
    this.random = random;
  }

  async begin() {
    const { branch: project, merge: other } = this.projects;
    const script = { plan: PLAN, work: { a: work("a"), b: work("b"), c: work("c", ["a", "b"]) } };
    const limits = { faultBackoffSeconds: 0, faults: 20 };
    await project.init({ ...project.scripted(script), limits, checkpointSeconds: 0.2 });
    this.org = await new ServedOrg(project).start();
    const [{ name }] = (await this.org.api.listRepos({})).items;
    const body = { name: "other", url: other.root, landing: "merge" };
    await this.org.api.registerRepo({ body });
    this.repos = { branch: name, merge: "other" };
    return this;
  }

  /**
   * The moment is counted in beats and in shares of a beat's life, and not in seconds, so that work
   * gets on between kills on a machine of any speed.
   */
  async killOnce() {
    const wanted = this.births.size + 1 + Math.floor(this.random() * 3);
    const [share, which, pick] = [this.random(), this.random(), this.random()];
    await this.watchUntil(() => this.births.size >= wanted);
    await sleep(share * this.lifeMs);
    await this.watchUntil(() => this.org.runners().size > 0);
    await this.kill(VICTIMS[Math.floor(which * VICTIMS.length)], pick);
  }

  async kill(victim, pick) {
    const { running } = await this.org.api.status({});
    const all = [...this.org.runners()];
    if (all.length === 0) return await this.killOnce();
    const struck = victim === "a runner" ? [all[Math.floor(pick * all.length)]] : all;
    if (victim !== "a runner") this.org.server.child.kill("SIGKILL");
    if (victim !== "the server") for (const [, pid] of struck) signalProcess(pid, "SIGKILL");

    count(this.seen.victims, victim);
    for (const [beat] of struck) {
      count(this.seen.beats, running.find(({ id }) => id === beat)?.kind ?? "starting or leaving");
      this.births.set(beat, undefined);
    }
    if (victim === "a runner") return;
    await this.org.server.ended;
    await this.org.start();
  }

  async watchUntil(condition) {
    let checkedAt = 0;
    await until(async () => {
      if (Date.now() - checkedAt > 1000) {
        await this.keepGoalsOpen();
        checkedAt = Date.now();
      }
      this.noteRunners();
      return condition();
    });
  }

  noteRunners() {
    const living = this.org.runners();
    for (const beat of living.keys()) if (!this.births.has(beat)) this.births.set(beat, Date.now());
    for (const [beat, at] of this.births) {
      if (at === undefined || living.has(beat)) continue;
      this.lifeMs = Date.now() - at;
      this.births.set(beat, undefined);
    }
  }

  async keepGoalsOpen() {
    for (const landing of LANDINGS) {
      const last = this.goals[landing].at(-1);
      const goal = last && (await this.org.task(last));
      if (goal?.moving) continue;
      if (goal && goal.status !== "done") throw new Error(JSON.stringify(goal, null, 2));
      const body = { intent: "Build it", repo: this.repos[landing], base: "trunk" };
      this.goals[landing].push((await this.org.api.submit({ body })).id);
    }
  }
}

function count(counts, name) {
  counts[name] = (counts[name] ?? 0) + 1;
}

export function linesOf(project, name) {
  return readFileSync(project.outside(name), "utf8").split("\n").filter(Boolean);
}

/** Every commit that a ref which matches was ever moved to. */
export function movesOf(project, pattern) {
  return linesOf(project, "moves")
    .map((line) => line.split(" "))
    .flatMap(([, commit, ref]) => (pattern.test(ref) && /[^0]/.test(commit) ? commit : []));
}
