import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { Repeats } from "../../runner-image/engines/builtin/repeats.ts";
import { decodeFile, encodeLike } from "../../runner-image/engines/builtin/text-file.ts";
import { createTools } from "../../runner-image/engines/builtin/toolbox.ts";
import { Project } from "../support/project.ts";

function setUp(files, access = "write") {
  const project = new Project(files);
  const env = { ...project.env, DOWNBEAT_MODEL_TOKEN: "the-token" };
  const tools = createTools({ access, limits: { contextTokens: 4000 } }, project.root, env);
  const read = (path) => readFileSync(join(project.root, path), "utf8");
  return { project, tools, read, use: (name, input) => tools[name].call(input) };
}

it("confines every path to the checkout", async () => {
  const { project, use } = setUp();
  writeFileSync(project.outside("secret"), "hidden");
  symlinkSync(project.scratch, join(project.root, "up"));
  symlinkSync(project.outside("created"), join(project.root, "dangling"));
  symlinkSync(project.outside("secret"), join(project.root, "link"));
  expect((await use("search", { pattern: "hidden" })).text).toMatch(/^No matches/);
  const inputs = {
    read_file: {},
    write_file: { content: "x" },
    edit_file: { old_text: "hidden", new_text: "x" },
    search: { pattern: "hidden" },
    list_files: {},
  };
  for (const path of [
    "../secret",
    project.outside("secret"),
    "up/secret",
    "up/new/created",
    "dangling",
    ".git/config",
  ]) {
    for (const [name, input] of Object.entries(inputs)) {
      const { text } = await use(name, { path, ...input });
      expect(text, `${name} ${path}`).toMatch(/outside the checkout|git's own|ENOENT/);
    }
  }
  expect(readFileSync(project.outside("secret"), "utf8")).toBe("hidden");
  expect([existsSync(project.outside("created")), existsSync(project.outside("new"))]).toEqual([
    false,
    false,
  ]);
});

it("says so when it writes a file that git would leave out", async () => {
  const { project, use } = setUp({ "old.csv": "" });
  project.write({ ".gitignore": "*.csv\n" });
  const write = async (path) => (await use("write_file", { path, content: "x" })).text;
  expect(await write("new.csv")).toContain("git add -f");
  expect([await write("old.csv"), await write("a")]).toEqual(["Wrote old.csv.", "Wrote a."]);
});

it("reads a long file in pieces, and says how to go on", async () => {
  const { use } = setUp({
    long: Array.from({ length: 900 }, (_, at) => `line ${at + 1}`).join("\n"),
    binary: "a\0b",
  });
  const { text } = await use("read_file", { path: "long", offset: null });
  const offset = Number(/offset (\d+)/.exec(text)[1]);
  expect(text.length).toBeLessThan(2200);
  expect((await use("read_file", { path: "long", offset, limit: 1 })).text).toMatch(
    `${offset}\tline ${offset}\n`,
  );
  expect(await use("read_file", { path: "binary" })).toMatchObject({ isError: true });
});

describe("edit_file", () => {
  it("replaces literally, and keeps a file's line endings and mark", async () => {
    const { use, read } = setUp({ a: "\uFEFFone\r\ntwo\r\nthree\r\n" });
    await use("edit_file", { path: "a", old_text: "one\ntwo", new_text: "$&\n$1" });
    expect(read("a")).toBe("\uFEFF$&\r\n$1\r\nthree\r\n");
  });

  it("shows the nearest match, and the line that differs", async () => {
    const { use } = setUp({ a: "start\nfunction add(a, b) {\n\treturn a + b;\n}\n" });
    const edit = async (old_text, new_text = "x") =>
      (await use("edit_file", { path: "a", old_text, new_text })).text;
    expect(await edit("function add(a, b) {\n  return a + b;")).toMatch(
      /2\tfunction add.*Line 3 is "\\treturn a \+ b;", where old_text has " {2}return a/s,
    );
    expect(await edit("2\tfunction add(a, b) {")).toContain("line numbers");
    expect(await edit("function add(a) {", "function add(a, b) {")).toContain("made this edit");
    expect(await edit("start\\nfunction")).toContain("only once");
    expect(await edit("something else")).toContain("Nothing in the file is much like it");
  });

  it("refuses text that is missing or not unique", async () => {
    const { use, read } = setUp({ a: "x x" });
    expect((await use("edit_file", { path: "a", old_text: "y", new_text: "z" })).text).toContain(
      "is not in a",
    );
    expect((await use("edit_file", { path: "a", old_text: "x", new_text: "z" })).text).toContain(
      "2 times in a, at line 1",
    );
    await use("edit_file", { path: "a", old_text: "x", new_text: "z", replace_all: true });
    expect(read("a")).toBe("z z");
  });

  it("does not choose between two places that overlap", async () => {
    const { use } = setUp({ a: "}\n}\n}\n" });
    const { text } = await use("edit_file", { path: "a", old_text: "}\n}\n", new_text: "};\n}\n" });
    expect(text).toContain("2 times in a, at lines 1, 2");
  });
});

describe("a file's line endings and byte order mark", () => {
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");
  it.each([
    ["CRLF with a mark", (text) => Buffer.from(`\uFEFF${text}`), "a\r\nb\r\nc\r\n"],
    ["lone CR", Buffer.from, "a\rb\rc\r"],
    ["mixed", Buffer.from, "a\rb\r\nc\n"],
    ["UTF-16LE", utf16, "a\r\nb\r\nc"],
    ["UTF-16BE", (text) => utf16(text).swap16(), "a\nb\nc\n"],
  ])("are the same to every tool: %s", async (_, encode, text) => {
    const { use, project } = setUp({ f: encode(text) });
    const bytes = () => readFileSync(join(project.root, "f"));
    const ending = /b([\r\n]+)/.exec(text)[1];
    expect((await use("read_file", { path: "f" })).text).toMatch(/^1\ta\n2\tb\n3\tc\n\[/);
    expect((await use("search", { pattern: "^[ab]$", path: "f" })).text).toBe("f:1:a\nf:2:b");
    await use("edit_file", { path: "f", old_text: "a\nb", new_text: "a\né\nnew" });
    expect(bytes()).toEqual(encode(text.replace("b", `é${ending}new`)));
    await use("write_file", { path: "f", content: text.replace(/\r\n?/g, "\n") });
    expect(bytes()).toEqual(encode(text));
  });

  it("never change the text that is written, or the bytes of a text that stays", () => {
    const textOf = (...unit) => fc.string({ unit: fc.constantFrom("a", "b", ...unit) });
    const property = fc.property(textOf("\r", "\n", "\r\n"), textOf("\n"), (old, text) => {
      const file = decodeFile(Buffer.from(old));
      expect(decodeFile(encodeLike(file, text)).text).toBe(text);
      expect(encodeLike(file, file.text).toString()).toBe(old);
    });
    fc.assert(property, { numRuns: 2000 });
  });

  it("are left alone in an encoding that the tools cannot keep", async () => {
    const { use } = setUp({ f: Buffer.from("café", "latin1") });
    expect((await use("write_file", { path: "f", content: "thé" })).text).toContain("not UTF-8");
  });
});

it("takes globs as a shell or .gitignore does, and names as they are", async () => {
  const files = ["a.js", "lib/b.js", "lib/c.ts", "lib/x/d.js", "app/[id]/(g)/e.tsx", ".ci/f.js"];
  const { use } = setUp(Object.fromEntries([...files, "[...all]/g.md"].map((path) => [path, ""])));
  for (const [path, expected] of Object.entries({
    "*.js": ".ci/f.js a.js lib/b.js lib/x/d.js",
    "./*.js": "a.js",
    "lib/*.js": "lib/b.js",
    "lib/**/*.js": "lib/b.js lib/x/d.js",
    "lib/{b,c}.*": "lib/b.js lib/c.ts",
    "lib/[!b].*": "lib/c.ts",
    "*.{ts}": "lib/c.ts",
    "lib/?.{js, ts}": "lib/b.js lib/c.ts",
    "*.(ts|py)": "lib/c.ts",
    "**/[...all]/*": "[...all]/g.md",
    "*/x": "lib/x/d.js",
    "app/[id]": "app/[id]/(g)/e.tsx",
    "app/*/(g)/*.tsx": "app/[id]/(g)/e.tsx",
    x: "x does not exist. Similar names: lib/x",
    "lib/b.ts": "lib/b.ts does not exist. Similar names: lib/b.js",
  })) {
    expect((await use("list_files", { path })).text.replaceAll("\n", " "), path).toBe(expected);
  }
  expect((await use("list_files", { glob: "*.js" })).text).toContain("no glob. It takes: path");
});

it("searches whatever git tracks, a nested repository, and an ignored folder by name", async () => {
  const { use, project } = setUp({ "kept.log": "n1", gone: "n2", binary: "n3\0", "out/.keep": "" });
  project.write({
    ".gitignore": "*.log\ndeps/\nout/*\n!.keep\n",
    "out/c": "n6",
    "deps/a": "n4",
    "sub/b": `${"x".repeat(999)}n5`,
  });
  project.git("init", "--quiet", "sub");
  await use("shell", { command: "rm gone" });
  const search = async (path) => (await use("search", { pattern: "n\\d", path })).text;
  expect(await search(".")).toMatch(/^kept.log:1:n1\nsub\/b:1:…x{100}n5\n\[.*NUL.*\]\nbinary$/);
  expect(await search("out")).toBe("out/c:1:n6");
  expect(await search("deps")).toBe("deps/a:1:n4");
  expect(await search("*.py")).toContain("No files match");
});

it("keeps long output in a file that it can read and search", async () => {
  const { use } = setUp({ many: "match\n".repeat(900) });
  const pathIn = ({ text }) => / in (\/.*)\]/.exec(text)[1];
  const printed = pathIn(await use("shell", { command: "seq 9000" }));
  expect((await use("search", { pattern: "^4500$", path: printed })).text).toContain(":4500:4500");
  const found = await use("search", { pattern: "match" });
  expect(found.text).toContain("900 matching lines in 1 file");
  const last = await use("read_file", { path: pathIn(found), offset: 900 });
  expect(last.text).toBe("900\tmany:900:match");
});

it("lets a background process outlive its call, and keeps what it prints later", async () => {
  const { use } = setUp();
  const command = "(until [ -e go ]; do sleep 0.05; done; echo later; sleep 60) &";
  const { text } = await use("shell", { command });
  const [, stop, log] = /stop that: (.*)\]\n.* goes to (.*)\]/.exec(text);
  await use("write_file", { path: "go", content: "" });
  await vi.waitFor(() => expect(readFileSync(log, "utf8")).toBe("later\n"), 10_000);
  expect((await use("shell", { command: stop })).text).toBe("[The command exited with code 0.]");
});

describe("a call that is repeated", () => {
  const refused = [{ name: "edit_file" }, { text: "old_text is not in a.", isError: true }];
  const test = (at) => [
    { name: "shell" },
    { text: `${at} ms\n[The command exited with code 1.]`, isError: false },
  ];
  const worked = (input) => [
    { name: "other", input },
    { text: "Done", isError: false },
  ];

  it.each([
    ["refused", () => [refused], 3, 6],
    ["refused, among new calls", (at) => [worked(at), refused], 3, 6],
    ["refused, many times a turn", () => Array(9).fill(refused), 3, 6],
    ["red, with nothing new between", (at) => [worked("same"), test(at)], 3, 6],
    ["red, after each new edit", (at) => [worked(at), test(at)], undefined, undefined],
    ["answered alike", () => [worked("same")], 3, undefined],
  ])("%s", (_, turnAt, warning, end) => {
    const repeats = new Repeats();
    const seen = {};
    for (let turn = 1; turn <= 20 && seen.end === undefined; turn++) {
      const replies = turnAt(turn).map(([call, reply]) => repeats.review(call, reply).text);
      if (replies.join().includes("this very call")) seen.warning ??= turn;
      try {
        repeats.endTurn();
      } catch {
        seen.end = turn;
      }
    }
    expect(seen).toEqual({ warning, end });
  });
});

it("takes one error in a row for a repeat, though the input varies", () => {
  const repeats = new Repeats();
  const read = (offset, text) => {
    const reply = repeats.review({ name: "read_file", input: { offset } }, { text, isError: true });
    repeats.endTurn();
    return reply.text;
  };
  const replies = [1, 2, 3, 4, 5].map((offset) => read(offset, "a does not exist."));
  expect(replies.findIndex((text) => text.includes("this very call"))).toBe(2);
  expect(() => read(6, "a does not exist.")).toThrow("same failing call");
});

it("searches and lists new files too, but not ignored ones", async () => {
  const { use } = setUp({
    ".gitignore": "build/\n",
    "build/a.ts": "-needle",
    "src/old.ts": "-needle",
  });
  await use("write_file", { path: "src/deep/né.ts", content: "\n-NEEDLE" });
  expect((await use("search", { pattern: "-needle", ignore_case: true })).text).toBe(
    "src/deep/né.ts:2:-NEEDLE\nsrc/old.ts:1:-needle",
  );
  expect((await use("list_files", { path: "*.ts" })).text).toBe("src/deep/né.ts\nsrc/old.ts");
  expect(await use("search", { pattern: "(" })).toMatchObject({ isError: true });
});

it("bounds a command's output and time, and keeps the model's token from it", async () => {
  const { use } = setUp();
  const { text } = await use("shell", { command: "seq 100000; exit 4" });
  expect(text).toMatch(/^1\n.*left out.*100000\n.*\[The command exited with code 4\.\]$/s);
  expect(text.length).toBeLessThan(2300);
  expect((await use("shell", { command: "sleep 60", timeout_seconds: 1 })).text).toContain(
    "time limit",
  );
  expect((await use("shell", { command: "env" })).text).not.toContain("the-token");
});

it("gives a role that only reads no tools for writing", () => {
  expect(Object.keys(setUp({}, "read").tools)).toEqual([
    "read_file",
    "list_files",
    "search",
    "shell",
  ]);
});
