import { describe, expect, it } from "vitest";
import { tellFollowers } from "../../shared/kernel/intake/followers.ts";
import { commitFor, planned, testOrg } from "../support/test-org.ts";

const atIntegrate = ({ kind }) => kind === "integrate";
const plan = async (org, task, tasks, scenarios = []) =>
  (await org.claim("plan", task)).report({ kind: "planned", result: { tasks, scenarios } });

async function threeLevels(settings) {
  const org = await testOrg(settings);
  await org.hire("mid", "manager", { reportsTo: "lead" });
  await org.hire("ana", "analyst", { reportsTo: "mid" });
  await org.hire("eve", "engineer", { reportsTo: "mid" });
  return org;
}

describe("a manager of managers", () => {
  it("gives tasks only to direct reports, who plan for their own", async () => {
    const org = await threeLevels();
    const goal = await org.plan([planned("a", { assignee: "eve" })]);
    const again = await org.claim("plan");
    expect(again.facts.notes[0]).toContain('"eve", who is not one of your team (dev, mid)');
    const scenarios = [{ given: "g", when: "w", then: "t", check: "outer", task: "a" }];
    const tasks = [planned("a", { assignee: "mid" })];
    await again.report({ kind: "planned", result: { tasks, scenarios } });

    const inner = [{ given: "g", when: "w", then: "t", check: "inner" }];
    await plan(org, `${goal}-1`, [planned("b")], inner);
    await org.passAll(({ kind, task }) => kind === "verify" && task === `${goal}-1`);
    const gate = await org.claim("verify");
    expect(gate.job.scenarios.map(({ id, check }) => `${id} ${check}`)).toEqual([
      "s1 outer",
      "t1 inner",
    ]);
    await gate.succeed();
    await org.passAll();
    expect((await org.task(`${goal}-1-1`)).assignee).toBe("eve");
    expect((await org.task(goal)).status).toBe("done");
    await org.expectNothingLeft();
  });

  it("is offered no manager at the depth limit", async () => {
    const org = await threeLevels({ limits: { depth: 1 } });
    const goal = await org.plan([planned("a", { assignee: "mid" })]);
    expect((await org.claim("plan", goal)).facts).toMatchObject({
      delegation: { team: ["dev"] },
      notes: [expect.stringContaining("not one of your team")],
    });
  });

  it("is low-trust once it can read a low-trust finding from any depth", async () => {
    const org = await threeLevels({ roles: { analyst: { trust: "low" } } });
    const goal = await org.plan([planned("a", { assignee: "mid" })]);
    await plan(org, `${goal}-1`, [planned("study", { assignee: "ana" })]);
    await org.passAll(atIntegrate);
    await org.steer("cancel", `${goal}-1`);
    expect((await org.claim("integrate", goal)).facts).toMatchObject({
      inputs: [{ document: "The text of study" }],
      trust: "low",
    });
  });
});

describe("after a failed child, its manager", () => {
  async function failed() {
    const org = await threeLevels({ limits: { attempts: 1 } });
    await org.hire("fay", "engineer", { reportsTo: "mid" });
    const tasks = [
      planned("study", { assignee: "ana" }),
      planned("build", { assignee: "eve", dependsOn: ["study"] }),
      planned("polish", { dependsOn: ["build"] }),
      planned("ship", { dependsOn: ["polish"] }),
    ];
    const goal = await org.plan(tasks, { assignee: "mid" });
    await org.passAll(({ task }) => task === `${goal}-2`);
    await org.fail(`${goal}-2`);
    return { org, goal, manager: await org.claim("integrate") };
  }
  const FINDING = { label: "study", outcome: "finding", document: "The text of study" };

  it("adds a task, which gets the finding of an earlier round", async () => {
    const { org, manager } = await failed();
    await manager.integrated("continue", [planned("again", { dependsOn: ["study"] })]);
    expect((await org.claim("work")).facts.inputs).toMatchObject([FINDING]);
  });

  it("reassigns it with its work and a note, and its dependents open again", async () => {
    const { org, goal, manager } = await failed();
    const reassign = [{ label: "build", assignee: "fay", note: "Go slowly." }];
    await manager.integrated("continue", [], { reassign });
    const worker = await org.claim("work");
    expect(worker.facts).toMatchObject({ employee: "fay", inputs: [FINDING] });
    expect(worker.facts.notes.at(-1)).toBe("From mid: Go slowly.");
    expect(worker.job.earlierRefs).toHaveLength(1);
    await worker.succeed();
    await org.passAll();
    expect(Object.values(await org.statuses(goal))).toEqual(["done", "done", "done", "done"]);
  });

  it("tightens its definition of done at once, and loosens it only by approval", async () => {
    const { org, goal, manager } = await failed();
    const reassign = [{ label: "build", done: ["review", "command: lint"] }];
    await manager.integrated("continue", [], { reassign });
    expect((await org.claim("work")).facts.task.done).toEqual(["tests", "review", "command: lint"]);
    expect(await org.list("listApprovals")).toMatchObject([
      { kind: "dod", task: `${goal}-2`, requester: "mid" },
    ]);
  });

  it.each([
    ["a task that is done", [{ label: "study" }], [], "not a task that failed"],
    ["to a stranger", [{ label: "build", assignee: "dev" }], [], "not one of your team"],
    ["a dependent alone", [{ label: "polish" }], [], 'depends on "build"'],
    ["a dependent's dependent alone", [{ label: "ship" }], [], 'depends on "build"'],
    ["a task twice", [{ label: "build" }, { label: "build" }], [], "used more than once"],
    ["a label that it adds too", [{ label: "build" }], [planned("build")], "used more than once"],
  ])("may not reassign %s", async (_, reassign, tasks, cause) => {
    const { org, goal, manager } = await failed();
    await manager.integrated("continue", tasks, { reassign });
    expect((await org.claim("integrate")).facts.notes.at(-1)).toContain(cause);
    expect((await org.statuses(goal)).build).toBe("failed");
  });
});

it("does not let a manager reopen what a person cancelled", async () => {
  const org = await testOrg();
  const goal = await org.plan([planned("a")]);
  await org.steer("cancel", `${goal}-1`);
  await (await org.claim("integrate")).integrated("continue", [], { reassign: [{ label: "a" }] });
  expect((await org.claim("integrate")).facts.notes[0]).toContain("cancelled by owner");
});

describe("a follow-up goal", () => {
  async function proposed() {
    const org = await testOrg();
    const goal = await org.plan([planned("a"), planned("c")]);
    await org.passAll(atIntegrate);
    const followUps = [{ intent: "Tidy up" }];
    await (await org.claim("integrate")).integrated("continue", [planned("b")], { followUps });
    await org.passAll(atIntegrate);
    await (await org.claim("integrate")).integrated("accept", [], { followUps });
    await org.passAll();
    const pending = await org.list("listApprovals");
    expect(pending).toMatchObject([{ kind: "follow_up", requester: "lead" }]);
    return { org, goal, id: pending[0].id };
  }

  it("is asked for once, and starts from the first goal's work when approved", async () => {
    const { org, goal, id } = await proposed();
    const { goal: next } = await org.decide(id, "approve");
    expect(await org.task(next)).toMatchObject({
      intent: "Tidy up",
      origin: { kind: "follow_up", id },
    });
    expect((await org.claim("baseline")).job.merge).toEqual([(await org.task(goal)).commit]);
  });

  it("is nothing when denied", async () => {
    const { org, id } = await proposed();
    await org.decide(id, "deny");
    expect(await org.list("listGoals")).toHaveLength(1);
  });
});

describe("a goal that follows another", () => {
  const MERGED = commitFor("merged");
  const merge = async (org) =>
    (await org.claim("baseline")).report({ kind: "based", commit: MERGED, conflicts: [] });
  const atBaseline = ({ kind }) => kind === "baseline";

  it("waits, is not taken for stranded, and then builds on the tested merge", async () => {
    const org = await testOrg();
    const first = await org.single();
    const second = await org.submit({ assignee: "dev", after: [first] });
    await org.tick();
    expect(await org.task(second)).toMatchObject({ status: "waiting", dependsOn: [first] });
    await org.passAll(atBaseline);
    await merge(org);
    expect(await org.running()).toEqual([`baseline ${second}-0`]);
    await org.pass("baseline");
    expect((await org.claim("work")).job.tip).toBe(MERGED);
  });

  it("gets the code behind a finding that it follows", async () => {
    const org = await testOrg();
    await org.hire("ana", "analyst");
    const study = await org.submit({ assignee: "ana", after: [await org.single()] });
    await org.submit({ assignee: "dev", after: [study] });
    await org.passAll(atBaseline);
    await merge(org);
    await org.passAll(atBaseline);
    expect((await org.claim("baseline")).job.merge).toEqual([MERGED]);
  });

  it("is cancelled with it, down a chain, and reopened by its retry", async () => {
    const org = await testOrg();
    const first = await org.single();
    const second = await org.submit({ after: [first] });
    const third = await org.submit({ after: [second] });
    await org.fail(first);
    expect((await org.task(second)).reason).toContain(`its dependency ${first} failed`);
    expect((await org.task(third)).status).toBe("cancelled");
    await expect(org.steer("retry", second)).rejects.toThrow(`downbeat retry ${first}`);
    await expect(org.submit({ after: [first] })).rejects.toThrow("ended as failed");

    await org.steer("retry", first);
    expect((await org.task(third)).status).toBe("waiting");
    expect(await org.running()).toEqual([`work ${first}`]);
  });

  it("is not cancelled for an end that a retry has just undone", async () => {
    const org = await testOrg();
    const first = await org.single();
    const second = await org.submit({ after: [first] });
    await org.api.cancel({ params: { id: first } });
    org.beforeNextCommit(() => org.steer("retry", first));
    await tellFollowers(org.ports, first);
    expect((await org.task(second)).status).toBe("waiting");
    expect(await org.told("task.cancelled", second)).toEqual([]);
  });

  it("is low-trust if that one is", async () => {
    const org = await testOrg();
    await org.hire("ana", "analyst");
    const first = await org.single({ assignee: "ana", trust: "low" });
    await org.submit({ assignee: "dev", after: [first] });
    await org.passAll(({ task }) => task !== first && !task.endsWith("-0"));
    await org.decide(first, "approve");
    await org.passAll(({ kind }) => kind === "work");
    expect((await org.claim("work")).facts).toMatchObject({
      trust: "low",
      inputs: [{ id: first }],
    });
  });

  it("is refused if there is no such one", async () => {
    const org = await testOrg();
    await expect(org.submit({ after: ["nope"] })).rejects.toThrow('no task "nope"');
    expect(await org.list("listGoals")).toEqual([]);
  });
});

it("starts a plan's tasks by their priority, which is by default the goal's", async () => {
  const org = await testOrg({ concurrency: 1 });
  const tasks = [planned("a", { priority: "medium" }), planned("b")];
  const goal = await org.plan(tasks, { priority: "high" });
  expect(await org.running()).toEqual([`work ${goal}-2`]);
});

describe("assign", () => {
  it("fences the running beat, and hands its progress on", async () => {
    const org = await threeLevels();
    const goal = await org.single();
    const old = await org.claim("work");
    await org.steer("assign", goal, { assignee: "eve" });
    const { facts, job } = await org.claim("work");
    expect(facts).toMatchObject({ employee: "eve", task: { attempt: 1 } });
    expect(job.earlierRefs).toEqual([expect.stringContaining(old.id)]);
    expect(await org.told("task.assigned", goal)).toEqual(["owner gave it to eve"]);
  });

  it("makes an unstarted task what its new role makes, and code is always tested", async () => {
    const org = await threeLevels();
    const goal = await org.submit({ gates: ["start"] });
    expect(await org.steer("assign", goal, { assignee: "ana" })).toMatchObject({
      outcome: "finding",
      done: [{ kind: "review" }],
    });
    expect(await org.steer("assign", goal, { assignee: "dev" })).toMatchObject({
      outcome: "code",
      done: [{ kind: "review" }, { kind: "tests" }],
      hold: { reason: "approval" },
    });
  });

  it.each([
    ["bob", 'Unknown employee "bob"'],
    ["critic", "is a reviewer"],
    ["dev", "only a manager can take it"],
  ])("of a planned goal to %s is refused", async (assignee, cause) => {
    const org = await testOrg();
    const goal = await org.plan([planned("a")]);
    await expect(org.steer("assign", goal, { assignee })).rejects.toThrow(cause);
    expect((await org.task(goal)).assignee).toBe("lead");
  });
});
