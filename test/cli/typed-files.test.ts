import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { MarkdownFile, writeMarkdown } from "../../shared/protocol/front-matter.ts";
import { readTypedJson } from "../../shared/protocol/typed-json.ts";
import { deploy, runCommand } from "../support/terminal.ts";
import { testOrg } from "../support/test-org.ts";

describe("front matter", () => {
  const read = (matter) => new MarkdownFile("a.md", `---\n${matter}\n---\n`).fields;

  it.each([
    ["done:\n  - review: it closes #12 and keeps the column", /^a.md:3: a # after/],
    ["done:\n  - review: no # in a name", /^a.md:3: a # after/],
    ["done:\n  - review: it closes\n      #12 and more", /^a.md:3: a # after/],
    ["done:\n  - review: it keeps\n      #fff in the header", /^a.md:3: a # after/],
    ["done:\n  - review: it keeps\n    #fff in the header", /^a.md:3: a # after/],
    ["done:\n  - review:\n      #12 is closed, and\n      it stays", /^a.md:4: a # after/],
    ["done:\n  - review: #12 is\n      closed", /^a.md:3: a # after/],
    ["done:\n  - review: > #12\n      is closed", /^a.md:3: a # after/],
    ["done:\n  - review: |\n      closes #12 and\n    #13 too", /^a.md:3: a # after/],
    ["criteria:\n  - a\n  - #12 is\n    closed", /^a.md:4: a # after/],
    ["criteria:\n  - it keeps\n\n    #fff too", /^a.md:3: a # after/],
    ["env:\n  COLOUR:\n    #fff", /^a.md:3: a # after/],
    ["tier: fast\ndescription: *nope", /^a.md:3: no &nope/],
    ["tier: fast\nenv: &e\n  A: *e", /^a.md:4: \*e is inside/],
    ['checkCommands:\n  - grep -q "a # b" file', /^a.md:3: a # after/],
    ["env:\n  COLOUR: #fff", /^a.md:3: a # after/],
    ["description: &more of it", /^a.md:2: .*starts with &/],
    ["goalBudgetUsd: .inf", /^a.md:2: .inf is no finite number/],
    ["checkCommands:\n  - make a\n    - make b", /^a.md:3: .*one column/],
    ["tier: fast\ntier: strong", /^a.md:3: .*unique/],
  ])("refuses %j with its line", (matter, message) => {
    expect(() => read(matter)).toThrow(message);
  });

  it.each([
    [
      "env: { A: 3.10, B: 01234, C: True, D: 80 }",
      { env: { A: "3.10", B: "01234", C: "True", D: 80 } },
    ],
    ["routines:\n  - env:\n      A: 1e3", { routines: [{ env: { A: "1e3" } }] }],
    ["repos: { 1.10: a }", { repos: { "1.10": "a" } }],
    ["usd: 0.50 #a month\ntier: strong # why", { usd: 0.5, tier: "strong" }],
    [
      "test: npm test  # quick\n# More\nreview: 'closes #12' # why",
      { test: "npm test", review: "closes #12" },
    ],
    ["env: # none yet\ndone: # ours\n  - review: C# only", { done: [{ review: "C# only" }] }],
    ["usd: &v 3.10\nenv: { A: *v }", { usd: 3.1, env: { A: "3.10" } }],
    ["all: &v { A: 3.10 }\nenv: *v", { all: { A: "3.10" }, env: { A: "3.10" } }],
    ["env:\n  A: null\n  B: ~\n  C:\n  D: NULL\n  E: Null", { env: { D: "NULL", E: "Null" } }],
    ["prompt: | # see #12\n  #12 stays\n#tier: fast", { prompt: "#12 stays\n" }],
    ["review:\n  # see #12\n  it stays\n  # why", { review: "it stays" }],
    ["all:\n  #- make a\n  - make b\n  #or not\n  - make c", { all: ["make b", "make c"] }],
    ["a:\n  test: make b\n  #setup: make\nreview:\n  #votes: 2", { a: { test: "make b" } }],
    ["env:\n  #A: b\ntier: fast\n  #why", { tier: "fast" }],
    ["a: &same make\nb: *same", { a: "make", b: "make" }],
  ])("reads %j as it was meant", (matter, fields) => {
    expect(read(matter)).toEqual(fields);
  });

  it.each([
    ["brackets", (depth) => `a: ${"[".repeat(depth)}1${"]".repeat(depth)}`],
    ["dashes", (depth) => `a:\n${"- ".repeat(depth)}1`],
  ])("refuses %s that nest too deeply, long before the stack runs out", (_, nested) => {
    expect(JSON.stringify(read(nested(190)))).toContain(`${"[".repeat(190)}1]`);
    for (const depth of [210, 5000]) expect(() => read(nested(depth))).toThrow("nested too deeply");
  });

  it("reads back whatever it writes", () => {
    const unit = fc.constantFrom(..."#&-:. \n01ae", " #", "\n- ", "inf");
    const text = fc.string({ unit });
    const fields = fc.record({ review: text, list: fc.array(text), env: fc.record({ A: text }) });
    const holds = (given) => {
      expect(new MarkdownFile("a.md", writeMarkdown(given)).fields).toEqual({ ...given });
    };
    fc.assert(fc.property(fields, holds), { seed: 1, numRuns: 300 });
  });
});

describe("JSON", () => {
  it.each([
    ['{ "a": { "b": 1 },\n  "a": { "c": 2 } }', 'c.json:2:3 repeats the key "a"'],
    ['{ "a": [{ "b": 1, "\\u0062": 2 }] }', 'c.json:1:19 repeats the key "b"'],
    ['{ "goalBudgetUsd": 1e999 }', "c.json:1:20 has a number that is too large"],
  ])("refuses %j with its place", (text, message) => {
    expect(() => readTypedJson("c.json", text)).toThrow(message);
  });

  it("keeps a variable as typed, and a number as a number", () => {
    const text = '{ "usd": 3.10, "env": { "PYTHON": 3.10, "ID": 12345678901234567890 } }';
    expect(readTypedJson("c.json", text)).toEqual({
      usd: 3.1,
      env: { PYTHON: "3.10", ID: "12345678901234567890" },
    });
  });

  it("is read so in an argument too", async () => {
    const env = await deploy(await testOrg());
    const run = (...args) => runCommand(args, { env });
    const set = await run("config", "set", "env", '{ "PYTHON": 3.10 }', "--json");
    expect(JSON.parse(set.stdout).env).toEqual({ PYTHON: "3.10" });
    for (const args of [
      ["config", "set", "oversight", '{ "gates": ["result"], "gates": [] }'],
      ["repo", "set", "repo", "--services", '{ "db": {}, "db": {} }'],
    ]) {
      expect(await run(...args)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("repeats"),
      });
    }
  });
});
