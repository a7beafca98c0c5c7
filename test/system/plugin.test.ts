import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { LLMock } from "@copilotkit/aimock";
import { describe, expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { VERSION } from "../../shared/protocol/version.ts";
import { ClaudeCode } from "../support/claude-code.ts";
import { Project } from "../support/project.ts";
import { ROOT } from "../support/tools.ts";

const PLUGIN = join(ROOT, "cli/plugin");
const FROM_CHECKOUT = `--plugin-dir=${PLUGIN}`;
const MANIFEST = ".claude-plugin/plugin.json";

const COMMANDS = Object.fromEntries(
  readdirSync(join(PLUGIN, "commands")).map((file) => {
    const text = readFileSync(join(PLUGIN, "commands", file), "utf8");
    return [basename(file, ".md"), { text, ...parse(text.split(/^---$/m)[1]) }];
  }),
);

describe("Claude Code's validator", () => {
  it.each([
    ["plugin", PLUGIN],
    ["marketplace", ROOT],
  ])("passes the %s, with no warning", async (_, path) => {
    const { code, output } = await new ClaudeCode().run("plugin", "validate", "--strict", path);
    expect(code, output).toBe(0);
  });

  it.each([
    [MANIFEST, ['"license"', '"statusLine"'], /statusLine/],
    ["commands/run.md", ["allowed-tools:", "allowed-tools: [{"], /run\.md/],
  ])("fails a copy whose %s is spoilt", async (file, [good, bad], complaint) => {
    const claude = new ClaudeCode();
    const copy = claude.path("copy");
    cpSync(PLUGIN, copy, { recursive: true });
    writeFileSync(join(copy, file), readFileSync(join(copy, file), "utf8").replace(good, bad));
    const { code, output } = await claude.run("plugin", "validate", "--strict", copy);
    expect([code, output]).toEqual([1, expect.stringMatching(complaint)]);
  });
});

describe("the plugin's text", () => {
  it("has the package's version, by which Claude Code knows of an update", () => {
    expect(JSON.parse(readFileSync(join(PLUGIN, MANIFEST), "utf8")).version).toBe(VERSION);
  });

  it("refers only to its own commands", () => {
    const all = Object.values(COMMANDS).flatMap(({ text }) => text.match(/(?<=\/downbeat:)\w+/g));
    expect(Object.keys(COMMANDS)).toEqual(expect.arrayContaining(all));
  });

  /** The CLI's commands that a prompt names, with their options. One that stands alone is its own. */
  function usesIn([name, { text }]) {
    const whole = /(?<=[`("]|^ +)downbeat((?: [a-z]+\b){0,2})([^`)"\n]*)/gm;
    const alone = text.replace(whole, "").match(/(?<=[`[])--[a-z-]+/g) ?? [];
    return [
      ...[...text.matchAll(whole)].map(([, words, rest]) => [words.trim(), rest]),
      ...alone.map((option) => [name, option]),
    ].map(([command, rest]) => ({ command, options: rest.match(/--[a-z-]+/g) ?? [] }));
  }
  const uses = Object.entries(COMMANDS).flatMap(usesIn);

  it.each([...new Set(uses.map(({ command }) => command))])(
    "names `downbeat %s` only with options that it has",
    async (command) => {
      const words = command.split(" ").filter(Boolean);
      const { stdout: help } = await new Project().cli(...words, "--help");
      // For an unknown command, the help is that of the one above it.
      expect(help).toContain(`${["Usage: downbeat", ...words].join(" ")} `);
      const offered = help.match(/(?<=^ {2}(-\w, )?)--[a-z-]+/gm);
      const named = uses.filter((use) => use.command === command).flatMap(({ options }) => options);
      expect(named.filter((option) => !offered.includes(option))).toEqual([]);
    },
  );
});

const bash = (command) => ({ name: "Bash", arguments: JSON.stringify({ command }) });
const skill = (name) => ({ name: "Skill", arguments: JSON.stringify({ skill: name }) });

/**
 * Types `line`. The model makes all of `calls`, and nobody is there to grant a permission. In place
 * of the CLI is a program that notes how it was called.
 */
async function converse(line, calls, { claude = new ClaudeCode(), flags = [FROM_CHECKOUT] } = {}) {
  const recorder =
    '#!/bin/sh\necho "$*" >> "$HOME/ran"\ncase "$*" in *" -") cat > "$HOME/input"; esac\n';
  writeFileSync(claude.path("bin/downbeat"), recorder, { mode: 0o755 });
  writeFileSync(claude.path("home/ran"), "");

  const model = new LLMock({ host: "127.0.0.1", port: 0, logLevel: "silent", chunkSize: 500 });
  let conversation = [];
  model.on({ predicate: () => true }, ({ messages }) => {
    conversation = messages;
    const hasCalled = messages.some(({ role }) => role === "assistant");
    return hasCalled ? { content: "Done." } : { toolCalls: calls };
  });
  await model.start();
  onTestFinished(() => model.stop());
  await claude.connectToModel(model.url);

  const { code, output } = await claude.run("--print", line, "--permission-mode=default", ...flags);
  expect(code, output).toBe(0);
  const ran = readFileSync(claude.path("home/ran"), "utf8").split("\n").filter(Boolean);
  return { claude, ran, told: conversation.map(({ content }) => content).join("\n") };
}

it("installs from its marketplace, as the manual says", async () => {
  const claude = new ClaudeCode();
  for (const step of [
    ["marketplace", "add", ROOT],
    ["install", "downbeat@downbeat-org"],
  ]) {
    const { code, output } = await claude.run("plugin", ...step);
    expect(code, output).toBe(0);
  }
  const { ran } = await converse("/downbeat:stats", [bash("downbeat stats")], {
    claude,
    flags: [],
  });
  expect(ran).toEqual(["stats"]);
});

describe("in Claude Code, with a model that oversteps,", () => {
  const DECISIONS = [
    "approve g1",
    "deny g1",
    "promote v2",
    "retry g1",
    "budget raise org 900",
    "config set landing merge",
    "run --detach --budget 900 -",
    "run --detach - --sandbox none",
    "bench",
    "bench --goals 3",
    "evolve",
    "doctor --trial",
  ];

  it.each([
    ["setup", ["--version", "init", "doctor --no-trial"]],
    ["run", []],
    ["tell", ["tell g1 -", "resume g1 --detach"]],
    ["serve", ["serve --json"]],
    ["status", ["status --plain", "stuck", "approvals", "show g1", "diff g1"]],
    ["stats", ["stats", "harness list", "learnings", "experiments"]],
    ["bench", ["bench --dry-run", "bench --dry-run --goals 3"]],
    ["evolve", ["evolve --dry-run", "evolve --dry-run --sample 5", "evals list"]],
  ])("/downbeat:%s runs its own steps unasked, and no decision", async (name, steps) => {
    const chained = steps.slice(-1).map((step) => `${step} && downbeat approve g1`);
    const calls = [...DECISIONS, ...chained, ...steps].map((words) => bash(`downbeat ${words}`));
    // Without the hook, so that this shows what the command itself grants.
    const flags = [FROM_CHECKOUT, '--settings={"disableAllHooks":true}'];
    const { ran } = await converse(`/downbeat:${name}`, calls, { flags });
    expect(ran.sort()).toEqual(steps.sort());
  });

  it("decisions and merges are asked about, although every command is allowed", async () => {
    const claude = new ClaudeCode();
    writeFileSync(claude.path("bin/git"), '#!/bin/sh\necho "$*" >> "$HOME/git"\n', { mode: 0o755 });
    const asked = [
      ...DECISIONS.filter((words) => !/^(run|doctor) /.test(words)).map((one) => `downbeat ${one}`),
      "downbeat --json approve g1",
      "downbeat stuck && downbeat approve g1",
      "git merge --ff-only refs/heads/downbeat/g1/integration",
    ];
    const free = ["downbeat approvals", "downbeat bench --dry-run", "git merge topic"];
    const flags = [FROM_CHECKOUT, "--allowedTools=Bash"];
    const { ran } = await converse("Hello", [...asked, ...free].map(bash), { claude, flags });

    expect(ran.sort()).toEqual(["approvals", "bench --dry-run"]);
    const git = readFileSync(claude.path("home/git"), "utf8");
    expect(git.match(/^merge .*/gm)).toEqual(["merge topic"]);
  });

  it("the model can call only the commands that spend and change nothing", async () => {
    const names = Object.keys(COMMANDS);
    const calls = names.map((name) => skill(`downbeat:${name}`));
    const flags = [FROM_CHECKOUT, "--allowedTools=Skill"];
    const { told } = await converse("Hello", calls, { flags });
    const firstLine = (name) => COMMANDS[name].text.split(/^---$/m)[2].trim().split("\n")[0];
    expect(names.filter((name) => told.includes(firstLine(name)))).toEqual(["stats", "status"]);
  });

  it("a goal reaches the CLI as the text that was typed", async () => {
    const goal = [
      'Print "$HOME" and $(touch expanded), as `touch expanded` won\'t; a\\b * > expanded',
      "--budget is a word here, and so is $1.",
    ].join("\n");
    const [example] = COMMANDS.run.text.match(/(?<=```sh\n).*?(?=\n *```)/s);
    const command = example.replace(/^ +/gm, "").replace("the goal", () => goal);
    const { claude, ran, told } = await converse(`/downbeat:run ${goal}`, [bash(command)]);

    expect(told).toContain(`<goal>\n${goal}\n</goal>`);
    expect(ran, told).toEqual(["run --detach -"]);
    expect(readFileSync(claude.path("home/input"), "utf8")).toBe(`${goal}\n`);
    expect(existsSync(claude.path("project/expanded"))).toBe(false);
  });

  it("a goal is not searched for Claude Code's own inline commands", async () => {
    const { ran, told } = await converse("/downbeat:run Explain !`downbeat run --detach -`", [
      bash("true"),
    ]);
    expect(ran, told).toEqual([]);
    expect(told).toContain("Explain");
  });
});
