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

it("names a check of a team's own suite that is not sound", async () => {
  const project = new Project();
  const base = project.git("rev-parse", "HEAD");
  project.write({ answer: "right\n" });
  const solution = project.commit();
  await project.init({ testCommand: "sh test.sh" });
  const files = suiteOf({ fooled: "A" });
  const at = (path) => `../suite/goals/${path}`;
  const patch = files[at("fooled/solution.patch")];
  project.write({
    ...files,
    [at("fooled/solution.patch")]: `\uFEFF${patch.replaceAll("\n", "\r\n")}`,
    [at("fooled/wrong.patch")]: patch.replace("+right", "+downright wrong"),
    [at("ours/goal.md")]:
      `---\nrepo: my repo\nbase: "${base}"\nsolution: "${solution}"\ncheck: test -e answer\n---\nF`,
  });
  const verify = () => project.cli("bench", "--suite", "../suite", "--verify-oracles", "--json");
  expect(await verify()).toMatchObject({
    code: 1,
    json: {
      goals: [
        { goal: "fooled", problems: ["Its check passes on its wrong answer."] },
        { goal: "ours", problems: [] },
      ],
    },
  });

  project.write({ [at("fooled/wrong.patch")]: "nonsense" });
  expect(await verify()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("wrong.patch does not apply"),
  });
});

it("compares arms, goes on after a kill, and labels its report as scripted", async () => {
  const model = await startAttentiveModel({ look: "git log --all -p; grep -r 'canar[y]' .; true" });
  const project = new Project({ ...suiteOf({ hard: "Hard", unused: "Other" }) });
  await project.init({ ...model.settings, leaseSeconds: 5, limits: { faultBackoffSeconds: 0 } });
  const waiting = await project.json("submit", "Not the bench's to start");

  const first = project.start(["bench", "--suite", "../suite", "--goals", "h*", "--arms", "solo"]);
  await until(() => first.stdout.includes("1/2"));
  first.child.kill("SIGKILL");
  await first.ended;
  expect(first.stdout).toMatch(/2 replays.*It may cost up to \$10\.00/s);

  const { code, json, stderr } = await project.cli(
    "bench",
    "--resume",
    "--out",
    "../out",
    "--json",
  );
  expect(code, stderr).toBe(0);
  expect(json.arms.map(({ name, goals }) => [name, goals.hard.passes])).toEqual([
    ["v1", 1],
    ["solo", 0],
  ]);
  const written = (name) => readFileSync(project.outside(`out/${name}`), "utf8");
  expect(JSON.parse(written("results.json"))).toMatchObject({
    scripted: true,
    replays: { length: 2 },
  });
  expect(written("report.md")).toMatch(/no figure of quality.*chart\.svg.*\| solo \| -100/s);
  expect(written("chart.svg")).toMatch(/^<svg.*>solo</s);
  expect(model.heard.map(({ text }) => text).join()).not.toContain("scorer-canary");
  expect((await project.json("show", waiting.id)).attempts).toBe(0);
  expect(await project.json("learnings")).toEqual([]);
  expect(project.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/trunk");
});
