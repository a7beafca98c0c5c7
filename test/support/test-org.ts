import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { createApi } from "../../functions/api/app.ts";
import { ErrorLog } from "../../shared/kernel/core/error-log.ts";
import { transact } from "../../shared/kernel/core/transact.ts";
import { handleMessage, heartbeat } from "../../shared/kernel/kernel.ts";
import { createClient } from "../../shared/protocol/client.ts";
import { BASE, fakePorts } from "./fake-ports.ts";
import { ROOT } from "./tools.ts";

const WHOLE_ORG = { kind: "org" };

export const commitFor = (text) => createHash("sha1").update(text).digest("hex");

export const ran = (name, exitCode = 0, output = "") => ({
  name,
  command: name === "test" ? "npm test" : `run ${name}`,
  exitCode,
  timedOut: false,
  seconds: 1,
  output,
});

export const planned = (label, more = {}) => ({
  label,
  intent: `Build ${label}`,
  criteria: [],
  ...more,
});

export const conflict = (task) => ({ cause: "conflict", task, paths: ["shared.txt"] });
export const red = (task) => ({ cause: "red", task, run: ran("test", 1, "boom") });

export const APPROVAL = { pass: true, score: 0.9, summary: "Fine.", issues: [] };

/** The real kernel behind the real API. The test plays the runners, through the runner protocol. */
export async function testOrg(settings = {}, detected = { test: "npm test" }) {
  const org = new TestOrg();
  await org.api.foundOrg({});
  await org.api.patchConfig({ body: settings });
  await org.api.registerRepo({ body: { name: "repo", url: "/repo", detected } });
  await org.deliver();
  return org;
}

export class TestOrg {
  ports = fakePorts();
  errors = [];
  claimed = new Set();
  /** Whether runners offer to do another beat, and the claim tokens of those that they were handed. */
  runnersStay = false;
  handed = [];
  app = createApi({
    ports: this.ports,
    owner: { name: "owner", token: async () => "owner-token" },
    dashboard: join(ROOT, "dist/functions/api/dashboard"),
    gatewayUrl: () => "http://127.0.0.1/gateway",
    heartbeat: () => heartbeat(this.ports, WHOLE_ORG),
    onError: (error) => this.errors.push(error),
  });
  api = this.client("owner-token");

  constructor() {
    onTestFinished(() => this.ports.store.close());
  }

  client(token) {
    return createClient({ url: "http://127.0.0.1", token, fetch: this.app.fetch });
  }

  /** Delivers the messages that are due, and those that they cause. */
  async deliver() {
    const { queue, clock } = this.ports;
    for (;;) {
      const at = queue.messages.findIndex(({ dueAt }) => dueAt <= clock.now());
      if (at === -1) return;
      const errorLog = new ErrorLog();
      await handleMessage(this.ports, queue.messages.splice(at, 1)[0].message, WHOLE_ORG, errorLog);
      if (errorLog.errors.length > 0) throw new Error(JSON.stringify(errorLog.errors));
    }
  }

  async wait(seconds) {
    this.ports.clock.advance(seconds * 1000);
    await this.deliver();
  }

  /** Does something after a goal's row is next read, and before its tasks are. */
  duringNextRead(goal, action) {
    const { store } = this.ports;
    const query = store.query.bind(store);
    store.query = async (range) => {
      if (range.pk === `goal#${goal}`) {
        store.query = query;
        await action();
      }
      return await query(range);
    };
  }

  /** Does something after the next command has decided, and before it commits. */
  beforeNextCommit(action) {
    const { store } = this.ports;
    const commit = store.commit.bind(store);
    store.commit = async (writes) => {
      store.commit = commit;
      await action();
      return await commit(writes);
    };
  }

  async tick() {
    const report = await this.api.tick({});
    await this.deliver();
    return report;
  }

  async submit(body = {}) {
    const { id } = await this.api.submit({ body: { intent: "Build it", ...body } });
    await this.deliver();
    return id;
  }

  task(id) {
    return this.api.getTask({ params: { id } });
  }

  async statuses(goal) {
    return Object.fromEntries(
      (await this.task(goal)).tasks.map(({ label, status }) => [label, status]),
    );
  }

  async running() {
    return (await this.api.status({})).running.map(({ task, kind }) => `${kind} ${task}`).sort();
  }

  /** Calls any route, and delivers what follows from it. */
  async call(route, id, body, api = this.api) {
    const reply = await api[route]({ params: { id }, query: {}, body });
    await this.deliver();
    return reply;
  }

  hire(name, role, more = {}) {
    return this.call("hire", undefined, { name, role, ...more });
  }

  /** The items of a list's first page. */
  async list(route, query = {}) {
    return (await this.api[route]({ query })).items;
  }

  /** The messages of a goal's events of one type, or else of the whole feed's. */
  async told(type, goal) {
    const events = await this.list("events", { goal });
    return events.filter((event) => event.type === type).map(({ message }) => message);
  }

  /** Uses up a task's attempts. */
  async fail(task) {
    while ((await this.task(task)).status !== "failed") {
      await (await this.claim("work", task)).report({ kind: "failed", reason: "It broke." });
    }
  }

  /** Calls a route that changes a task and answers with it. */
  async steer(route, id, body = {}) {
    await this.api[route]({ params: { id }, ...(route !== "cancel" && { body }) });
    await this.deliver();
    return await this.task(id);
  }

  /** The API as a person with a token of their own sees it. */
  async person(name, scope) {
    return this.client((await this.api.createToken({ body: { name, scope } })).token);
  }

  async decide(id, decision, note, api = this.api) {
    const approval = await api.decide({ params: { id }, body: { decision, note } });
    await this.deliver();
    return approval;
  }

  /** Changes a row directly, for what no command does. */
  edit(table, id, change) {
    return transact(this.ports, async (command) => {
      const row = change(await command.get(table, id));
      if (row === undefined) command.delete(table, id);
      else command.put(table, row);
    });
  }

  async unclaimed() {
    return (await this.api.status({})).running.filter(({ id }) => !this.claimed.has(id));
  }

  /** Claims a launched beat of this kind, as its runner would. */
  async claim(kind, task) {
    const beats = await this.unclaimed();
    const beat = beats.find(
      (one) => one.kind === kind && (task === undefined || one.task === task),
    );
    if (beat === undefined) throw new Error(`No ${kind} beat is waiting: ${await this.running()}`);
    const launch = this.ports.launcher.launched.find((order) => order.beat === beat.id);
    const { claimToken, beat: runner } =
      launch ?? this.handed.find((one) => one.claimToken.includes(`.${beat.id}.`));
    const claim = await this.client(claimToken).claim({ body: { nonce: `nonce-of-${beat.id}` } });
    this.claimed.add(beat.id);
    return new TestRunner(this, claim, claimToken, runner);
  }

  async pass(kind, task) {
    await (await this.claim(kind, task)).succeed();
  }

  /** A goal whose baseline is green and whose plan has taken effect. */
  async plan(tasks, { scenarios = [], ...body } = {}) {
    const goal = await this.submit(body);
    if ((await this.unclaimed()).some(({ kind }) => kind === "baseline"))
      await this.pass("baseline");
    await (await this.claim("plan", goal)).report({
      kind: "planned",
      result: { tasks, scenarios },
    });
    return goal;
  }

  /** A goal that is one engineer's task, whose work beat has been launched. */
  async single(body = {}) {
    const goal = await this.submit({ assignee: "dev", ...body });
    if ((await this.unclaimed()).some(({ kind }) => kind === "baseline"))
      await this.pass("baseline");
    return goal;
  }

  /** Lets every beat succeed, until only those that `until` picks are left. */
  async passAll(until = () => false) {
    for (;;) {
      const beat = (await this.unclaimed()).find((one) => !until(one));
      if (beat === undefined) return;
      await this.pass(beat.kind, beat.task);
    }
  }

  async expectNothingLeft() {
    await this.tick();
    expect(await this.api.status({})).toMatchObject({ moving: false, running: [] });
    expect(await this.ports.store.query({ pk: "slots", prefix: "slot#", limit: 1 })).toEqual([]);
    expect(await this.ports.launcher.list()).toEqual([]);
    expect(this.errors).toEqual([]);
  }
}

class TestRunner {
  constructor(org, claim, claimToken, runner) {
    this.runner = runner;
    this.org = org;
    this.claim = claim;
    this.claimToken = claimToken;
    this.id = claim.assignment.beat;
    this.job = claim.assignment.job;
    this.facts = this.job.agent?.facts;
    this.heard = this.job.agent?.heard;
    this.api = org.client(claim.leaseToken);
  }

  async report(outcome, diff, document) {
    const { org, runner } = this;
    this.lastReport = { outcome, diff, document, heard: this.heard, staysOn: org.runnersStay };
    const { next } = await this.api.report({ body: this.lastReport });
    if (next === undefined) org.ports.launcher.runners.delete(runner);
    else org.handed.push({ beat: runner, claimToken: next });
    await org.deliver();
  }

  /** The texts of the messages that have come since its brief, as a built-in agent asks for them. */
  async listen() {
    const { messages, latest } = await this.api.readMessages({ body: { after: this.heard } });
    this.heard = latest;
    return messages.map(({ text }) => text);
  }

  worked(result = {}, more = {}) {
    const change = { base: this.job.tip, commit: commitFor(this.id), unresolved: [], ...more };
    return this.report(
      { kind: "worked", result: { summary: "Did it", ...result }, ...change },
      "a diff",
      this.facts.task.outcome === "code" ? undefined : `The text of ${this.facts.task.label}`,
    );
  }

  verified(more = {}) {
    const checks = this.job.scenarios.filter(({ check }) => check).map(({ id }) => ran(id));
    const runs = this.claim.assignment.suite.map(({ name }) => ran(name));
    return this.report({
      kind: "verified",
      commit: this.job.commit,
      runs,
      checks,
      flags: this.job.integrity && [],
      size: { lines: 1, sensitive: [] },
      result: this.facts && APPROVAL,
      ...more,
    });
  }

  rejected(issue = "It is wrong") {
    return this.verified({ result: { pass: false, score: 0.2, summary: "No.", issues: [issue] } });
  }

  integrated(decision, tasks, more = {}) {
    return this.report({
      kind: "integrated",
      result: { decision, summary: `I ${decision}`, tasks, ...more },
    });
  }

  learned(edits = []) {
    return this.report({ kind: "learned", result: { edits } });
  }

  scored(isGreen) {
    const checks = this.job.check.commands.map(() => ran("check", isGreen ? 0 : 1));
    return this.report({ kind: "scored", runs: [], checks });
  }

  /** Records the batch, or those of it that `picks` likes, and returns its head. */
  async record(proof, picks = () => true) {
    const { recorded, tip = BASE } = this.job;
    if (recorded) return recorded.head;
    const changes = this.job.changes.filter(picks).map(({ task, commit, keeps }) => ({
      task,
      commit: keeps === commit ? commit : commitFor(`${this.id} ${task}`),
    }));
    const head = changes.at(-1).commit;
    const runs = this.claim.assignment.suite.map(({ name }) => ran(name));
    await this.api.recordLanding({
      body: { head, tree: commitFor(head), onto: tip, changes, proof: proof ?? { runs } },
    });
    return head;
  }

  /** Lands the batch, but for the changes that these send back. */
  async land(bounces = []) {
    const stays = ({ task }) => !bounces.some((one) => one.task === task);
    if (!this.job.recorded && !this.job.changes.some(stays))
      return await this.report({ kind: "bounced", commit: this.job.tip ?? BASE, bounces });
    await this.report({ kind: "landed", commit: await this.record(undefined, stays), bounces });
  }

  async succeed() {
    const ways = {
      baseline: () =>
        this.report(
          this.job.committed === "expected"
            ? { kind: "read" }
            : {
                kind: "measured",
                runs: this.claim.assignment.suite.map(({ name, command }) => ({
                  ...ran(name),
                  command,
                })),
              },
        ),
      plan: () =>
        this.report({ kind: "planned", result: { tasks: [planned("only")], scenarios: [] } }),
      work: () => this.worked(),
      oracle: () => this.report({ kind: "devised", result: { tests: [] } }),
      verify: () => this.verified(),
      integrate: () => this.integrated("accept"),
      land: () => this.land(),
      learn: () => this.learned(),
      score: () => this.scored(true),
    };
    await ways[this.job.kind]();
  }
}
