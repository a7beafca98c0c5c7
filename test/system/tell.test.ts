import { writeFileSync } from "node:fs";
import { LLMock } from "@copilotkit/aimock";
import { describe, expect, it, onTestFinished } from "vitest";
import { DOT } from "../support/png.ts";
import { Project } from "../support/project.ts";
import { APPROVAL, planned } from "../support/test-org.ts";

/** Writes whichever currency the brief has, to a file of the task's label. */
const PRICE = (label) =>
  `if grep -q florins "$DOWNBEAT_BRIEF"; then echo florins; else echo euros; fi > ${label}.txt`;
/** Waits, the first time, until the test has spoken. */
const PAUSE = 'touch "$SCRATCH/paused"; until [ -e "$SCRATCH/told" ]; do sleep 0.05; done';

async function scripted(script, settings = {}) {
  const project = new Project();
  await project.init({ ...project.scripted(script), ...settings });
  await project.pauseLibrarian();
  return project;
}

/** Runs a goal, and says something once an agent has paused. */
async function tellMidway(project, ...flags) {
  const { id } = await project.json("submit", "Write the price", ...flags);
  const running = project.start(["resume", id, "--json"]);
  await project.reached("paused");
  const told = await project.json("tell", id, "Prices are in florins");
  writeFileSync(project.outside("told"), "");
  return { told, goal: (await running.ended).json };
}

const fileIn = (project, { ref }, name = "goal") => project.git("show", `${ref}:${name}.txt`);
const kindsOf = (project) => project.briefs().map(({ kind }) => kind);

it("puts a message to work that has not begun in its brief, and in no other goal's", async () => {
  const project = await scripted({ work: { goal: PRICE("goal") } });
  const { id } = await project.json("submit", "Write the price", "--assignee", "dev");
  writeFileSync(project.outside("dot.png"), DOT);
  const attach = ["--attach", project.outside("dot.png")];
  const told = await project.run(["tell", id, "-", ...attach], { input: "\uFEFFIn florins\r\n" });
  expect(told.stdout).toContain(`It is in the next brief of ${id}.`);
  const other = await project.json("run", "Another price", "--assignee", "dev");
  const goal = await project.json("resume", id);

  expect([fileIn(project, other), fileIn(project, goal)]).toEqual(["euros", "florins"]);
  const [work, judge] = project.briefs().slice(-2);
  expect(work).toMatchObject({ notes: [expect.stringMatching(/: In florins$/)] });
  expect(work.pictures).toMatchObject([{ name: "dot.png" }]);
  expect(judge.prompt).toMatch(/Hold the work to these.*In florins/s);
  expect((await project.cli("show", id)).stdout).toMatch(/read by dev, critic\n\s+In florins/);
});

describe("running work", () => {
  it("gives another engine a further beat, which uses no attempt", async () => {
    const project = await scripted({ work: { goal: `${PAUSE}; ${PRICE("goal")}` } });
    const { told, goal } = await tellMidway(project, "--assignee", "dev");
    expect([told.effect, fileIn(project, goal), goal.attempts]).toEqual(["running", "florins", 1]);
    expect(kindsOf(project)).toEqual(["work", "work", "judge"]);
  });

  it.each(["none", "bwrap"])(
    "reaches the built-in agent before its next call, even its last, in the sandbox %s",
    async (backend) => {
      const project = new Project();
      const use = (name, input) => ({ toolCalls: [{ name, arguments: JSON.stringify(input) }] });
      const model = new LLMock({ host: "127.0.0.1", port: 0, logLevel: "silent" });
      const say = async (text) => {
        const [{ id }] = (await project.json("status")).open;
        await project.cli("tell", id, text);
      };
      const seen = [];
      model.on({ predicate: () => true }, async ({ messages }) => {
        if (/the reviewer/.test(messages[1].content.split("\n")[0])) return use("finish", APPROVAL);
        const turn = seen.push(/<message>\n(.*)\n/.exec(messages.at(-1).content)?.[1]);
        if (turn <= 2) await say(["In florins", "In guilders"][turn - 1]);
        const content = ["euros", undefined, "guilders"][turn - 1];
        return content
          ? use("write_file", { path: "goal.txt", content })
          : use("finish", { summary: "Write the price" });
      });
      await model.start();
      onTestFinished(() => model.stop());
      await project.init({
        provider: { api: "llama.cpp", baseUrl: `${model.url}/v1` },
        models: { strong: "m" },
        testCommand: "sh test.sh",
        sandbox: { backend },
      });
      const { json: goal } = await project.start(["run", "Price", "--assignee", "dev", "--json"])
        .ended;

      expect(seen).toEqual([undefined, "In florins", "In guilders", undefined]);
      expect(fileIn(project, goal)).toBe("guilders");
      const beats = await project.json("logs", goal.id);
      expect(beats.filter(({ kind }) => kind === "work")).toHaveLength(1);
    },
  );
});

it("reaches a plan's running engineer and its manager, who replaces a scenario", async () => {
  const scenario = (word) => ({
    given: "a",
    when: "b",
    then: "c",
    check: `grep -qx ${word} a.txt`,
  });
  const revision = { dropScenarios: ["s1"], scenarios: [scenario("florins")] };
  const project = await scripted({
    plan: { tasks: [planned("a")], scenarios: [{ ...scenario("euros"), task: "a" }] },
    work: { a: `${PAUSE}; ${PRICE("a")}`, b: PRICE("b") },
    review: { decision: "continue", summary: "Florins.", tasks: [planned("b")], revision },
  });
  const { told, goal } = await tellMidway(project);

  expect([told.effect, goal.status]).toEqual(["planned", "done"]);
  expect([fileIn(project, goal, "a"), fileIn(project, goal, "b")]).toEqual(["florins", "florins"]);
  expect(goal.tasks.map(({ attempts }) => attempts)).toEqual([1, 1]);
  expect(goal.verdict.evidence.map(({ name }) => name)).toEqual(["test", "s2"]);
  const engineers = project.briefs().filter(({ kind }) => kind === "work");
  expect(JSON.stringify(engineers)).not.toContain("grep -qx");
});

it("sends back work that is being verified, with no attempt used", async () => {
  const project = await scripted({ work: { goal: PRICE("goal") }, judge: PAUSE });
  const { told, goal } = await tellMidway(project, "--assignee", "dev");
  expect([told.effect, fileIn(project, goal), goal.attempts]).toEqual(["sent_back", "florins", 1]);
});

it("answers a question, by the command that its hold gives", async () => {
  const project = await scripted({ work: { goal: PRICE("goal") }, asks: { goal: "In what?" } });
  const held = await project.json("run", "Write the price", "--assignee", "dev");
  expect(held.hold.next).toBe(`downbeat tell ${held.id} "<your answer>"`);
  const flags = ["--question", held.hold.question];
  expect((await project.json("tell", held.id, "In florins", ...flags)).answers).toBe("In what?");
  const late = await project.cli("tell", held.id, "In yen", ...flags);
  expect([late.code > 0, late.stderr]).toEqual([true, expect.stringContaining("no longer open")]);
  expect(fileIn(project, await project.json("resume", held.id))).toBe("florins");
});

it("waits for a cancelled plan's retry, and goes to all who resume", async () => {
  const project = await scripted({
    plan: { tasks: [planned("a"), planned("b", { dependsOn: ["a"] })] },
    work: { a: `${PAUSE}; ${PRICE("a")}`, b: PRICE("b") },
  });
  const { id } = await project.json("submit", "Write the price");
  const running = project.start(["resume", id]);
  await project.reached("paused");
  await project.cli("cancel", id);
  await running.ended;
  writeFileSync(project.outside("told"), "");
  expect((await project.json("tell", id, "In florins")).effect).toBe("kept");
  expect((await project.json("show", id)).status).toBe("cancelled");

  await project.cli("retry", id, "--note", "Round up");
  const goal = await project.json("resume", id);
  expect([fileIn(project, goal, "a"), fileIn(project, goal, "b")]).toEqual(["florins", "florins"]);
  expect(project.briefs().findLast(({ kind }) => kind === "work").prompt).toContain("Round up");
});

describe("a finished goal", () => {
  const ADD = `echo more >> goal.txt; [ ! -e "$SCRATCH/slow" ] || { ${PAUSE}; }`;

  async function finished() {
    const project = await scripted({ work: { goal: ADD } });
    return { project, first: await project.json("run", "Write a line", "--assignee", "dev") };
  }

  function commitOn(project, branch, files) {
    project.git("switch", "--quiet", branch);
    project.write(files);
    const commit = project.commit();
    project.git("switch", "--quiet", "trunk");
    return commit;
  }

  it("goes on in a linked goal on the same branch, with the commits that people put there", async () => {
    const { project, first } = await finished();
    commitOn(project, first.branch, { "before.txt": "mine\n" });
    writeFileSync(project.outside("slow"), "");
    const { became } = await project.json("tell", first.id, "And another", "--budget", "2");
    const running = project.start(["resume", became, "--json"]);
    await project.reached("paused");
    const theirs = commitOn(project, first.branch, { "during.txt": "mine\n" });
    writeFileSync(project.outside("told"), "");
    const { json: second } = await running.ended;

    expect(second).toMatchObject({ status: "done", branch: first.branch, budgetUsd: 2 });
    expect(project.git("rev-parse", `${first.branch}^`)).toBe(theirs);
    expect(fileIn(project, second)).toBe("more\nmore");
    expect(project.briefs().at(-2).prompt).toContain("Write a line");
    expect(await project.json("show", first.id)).toMatchObject({
      status: "done",
      continuedBy: second.id,
      messages: [{ readBy: [{ employee: "dev" }, { employee: "critic" }] }],
    });

    const again = await project.json("tell", first.id, "And a third");
    const third = await project.json("resume", again.became);
    expect([third.continues, third.branch]).toEqual([second.id, first.branch]);
  });

  it("stays on its branch after a linked goal that changed nothing, and names the latest", async () => {
    const { project, first } = await finished();
    const { became } = await project.json("tell", first.id, "Is it there?");
    project.scripted({ work: { goal: "true" }, noChange: { goal: "It is there" } });
    expect((await project.json("resume", became)).noChange).toBe("It is there");

    project.scripted({ work: { goal: ADD } });
    const third = await project.json("retry", first.id, "--note", "And another");
    expect(third.continues).toBe(became);
    expect((await project.json("resume", third.id)).branch).toBe(first.branch);
  });

  it("is not merged into another branch once its own base is deleted", async () => {
    const project = await scripted({ work: { goal: ADD } }, { landing: "merge" });
    project.git("branch", "feature");
    const first = await project.json("run", "A line", "--assignee", "dev", "--base", "feature");
    project.git("branch", "--delete", "--force", "feature");
    const { became } = await project.json("tell", first.id, "And another");
    expect((await project.json("resume", became)).branch).toBe(`downbeat/${became}/integration`);
  });

  const MERGES = [
    ["merged", (project, branch) => project.git("merge", "--no-ff", "--no-edit", branch)],
    ["squashed", (project, branch) => [project.git("merge", "--squash", branch), project.commit()]],
  ];

  it.each(MERGES)(
    "gets a branch of its own if the first is %s and deleted as it works",
    async (_, merge) => {
      const { project, first } = await finished();
      writeFileSync(project.outside("slow"), "");
      const { became } = await project.json("tell", first.id, "And another");
      const running = project.start(["resume", became, "--json"]);
      await project.reached("paused");
      merge(project, first.branch);
      project.git("branch", "--delete", "--force", first.branch);
      writeFileSync(project.outside("told"), "");
      const { json: second } = await running.ended;

      expect(second).toMatchObject({ status: "done", branch: `downbeat/${became}/integration` });
      expect(project.git("log", "--format=%H", `trunk..${second.branch}`)).toBe(second.commit);
      expect(fileIn(project, second)).toBe("more\nmore");
    },
  );

  const [, squash] = MERGES[1];
  const squashThen = (edit) => (project, branch) => {
    squash(project, branch);
    edit(project);
    project.commit();
  };

  it("stays on its branch if the base has only edited the same file", async () => {
    const { project, first } = await finished();
    for (const text of ["one\n", "two\n"]) commitOn(project, "trunk", { "goal.txt": text });
    const { became } = await project.json("tell", first.id, "And another");
    expect((await project.json("resume", became)).branch).toBe(first.branch);
  });

  it.each([
    ...MERGES,
    ["squashed, and edited", squashThen((project) => project.write({ "goal.txt": "other\n" }))],
    ["squashed, and undone", squashThen((project) => project.git("rm", "--quiet", "goal.txt"))],
  ])("goes on from the base branch once its own is %s", async (_, merge) => {
    const { project, first } = await finished();
    merge(project, first.branch);
    const { became } = await project.json("tell", first.id, "And another");
    const second = await project.json("resume", became);

    expect(second.branch).toBe(`downbeat/${became}/integration`);
    expect(project.git("rev-parse", `${second.branch}^`)).toBe(project.git("rev-parse", "trunk"));
    expect(project.git("rev-parse", first.branch)).toBe(first.commit);
  });
});
