import { writeFileSync } from "node:fs";
import { LLMock } from "@copilotkit/aimock";
import { describe, expect, it, onTestFinished } from "vitest";
import { localGitHost } from "../../cli/local/git-host.ts";
import { baseline } from "../../runner-image/beats/baseline.ts";
import { runWork } from "../support/beats.ts";
import { gitOrg, TRUNK } from "../support/git-org.ts";
import { DOT } from "../support/png.ts";
import { Project } from "../support/project.ts";
import { planned, testOrg } from "../support/test-org.ts";

/** Writes the last of these currencies that the brief has, to a file of the task's label. */
const PRICE = (label) =>
  `price=euros; for word in florins guilders; do ! grep -q $word "$DOWNBEAT_BRIEF" || price=$word; done
  echo $price > ${label}.txt`;
/** Waits, the first time, until the test has spoken. */
const pauseAt = (name) =>
  `touch "$SCRATCH/${name}"; until [ -e "$SCRATCH/${name}-over" ]; do sleep 0.05; done`;
const PAUSE = pauseAt("paused");

async function scripted(script) {
  const project = new Project();
  await project.init(project.scripted(script));
  await project.pauseLibrarian();
  return project;
}

/** Says something once an agent has paused, and lets it go on. Returns the message's effect. */
async function tellWhenPaused(project, id, text, pause = "paused") {
  await project.reached(pause);
  const { effect } = await project.json("tell", id, text);
  writeFileSync(project.outside(`${pause}-over`), "");
  return effect;
}

const fileIn = (project, { ref }, name = "goal") => project.git("show", `${ref}:${name}.txt`);
const kindsOf = (project) => project.briefs().map(({ kind }) => kind);

it("briefs work that has not begun, and no other goal's, whose question takes its own answer", async () => {
  const project = await scripted({ work: { goal: PRICE("goal") }, asks: { goal: "In what?" } });
  const { id } = await project.json("submit", "Write the price", "--assignee", "dev");
  writeFileSync(project.outside("dot.png"), DOT);
  const attach = ["--attach", project.outside("dot.png")];
  const told = await project.run(["tell", id, "-", ...attach], { input: "\uFEFFIn florins\r\n" });
  expect(told.stdout).toContain(`It is in the next brief of ${id}.`);
  const other = await project.json("run", "Another price", "--assignee", "dev");
  expect(kindsOf(project)).toEqual(["work"]);
  expect(JSON.stringify(project.briefs())).not.toContain("florins");

  expect(fileIn(project, await project.json("resume", id))).toBe("florins");
  const [work, judge] = project.briefs().slice(-2);
  expect(work).toMatchObject({ notes: [expect.stringMatching(/: In florins$/)] });
  expect(work.pictures).toMatchObject([{ name: "dot.png" }]);
  expect(judge.prompt).toMatch(/Hold the work to these.*In florins/s);
  expect((await project.cli("show", id)).stdout).toMatch(/read by dev, critic\n\s+In florins/);

  expect(other.hold.next).toBe(`downbeat tell ${other.id} "<your answer>"`);
  const flags = ["--question", other.hold.question];
  expect((await project.json("tell", other.id, "In guilders", ...flags)).answers).toBe("In what?");
  const late = await project.cli("tell", other.id, "In yen", ...flags);
  expect([late.code > 0, late.stderr]).toEqual([true, expect.stringContaining("no longer open")]);
  expect(fileIn(project, await project.json("resume", other.id))).toBe("guilders");
});

describe("running work", () => {
  it("gets a further beat with another engine, and is sent back from its judge, with no attempt used", async () => {
    const work = { goal: `${PAUSE}; ${PRICE("goal")}` };
    const project = await scripted({ work, judge: pauseAt("judging") });
    const { id } = await project.json("submit", "Write the price", "--assignee", "dev");
    const running = project.cli("resume", id, "--json");
    expect(await tellWhenPaused(project, id, "In florins")).toBe("running");
    await project.reached("judging");
    expect(kindsOf(project)).toEqual(["work", "work", "judge"]);
    expect(project.git("show", `refs/downbeat/${id}/beats/${id}_2:goal.txt`)).toBe("florins");

    expect(await tellWhenPaused(project, id, "In guilders", "judging")).toBe("sent_back");
    const { json: goal } = await running;
    expect([fileIn(project, goal), goal.attempts]).toEqual(["guilders", 1]);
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
      // It is then being verified, so it has needed no further beat.
      const ref = await runWork(project);

      expect(seen).toEqual([undefined, "In florins", "In guilders", undefined]);
      expect(fileIn(project, { ref })).toBe("guilders");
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
  const { id } = await project.json("submit", "Write the price");
  const running = project.cli("resume", id, "--json");
  const effect = await tellWhenPaused(project, id, "Prices are in florins");
  const { json: goal } = await running;

  expect([effect, goal.status]).toEqual(["planned", "done"]);
  expect([fileIn(project, goal, "a"), fileIn(project, goal, "b")]).toEqual(["florins", "florins"]);
  expect(goal.tasks.map(({ attempts }) => attempts)).toEqual([1, 1]);
  expect(goal.verdict.evidence.map(({ name }) => name)).toEqual(["test", "s2"]);
  const engineers = project.briefs().filter(({ kind }) => kind === "work");
  expect(engineers.at(-1).prompt).toContain("Prices are in florins");
  expect(JSON.stringify(engineers)).not.toContain("grep -qx");
});

it("waits for a cancelled plan's retry, and goes to all who resume", async () => {
  const org = await testOrg();
  const id = await org.plan([planned("a"), planned("b", { dependsOn: ["a"] })]);
  await org.claim("work");
  await org.steer("cancel", id);
  expect((await org.call("tell", id, { text: "In florins" })).effect).toBe("kept");
  expect((await org.task(id)).status).toBe("cancelled");

  await org.steer("retry", id, { note: "Round up" });
  await org.wait(10);
  for (const task of [`${id}-1`, `${id}-2`]) {
    await org.passAll(({ kind }) => kind === "work");
    const work = await org.claim("work", task);
    expect(work.facts.messages.map(({ text }) => text)).toEqual(["In florins", "Round up"]);
    await work.succeed();
  }
  await org.passAll();
  expect((await org.task(id)).status).toBe("done");
});

it("continues a finished goal on the same branch, with the commits that people put there", async () => {
  const add = `echo more >> goal.txt; [ ! -e "$SCRATCH/slow" ] || { ${PAUSE}; }`;
  const project = await scripted({ work: { goal: add } });
  const first = await project.json("run", "Write a line", "--assignee", "dev");
  const commitOnBranch = (files) => {
    project.git("switch", "--quiet", first.branch);
    project.write(files);
    const commit = project.commit();
    project.git("switch", "--quiet", "trunk");
    return commit;
  };
  commitOnBranch({ "before.txt": "mine\n" });
  writeFileSync(project.outside("slow"), "");
  const { became } = await project.json("tell", first.id, "And another", "--budget", "2");
  const running = project.cli("resume", became, "--json");
  await project.reached("paused");
  const theirs = commitOnBranch({ "during.txt": "mine\n" });
  writeFileSync(project.outside("paused-over"), "");
  const { json: second } = await running;

  expect(second).toMatchObject({ status: "done", branch: first.branch, budgetUsd: 2 });
  expect(project.git("rev-parse", `${first.branch}^`)).toBe(theirs);
  expect(fileIn(project, second)).toBe("more\nmore");
  expect(project.briefs().at(-2).prompt).toContain("Write a line");
  expect(await project.json("show", first.id)).toMatchObject({
    status: "done",
    continuedBy: second.id,
    messages: [{ readBy: [{ employee: "dev" }, { employee: "critic" }] }],
  });

  const third = await project.json("retry", first.id, "--note", "And a third");
  expect([third.continues, third.intent]).toEqual([second.id, "And a third"]);
});

describe("the branch of a linked goal", () => {
  /** A goal that has added `work-a`. The git host, and the beats that choose and land, are real. */
  async function finished(settings, body) {
    const org = await gitOrg(settings);
    Object.assign(org.ports.git, localGitHost(org.scratch, org.env()));
    org.mergeFollowed = async (runner) =>
      runner.report((await baseline(await org.connect(runner), runner.job)).outcome);
    org.git(["branch", "feature"]);
    return { org, first: await finish(org, await org.submitChange("a", [], body)) };
  }

  /** Returns the id of the linked goal, which will add `work-<name>`. */
  async function askFor(org, { id }, name) {
    org.edits.set(name, []);
    return (await org.call("tell", id, { text: `Build ${name}` })).became;
  }

  async function finish(org, id) {
    await org.playAll();
    const goal = await org.task(id);
    expect(goal.status).toBe("done");
    return goal;
  }

  const ownBranch = ({ id }) => `downbeat/${id}/integration`;

  it("is the first goal's for each that follows, even after one that changed nothing", async () => {
    const { org, first } = await finished();
    const second = await finish(org, await askFor(org, first, "b"));
    const third = await finish(org, await askFor(org, first, "c"));
    expect([third.continues, third.branch]).toEqual([second.id, first.branch]);

    const idle = await askFor(org, first, "c");
    await org.playAll(({ kind }) => kind === "work");
    await (await org.claim("work")).worked({ noChange: "It is there" }, { commit: undefined });
    expect((await finish(org, idle)).noChange).toBe("It is there");

    const last = await finish(org, await askFor(org, first, "d"));
    expect([last.continues, last.branch]).toEqual([idle, first.branch]);
    expect(org.landedIn(first.branch)).toEqual([first.id, second.id, third.id, last.id]);
  });

  it("is the first goal's if the base has only edited the same file", async () => {
    const { org, first } = await finished();
    for (const text of ["one", "two"]) org.commit(TRUNK, { "work-a": text });
    expect((await finish(org, await askFor(org, first, "b"))).branch).toBe(first.branch);
  });

  it("is its own, and is merged into no other, once the first goal's base is deleted", async () => {
    const { org, first } = await finished({ landing: "merge" }, { base: "feature" });
    expect(first.mergesInto).toBe("feature");
    org.git(["branch", "--delete", "--force", "feature"]);
    const second = await finish(org, await askFor(org, first, "b"));
    expect([second.branch, org.tipOf(TRUNK)]).toEqual([ownBranch(second), first.base]);
  });

  function merge(org, { commit }) {
    const identity = ["-c", "user.name=Pat", "-c", "user.email=pat@example.invalid"];
    const args = ["commit-tree", `${commit}^{tree}`, "-p", TRUNK, "-p", commit, "-m", "Merge"];
    org.git(["update-ref", TRUNK, org.git([...identity, ...args])]);
  }
  const squash = (org) => org.commit(TRUNK, { "work-a": "a" });
  const squashThen = (files) => (org) => [squash(org), org.commit(TRUNK, files)];
  const MERGES = [
    ["merged", merge],
    ["squashed", squash],
  ];

  it.each(MERGES)("is its own if the first is %s and deleted as it works", async (_, take) => {
    const { org, first } = await finished();
    const id = await askFor(org, first, "b");
    await org.playAll(({ kind }) => kind === "work");
    const work = await org.claim("work");
    expect(work.job.tip).toBe(first.commit);
    take(org, first);
    org.git(["branch", "--delete", "--force", first.branch]);
    await org.play(work);
    const second = await finish(org, id);

    expect(second.branch).toBe(ownBranch(second));
    expect(org.lines("rev-list", `trunk..${second.branch}`)).toEqual([second.commit]);
    expect(org.filesOf(second.ref)).toEqual(["README", "work-a", "work-b"]);
  });

  it.each([
    ...MERGES,
    ["squashed, and edited", squashThen({ "work-a": "other" })],
    ["squashed, and undone", squashThen({ "work-a": null })],
  ])("starts from the base branch once the first is %s", async (_, take) => {
    const { org, first } = await finished();
    take(org, first);
    const second = await finish(org, await askFor(org, first, "b"));

    expect(second.branch).toBe(ownBranch(second));
    expect(org.git(["rev-parse", `${second.branch}^`])).toBe(org.tipOf(TRUNK));
    expect(org.tipOf(first.ref)).toBe(first.commit);
  });
});
