import { readFileSync, statSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { identify, isAlive } from "../../cli/local/runner-records.ts";
import { createClient } from "../../shared/protocol/client.ts";
import { Project, until } from "../support/project.ts";
import { Tmux } from "../support/tmux.ts";

const WORK = `printf '\\033]2;stolen\\007at work\\n'; touch new "$SCRATCH/working"
  until [ -e "$SCRATCH/go" ]; do sleep 0.05; done`;

function setUp() {
  const project = new Project();
  return project.init(project.scripted({ work: { goal: WORK } }));
}

/** The API, as the dashboard reaches it from a link that signs in. */
function signIn(link) {
  const { origin, hash } = new URL(link);
  return createClient({ url: origin, token: new URLSearchParams(hash.slice(1)).get("token") });
}

it("watches a detached goal to its end in a real terminal, through resizes, and quits on q", async () => {
  const project = await setUp();
  const intent = "\x1b]2;stolen\x07\x1b[2J設定を直す";
  const goal = await project.json("run", intent, "--assignee=dev", "--detach", "--serve");
  const driver = identify(goal.pid);
  onTestFinished(async () => {
    if (isAlive(driver)) process.kill(goal.pid);
    await until(() => !isAlive(driver));
  });
  expect(new URL(goal.link).pathname).toBe(`/goals/${goal.id}`);
  expect((await signIn(goal.link).getTask({ params: { id: goal.id } })).intent).toBe(intent);
  expect(statSync(goal.log).mode & 0o777).toBe(0o600);

  const tmux = new Tmux(project);
  const before = tmux.modes();
  tmux.downbeat("watch");
  const follow = project.start(["logs", goal.id.slice(0, 4), "--follow"]);
  await tmux.shows(/設定を直す +working[\s\S]*Running \(1 of 3 slots\)/);
  expect(tmux.modes()).toEqual({ ...before, alternate_on: "1", cursor_flag: "0", wrap_flag: "0" });
  expect(tmux.screen().split("\n")[23]).toBe(" q quits");

  tmux.resize(160, 40);
  await tmux.shows(/Goals \(1 open\) ─+ +Running(.*\n){37} q quits\n$/);
  tmux.resize(40, 12);
  await tmux.shows(/^ Downbeat .*\d\d\n(.*\n){10} q quits\n$/);
  tmux.resize(80, 24);

  project.write({ "../go": "" });
  await tmux.shows(/Lately ended.*\n ✓ \w+ 設定を直す +done/);
  tmux.press("q");
  await tmux.shows(/^exit 0$/m);
  expect(tmux.modes()).toEqual(before);
  tmux.press("echo typed-$((1 + 1))", "Enter");
  await tmux.shows(/echo typed.*\ntyped-2/);

  expect(await follow.ended).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^at work$/m),
  });
  await until(() => !isAlive(driver));
  expect(readFileSync(goal.log, "utf8")).toContain(`Published downbeat/${goal.id}`);
});

it("gives the terminal back when `watch` crashes, and then shows the error as text", async () => {
  const project = await setUp();
  project.write({
    "crash.cjs": 'process.on("SIGWINCH", () => { throw new Error("\\x1b]2;stolen\\x07broken"); });',
  });
  project.env.NODE_OPTIONS = "--require=./crash.cjs";
  const tmux = new Tmux(project);
  const before = tmux.modes();
  tmux.downbeat("watch");
  await tmux.shows(/No goal is open/);
  tmux.resize(100, 30);
  await tmux.shows(/Error: broken[\s\S]*^exit 1$/m);
  expect(tmux.modes()).toEqual(before);
});

it("keeps the dashboard of `run --serve` open at a terminal, and follows what is done there", async () => {
  const project = await setUp();
  const tmux = new Tmux(project);
  tmux.downbeat("run Build --assignee=dev --gate=start --serve");
  await tmux.shows(/held[\s\S]*The dashboard stays open/);
  const [, link, id] = /Dashboard: (\S+\/goals\/(\w+)#\S+)/.exec(tmux.screen("-J", "-S", "-"));

  await signIn(link).cancel({ params: { id } });
  await tmux.shows(/Try again:[\s\S]*The dashboard stays open/);
  tmux.press("C-c");
  await tmux.shows(/exit 1$/m);
});

it("prints a link from `serve` that signs in, and leaves no goal when its port is taken", async () => {
  const project = await setUp();
  const server = project.start(["serve", "--port=0", "--json"]);
  const { url, link } = JSON.parse(
    await until(() => server.stdout.endsWith("}\n") && server.stdout),
  );
  expect(link.startsWith(`${url}/#token=`)).toBe(true);

  const refused = await project.cli("run", "Build", "--detach", `--port=${new URL(url).port}`);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("is in use")]);
  expect((await signIn(link).listGoals({ query: {} })).items).toEqual([]);
});
