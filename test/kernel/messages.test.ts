import { describe, expect, it } from "vitest";
import { gitHubOrg } from "../support/github/github-org.ts";
import { png } from "../support/png.ts";
import { planned, testOrg } from "../support/test-org.ts";

const tell = (org, id, text, more = {}) => org.call("tell", id, { text, ...more });
const messagesOf = async (org, id) => (await org.call("listMessages", id)).items;
const textsIn = ({ facts }) => (facts.messages ?? []).map(({ text }) => text);
const scenario = (then, more) => ({ given: "a cart", when: "it is priced", then, ...more });
const picture = (width) => ({ name: `${width}.png`, data: png(width, 1).toString("base64") });

describe("a message to one engineer's goal", () => {
  it("is not read by work that was handed in without it, which goes on with no attempt", async () => {
    const org = await testOrg({ limits: { attempts: 1 } });
    const goal = await org.single();
    const first = await org.claim("work");
    expect(await tell(org, goal, "In florins")).toMatchObject({ effect: "running", readBy: [] });
    await first.worked({ needsHuman: "Which currency?" });

    const second = await org.claim("work");
    expect([textsIn(second), second.facts.task.attempt]).toEqual([["In florins"], 1]);
    await second.worked();
    expect(textsIn(await org.claim("verify"))).toEqual(["In florins"]);
    const [{ readBy }] = await messagesOf(org, goal);
    expect(readBy.map(({ employee, kind }) => `${employee} ${kind}`)).toEqual([
      "dev work",
      "critic verify",
    ]);
  });

  it("needs no further beat once the running agent has it", async () => {
    const org = await testOrg();
    const goal = await org.single();
    const work = await org.claim("work");
    await tell(org, goal, "In florins");
    expect([await work.listen(), await work.listen()]).toEqual([["In florins"], []]);
    await work.worked();
    expect(await org.running()).toEqual([`verify ${goal}`]);
  });

  it("stops a landing up to its point of no return", async () => {
    const org = await testOrg();
    const goal = await org.single();
    await org.passAll(({ kind }) => kind === "land");
    const land = await org.claim("land");
    expect((await tell(org, goal, "Wait")).effect).toBe("sent_back");
    await expect(land.record()).rejects.toThrow("has ended");
    expect(await org.running()).toEqual([`work ${goal}`]);
  });

  it("starts a linked goal once a push that it came too late for has landed", async () => {
    const org = await testOrg();
    const goal = await org.single();
    await org.passAll(({ kind }) => kind === "land");
    const land = await org.claim("land");
    const commit = await land.record();
    expect((await tell(org, goal, "And VAT")).detail).toContain("starts once it has landed");
    await land.report({ kind: "landed", commit, bounces: [] });
    const { status, continuedBy } = await org.task(goal);
    expect([status, (await org.task(continuedBy)).intent]).toEqual(["done", "And VAT"]);
  });

  it("withdraws the approval that its result waits for", async () => {
    const org = await testOrg();
    const goal = await org.single({ gates: ["result"] });
    await org.passAll();
    await tell(org, goal, "Not like this");
    expect(await org.list("listApprovals", { status: "all" })).toMatchObject([
      { status: "withdrawn" },
    ]);
    await org.passAll();
    expect((await org.task(goal)).hold.reason).toBe("approval");
  });

  it("lets the judge look again at a commit that it has rejected", async () => {
    const org = await testOrg();
    const goal = await org.single();
    await org.pass("work");
    const judge = await org.claim("verify");
    await judge.rejected("It has no VAT");
    await tell(org, goal, "No VAT is wanted");
    await (await org.claim("work")).worked({}, { commit: judge.job.commit });
    expect(await org.running()).toEqual([`verify ${goal}`]);
  });

  it("is stored once for one key, and is refused past the goal's limits", async () => {
    const org = await testOrg();
    const goal = await org.single({ attachments: [1, 2, 3, 4, 5, 6, 7, 8, 9].map(picture) });
    const request = { params: { id: goal }, body: { text: "Hi" }, idempotencyKey: "k" };
    for (const _ of [1, 2]) expect((await org.api.tell(request)).number).toBe(1);
    await expect(tell(org, goal, "See", { attachments: [10, 11].map(picture) })).rejects.toThrow(
      "11.png is past the limit of 10 pictures",
    );
    for (let sent = 0; sent < 9; sent++) await tell(org, goal, "x".repeat(20_000));
    await expect(tell(org, goal, "x".repeat(20_000))).rejects.toThrow("200000 characters in all");
    await expect(tell(org, goal, " \r\n")).rejects.toThrow("empty");
    expect(await messagesOf(org, goal)).toHaveLength(10);
  });
});

describe("an answer", () => {
  async function twoAsk() {
    const org = await testOrg();
    const goal = await org.plan([planned("a"), planned("b")]);
    for (const id of [`${goal}-1`, `${goal}-2`])
      await (await org.claim("work", id)).worked({ needsHuman: `Which, for ${id}?` });
    return { org, goal };
  }

  it("goes to the question that it names, and to no other task", async () => {
    const { org, goal } = await twoAsk();
    const { question } = (await org.task(`${goal}-2`)).hold;
    expect(await tell(org, goal, "The left", { question })).toMatchObject({
      effect: "answered",
      task: `${goal}-2`,
    });
    expect(await org.running()).toEqual([`work ${goal}-2`]);
    await tell(org, `${goal}-1`, "The right");
    expect(textsIn(await org.claim("work", `${goal}-1`))).toEqual(["The right"]);
  });

  it("is refused once its question has been answered, or replaced", async () => {
    const { org, goal } = await twoAsk();
    const id = `${goal}-1`;
    const { question } = (await org.task(id)).hold;
    await tell(org, id, "The left", { question });
    await expect(tell(org, id, "No, right", { question })).rejects.toThrow("no longer open");
    await (await org.claim("work")).worked({ needsHuman: "How far?" });
    await expect(tell(org, id, "No, right", { question })).rejects.toThrow("now asks: How far?");
    expect(await messagesOf(org, goal)).toHaveLength(1);
  });

  it("that is sent as mail is also in the mail of that task's next brief, and of no other", async () => {
    const { org, goal } = await twoAsk();
    const sent = await org.call("sendMail", undefined, { to: `${goal}-1`, text: "The left" });
    await tell(org, `${goal}-2`, "The right");
    const worker = await org.claim("work", `${goal}-1`);
    expect(worker.facts.mail).toMatchObject([{ id: sent.id, kind: "reply", text: "The left" }]);
    expect((await org.claim("work", `${goal}-2`)).facts.mail).toEqual([]);

    await worker.worked({ needsHuman: "How far?" });
    await tell(org, `${goal}-1`, "A mile");
    expect((await org.claim("work", `${goal}-1`)).facts.mail).toEqual([]);
  });

  it("is no message that says it answers none", async () => {
    const { org, goal } = await twoAsk();
    const told = await tell(org, `${goal}-1`, "Use tabs", { question: null });
    expect([told.answers, told.detail]).toEqual([undefined, expect.stringContaining("still wait")]);
    expect(await org.statuses(goal)).toEqual({ a: "held", b: "held" });
  });

  it("is not guessed at, where two tasks ask", async () => {
    const { org, goal } = await twoAsk();
    expect((await tell(org, goal, "The left")).detail).toContain(`${goal}-1, ${goal}-2`);
    expect(await org.statuses(goal)).toEqual({ a: "held", b: "held" });
  });
});

describe("a message to a planned goal", () => {
  const EUROS = scenario("the total reads twelve euros and fifty cents", {
    check: "grep EUR-1250",
  });

  async function told(settings) {
    const org = await testOrg(settings);
    const goal = await org.plan([planned("a"), planned("b")], { scenarios: [EUROS] });
    await tell(org, goal, "In florins");
    return { org, goal, manager: await org.claim("integrate") };
  }

  it("keeps work from its judge until the manager has seen to the scenarios", async () => {
    const { org, goal, manager } = await told();
    expect(manager.facts).toMatchObject({ delegation: { review: "interim" }, scenarios: [EUROS] });
    await org.pass("work", `${goal}-1`);
    expect(await org.running()).toEqual([`integrate ${goal}`, `work ${goal}-2`]);

    const florins = scenario("it is in florins", { check: "grep NLG-2755", task: "a" });
    const revision = { dropScenarios: ["s1"], scenarios: [florins] };
    await manager.integrated("accept", undefined, { revision });
    expect((await org.claim("verify")).job.scenarios).toEqual([{ id: "s2", ...florins }]);
    expect((await org.task(goal)).status).toBe("waiting");
  });

  it("lets the manager add, amend and withdraw tasks, with no round and no scenario in them", async () => {
    const { org, goal, manager } = await told({ limits: { rounds: 0 } });
    const added = planned("c", { intent: "Make `grep EUR-1250` pass", dependsOn: ["a"] });
    const revision = { withdraw: ["b"], amend: [{ label: "a", intent: "Price in florins" }] };
    await manager.integrated("continue", [added], { revision });
    expect(await org.statuses(goal)).toMatchObject({ b: "cancelled", c: "waiting" });
    expect((await org.task(`${goal}-1`)).intent).toBe("Price in florins");
    expect((await org.task(`${goal}-3`)).intent).toBe("Make `[hidden]` pass");
    await org.wait(10);
    await org.passAll();
    expect(await org.list("listGoals")).toMatchObject([
      { status: "done", tasksDone: 2, tasksTotal: 2 },
    ]);
  });

  it.each([
    ["a scenario", { revision: { dropScenarios: ["s9"] } }],
    ["a task", { revision: { withdraw: ["z"] } }],
  ])("asks again, and checks nothing, if the manager's answer misnames %s", async (_, answer) => {
    const { org, goal, manager } = await told();
    await org.pass("work", `${goal}-1`);
    await manager.integrated("continue", undefined, answer);
    expect(await org.running()).toEqual([`integrate ${goal}`, `work ${goal}-2`]);
    expect((await org.claim("integrate")).facts).toMatchObject({
      notes: [expect.stringContaining("The plan was refused")],
      scenarios: [EUROS],
    });
  });

  it("lets no scenario out in an obligation, a proposed goal or a refused revision's mail", async () => {
    const org = await testOrg();
    const goal = await org.plan([planned("a"), planned("b")], { scenarios: [EUROS] });
    await org.steer("cancel", `${goal}-2`);
    await tell(org, goal, "In florins");
    await (await org.claim("integrate")).integrated("continue", undefined, {
      reassign: [{ label: "a", done: ["tests", "review", `command: ${EUROS.check}`] }],
      revision: { scenarios: [scenario("it is in florins", { check: "grep NLG-2755" })] },
      followUps: [{ intent: `See that ${EUROS.then}` }],
      mail: [{ to: "dev", text: "Try grep NLG-2755" }],
    });
    const { facts } = await org.claim("integrate");
    expect(facts.notes[0]).toContain('the definition of done of "a" quotes a hidden scenario');
    const seen = [
      await org.task(`${goal}-1`),
      await org.list("listApprovals"),
      await org.list("listMail"),
    ];
    expect(JSON.stringify(seen).match(/EUR-|NLG-|twelve|\[hidden\]/g)).toEqual([
      "[hidden]",
      "[hidden]",
    ]);
  });

  it("says what must be retried, for a task that is done or cancelled with its goal", async () => {
    const org = await testOrg();
    const goal = await org.plan([planned("a"), planned("b", { dependsOn: ["a"] })]);
    await org.passAll(({ task }) => task === `${goal}-2`);
    await org.steer("cancel", goal);
    const detail = `${goal} has ended. The message goes with its retry: downbeat retry ${goal}`;
    for (const id of [`${goal}-1`, `${goal}-2`])
      expect(await tell(org, id, "Round up")).toMatchObject({ effect: "kept", detail });
  });

  it("does not let a manager close the goal early, or revise it unasked", async () => {
    const { org, goal, manager } = await told();
    await manager.integrated("give_up");
    await org.passAll(({ kind }) => kind === "integrate");
    const closing = await org.claim("integrate");
    expect(closing.facts.scenarios).toBeUndefined();
    await closing.integrated("accept", undefined, { revision: { dropScenarios: ["s1"] } });
    expect((await org.claim("verify", goal)).job.scenarios).toHaveLength(1);
  });

  it("has the plan revised before a person is asked to approve it again", async () => {
    const org = await testOrg();
    const goal = await org.plan([planned("a")], { gates: ["plan"] });
    await tell(org, goal, "In florins");
    expect(await org.running()).toEqual([`integrate ${goal}`]);
    await (await org.claim("integrate")).integrated("continue", [planned("b")]);
    expect([await org.running(), (await org.task(goal)).hold.reason]).toEqual([[], "approval"]);
  });

  it("sends the goal back from its gate for a word to a task that is done", async () => {
    const org = await testOrg();
    const goal = await org.plan([planned("a"), planned("b")]);
    await org.passAll(({ kind, task }) => kind === "verify" && task === goal);
    await tell(org, `${goal}-1`, "Round up");
    const manager = await org.claim("integrate");
    expect([textsIn(manager), manager.facts.delegation.review]).toEqual([["Round up"], "closing"]);
  });
});

describe("a message to a goal in review", () => {
  async function inReview() {
    const org = await gitHubOrg();
    const goal = await org.single();
    await org.passAll();
    return { org, goal, pull: org.repo.pulls[0] };
  }

  it("becomes a repair, which later repairs are told of", async () => {
    const { org, goal } = await inReview();
    expect(await tell(org, goal, "In florins")).toMatchObject({ became: `${goal}-1` });
    await org.passAll();
    await tell(org, goal, "Round up");
    const { facts } = await org.claim("work", `${goal}-2`);
    expect([facts.task.intent, textsIn({ facts })]).toEqual([
      expect.stringContaining("Round up"),
      ["In florins"],
    ]);
  });

  it("does not bind later repairs once its own is cancelled", async () => {
    const { org, goal } = await inReview();
    await tell(org, goal, "Drop the prices");
    await org.steer("cancel", `${goal}-1`);
    await tell(org, goal, "Round up");
    await org.wait(10);
    expect(textsIn(await org.claim("work", `${goal}-2`))).toEqual([]);
    expect((await messagesOf(org, goal))[0].readBy).toEqual([]);
  });

  it("becomes a repair as a note to the retry of a goal that was cancelled", async () => {
    const { org, goal } = await inReview();
    await org.steer("cancel", goal);
    await org.steer("retry", goal, { note: "In florins" });
    expect((await org.task(`${goal}-1`)).intent).toContain("In florins");
  });

  it("goes on as a linked goal if the pull request is merged first", async () => {
    const { org, goal, pull } = await inReview();
    await tell(org, goal, "In florins");
    await org.after(pull.merge());
    const { continuedBy } = await org.task(goal);
    expect(await messagesOf(org, goal)).toMatchObject([{ became: continuedBy }]);
    expect((await org.task(continuedBy)).intent).toBe("In florins");
  });
});

describe("a linked goal", () => {
  it("keeps the first goal's terms and history, under a cap of its own", async () => {
    const org = await testOrg();
    const goal = await org.single({ budgetUsd: 3, trust: "low" });
    await tell(org, goal, "In florins");
    await org.passAll();
    await org.decide(goal, "approve");
    await org.passAll();
    const { became } = await tell(org, goal, "And VAT", { attachments: [picture(4)] });
    expect(await org.task(became)).toMatchObject({
      ...{ continues: goal, intent: "And VAT", assignee: "dev", trust: "low" },
      ...{ budgetUsd: 3, spentUsd: 0, attachments: [{ name: "4.png" }] },
    });

    const baseline = await org.claim("baseline");
    await baseline.report({ kind: "based", commit: baseline.job.commit, conflicts: [] });
    await org.passAll(({ kind }) => kind === "work");
    const { facts } = await org.claim("work");
    expect(facts.inputs[0].document).toMatch(/Build it\n\nowner added:\nIn florins$/);
    expect((await org.task(goal)).status).toBe("done");
  });

  it("tells its followers which base the branch that it added to was built on", async () => {
    const org = await testOrg();
    const goal = await org.single();
    await org.passAll();
    const { base, commit: tip } = await org.task(goal);
    const { became } = await tell(org, goal, "And VAT");
    const baseline = await org.claim("baseline");
    const { ref } = baseline.job.source;
    await baseline.report({
      kind: "based",
      commit: tip,
      since: tip,
      isOnBranch: true,
      conflicts: [],
    });
    await org.passAll();

    await org.submit({ assignee: "dev", after: [became] });
    const { job } = await org.claim("baseline");
    expect(job.sources).toEqual({ [(await org.task(became)).commit]: { ref, since: base } });
  });

  it("is started once, though another message was on its way as it started", async () => {
    const org = await testOrg();
    const goal = await org.single();
    await org.passAll();
    const { blobs } = org.ports;
    const put = blobs.put.bind(blobs);
    let first;
    // The picture is stored after the goal has been read, and before the message is.
    blobs.put = async (...blob) => {
      blobs.put = put;
      first = await tell(org, goal, "And VAT");
      return await put(...blob);
    };
    const second = await tell(org, goal, "At 21%", { attachments: [picture(4)] });
    expect(second).toMatchObject({ task: first.became, effect: "briefed" });
    expect(await org.list("listGoals")).toHaveLength(2);
  });

  it("is not held to what an earlier one was cancelled with", async () => {
    const org = await testOrg();
    const goal = await org.single();
    await org.passAll();
    const { became } = await tell(org, goal, "Drop the prices");
    await org.steer("cancel", became);
    const next = await tell(org, goal, "And VAT");
    await org.wait(10);
    const baseline = await org.claim("baseline", `${next.became}-0`);
    await baseline.report({ kind: "based", commit: baseline.job.commit, conflicts: [] });
    await org.passAll(({ kind }) => kind === "work");
    const { facts } = await org.claim("work");
    expect(facts.inputs[0].document).toMatch(/does not hold here:\nDrop the prices$/);
  });

  it("is named to the sender of mail, and a cap that starts none is said to be unused", async () => {
    const org = await testOrg();
    const goal = await org.single();
    await org.passAll();
    const { detail } = await org.call("sendMail", undefined, { to: goal, text: "And VAT" });
    expect(detail).toContain(`goes on as goal ${(await org.task(goal)).continuedBy}`);
    expect((await tell(org, goal, "At 21%", { budgetUsd: 1 })).detail).toContain("is not applied");
  });

  it("takes further messages to the first goal while it is open", async () => {
    const org = await testOrg();
    const goal = await org.single();
    await org.passAll();
    const { continuedBy } = await org.steer("retry", goal, { note: "And VAT" });
    expect(await tell(org, goal, "At 21%")).toMatchObject({ task: continuedBy, effect: "briefed" });
    expect(await org.list("listGoals")).toHaveLength(2);
  });
});
