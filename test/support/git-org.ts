import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mergeFollowed } from "../../runner-image/beats/followed.ts";
import { land } from "../../runner-image/beats/land.ts";
import { startingPoint } from "../../runner-image/beats/starting-point.ts";
import { Mirror } from "../../runner-image/git/mirror.ts";
import { GitRemote, pushOrThrow } from "../../runner-image/git/remote.ts";
import { Lease } from "../../runner-image/lease.ts";
import { Redactor } from "../../shared/secrets/redactor.ts";
import { tempDir } from "./temp.ts";
import { planned, ran, TestOrg } from "./test-org.ts";

export const TRUNK = "refs/heads/trunk";

/** The suite: `broken` or a `bad-*` file is red, and so is `x.left` together with `x.right`. */
export function culpritsIn(files) {
  const clashes = (name) =>
    name.endsWith(".right") && files.includes(name.replace(/right$/, "left"));
  return files.filter((name) => name === "broken" || name.startsWith("bad-") || clashes(name));
}

export async function gitOrg(settings = {}, random = undefined) {
  const org = new GitOrg();
  if (random) org.ports.random = random;
  await org.api.foundOrg({});
  await org.api.patchConfig({ body: { concurrency: 20, lfsPointers: true, ...settings } });
  const body = { name: "repo", url: org.origin, detected: { test: "npm test" } };
  await org.call("registerRepo", undefined, body);
  return org;
}

/**
 * A `TestOrg` on a real bare repository, whose `land` beats are the real ones. Agents are played,
 * and the sandbox is a stand-in that evaluates the tree it is given.
 */
class GitOrg extends TestOrg {
  scratch = tempDir();
  origin = join(this.scratch, "origin.git");
  /** By a change's name, the files that it writes beside `work-<name>`. */
  edits = new Map();
  /** Every run of the whole suite: its beat, its tree, and whether it passed. */
  suiteRuns = [];
  /** Commits have the same ids in every run, and no two beats make the same one. */
  seconds = 1_800_000_000;

  constructor() {
    super();
    mkdirSync(join(this.origin, "hooks"), { recursive: true });
    this.git(["init", "--quiet", "--bare", "--template=", "--initial-branch=trunk"]);
    const config =
      "[core]\nbare = true\nlogAllRefUpdates = always\nfsync = none\n[receive]\nautogc = false\n";
    writeFileSync(join(this.origin, "config"), config);
    this.commit(TRUNK, { README: "A project" });
    this.ports.git.resolve = async (_, revision) => (revision ? undefined : this.tipOf(TRUNK));
  }

  env() {
    const date = `${this.seconds++} +0000`;
    const dates = { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    return { PATH: process.env.PATH, HOME: this.scratch, GIT_CONFIG_NOSYSTEM: "1", ...dates };
  }

  git(args, input = "") {
    const options = { cwd: this.origin, env: this.env(), input, encoding: "utf8", stdio: "pipe" };
    return execFileSync("git", args, options).trim();
  }

  lines(...args) {
    return this.git(args).split("\n").filter(Boolean);
  }

  tipOf(ref) {
    const path = join(this.origin, ref);
    return existsSync(path) ? readFileSync(path, "utf8").trim() : undefined;
  }

  /** All that a ref has pointed at, for as long as it exists. */
  reflogOf(ref) {
    const path = join(this.origin, "logs", ref);
    const lines = existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : [];
    return lines.map((line) => line.split(" ")[1]);
  }

  filesOf(commit) {
    return this.lines("ls-tree", "--name-only", commit);
  }

  /** The tasks that a ref's commits name, oldest first. */
  landedIn(ref) {
    return this.lines("log", "--reverse", "--format=%(trailers:key=Downbeat-Task,valueonly)", ref);
  }

  /** Commits straight into the repository. A file that is `null` is deleted. */
  commit(ref, files, parent = this.tipOf(ref)) {
    const script = [
      `commit ${ref}\nmark :1\ncommitter Pat <pat@example.invalid> ${this.seconds} +0000\ndata 0`,
      ...(parent ? [`from ${parent}`] : []),
      ...Object.entries(files).map(([name, text]) =>
        text === null ? `D ${name}` : `M 644 inline ${name}\ndata <<END\n${text}\nEND`,
      ),
      "\nget-mark :1\n",
    ];
    return this.git(["fast-import", "--quiet"], script.join("\n"));
  }

  /** While it is, the repository refuses every push to a branch. */
  protect(isProtected) {
    const path = join(this.origin, "hooks", "pre-receive");
    if (isProtected) writeFileSync(path, "#!/bin/sh\n! grep -q ' refs/heads/'\n", { mode: 0o755 });
    else rmSync(path, { force: true });
  }

  /** Replaces the trunk's last commit with one of these files. */
  amend(files) {
    this.git(["update-ref", TRUNK, `${TRUNK}~`]);
    return this.commit(TRUNK, files);
  }

  /** A goal of one change. */
  async submitChange(name, files = [], body = {}) {
    this.edits.set(name, files);
    await this.wait(1);
    return await this.submit({ assignee: "dev", intent: `Build ${name}`, ...body });
  }

  /** A goal that is planned as these changes, given as their files by their names. */
  async submitPlan(changes) {
    for (const [name, files] of Object.entries(changes)) this.edits.set(name, files);
    await this.wait(1);
    return await this.plan(Object.keys(changes).map((name) => planned(name)));
  }

  /** Plays every beat, until only those that `until` picks are left. */
  async playAll(until = () => false) {
    for (;;) {
      await this.wait(3);
      const beat = (await this.unclaimed()).find((one) => !until(one));
      if (beat === undefined) return;
      await this.play(await this.claim(beat.kind, beat.task));
    }
  }

  async play(runner) {
    const { kind } = runner.job;
    if (kind === "work") await this.work(runner);
    else if (kind === "verify") await this.verify(runner);
    else if (runner.job.merge?.length > 0) await this.mergeFollowed(runner);
    else if (kind === "land") await runner.report((await this.land(runner)).outcome);
    else await runner.succeed();
  }

  async mergeFollowed(runner) {
    await runner.report(await mergeFollowed(await this.connect(runner), runner.job));
  }

  /** The first try writes the change's files. A later one resolves conflicts, and mends clashes. */
  async work(runner) {
    const { job, id, facts, claim } = runner;
    const { ownRef } = claim.assignment;
    const name = /^Build (\S+)/.exec(facts.task.intent)?.[1];
    let [start, files] = [job.tip, {}];
    if (job.earlierRefs.length === 0 && job.goalTip === undefined) {
      for (const file of [`work-${name}`, ...this.edits.get(name)]) files[file] = name;
    } else {
      const context = await this.connect(runner);
      const point = await startingPoint(context, job);
      start = point.start;
      await pushOrThrow(context.remote, start, ownRef);
      for (const file of point.conflicts) files[file] = `resolved in ${id}`;
      for (const file of culpritsIn(this.filesOf(start))) if (file !== "broken") files[file] = null;
    }
    await runner.worked({ summary: `Add ${name}` }, { commit: this.commit(ownRef, files, start) });
  }

  async verify(runner) {
    const { commit } = runner.job;
    const runs = runner.claim.assignment.suite.map(({ name }) => {
      if (name !== "test") return ran(name);
      const tree = this.git(["rev-parse", `${commit}^{tree}`]);
      return ran(name, this.runSuite(runner, tree, this.filesOf(commit)) ? 0 : 1);
    });
    await runner.verified({ runs });
  }

  runSuite({ id: beat, job: { kind } }, tree, files, flakes = false) {
    const passed = !flakes && culpritsIn(files).length === 0;
    this.suiteRuns.push({ beat, kind, tree, files, passed });
    return passed;
  }

  async connect({ id, claim: { assignment } }) {
    const directory = join(this.scratch, id);
    const order = { directory, sample: assignment.goalBase, author: "downbeat", env: this.env() };
    const mirror = await Mirror.create(order);
    const remote = await GitRemote.connect(mirror, this.origin, async () => undefined);
    return { assignment, mirror, remote, log: { note() {} } };
  }

  /** Runs the beat up to its report. `at` is awaited at each moment where something can go wrong. */
  async land(runner, { at = async () => undefined, flakes = () => false } = {}) {
    const context = await this.connect(runner);
    const { mirror, remote } = context;
    const around = async (step, action) => {
      await at(`before ${step}`);
      const result = await action();
      await at(`after ${step}`);
      return result;
    };
    const watched = {
      fetch: (...commits) => remote.fetch(...commits),
      refs: (...patterns) => remote.refs(...patterns),
      tryPush: (commit, ref) => around("keeping", () => remote.tryPush(commit, ref)),
      trySwap: (...swaps) =>
        around(swaps[0].ref.includes("/beats/") ? "calling off" : "push", () =>
          remote.trySwap(...swaps),
        ),
      isAtomic: (commit, ref) => remote.isAtomic(commit, ref),
      deleteRefs: (...patterns) => around("clean-up", () => remote.deleteRefs(...patterns)),
    };
    const api = {
      ...runner.api,
      recordLanding: (input) => around("record", () => runner.api.recordLanding(input)),
    };

    let checkedOut;
    const volume = {
      paths: { checkout: join(this.origin, "hooks") },
      clear: async () => undefined,
      async checkOut(_, commit) {
        const files = (await mirror.git(["ls-tree", "--name-only", commit])).split("\n");
        checkedOut = { tree: await mirror.treeOf(commit), files };
      },
    };
    const run = ([, , command]) =>
      around("test", () => {
        const { tree, files } = checkedOut;
        const passed = command.startsWith("has ")
          ? files.includes(command.slice("has ".length))
          : this.runSuite(runner, tree, files, flakes());
        return { exitCode: passed ? 0 : 1, timedOut: false, seconds: 1, output: "" };
      });

    // Long enough that no renewal comes by the real clock.
    const lease = new Lease(api, 3600, new AbortController().signal);
    try {
      const sandbox = { volume, run, useTools: () => undefined };
      return await land(
        { ...context, remote: watched, lease, sandbox, redactor: new Redactor() },
        runner.job,
      );
    } finally {
      lease.release();
    }
  }

  /** Tells the org that a beat's runner has gone. */
  async lose({ id }) {
    this.ports.launcher.runners.delete(id);
    await this.ports.queue.send({ kind: "runner-exited", beat: id, detail: "it crashed" }, 0);
    await this.deliver();
  }

  /** Sends a report, of which only the first `commits` commits reach the ledger. */
  async reportInPart(runner, outcome, commits) {
    const { store } = this.ports;
    let left = commits;
    store.commit = (writes, ...rest) => {
      if (left-- <= 0) throw new Error("The API's process has died.");
      return Object.getPrototypeOf(store).commit.call(store, writes, ...rest);
    };
    const known = this.errors.length;
    try {
      await runner.api.report({ body: { outcome } });
    } catch (error) {
      if (left >= 0) throw error;
    } finally {
      delete store.commit;
    }
    this.errors.length = known;
    await this.deliver();
    return { isWhole: left >= 0 };
  }
}
