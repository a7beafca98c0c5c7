import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, it } from "vitest";
import { startAttentiveModel, suiteOf } from "../support/attentive-model.ts";
import { Project, until } from "../support/project.ts";

it("finds every check of the shipped suite sound, with no org and no key", {
  timeout: 300_000,
}, async () => {
  const project = new Project();
  // A version manager's Python cannot find itself from a fresh home.
  project.env.PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
  const { code, json, stderr } = await project.cli("bench", "--verify-oracles", "--json");
  expect([code, json.goals.flatMap(({ problems }) => problems)], stderr).toEqual([0, []]);
  expect(json.goals.length).toBeGreaterThanOrEqual(12);
  expect(new Set(json.goals.map(({ goal }) => goal.split("-")[0])).size).toBeGreaterThanOrEqual(3);
  expect([
    readdirSync(project.env.TMPDIR),
    project.git("status", "--porcelain", "--ignored"),
  ]).toEqual([[], ""]);
});

it("names each check of a team's own suite that is not sound", async () => {
  const project = new Project();
  const base = project.git("rev-parse", "HEAD");
  project.write({ answer: "right\n" });
  const solution = project.commit();
  await project.init({ testCommand: "sh test.sh" });
  const files = suiteOf({ sound: "A", vacuous: "B", unmet: "C", fooled: "D", unsolved: "E" });
  const at = (path) => `../suite/goals/${path}`;
  const patch = files[at("sound/solution.patch")];
  delete files[at("unsolved/solution.patch")];
  project.write({
    ...files,
    [at("sound/solution.patch")]: `\uFEFF${patch.replaceAll("\n", "\r\n")}`,
    [at("vacuous/check/hidden/check.sh")]: "true",
    [at("unmet/check/hidden/check.sh")]: "false",
    [at("fooled/wrong.patch")]: patch.replace("+right", "+downright wrong"),
    [at("ours/goal.md")]:
      `---\nrepo: my repo\nbase: "${base}"\nsolution: "${solution}"\ncheck: test -e answer\n---\nF`,
  });
  const { code, json } = await project.cli(
    "bench",
    "--suite",
    "../suite",
    "--verify-oracles",
    "--json",
  );
  expect(
    Object.fromEntries(json.goals.map(({ goal, problems }) => [goal, problems.join()])),
  ).toEqual({
    sound: "",
    ours: "",
    vacuous: "Its check passes on its base.",
    unmet: expect.stringContaining("Its check fails on its solution."),
    fooled: "Its check passes on its wrong answer.",
    unsolved: "It has no reference solution.",
  });
  expect(code).toBe(1);
});

it.each([
  [{ "../suite/goals/a/goal.md": "---\nrepo: tiny\n---\nA" }, [], /goals\/a\/goal.md:1: check/],
  [
    { "../suite/goals/a/goal.md": "---\nrepo: tinny\ncheck: x\n---\nA" },
    [],
    /goal.md:2: suite.md has no repository "tinny"/,
  ],
  [
    { "../suite/goals/a/solution.patch": "nonsense" },
    ["--verify-oracles"],
    /solution.patch does not apply/,
  ],
  [{}, ["--goals", "b"], /no goal "b". It has: a/],
  [{}, ["--arms", "v2"], /Unknown arm "v2"/],
])(
  "refuses a suite or a flag with a mistake, and starts nothing: %j %j",
  async (files, flags, reason) => {
    const project = await new Project({ ...suiteOf({ a: "A" }), ...files }).init({});
    expect(await project.cli("bench", "--suite", "../suite", ...flags)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(reason),
    });
    expect(await project.json("experiments")).toEqual([]);
  },
);

it("compares arms, goes on after a kill, and labels its report as scripted", {
  timeout: 300_000,
}, async () => {
  const model = await startAttentiveModel({ look: "git log --all -p; grep -r 'canar[y]' .; true" });
  const project = new Project({ ...suiteOf({ easy: "Easy", hard: "Hard", unused: "Other" }) });
  await project.init({ ...model.settings, leaseSeconds: 5, limits: { faultBackoffSeconds: 0 } });
  const waiting = await project.json("submit", "Not the bench's to start");

  const first = project.start([
    "bench",
    "--suite",
    "../suite",
    "--goals",
    "easy,h*",
    "--arms",
    "solo,no-repair",
  ]);
  await until(() => first.stdout.includes("1/6"));
  first.child.kill("SIGKILL");
  await first.ended;
  expect(first.stdout).toMatch(/6 replays.*It may cost up to \$30\.00/s);

  const { code, json, stderr } = await project.cli(
    "bench",
    "--resume",
    "--out",
    "../out",
    "--json",
  );
  expect(code, stderr).toBe(0);
  expect(json.arms.map(({ name, goals }) => [name, goals.easy.passes, goals.hard.passes])).toEqual([
    ["v1", 1, 1],
    ["no-repair", 1, 0],
    ["solo", 1, 0],
  ]);
  const written = (name) => readFileSync(project.outside(`out/${name}`), "utf8");
  expect(JSON.parse(written("results.json"))).toMatchObject({
    scripted: true,
    replays: { length: 6 },
  });
  expect(written("report.md")).toMatch(/no figure of quality.*chart\.svg.*\| no-repair \| -50/s);
  expect(written("chart.svg")).toMatch(/^<svg.*>solo</s);
  expect(model.heard.map(({ text }) => text).join()).not.toContain("scorer-canary");
  expect((await project.json("show", waiting.id)).attempts).toBe(0);
  expect(await project.json("learnings")).toEqual([]);
  expect(project.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/trunk");
});
