import { mkdirSync } from "node:fs";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { LocalOrg } from "../../cli/local/local-org.ts";
import { openDynamoStore } from "../support/dynamo.ts";
import { gitOrg } from "../support/git-org.ts";
import { startMoto } from "../support/moto.ts";
import { PROGRAMS, Project } from "../support/project.ts";
import { shapeOrg } from "../support/shaped-org.ts";
import { planned } from "../support/test-org.ts";

let moto;
beforeAll(async () => {
  moto = await startMoto();
});
afterAll(() => moto?.stop());

const STORES = { SQLite: async () => undefined, DynamoDB: () => openDynamoStore(moto) };

async function openOrg(store, script = {}) {
  const project = new Project();
  const home = project.outside("org");
  mkdirSync(home);
  const warnings = [];
  const local = new LocalOrg({
    home,
    env: project.env,
    programs: PROGRAMS,
    store: await STORES[store](),
    warn: (text) => warnings.push(text),
  });
  onTestFinished(() => local.close());
  const { api } = local;
  await api.foundOrg({});
  const settings = { ...project.scripted(script), sandbox: { backend: "none" } };
  await api.patchConfig({ body: { ...settings, limits: { ...settings.limits, attempts: 1 } } });
  await api.registerRepo({ body: { name: "repo", url: project.root, detected: {} } });
  const task = (id) => api.getTask({ params: { id } });
  const finish = async () => {
    // A failed task would wake the librarian, and take a runner.
    await api.editEmployee({ params: { id: "scribe" }, body: { paused: true } });
    await local.drive({ kind: "org" });
    const isMoving = async () => (await api.status({})).moving;
    await expect.poll(isMoving, { timeout: 360_000, interval: 1000 }).toBe(false);
    expect(warnings).toEqual([]);
  };
  return { project, api, task, finish };
}

/** The engineer's only source for the word is its prompt. */
const COPY_FINDING = `grep -o 'The word is [a-z]*' "$DOWNBEAT_BRIEF" | sort -u > word`;

const THREE_LEVELS = {
  plan: {
    tasks: [planned("feature", { assignee: "mid" })],
    scenarios: [
      { given: "CANARY-7731", when: "read", then: "right", check: "grep -q quince word" },
    ],
  },
  plans: {
    feature: {
      tasks: [
        planned("study", { assignee: "ana" }),
        planned("build", { assignee: "eve", dependsOn: ["study"] }),
      ],
    },
  },
  integrate: {
    feature: {
      decision: "continue",
      summary: "Another way.",
      tasks: [planned("rebuild", { dependsOn: ["study"] })],
      mail: [{ to: "eve", kind: "instruction", text: "Leave the checks alone." }],
    },
  },
  documents: { study: "The word is quince." },
  work: { study: "true", build: "mkdir checks; echo false > checks/a.sh", rebuild: COPY_FINDING },
};

it("a three-level org builds on a finding, and recovers from a failed child", async () => {
  const { project, api, task, finish } = await openOrg("SQLite", THREE_LEVELS);
  await api.hire({ body: { name: "mid", role: "manager", reportsTo: "lead" } });
  await api.hire({ body: { name: "ana", role: "analyst", reportsTo: "mid" } });
  await api.hire({ body: { name: "eve", role: "engineer", reportsTo: "mid" } });
  await api.addMemory({ body: { text: "We spell in British English." } });

  const { id } = await api.submit({ body: { intent: "Write the word down" } });
  await finish();

  const goal = await task(id);
  expect(goal).toMatchObject({ status: "done", tasks: [{ assignee: "mid", status: "done" }] });
  expect((await task(`${id}-1`)).tasks).toMatchObject([
    { label: "study", assignee: "ana", status: "done", outcome: "finding" },
    { label: "build", assignee: "eve", status: "failed" },
    { label: "rebuild", assignee: "eve", status: "done" },
  ]);
  expect((await task(`${id}-1-1`)).document).toBe("The word is quince.");
  expect(project.git("diff", "--name-only", "trunk", goal.branch)).toBe("word");
  expect(project.git("show", `${goal.branch}:word`)).toBe("The word is quince");
  const refs = project.git("for-each-ref", "--format=%(refname)", "refs/downbeat").split("\n");
  expect(refs).toEqual([(await task(`${id}-1-2`)).keptAt]);
  expect(project.briefs().find(({ kind }) => kind === "integrate").prompt).toContain(
    "### build: failed (with eve; attempts: 1)",
  );

  const workers = project.briefs().filter(({ kind }) => kind === "work");
  const { prompt } = workers.at(-1);
  expect(prompt).toContain("You are eve, and you report to mid.");
  expect(prompt).toContain("<finding>\nThe word is quince.\n</finding>");
  expect(prompt).toMatch(/instruction from mid, an agent.*\n<mail>\nLeave the checks alone\./);
  expect(prompt).toContain(": We spell in British English.\n</memory>");
  expect(JSON.stringify(workers)).not.toContain("CANARY");
}, 400_000);

it("starts a goal from the work and the documents of those that it follows", async () => {
  const { project, api, task, finish } = await openOrg("SQLite", {
    work: { goal: `sh -c "$(node -p 'require(process.env.DOWNBEAT_BRIEF).goal.intent')"` },
  });
  await api.hire({ body: { name: "pat", role: "pm" } });
  const submit = async (intent, more) =>
    (await api.submit({ body: { intent, assignee: "dev", ...more } })).id;
  const left = await submit("echo L > left");
  const right = await submit("echo R > right");
  const spec = await submit("cat left right > a.md; echo Join > b.md", {
    assignee: "pat",
    after: [left, right],
  });
  const other = await submit("echo O > other");
  const last = await submit("cat left right > both", { after: [spec, other] });
  const empty = await submit("rm README.md", { assignee: "pat" });
  await finish();

  const { document } = await task(spec);
  expect(document).toBe("<!-- a.md -->\nL\nR\n\n<!-- b.md -->\nJoin");
  expect(project.briefs().find(({ goal }) => goal.id === last).inputs).toMatchObject([
    { id: spec, outcome: "doc", document },
    { id: other, outcome: "code" },
  ]);
  const { branch } = await task(last);
  expect(project.git("show", `${branch}:both`)).toBe("L\nR");
  expect(project.git("diff", "--name-only", "trunk", branch)).toBe("both\nleft\nother\nright");
  expect(project.git("for-each-ref", `refs/downbeat/${last}/beats`)).toBe("");
  expect(await task(empty)).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("no document"),
  });
}, 400_000);

it("holds a goal that follows two whose work conflicts", async () => {
  const org = await gitOrg();
  const after = [await org.submitChange("a", ["left"]), await org.submitChange("b", ["left"])];
  const torn = await org.submitChange("c", [], { after });
  await org.playAll();
  expect((await org.task(torn)).hold.detail).toContain("conflict, in: left");
});

it.each([
  ["SQLite", "DynamoDB"],
  ["DynamoDB", "SQLite"],
])("exports the same bytes after a move from %s to %s", async (from, to) => {
  const [source, target] = [await openOrg(from), await openOrg(to)];
  await shapeOrg(source.api);
  const { files } = await source.api.exportOrg({});
  await target.api.importOrg({ body: { files } });
  expect((await target.api.exportOrg({})).files).toEqual(files);
});
