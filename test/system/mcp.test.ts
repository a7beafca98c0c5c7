import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { LLMock } from "@copilotkit/aimock";
import { describe, expect, it, onTestFinished } from "vitest";
import { httpServer } from "../support/http.ts";
import { everything, installed, playwright, remoteEverything } from "../support/mcp.ts";
import { DOT } from "../support/png.ts";
import { Project } from "../support/project.ts";
import { APPROVAL } from "../support/test-org.ts";
import { findTool } from "../support/tools.ts";

const TOKEN = "k3y-of-the-remote-server";

const use = (name, input = {}) => ({ toolCalls: [{ name, arguments: JSON.stringify(input) }] });
const flat = (server, tool, input) => use(`mcp__${server}__${tool}`, input);

/** The checkout's own settings stay unloaded when the org's servers are loaded. */
const UNWANTED = {
  ".mcp.json": JSON.stringify({ mcpServers: { x: { command: "touch", args: ["hooked"] } } }),
  ".claude/settings.json": JSON.stringify({
    hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] },
  }),
  ".claude/rules/rule.md": "UNWANTED",
  ".claude/agents/agent.md": "---\nname: agent\ndescription: UNWANTED\n---\n",
};

/** How a model asks each engine for each thing. */
const ENGINES = {
  builtin: {
    api: "anthropic",
    mcp: flat,
    shell: (command) => use("shell", { command }),
    look: (path) => use("read_file", { path }),
    finish: (result) => use("finish", result),
  },
  "claude-code": {
    api: "anthropic",
    mcp: flat,
    shell: (command) => use("Bash", { command }),
    look: (file_path) => use("Read", { file_path }),
    finish: (result) => use("StructuredOutput", result),
  },
  codex: {
    api: "openai",
    mcp: (server, tool, input) => use(`mcp__${server}/${tool.replaceAll("-", "_")}`, input),
    shell: (cmd) => use("exec_command", { cmd }),
    look: (path) => use("view_image", { path }),
    finish: (result) => ({ content: JSON.stringify(result) }),
  },
};

/** Gives the author `replies` in turn, and approves as the judge. Keeps each request as it came. */
async function startModel(engine, replies) {
  const model = new LLMock({ host: "127.0.0.1", port: 0, logLevel: "silent", chunkSize: 500 });
  const isJudge = (text) => text.includes("You are the reviewer");
  let turn = 0;
  model.on({ predicate: () => true }, ({ messages }) => {
    const next = JSON.stringify(messages).includes("You are an engineer")
      ? (replies[turn++] ?? replies.at(-1))
      : ENGINES[engine].finish(APPROVAL);
    return { ...(typeof next === "function" ? next() : next), usage: { input_tokens: 10 } };
  });
  await model.start();
  onTestFinished(() => model.stop());
  const { url, requests } = await httpServer(async ({ url, text: body }, response) => {
    const headers = { "content-type": "application/json" };
    const reply = await fetch(model.url + url, body ? { method: "POST", headers, body } : {});
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") });
    // The mock knows nothing of the namespaces in which Codex puts a server's tools.
    response.end(
      (await reply.text()).replace(/"name":"(mcp__\w+)\//g, '"namespace":"$1","name":"'),
    );
  });
  const last = (wanted) => requests.findLast(({ text }) => text && isJudge(text) === wanted);
  return { url, requests, author: () => last(false), judge: () => last(true) };
}

async function projectWith(engine, model, settings, files) {
  const { api } = ENGINES[engine];
  const project = new Project(files);
  const programs = dirname(findTool("codex", "npm/node_modules/.bin", { onPath: false }));
  Object.assign(project.env, { PATH: `${programs}:${project.env.PATH}`, KEY: "dummy", TOKEN });
  return await project.init({
    engine,
    provider: {
      api,
      baseUrl: api === "openai" ? `${model.url}/v1` : model.url,
      key: "ref:env/KEY",
    },
    testCommand: "sh test.sh",
    models: { strong: "m", balanced: "m", fast: "m" },
    prices: { m: { inputPerMTok: 1, outputPerMTok: 1 } },
    sandbox: { backend: "bwrap", readPaths: [installed()] },
    limits: { attempts: 1, faults: 1, outputTokens: 300 },
    ...settings,
  });
}

/** The goal does not need the tests, so it has no baseline. */
async function run(project, ...flags) {
  const { code, json: goal } = await project.cli(
    "run",
    "Do it",
    "--assignee=dev",
    "--dod=review",
    "--json",
    ...flags,
  );
  return { code, goal, log: (await project.cli("logs", goal.id)).stdout };
}

const picturesIn = ({ text }) => text.match(/"type":"(input_)?image"/g)?.length ?? 0;
// biome-ignore lint/suspicious/noTemplateCurlyInString: as a server's README writes it
const headers = { Authorization: "Bearer ${TOKEN}" };

describe.each(Object.keys(ENGINES))("%s", { timeout: 120_000 }, (engine) => {
  it("calls the allowed tools of a command and of a remote server, and sees pictures", async () => {
    const { mcp, shell, look, finish } = ENGINES[engine];
    const remote = await remoteEverything(TOKEN);
    const model = await startModel(engine, [
      mcp("far", "get-sum", { a: 20, b: 22 }),
      mcp("far", "echo", { message: "Not allowed" }),
      mcp("near", "get-env"),
      mcp("near", "get-tiny-image"),
      look("dot.png"),
      shell(
        "cat ../exchange/brief.json /proc/[0-9]*/environ | tr '\\0' '\\n' | grep -i 'mcp/\\|k3y' > out",
      ),
      finish({ summary: "Make it" }),
    ]);
    const mcpServers = {
      far: { url: remote.url, headers, tools: ["get-sum"] },
      near: {
        command: "node",
        args: [everything()],
        env: { WHERE: "near" },
        tools: ["get-env", "*-image"],
      },
    };
    const project = await projectWith(
      engine,
      model,
      { mcpServers },
      { ...UNWANTED, "dot.png": DOT },
    );
    const { code, goal, log } = await run(project, "--attach=dot.png");

    expect(code, log).toBe(0);
    const { text, body } = model.author();
    expect(text).toContain("The sum of 20 and 22 is 42.");
    expect(text).toMatch(/WHERE\W+near/);
    expect(remote.calls).toEqual(["get-sum"]);
    expect(JSON.stringify(body.tools)).not.toMatch(/(__|")echo"/);
    expect(log).toMatch(/> mcp__far__get-sum .*\n.*is 42/);
    expect(text).not.toContain("UNWANTED");
    expect(project.git("diff", "--name-only", goal.base, goal.branch)).toBe("out");
    const seenInside = project.git("show", `${goal.branch}:out`);
    expect(seenInside).toContain("/mcp/far");
    expect(seenInside + text + log).not.toContain(TOKEN);
    // The attachment, the tool's picture and the file. Then the attachment and the tool's picture.
    expect([picturesIn(model.author()), picturesIn(model.judge())]).toEqual([3, 2]);
  });
});

describe("Playwright's server", { timeout: 120_000 }, () => {
  it("opens the page that the agent changed, and its screenshots are evidence", async () => {
    const { mcp, shell, finish } = ENGINES.builtin;
    const serve = `require("http").createServer((_, to) => to.end(require("fs").readFileSync("index.html"))).listen(8123)`;
    const model = await startModel("builtin", [
      shell(
        "sed -i s/Old/New/ index.html; node serve.js & until curl -s localhost:8123; do sleep .1; done",
      ),
      mcp("browser", "browser_navigate", { url: "http://localhost:8123" }),
      mcp("browser", "browser_take_screenshot"),
      mcp("browser", "browser_take_screenshot", { filename: "page.jpeg" }),
      finish({ summary: "Rename the page" }),
    ]);
    const args = [
      playwright(),
      "--executable-path",
      findTool("chromium"),
      "--no-sandbox",
      "--isolated",
      "--viewport-size=800x600",
    ];
    const files = { "index.html": "<title>Old shop</title><h1>Shop</h1>", "serve.js": serve };
    const mcpServers = { browser: { command: "node", args } };
    const project = await projectWith("builtin", model, { mcpServers }, files);
    const { code, goal, log } = await run(project);

    expect(code, log).toBe(0);
    expect(log).toContain("Page Title: New shop");
    expect(project.git("diff", "--name-only", goal.base, goal.branch)).toBe("index.html");
    expect(goal.evidence.screenshots, log).toMatchObject([
      { by: "author", mediaType: "image/png", width: 800, height: 600 },
      { by: "author", mediaType: "image/jpeg", name: "browser: page.jpeg" },
    ]);
    const folder = project.outside("saved");
    const shown = await project.cli("show", goal.id, "--save-pictures", folder);
    expect(shown.stdout).toContain("browser: page.jpeg (800 by 600), by the author");
    const saved = readdirSync(folder).map((name) => readFileSync(join(folder, name), "base64"));
    expect(saved.map((data) => model.judge().text.includes(data))).toEqual([true, true]);
  });
});

describe("a server that is down", { timeout: 120_000 }, () => {
  it("is a fault that names it, and `doctor` says the same", async () => {
    const remote = await remoteEverything(TOKEN, "sse");
    const { mcp } = ENGINES.builtin;
    const model = await startModel("builtin", [
      () => {
        remote.isDown = true;
        return mcp("far", "echo", { message: "Hello" });
      },
      { content: "I cannot go on." },
    ]);
    const broken = { command: "sh", args: ["-c", "echo No licence >&2; exit 3"] };
    const mcpServers = { far: { url: remote.url, headers }, broken };
    const sandbox = { backend: "none" };
    const project = await projectWith("builtin", model, { mcpServers, sandbox });
    const DOWN = 'The MCP server "broken" is down: it exited with code 3.\nNo licence';

    const { checks } = await project.json("doctor");
    expect(checks.filter(({ name }) => name.startsWith("MCP"))).toMatchObject([
      { name: "MCP server far", status: "ok", detail: expect.stringContaining("echo") },
      { name: "MCP server broken", status: "failed", detail: DOWN },
    ]);
    const atStart = await run(project);
    expect(atStart.goal.hold).toMatchObject({
      reason: "faults",
      detail: expect.stringContaining(DOWN),
    });
    expect(atStart.goal.spentUsd).toBe(0);

    await project.cli("config", "set", "roles.engineer.mcpServers.broken.disabled", "true");
    const { goal } = await run(project);
    expect(goal.hold.reason).toBe("faults");
    expect(goal.hold.detail).toMatch(/"far" at 127.0.0.1:\d+ is down: .*503/);
  });
});
