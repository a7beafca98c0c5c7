import { describe, expect, it } from "vitest";
import { ran, testOrg } from "../support/test-org.ts";

const revise = (org, id, body) => org.call("reviseDone", id, body);

describe("an obligation", () => {
  it("to run a command is not met by a red run, or by none", async () => {
    const org = await testOrg();
    const goal = await org.single({ done: ["tests", "review", "command: make lint"] });
    await org.pass("work");
    await (await org.claim("verify")).verified({ runs: [ran("test")] });
    await org.wait(1);
    await (await org.claim("verify")).verified({ runs: [ran("test"), ran("command", 2, "ugly")] });
    expect(await org.task(goal)).toMatchObject({
      status: "working",
      notes: [expect.stringContaining("ugly")],
    });
  });

  it("to pass the tests alone needs no reviewer", async () => {
    const org = await testOrg();
    await org.call("terminate", "critic");
    const goal = await org.single({ done: ["tests"] });
    await org.passAll();
    expect((await org.task(goal)).status).toBe("done");
  });

  it("to pass the tests falls to the judge in a repository that has none", async () => {
    const org = await testOrg({ judgeOnly: true }, {});
    const goal = await org.single({ done: ["tests"] });
    await org.pass("work");
    await (await org.claim("verify")).verified({ result: undefined });
    expect((await org.task(goal)).status).toBe("verifying");
    await org.wait(1);
    expect((await org.claim("verify")).facts.employee).toBe("critic");
  });

  it("to be approved by each of two people waits for both", async () => {
    const org = await testOrg();
    const goal = await org.single({ done: ["tests", "approval: ann", "approval: bob"] });
    await org.passAll();
    await org.decide(goal, "approve", undefined, await org.person("ann", "operator"));
    expect(await org.running()).toEqual([]);
    await org.decide(goal, "approve", undefined, await org.person("bob", "operator"));
    expect(await org.running()).toEqual([`land ${goal}`]);
  });
});

describe("tightening applies at once:", () => {
  it.each(["verify", "land"])(
    "a running %s beat is fenced, and it is verified anew",
    async (at) => {
      const org = await testOrg();
      const goal = await org.single();
      await org.passAll(({ kind }) => kind === at);
      const old = await org.claim(at);
      await revise(org, goal, { add: ["command: make lint"] });
      await expect(old.succeed()).rejects.toThrow("This beat has ended");
      expect((await org.claim("verify")).claim.assignment.suite).toContainEqual({
        name: "command",
        command: "make lint",
      });
      expect(await org.list("listApprovals")).toEqual([]);
    },
  );

  it("but not once the push has begun", async () => {
    const org = await testOrg();
    const goal = await org.single();
    await org.passAll(({ kind }) => kind === "land");
    await (await org.claim("land")).record();
    await expect(revise(org, goal, { add: ["approval"] })).rejects.toThrow("has begun");
  });
});

describe("loosening", () => {
  it.each([
    ["approve", undefined],
    ["deny", "npm test"],
  ])("leaves the old definition in force until a person decides to %s", async (decision, test) => {
    const org = await testOrg();
    const goal = await org.single();
    const { pending } = await revise(org, goal, { remove: ["tests"] });
    await org.pass("work");
    const judge = await org.claim("verify");
    expect(judge.claim.assignment.commands.test).toBe("npm test");
    await judge.rejected();

    await org.decide(pending.approval, decision);
    await org.pass("work");
    expect((await org.claim("verify")).claim.assignment.commands.test).toBe(test);
    expect((await org.call("getDone", goal)).pending).toBeUndefined();
  });

  it("of a person's approval is theirs to decide, and nobody else's", async () => {
    const org = await testOrg();
    const goal = await org.single({ done: ["tests", "approval: ann", "approval: bob"] });
    const both = { remove: ["approval: ann", "approval: bob"] };
    await expect(revise(org, goal, both)).rejects.toThrow("one at a time");
    await revise(org, goal, { remove: ["approval: ann"] });
    await expect(org.decide(goal, "approve")).rejects.toThrow("is for ann to decide");
  });

  it("never leaves nothing, though the task has changed since it was asked for", async () => {
    const org = await testOrg();
    await org.hire("ana", "analyst");
    const goal = await org.submit({ assignee: "dev" });
    await revise(org, goal, { remove: ["review"] });
    await org.steer("assign", goal, { assignee: "ana" });
    await expect(org.decide(goal, "approve")).rejects.toThrow("at least one obligation");
  });

  it("is withdrawn when the task is done without it", async () => {
    const org = await testOrg();
    await revise(org, await org.single(), { remove: ["review"] });
    await org.passAll();
    expect(await org.list("listApprovals", { status: "all" })).toMatchObject([
      { status: "withdrawn" },
    ]);
  });

  it.each([
    [{ remove: ["tests", "review"] }, "at least one obligation"],
    [{ add: ["approval"], remove: ["command: x"] }, 'no obligation "command: x"'],
    [{ add: ["command:"] }, 'give "tests"'],
  ])("is refused for %j, with no change", async (revision, cause) => {
    const org = await testOrg();
    const goal = await org.single();
    const before = await org.call("getDone", goal);
    await expect(revise(org, goal, revision)).rejects.toThrow(cause);
    expect(await org.call("getDone", goal)).toEqual(before);
  });
});
