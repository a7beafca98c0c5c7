import { LLMock } from "@copilotkit/aimock";
import { describe, expect, it, onTestFinished } from "vitest";
import { withPlayedAuthor } from "../support/played-author.ts";
import { Project } from "../support/project.ts";
import { APPROVAL } from "../support/test-org.ts";

const use = (name, input) => ({ toolCalls: [{ name, arguments: JSON.stringify(input) }] });
const finish = (more) => use("finish", { ...APPROVAL, ...more });
const citing = (command, exitCode) => ({ criteria: [{ number: 1, met: true, command, exitCode }] });
const WORK = [
  use("shell", { command: "echo more >> out; echo 'f(7);' > it.js" }),
  use("finish", { summary: "Add it" }),
];

async function withRunners(project, settings, ...flags) {
  project.env.KEY = "dummy-key";
  await project.init(settings);
  await project.pauseLibrarian();
  return await project.json("run", "Add it", "--assignee=dev", ...flags);
}

async function withJudgesAlone(project, settings, terms) {
  const script = { work: { goal: "echo more >> out" } };
  const { start } = await withPlayedAuthor(project, script, { ...settings, engine: "builtin" });
  return await start({ assignee: "dev", ...terms });
}

/**
 * One engineer's goal, on the built-in engine. `reviews` has, by model, the replies of each review
 * that it gives, and the last again after that. Each reply costs $0.01.
 */
async function runWith(run, reviews, settings, ...terms) {
  const model = new LLMock({ host: "127.0.0.1", port: 0, logLevel: "silent", chunkSize: 500 });
  const heard = [];
  model.on({ predicate: () => true }, ({ messages, model: name }) => {
    const prompt = messages.find(({ role }) => role === "user").content;
    const turn = messages.filter(({ role }) => role === "assistant").length;
    const isWork = prompt.split("\n")[0].includes("an engineer");
    if (!isWork && turn === 0) heard.push({ name, prompt });
    const count = heard.filter((one) => one.name === name).length;
    const replies = isWork ? WORK : [reviews[name][count - 1] ?? reviews[name].at(-1)].flat();
    const usage = { prompt_tokens: 1000, completion_tokens: 100 };
    return { ...(replies[turn] ?? replies.at(-1)), usage };
  });
  await model.start();
  onTestFinished(() => model.stop());

  const project = new Project();
  const price = { inputPerMTok: 0, outputPerMTok: 100 };
  const common = {
    testCommand: "sh test.sh",
    provider: { api: "openai", baseUrl: `${model.url}/v1`, key: "ref:env/KEY" },
    models: { strong: "strong", balanced: "balanced", fast: "fast" },
    prices: Object.fromEntries(["strong", "balanced", "fast", "a", "b"].map((one) => [one, price])),
    limits: { faults: 2, faultBackoffSeconds: 0, outputTokens: 256 },
  };
  const goal = await run(project, { ...common, ...settings }, ...terms);
  expect(goal.spentUsd).toBeCloseTo(model.getRequests().length * 0.01, 6);
  return { project, goal, heard, asked: () => heard.map(({ name }) => name).join(" ") };
}

it("asks the strong judge when the cheap one lists an issue, or fails, and not otherwise", async () => {
  const reviews = {
    fast: [finish({ issues: ["Hm"] }), { content: "Lorem ipsum." }, finish({ score: 0.95 })],
    strong: [finish({ pass: false, issues: ["Off by one"] })],
  };
  const { goal, asked } = await runWith(withJudgesAlone, reviews, { judgeTiers: true });
  expect(asked()).toBe("fast strong fast strong fast");
  expect(goal).toMatchObject({
    status: "done",
    attempts: 3,
    verdict: { score: 0.95, opinions: [{ seat: "cheap", model: "fast", pass: true }] },
  });
});

it("meters an oracle's calls, and runs a deep verification inside the sandbox", async () => {
  const devised = use("finish", {
    tests: [{ criterion: "It has more", check: "grep -q more out" }],
    probes: [{ behaviour: "The README", command: "cat README.md" }],
  });
  const { goal, asked } = await runWith(
    withRunners,
    { strong: [devised, finish()] },
    {
      checkCommands: ["touch checked"],
      verification: { oracles: true, mutation: true },
      sandbox: { backend: "bwrap" },
    },
  );
  expect([goal.status, goal.spentUsd, asked()]).toEqual(["done", 0.04, "strong strong"]);
  expect(goal.verdict.evidence.map(({ name }) => name)).toEqual(["test", "check", "o1", "p1"]);
  expect(goal.verdict.mutation).toEqual({ mutants: 1, killed: 0 });
});

describe("a panel", () => {
  const verification = { panel: { judges: 2, models: ["a", "b"] } };

  it("votes on each criterion, and leaves a tie to the strong model", async () => {
    const unmet = finish({ criteria: [1, 2].map((number) => ({ number, met: number === 1 })) });
    const { project, goal, heard, asked } = await runWith(
      withJudgesAlone,
      { a: [finish()], b: [unmet], strong: [unmet, finish()] },
      { verification },
      { done: ["review: It is short", "review: It is kind"] },
    );
    expect(asked()).toBe("a b strong a b strong");
    expect(heard[0].prompt).toContain("1. It is short\n2. It is kind");
    expect([goal.status, goal.attempts]).toEqual(["done", 2]);
    expect(goal.notes[0].match(/not met: .*/g)).toEqual(["not met: It is kind"]);
    const { stdout } = await project.cli("show", goal.id);
    expect(stdout).toMatch(/judges +a yes 0\.9, b no 0\.9, strong yes 0\.9\n.*cost +\$0\.06/s);
  });

  it("passes nothing while one of its judges gives no verdict", async () => {
    const reviews = { a: [finish()], b: [{ content: "Lorem ipsum." }] };
    const { goal, asked } = await runWith(withJudgesAlone, reviews, { verification });
    expect([goal.hold.reason, goal.attempts, asked()]).toEqual(["faults", 1, "a b a b"]);
  });

  it("is stopped by a cap, and is heard whole once that is raised", async () => {
    const { project, goal, heard } = await runWith(
      withRunners,
      { balanced: [finish()] },
      { verification: { panel: { judges: 5 } } },
      "--budget=0.06",
    );
    expect([goal.hold.reason, goal.verdict]).toEqual(["budget", undefined]);
    expect(heard.length).toBeGreaterThan(0);
    expect(goal.spentUsd).toBeLessThanOrEqual(0.06);

    await project.cli("budget", "raise", goal.id, "1");
    const done = await project.json("resume", goal.id);
    expect([done.status, done.attempts, done.verdict.opinions.length]).toEqual(["done", 1, 5]);
  });
});

describe("an agentic judge", () => {
  const verification = { agenticJudge: true };

  it("is believed only once it cites what it ran, with the true exit code", async () => {
    const run = use("shell", { command: "test -e missing" });
    const strong = [
      [run, finish(citing("test -e out", 0))],
      [run, finish(citing("test -e missing", 0))],
      [run, finish()],
      [run, finish(citing("test -e missing", 1))],
    ];
    const { project, goal, heard } = await runWith(withJudgesAlone, { strong }, { verification });
    expect([goal.status, goal.attempts, heard.length]).toEqual(["done", 1, 4]);
    expect(heard[1].prompt).toContain("criterion 1 cites a command that was never run");
    expect(heard[3].prompt).toContain("criterion 1 cites no command");
    expect((await project.cli("logs", goal.id)).stdout).toContain("exited with 1, and not 0");
  });

  it("that is a command has its citations run, on files that it has not touched", async () => {
    const project = new Project();
    const script = (command) => ({
      work: { goal: "touch out" },
      judge: "touch planted",
      verdicts: { goal: citing(command, 0) },
    });
    const settings = { verification, limits: { faults: 1 } };
    const { start, resume } = await withPlayedAuthor(project, script("test -e planted"), settings);
    const goal = await start();
    expect(goal.hold.detail).toContain("citations did not hold");

    project.scripted(script("test -e out"));
    await project.cli("retry", goal.id);
    expect(await resume(goal.id)).toMatchObject({ status: "done", attempts: 1 });
  });
});
