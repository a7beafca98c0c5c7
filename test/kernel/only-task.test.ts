import { describe, expect, it } from "vitest";
import { Beats } from "../../shared/ledger/rows/beat.ts";
import { Employees } from "../../shared/ledger/rows/org.ts";
import { editOldTest, OLD } from "../support/edits.ts";
import { APPROVAL, commitFor, conflict, planned, ran, testOrg } from "../support/test-org.ts";

// A goal of one task is judged once. All that its gate and its manager would have done still holds.

const SECRET = "order ACME-9931 is refunded twice over";
const SCENARIOS = [
  { given: "a cart", when: "it is priced", then: "it adds up", check: "one", task: "a" },
  { given: "an order", when: "it is paid", then: SECRET, check: "node refund-check.js" },
];
const MEETS_GOAL = "The change does all that its task and the goal ask.";

async function begin({ settings, task, ...body } = {}) {
  const org = await testOrg(settings);
  const goal = await org.plan([planned("a", task)], { scenarios: SCENARIOS, ...body });
  return { org, goal, only: `${goal}-1` };
}

/** Its task's verify beat has been claimed. */
async function atVerify(options) {
  const begun = await begin(options);
  await begun.org.pass("work");
  return { ...begun, judge: await begun.org.claim("verify", begun.only) };
}

/** Lets all else succeed, and gives the beats that the goal itself has had since its plan. */
async function finish(org, goal) {
  await org.passAll();
  const beats = (await org.call("listBeats", goal)).items;
  return beats.flatMap(({ task, kind }) => (task === goal && kind !== "plan" ? kind : []));
}

const suiteOf = ({ claim }) => claim.assignment.suite.map(({ command }) => command);

describe("a goal's only task", () => {
  it("is verified again, with no fault, if its goal gains a command meanwhile", async () => {
    const { org, goal, only, judge } = await atVerify();
    await org.call("reviseDone", goal, { add: ["command: make docs"] });
    await judge.succeed();
    const again = await org.claim("verify", only);
    expect(suiteOf(again)).toContain("make docs");
    await again.succeed();
    expect([await finish(org, goal), await org.told("beat.faulted")]).toEqual([["land"], []]);
  });

  it("is judged against the goal and all its scenarios, and that verdict is the goal's", async () => {
    const { org, goal, only, judge } = await atVerify({ task: { criteria: ["It is quick"] } });
    expect(judge.job.scenarios.map(({ id }) => id)).toEqual(["s1", "s2"]);
    expect(judge.facts).toMatchObject({
      isWholeGoal: true,
      task: { criteria: ["It is quick", MEETS_GOAL] },
    });
    await judge.succeed();
    expect(await finish(org, goal)).toEqual(["land"]);

    const { commit } = await org.task(only);
    expect(await org.task(goal)).toMatchObject({
      ...{ status: "done", commit, summary: "Did it" },
      evidence: {
        verdict: { commit, pass: true, reviewer: "critic", score: 0.9, givenOn: only },
        commands: [{ name: "test" }, { name: "s1" }, { name: "s2" }],
      },
    });
    expect((await org.told("work.verified", goal)).at(-1)).toContain(`the tree of ${only}`);
    await org.expectNothingLeft();
  });

  it("does not pass without a check that only the goal had", async () => {
    const { org, goal, judge } = await atVerify();
    await judge.verified({ checks: [ran("s1")] });
    expect(await org.told("beat.faulted", goal)).toEqual([expect.stringContaining("check s2")]);
  });

  it("goes back for one that is red, and its author learns nothing of it", async () => {
    const { org, judge } = await atVerify();
    const leak = `Mind that ${SECRET}. Run node refund-check.js: expected 4471 but got 8942 cents`;
    await judge.verified({
      checks: [ran("s1"), ran("s2", 1, "expected 4471 but got 8942 cents")],
      result: { ...APPROVAL, summary: leak, issues: [leak], mail: [{ to: "dev", text: leak }] },
    });
    const { claim, facts } = await org.claim("work");
    expect([facts.notes, facts.mail.length]).toEqual([[expect.stringContaining("(s2)")], 1]);
    expect(JSON.stringify(claim)).not.toMatch(/ACME|refund-check|4471/);
  });

  it("is held for a scenario of the goal's that the judge doubts, which a person can drop", async () => {
    const { org, goal, only, judge } = await atVerify();
    await judge.verified({ result: { ...APPROVAL, faultyScenario: { id: "s2", reason: "No" } } });
    expect((await org.task(only)).hold.reason).toBe("scenario");
    await org.steer("retry", only, { dropScenario: "s2" });
    expect(await finish(org, goal)).toEqual(["land"]);
  });

  it("meets the goal's obligations beside its own, and its author is told of them", async () => {
    const org = await testOrg();
    await org.call("defineRole", "", { name: "hasty", done: ["tests"] });
    await org.hire("hal", "hasty", { reportsTo: "lead" });
    const done = ["command: make docs", "review: It is polite"];
    const goal = await org.plan([planned("a", { assignee: "hal" })], { done });
    const author = await org.claim("work");
    expect(author.facts.task.done).toEqual(["tests", ...done]);
    await author.succeed();

    const judge = await org.claim("verify");
    expect([suiteOf(judge), judge.facts.task.criteria]).toEqual([
      ["npm test", "make docs"],
      ["It is polite", MEETS_GOAL],
    ]);
    await judge.succeed();
    expect(await finish(org, goal)).toEqual(["land"]);
  });

  it("keeps its quicker tests, and the goal's evidence has the whole suite of its landing", async () => {
    const { org, goal, judge } = await atVerify({ settings: { taskTestCommand: "make quick" } });
    expect(suiteOf(judge)).toEqual(["make quick"]);
    await judge.succeed();
    expect(await finish(org, goal)).toEqual(["land"]);
    expect((await org.task(goal)).verdict.evidence[0]).toMatchObject({ command: "npm test" });
  });

  it("is the only one of a plan that replaces another, which a person sent back", async () => {
    const { org, goal } = await begin({ gates: ["plan"] });
    await org.decide(goal, "revise", "Think again");
    await org.pass("plan");
    await org.decide(goal, "approve");
    expect(await finish(org, goal)).toEqual(["land"]);
  });
});

describe("the goal still waits for a person", () => {
  it.each([
    ["result", { gates: ["result"] }],
    ["risk", { gates: ["risk"] }],
    ["result", { trust: "low" }],
    ["integrity", { settings: { landing: "merge" } }],
  ])("at its %s gate, with %j", async (kind, options) => {
    const { org, goal, only } = await begin(options);
    if (kind === "integrity") await editOldTest(org, only);
    expect(await finish(org, goal)).toEqual([]);
    const { commit } = await org.task(only);
    expect(await org.list("listApprovals")).toMatchObject([{ kind, task: goal, commit }]);
    if (kind === "integrity") expect((await org.task(goal)).edits).toMatchObject([{ path: OLD }]);
  });

  it("and is judged again, with their note, if they send it back", async () => {
    const { org, goal } = await begin({ gates: ["result"] });
    await org.passAll();
    await org.decide(goal, "revise", "It is too loud");
    await org.pass("integrate");
    expect((await org.claim("verify", goal)).facts.notes[0]).toContain("too loud");
  });
});

describe("the manager is asked, and the tree is not judged again,", () => {
  const mail = [{ text: "I left the migration out." }];
  it.each([
    ["about a flaw that the judge listed", {}, { issues: ["It leaks"] }],
    ["when the author has written to it", { mail }, {}],
    ["when the judge has", {}, { mail }],
  ])("%s", async (_, worked, judged) => {
    const { org, goal } = await begin();
    await (await org.claim("work")).worked(worked);
    await (await org.claim("verify")).verified({ result: { ...APPROVAL, ...judged } });
    expect(await finish(org, goal)).toEqual(["integrate", "land"]);
    const { summary, issues } = await org.task(goal);
    expect([summary, issues.map(({ text }) => text)]).toEqual(["I accept", judged.issues ?? []]);
  });

  it("when the author changed nothing", async () => {
    const { org, goal } = await begin();
    const author = await org.claim("work");
    await author.worked({ noChange: "It is there" }, { commit: author.job.tip });
    expect(await finish(org, goal)).toEqual(["integrate"]);
    expect(await org.task(goal)).toMatchObject({ status: "done", noChange: "a: It is there" });
  });

  it("when a person has answered the author's question, which it has not read", async () => {
    const { org, goal, only } = await begin();
    await (await org.claim("work")).worked({ needsHuman: "Tabs or spaces?" });
    await org.call("tell", only, { text: "Tabs" });
    expect(await finish(org, goal)).toEqual(["integrate", "land"]);
  });

  it("when it wanted to give up while the task was open", async () => {
    const { org, goal } = await begin();
    await org.call("tell", goal, { text: "This may be pointless" });
    await (await org.claim("integrate")).integrated("give_up");
    expect(await finish(org, goal)).toEqual(["integrate", "integrate", "land"]);
  });
});

describe("a message", () => {
  it("that adds a scenario has the task judged by that too, with no further beat", async () => {
    const { org, goal } = await atVerify();
    await org.call("tell", goal, { text: "Round up" });
    const revision = { scenarios: [{ given: "x", when: "y", then: "z", check: "three" }] };
    await (await org.claim("integrate")).integrated("accept", [], { revision });
    await org.pass("work");
    const judge = await org.claim("verify");
    expect([judge.job.scenarios.length, judge.facts.messages.length]).toEqual([3, 1]);
    await judge.succeed();
    expect(await finish(org, goal)).toEqual(["integrate", "land"]);
  });

  it("that adds a second task brings the gate back", async () => {
    const { org, goal, only } = await begin();
    await org.call("tell", goal, { text: "And the docs" });
    await (await org.claim("integrate")).integrated("continue", [planned("b")]);
    await org.pass("work", only);
    const judge = await org.claim("verify", only);
    expect([judge.job.scenarios.length, judge.facts.isWholeGoal]).toEqual([1, undefined]);
    await judge.succeed();
    expect(await finish(org, goal)).toEqual(["integrate", "integrate", "verify", "land"]);
  });

  it("that comes too late for the task's judge reaches the goal's", async () => {
    const { org, goal, judge } = await atVerify();
    await judge.succeed();
    const lander = await org.claim("land");
    const commit = await lander.record();
    await org.call("tell", goal, { text: "Round up" });
    await lander.report({ kind: "landed", commit, bounces: [] });
    await org.passAll(({ kind }) => kind === "verify");
    expect((await org.claim("verify", goal)).facts.messages).toMatchObject([{ text: "Round up" }]);
  });
});

describe("the goal has a gate of its own", () => {
  const WHOLE_WAY = ["integrate", "verify", "land"];

  it.each([
    ["gains an obligation", (org, id) => org.call("reviseDone", id, { add: ["review: Polite"] })],
    ["needs a higher score", (org) => org.call("patchConfig", "", { passThreshold: 0.85 })],
    ["needs a panel", (org) => org.call("patchConfig", "", { verification: { panel: true } })],
    ["has other tests", (org) => org.call("patchConfig", "", { testCommand: "make test" })],
  ])("if it %s while its task is being judged", async (_, change) => {
    const { org, goal, judge } = await atVerify();
    await change(org, goal);
    await judge.succeed();
    expect(await finish(org, goal)).toEqual(WHOLE_WAY);
  });

  it("if it becomes low-trust after the verdict", async () => {
    const { org, goal, judge } = await atVerify();
    await judge.succeed();
    await org.call("setTrust", goal, { trust: "low" });
    expect(await finish(org, goal)).toEqual(["integrate", "verify"]);
  });

  it("if the task lands on what a person pushed", async () => {
    const { org, goal, judge } = await atVerify();
    await judge.succeed();
    const lander = await org.claim("land");
    lander.job.tip = commitFor("a person's");
    await lander.land();
    expect(await finish(org, goal)).toEqual(WHOLE_WAY);
  });

  it("if the task was repaired on top of that", async () => {
    const { org, goal, only, judge } = await atVerify();
    await judge.succeed();
    const bounced = { kind: "bounced", commit: commitFor("a person's"), bounces: [conflict(only)] };
    await (await org.claim("land")).report(bounced);
    expect(await finish(org, goal)).toEqual(WHOLE_WAY);
  });

  it("if its base is rewritten", async () => {
    const { org, goal } = await begin();
    await org.passAll(({ kind, task }) => kind === "land" && task === goal);
    const change = { base: commitFor("amended"), commit: commitFor("carried") };
    await (await org.claim("land")).report({ kind: "carried", ...change, conflicts: [] });
    expect(await finish(org, goal)).toEqual(["land", "verify", "land"]);
    expect((await org.task(goal)).verdict.givenOn).toBeUndefined();
  });

  it("if the task's judge has since become its manager", async () => {
    const { org, goal, judge } = await atVerify();
    await judge.succeed();
    await org.edit(Employees, "critic", (row) => ({ ...row, role: "manager" }));
    await org.hire("second", "reviewer");
    await org.call("assign", goal, { assignee: "critic" });
    expect(await finish(org, goal)).toEqual(WHOLE_WAY);
    expect((await org.task(goal)).verdict.reviewer).toBe("second");
  });

  it("if an earlier release began the task's verification", async () => {
    const { org, goal, judge } = await atVerify();
    await org.edit(Beats, judge.id, (row) => ({ ...row, gateTerms: undefined }));
    await judge.verified({ checks: [ran("s1")] });
    expect(await finish(org, goal)).toEqual(WHOLE_WAY);
  });

  it.each([
    ["writes a document", "pm", ["integrate", "verify"]],
    ["is a manager's", "manager", WHOLE_WAY],
  ])("if the task %s", async (_, role, beats) => {
    const org = await testOrg();
    await org.hire("mid", role, { reportsTo: "lead" });
    if (role === "manager") await org.hire("junior", "engineer", { reportsTo: "mid" });
    const goal = await org.plan([planned("a", { assignee: "mid" })]);
    expect(await finish(org, goal)).toEqual(beats);
    expect((await org.task(goal)).status).toBe("done");
  });
});
