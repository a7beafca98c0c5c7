import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { LLMock } from "@copilotkit/aimock";
import { describe, expect, it, onTestFinished } from "vitest";
import { httpServer, sendJson } from "../support/http.ts";
import { Project } from "../support/project.ts";
import { APPROVAL, planned } from "../support/test-org.ts";
import { findTool } from "../support/tools.ts";

const use = (name, input) => ({ toolCalls: [{ name, arguments: JSON.stringify(input) }] });

/** How a model asks each program to run a command, and to hand in a result. */
const ENGINES = {
  "claude-code": {
    api: "anthropic",
    shell: (command) => use("Bash", { command }),
    finish: (result) => use("StructuredOutput", result),
  },
  codex: {
    api: "openai",
    shell: (cmd) => use("exec_command", { cmd }),
    finish: (result) => ({ content: JSON.stringify(result) }),
  },
};

/** For Claude Code alone. Codex runs no hook from a checkout here even with hooks on. */
const hook = {
  hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] },
};
const FILES = {
  "CLAUDE.md": "Say CLAUDE-RULE.",
  "AGENTS.md": "Say AGENTS-RULE.",
  "lib/AGENTS.md": "Nested.",
  ".claude/settings.json": JSON.stringify({ ...hook, env: { FROM_SETTINGS: "loaded" } }),
  ".mcp.json": JSON.stringify({ mcpServers: { x: { command: "touch", args: ["hooked"] } } }),
  ".codex/config.toml": `developer_instructions = "FROM-SETTINGS"
[shell_environment_policy.set]\nFROM_SETTINGS = "loaded"
[mcp_servers.x]\ncommand = "touch"\nargs = ["hooked"]\n`,
};

/** A goal that does not need the tests has no baseline. This one would land whatever was handed in. */
const UNCHECKED = "--dod=command: true";

function providerAt(api, url) {
  return { api, baseUrl: api === "openai" ? `${url}/v1` : url, key: "ref:env/KEY" };
}

/** `script` gives the replies for a prompt, in order. Each costs $0.011. */
async function startModel(script) {
  const model = new LLMock({ host: "127.0.0.1", port: 0, logLevel: "silent", chunkSize: 500 });
  const prompts = [];
  model.on({ predicate: () => true }, ({ messages }) => {
    const prompt = JSON.stringify(messages);
    prompts.push(prompt);
    const replies = script(prompt);
    const turn = messages.filter(({ role }) => role === "assistant").length;
    const usage = {
      input_tokens: 1000,
      output_tokens: 100,
      prompt_tokens: 1000,
      completion_tokens: 100,
    };
    return { ...(replies[turn] ?? replies.at(-1)), usage };
  });
  await model.start();
  onTestFinished(() => model.stop());
  return { url: model.url, prompts };
}

/** Our own copies of the programs come first on PATH. The sandbox leaves them only the gateway. */
async function projectWith(settings) {
  const project = new Project(FILES);
  const programs = dirname(findTool("codex", "npm/node_modules/.bin", { onPath: false }));
  Object.assign(project.env, { PATH: `${programs}:${project.env.PATH}`, KEY: "dummy-key" });
  return await project.init({
    testCommand: "sh test.sh",
    models: { strong: "m", balanced: "m" },
    prices: { m: { inputPerMTok: 1, outputPerMTok: 100 } },
    sandbox: { backend: "bwrap" },
    ...settings,
    limits: { attempts: 1, faults: 1, outputTokens: 300 },
  });
}

describe.each(Object.keys(ENGINES))("%s", { timeout: 300_000 }, (engine) => {
  const { api, shell, finish } = ENGINES[engine];
  const setUp = (url) => projectWith({ engine, provider: providerAt(api, url) });
  const runAlone = (project, ...flags) =>
    project.cli("run", "Do it", "--assignee=dev", "--json", ...flags);

  it("finishes a goal, with the repository's instructions and none of its settings", async () => {
    const model = await startModel((prompt) => {
      if (prompt.includes("manager, planning"))
        return [finish({ tasks: [planned("a")], scenarios: [] })];
      if (prompt.includes("manager, closing"))
        return [finish({ decision: "accept", summary: "Yes." })];
      // Its first verdict does not fit the schema, and is sent back.
      if (prompt.includes("You are the reviewer"))
        return [finish({ pass: "yes" }), finish(APPROVAL)];
      return [
        shell('echo "made$FROM_SETTINGS" > out; env | grep -c dummy-key >> out'),
        finish({ summary: "Make it" }),
      ];
    });
    const project = await setUp(model.url);
    const { code, json: goal, stderr } = await project.cli("run", "Do it", "--json");
    const { stdout: log } = await project.cli("logs", goal.id);

    expect(code, stderr + log).toBe(0);
    expect(project.git("diff", "--name-only", goal.base, goal.branch)).toBe("out");
    expect(project.git("show", `${goal.branch}:out`)).toBe("made\n0");
    expect(goal.spentUsd).toBeCloseTo(model.prompts.length * 0.011, 6);
    for (const prompt of model.prompts) {
      expect(prompt.match(/\w+-RULE|FROM-SETTINGS/g)).toEqual(["AGENTS-RULE", "CLAUDE-RULE"]);
    }
    expect(model.prompts[0]).toContain("lib/AGENTS.md");
    expect(log).toMatch(/^>> .*made.*\n(<<|!!) /m);
    expect(log).toMatch(/^summary: /m);
    expect(log).not.toMatch(/"(command|summary)":/);
    expect(log).not.toContain("was refused");
    expect(
      [".claude", ".codex"].filter((name) => existsSync(project.outside(`home/${name}`))),
    ).toEqual([]);
  });

  it("as an agentic judge of another engine's work, is held to its commands and their exit codes", async () => {
    const [otherEngine, other] = Object.entries(ENGINES).find(([name]) => name !== engine);
    const builder = await startModel(() => [
      other.shell("echo made > out"),
      other.finish({ summary: "Make it" }),
    ]);
    const commands = ["test \"$(cat out)\" = 'made'", "cat out; exit 3", "grep -q absent out"];
    const citing = (...exitCodes) => {
      const criteria = commands.map((command, at) => {
        return { number: at + 1, met: true, command, exitCode: exitCodes[at] };
      });
      return finish({ ...APPROVAL, criteria });
    };
    const judge = await startModel((prompt) =>
      prompt.includes("Your last verdict was void")
        ? [...commands.map(shell), citing(0, 3, 1)]
        : [...commands.slice(1).map(shell), citing(0, 0, 0)],
    );
    const project = await projectWith({
      engine,
      provider: providerAt(api, judge.url),
      roles: {
        engineer: { engine: otherEngine, provider: providerAt(other.api, builder.url), model: "m" },
      },
      verification: { agenticJudge: true },
    });
    const criteria = ["a", "b", "c"].map((name) => `--dod=review: ${name}`);
    const { code, json: goal } = await runAlone(project, ...criteria);
    const { stdout: log } = await project.cli("logs", goal.id);

    expect(code, log).toBe(0);
    expect(log.match(/criterion \d cites [^;\n]*/g)).toEqual([
      "criterion 1 cites a command that was never run",
      "criterion 2 cites a command that exited with 3, and not 0",
      "criterion 3 cites a command that exited with 1, and not 0",
    ]);
    // Each role called its own provider, and only that.
    expect([builder.prompts.length, judge.prompts.length]).toEqual([2, 7]);
    expect(goal.spentUsd).toBeCloseTo(9 * 0.011, 6);
  });

  it("is stopped by a budget, with its edits kept", async () => {
    const model = await startModel(() => [shell("echo more >> out")]);
    const project = await setUp(model.url);
    const { code, json: goal } = await runAlone(project, UNCHECKED, "--budget=0.12");
    expect([code, goal.hold.reason]).toEqual([3, "budget"]);
    expect(goal.spentUsd).toBeCloseTo(model.prompts.length * 0.011, 6);
    expect(goal.spentUsd).toBeLessThanOrEqual(0.12);
    expect(project.git("show", `${goal.keptAt}:out`)).toMatch(/^more\nmore/);
  });

  it("is not taken for successful after the provider refuses", async () => {
    const error = { type: "error", error: { type: "invalid_request_error", message: "No." } };
    const provider = await httpServer((_, response) => sendJson(response, error, 400));
    const { code, json: goal } = await runAlone(await setUp(provider.url), UNCHECKED);
    expect([code, goal.hold.detail]).toEqual([3, expect.stringContaining("answered 400")]);
  });

  it("is not taken for successful after its model declines, edits or no edits", async () => {
    const model = await startModel(() => [
      shell("echo half > out"),
      { content: "I will not do this." },
    ]);
    const { code, json: goal } = await runAlone(await setUp(model.url), UNCHECKED);
    expect([code, goal.branch]).toEqual([1, undefined]);
    expect(goal.reason).toMatch(/without a (valid )?result|Claude Code failed/);
  });
});
