import { spawnSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { kindByPath } from "../../runner-image/integrity/file-kinds.ts";
import { COMMITTED_FILES, readCommitted } from "../../shared/detection/committed.ts";
import { testOrg } from "../support/test-org.ts";

const read = (text) => readCommitted({ paths: [".downbeat.yml"], read: async () => text });

describe("a repository's own file", () => {
  it("reads the same with a BOM, CRLF and comments", async () => {
    const text =
      '\uFEFF# Ours\r\nsetupCommand: ""\r\ntestCommand: make test  # all\r\ncheckCommands:\r\n  - make lint\r\n';
    expect(await read(text)).toEqual({
      setupCommand: "",
      testCommand: "make test",
      checkCommands: ["make lint"],
    });
    expect(await read("# Nothing yet\n")).toEqual({});
  });

  it("refuses commands that YAML would join, and takes one that is wrapped", async () => {
    for (const text of [
      "testCommand:\n  make\n  make test\n",
      "checkCommands:\n  - make lint\n    make types\n",
      "testCommand: >\n  make a  # first\n  && make b\n",
    ])
      await expect(read(text)).rejects.toThrow("joined into one command");
    for (const text of ["make &&\n  make -k", "make && make\n  -k", ">\n  make && make\n  -k"])
      expect(await read(`testCommand: ${text}\n`)).toEqual({ testCommand: "make && make -k" });
  });

  it.each([
    [["false && cd ..  # it's ours", "true"], 1],
    [["true &&", "  false && true", "true"], 1],
    [["[ -e none ] && false", "if true && true; then", "  true && true", "fi"], 0],
    [["echo 'a && b", "c' | wc -l | grep -qx ' *2'"], 0],
  ])("runs the block %j to exit code %d", async (lines, code) => {
    const { testCommand } = await read(`testCommand: |\n  ${lines.join("\n  ")}\n`);
    expect(spawnSync("sh", ["-c", testCommand]).status).toBe(code);
  });

  it("has a block of commands stop at the first that fails", async () => {
    const text = "testCommand: |\n  make\n  make test\ncheckCommands:\n  - |\n    a\n    b\n";
    expect(await read(text)).toEqual({
      testCommand: "set -e\nmake\nmake test",
      checkCommands: ["set -e\na\nb"],
    });
  });

  it.each([
    ["testCommand: [ -f x ] && y", /^\.downbeat\.yml:1: .* in 'quotes'/],
    ["testCommand: a\ntestComand: b", /^\.downbeat\.yml:2: .*testCommand/],
    ["\njudgeOnly: true", /^\.downbeat\.yml:2: .*judgeOnly/],
    ["setupCommand: a\ncheckCommands: make lint", /^\.downbeat\.yml:2: checkCommands: give a list/],
    ["testCommand: a\ntestCommand: b", /^\.downbeat\.yml:2: .*unique/],
    ["\n\ntestCommand: grep #1 notes", /^\.downbeat\.yml:3: a # after a space/],
    ["make test", /^\.downbeat\.yml:1: it must be lines of/],
  ])("is refused with the line: %j", async (text, message) => {
    await expect(read(text)).rejects.toThrow(message);
  });

  it("is a CI file to the integrity monitor", () => {
    expect(COMMITTED_FILES.map(kindByPath)).toEqual(["ci", "ci"]);
  });
});

describe("a goal", () => {
  const committed = { testCommand: "theirs", checkCommands: ["lint"] };
  async function having(org, outcome) {
    const goal = await org.submit({ assignee: "dev" });
    const runner = await org.claim("baseline");
    await runner.report({ kind: "read", ...outcome });
    return { goal, asked: runner.job.committed };
  }
  const commandsOf = async (org) => (await org.claim("baseline")).claim.assignment.commands;
  const listed = async (org) => (await org.api.listRepos({})).items[0].commands.test;

  it("keeps what its own base says, whatever later goals find", async () => {
    const org = await testOrg();
    const first = await having(org, { committed });
    const measuring = await org.claim("baseline");
    expect([first.asked, measuring.job.committed]).toEqual(["possible", undefined]);
    expect(await listed(org)).toBe("theirs");

    const second = await having(org, {});
    expect([second.asked, await commandsOf(org)]).toEqual(["expected", { test: "npm test" }]);
    expect(await listed(org)).toBe("npm test");
    await measuring.succeed();
    const { commands } = (await org.claim("work")).claim.assignment;
    expect(commands).toEqual({ test: "theirs", checks: ["lint"] });
  });

  it("finds a file that was committed after no tests were detected", async () => {
    const org = await testOrg({}, {});
    await having(org, { committed });
    expect(await commandsOf(org)).toEqual({ test: "theirs", checks: ["lint"] });
  });

  it("puts the org's settings before the file", async () => {
    const org = await testOrg({ testCommand: "ours" });
    await having(org, { committed });
    expect(await commandsOf(org)).toEqual({ test: "ours", checks: ["lint"] });
  });

  it.each([{ test: "npm test" }, {}])(
    "is held by a bad file, having detected %j",
    async (found) => {
      const org = await testOrg({}, found);
      const { goal } = await having(org, { problem: ".downbeat.yml:2: no such key" });
      expect((await org.task(goal)).hold).toMatchObject({
        detail: expect.stringMatching(/^\.downbeat\.yml:2: no such key\nCommit a mended/),
        next: `downbeat cancel ${goal}`,
      });
    },
  );
});
