import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ApiError, Org, Schedule } from "downbeat-org";
import { describe, expect, it, onTestFinished } from "vitest";
import { Project, until } from "../support/project.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PASS = { pass: true, score: 1, summary: "Fine." };

async function open(project, options = {}) {
  const home = join(project.root, ".downbeat");
  const org = await Org.open({ home, env: project.env, ...options });
  onTestFinished(() => org.close());
  return org;
}

async function serve(project) {
  const server = project.start(["serve", "--port", "0"]);
  return await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(server.stdout)?.[0]);
}

async function connect(project) {
  const url = await serve(project);
  const { token } = await project.json("token", "create", "--name", "pat", "--scope", "admin");
  return await Org.connect({ url, token });
}

describe.each([
  ["opened", open],
  ["connected", connect],
])("an org that is %s", (_, reach) => {
  async function given(script = { work: { goal: "touch new" } }) {
    const project = new Project();
    await project.init(project.scripted(script));
    return { project, org: await reach(project) };
  }

  it("takes a goal past a gate, new terms and a new assignee, and through a stop and a start", async () => {
    const wait = 'until [ -e "$SCRATCH/go" ]; do sleep 0.05; done';
    const work = `echo once >> new; touch "$SCRATCH/working"; ${wait}`;
    const { project, org } = await given({ work: { goal: work } });
    await org.hire({ name: "api-dev", role: "engineer", reportsTo: "lead" });
    const terms = { assignee: "dev", gates: ["start"], key: "once" };
    const { id, origin } = await org.submit("Add a file", terms);
    expect([origin, (await org.submit("Add a file", terms)).id]).toEqual([{ kind: "library" }, id]);
    await org.drain();
    expect(await org.inspect.stuck()).toMatchObject([{ id, hold: { reason: "approval" } }]);

    await org.assign(id, "api-dev");
    await org.dod.revise(id, { add: ["command: test -f new"] });
    await org.mail.send({ to: "api-dev", text: "Keep it small." });
    await org.memory.add({ text: "Files are welcome." });
    await org.budgets.raise(id, 30);
    await Promise.all([org.start(), org.start()]);
    await org.governance.approve(id);
    await project.reached("working");
    await org.stop();

    writeFileSync(project.outside("go"), "");
    await org.start();
    const verifyBeat = async () =>
      (await org.inspect.beats(id)).find(({ kind }) => kind === "verify");
    const verify = await until(verifyBeat);
    await org.drain();

    const goal = await org.inspect.task(id);
    expect(goal).toMatchObject({ status: "done", assignee: "api-dev", budgetUsd: 30 });
    expect(goal.attempts).toBe(1);
    // A connected org was never stopped. An opened one goes on from its checkpoint.
    const lines = project.git("show", `downbeat/${id}/integration:new`).split("\n");
    expect(lines).toHaveLength(reach === open ? 2 : 1);
    expect(project.briefs()[0].prompt).toMatch(/Keep it small\./);
    expect(project.briefs()[0].prompt).toMatch(/Files are welcome\./);
    expect(await org.inspect.diff(id)).toContain("b/new");
    expect(await org.inspect.log(verify.id)).toContain("test -f new");
    expect((await org.inspect.events({ goal: id })).items.at(0).type).toBe("goal.submitted");
    expect(await org.governance.approvals({ all: true })).toMatchObject([{ status: "approved" }]);
    expect(await org.mail.list({ to: "api-dev" })).toMatchObject([{ unread: false }]);
    expect(await org.memory.list({ author: "api-dev" })).toMatchObject([{ task: id }]);
    expect((await org.inspect.goals()).map((one) => one.id)).toEqual([id]);
    expect(await org.tick()).toEqual({ recovered: [], started: [], errors: [] });
  });

  it("is shaped, exported and imported", async () => {
    const { project, org } = await given();
    await org.workforce.addRole({ name: "writer", outcome: "doc", prompt: "Write." });
    await org.hire({ name: "wren", role: "writer" });
    await org.workforce.setSlots("wren", 2);
    await org.budgets.set("wren", 5, { window: "week" });
    await org.trust.set("writer", "low");
    const schedule = Schedule.weekly("MONDAY", "9:00");
    const { id } = await org.routines.add({ employee: "wren", intent: "Write", schedule });
    await org.routines.pause(id);
    const folder = project.outside("export");
    await org.workforce.export(folder);

    await org.routines.remove(id);
    await org.budgets.set("wren", null);
    expect(await org.workforce.import(folder)).toHaveLength(2);

    const report = await org.inspect.report();
    expect(report.routines).toMatchObject([
      { id, status: "paused", schedule: { day: "mon", time: "09:00" } },
    ]);
    expect(report.budgets.find(({ scope }) => scope === "wren").capUsd).toBe(5);
    expect(report.employees.find(({ name }) => name === "wren").slots).toBe(2);
    expect((await org.configure({})).roles).toEqual({ writer: { trust: "low" } });
  });

  it("refuses bad input with its cause, and changes nothing", async () => {
    const { org } = await given();
    await org.budgets.set("dev", 5);
    // A new cap owes the org a review of its holds.
    await org.drain();
    const before = await org.inspect.report();
    const refusals = [
      [() => org.hire({ name: "dev", role: "engineer" }), /dev/],
      [() => org.hire({ name: "new", role: "enginer" }), /enginer/],
      [() => org.terminate("nobody"), /nobody/],
      [() => org.budgets.set("dev", Number.NaN), /usd/],
      [() => org.budgets.raise("org", -1), /usd/],
      [
        () => org.routines.add({ employee: "dev", intent: "x", schedule: "cron 0 0 30 2 *" }),
        /never/,
      ],
      [() => org.submit("x", { asignee: "dev" }), /asignee/],
    ];
    for (const [call, cause] of refusals) {
      const error = await call().catch((thrown) => thrown);
      expect(error).toBeInstanceOf(ApiError);
      expect(error.message).toMatch(cause);
    }
    expect(await org.inspect.report()).toEqual({ ...before, at: expect.any(String) });
  });
});

it("holds a connected person to their token's scope", async () => {
  const project = await new Project().init({});
  const [url, owner] = [await serve(project), await open(project)];
  const { id, token } = await owner.governance.createToken({ name: "vi", scope: "viewer" });
  const viewer = await Org.connect({ url, token });
  await expect(viewer.terminate("dev")).rejects.toMatchObject({ status: 403 });
  await owner.governance.revokeToken(id);
  await expect(Org.connect({ url, token })).rejects.toMatchObject({ status: 401 });
});

it("founds an org around its home, and leaves nothing behind for bad settings", async () => {
  const project = new Project();
  await expect(open(project, { config: { concurency: 2 } })).rejects.toThrow(/concurrency/);
  expect(existsSync(join(project.env.HOME, ".local"))).toBe(false);

  const org = await open(project, { config: { concurrency: 2 } });
  expect((await org.submit("Anything")).repo).toBe("my repo");
  expect(project.git("status", "--porcelain")).toBe("");
  expect((await project.json("status")).concurrency).toBe(2);
  await org.close();
  await expect(org.drain()).rejects.toThrow("closed");
  await expect(org.submit("More")).rejects.toThrow("closed");
});

describe("a caller's own beat runner", () => {
  async function given(runner, settings = {}) {
    const project = new Project();
    await project.init({ ...project.scripted({ work: { goal: "touch by-engine" } }), ...settings });
    return { project, org: await open(project, { runner }) };
  }

  it("is verified like any agent, and can leave a beat to the engine", async () => {
    const notes = [];
    const { project, org } = await given(
      ({ brief, checkout, env }) => {
        if (brief.kind !== "work") return undefined;
        notes.push(brief.notes.join());
        if (brief.task.attempt === 1) throw new Error(env.EXCUSE);
        mkdirSync(join(checkout, "checks"), { recursive: true });
        writeFileSync(join(checkout, "checks/a.sh"), `exit ${brief.task.attempt === 2 ? 1 : 0}`);
        return { summary: "Add a check" };
      },
      { env: { EXCUSE: "No idea" } },
    );
    const { id } = await org.submit("Add a check", { assignee: "dev" });
    await org.drain();

    expect(await org.inspect.task(id)).toMatchObject({ status: "done", attempts: 3 });
    expect(notes).toEqual([
      "",
      expect.stringContaining("No idea"),
      expect.stringContaining("test.sh"),
    ]);
    expect(project.briefs().map(({ kind }) => kind)).toEqual(["judge", "learn"]);
  });

  it("is told to stop by `stop`, with its edits saved, and by a time-out", async () => {
    const found = [];
    const { org } = await given(async ({ brief, checkout, signal }) => {
      if (brief.kind === "judge") return PASS;
      if (brief.kind === "learn") return { edits: [] };
      found.push(existsSync(join(checkout, "draft")));
      if (found.length === 3) return { summary: "Finish" };
      await once(signal, "abort");
      writeFileSync(join(checkout, "draft"), "Last words");
      return undefined;
    });
    const { id } = await org.submit("Write", { assignee: "dev" });
    const draining = org.drain();
    await until(() => found.length > 0);
    await org.stop();
    await draining;
    await org.configure({ beatTimeoutSeconds: 2 });
    await org.drain();

    expect(found).toEqual([false, true, true]);
    expect(await org.inspect.task(id)).toMatchObject({ status: "done", attempts: 2 });
  });

  it("is not asked below standard trust", async () => {
    const asked = [];
    const { project, org } = await given(({ brief }) => void asked.push(brief.kind));
    await org.configure({
      sandbox: { backend: "bwrap", readPaths: [project.outside("script.json")] },
    });
    const { id } = await org.submit("Add a file", { assignee: "dev", trust: "read_only" });
    await org.drain();
    expect(await org.inspect.diff(id)).toContain("by-engine");
    expect(asked).toEqual([]);
  });
});

it("gives a lander what another process finished, and again after it throws", async () => {
  const project = new Project();
  await project.init(project.scripted({ work: { goal: "touch new" } }));
  const branches = [];
  const code = ({ branch }) => {
    if (branches.push(branch) === 1) throw new Error("The wiki is down");
    return "posted";
  };
  await (await open(project, { landers: { code } })).close();
  const { id, branch } = await project.json("run", "Add a file", "--assignee", "dev");

  const org = await open(project, { landers: { code } });
  await org.start();
  const deliveries = async () =>
    (await org.inspect.events({ goal: id })).items.filter(({ type }) => /^outcome/.test(type));
  await until(async () => (await deliveries()).length === 2);
  await org.drain();
  expect(branches).toEqual([branch, branch]);
  expect((await deliveries()).map(({ message }) => message)).toEqual([
    expect.stringContaining("The wiki is down"),
    "posted",
  ]);
});

it("exports three values, with types that a strict program compiles against", async () => {
  expect(Object.keys(await import("downbeat-org"))).toEqual(["ApiError", "Org", "Schedule"]);
  const { root } = new Project({
    "package.json": '{ "type": "module" }',
    "main.ts": `
      import { type BeatRunner, Org, Schedule } from "downbeat-org";
      const runner: BeatRunner = ({ brief }) => ({ summary: brief.task.intent });
      const org = await Org.open({ home: ".downbeat", runner });
      await org.hire({ name: "api-dev", role: "engineer", reportsTo: "lead" });
      const goal = await org.submit("Add a flag", { assignee: "lead", done: ["tests"] });
      await org.routines.add({ employee: "api-dev", intent: goal.id, schedule: Schedule.daily("9:00") });
      // @ts-expect-error
      await org.submit("Add a flag", { priority: "soon" });
      // @ts-expect-error
      goal.nothing;`,
  });
  mkdirSync(join(root, "node_modules"));
  symlinkSync(ROOT, join(root, "node_modules/downbeat-org"));
  symlinkSync(join(ROOT, "node_modules/@types"), join(root, "node_modules/@types"));
  const flags = "--strict --noEmit --skipLibCheck --module nodenext --types node main.ts";
  const tsc = [join(ROOT, "node_modules/typescript/bin/tsc"), ...flags.split(" ")];
  expect(execFileSync(process.execPath, tsc, { cwd: root, encoding: "utf8" })).toBe("");
});
