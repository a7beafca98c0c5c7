import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { MANIFEST } from "../../runner-image/cache/manifests.ts";
import { activate } from "../../runner-image/toolchains/activation.ts";
import { capture } from "../../runner-image/toolchains/find.ts";
import { findDownloads } from "../../runner-image/toolchains/hosts.ts";
import { findNeeds } from "../../runner-image/toolchains/needs.ts";
import { resolve } from "../../runner-image/toolchains/resolve.ts";
import { requestFor, satisfies } from "../../runner-image/toolchains/versions.ts";
import { Project } from "../support/project.ts";

const treeOf = (files) => ({ paths: Object.keys(files), read: async (path) => files[path] ?? "" });

async function wanted(files, test = "make") {
  const { wants } = await findNeeds(treeOf(files), { test });
  return wants.map(({ tool, version }) => [tool, version ?? []].flat().join(" ")).join(", ");
}

describe("a version file", () => {
  it.each([
    [".nvmrc", "# Ours\nkey=value\nv20.18.1 # LTS\n", "node v20.18.1"],
    [".node-version", "22\n", "node 22"],
    [".python-version", "3.12\n3.11\n", "python 3.12"],
    [".java-version", "1.8\n", "java 1.8"],
    [
      ".tool-versions",
      "# Ours\ngolang 1.22.1 # Go\nnodejs\t20 18\njq 1.7\n",
      "node 20, go 1.22.1, jq 1.7",
    ],
    [
      "mise.toml",
      '[tools]\nnode = 22\npython = ["3.12", "3.11"]\nuv = { version = "0.5" }\n',
      "node 22, python 3.12, uv 0.5",
    ],
    [".mise.toml", '[tools]\njq = { version = "1", os = ["windows"] }\n[env]\nA = "b"\n', ""],
    ["rust-toolchain", "nightly-2026-01-01\n", "rust nightly-2026-01-01"],
    ["rust-toolchain.toml", '[toolchain]\nchannel = "1.80"\n', "rust 1.80"],
    ["go.mod", "module a\n\ngo 1.9 // old\ntoolchain go1.22.3\n", "go >=1.22.3"],
    ["package.json", '{\n"packageManager": "pnpm@9.1.0+sha512.ab"\n}\n', "pnpm 9.1.0"],
    ["package.json", '{ "engines": { "node": "^22.12 || >=24" } }', "node >=22.12"],
    ["package.json", '{ "packageManager": "pnpm@11.1.0" }', "node >=22.13, pnpm 11.1.0"],
    [
      "package.json",
      '{ "volta": { "node": "24.1.0" }, "engines": { "node": "20" } }',
      "node 24.1.0",
    ],
    ["pyproject.toml", 'project.requires-python = ">=3.8, <3.11"', "python >=3.8,<3.11"],
    ["pyproject.toml", 'project.requires-python = "==3.10.*"', "python >=3.10,<3.11"],
    ["Pipfile", '[requires]\npython_version = "3.10"\n', "python 3.10"],
    ["pyproject.toml", '[project]\nrequires-python = "<4, >= 3.12"\n', "python >=3.12"],
  ])("%s is read, however it is saved", async (name, text, expected) => {
    const saved = [text, `\uFEFF${text}`, text.replaceAll("\n", "\r\n"), text.trim()];
    for (const one of saved) expect(await wanted({ [name]: one })).toBe(expected);
    expect(name).toMatch(MANIFEST);
  });

  it.each([
    ["mise.toml", "\n[tools", /^mise\.toml cannot be read: .*\(line 2\)$/],
    ["mise.toml", "tools.python = 3.10", /tools\.python.*in quotes/],
    ["mise.toml", 'tools.node = ""', /tools\.node/],
    ["rust-toolchain.toml", 'toolchain.channel = ""', /toolchain\.channel/],
    [".nvmrc", Buffer.from("\uFEFF22\r\n", "utf16le").toString(), /\.nvmrc .*UTF-16/],
  ])("%s is refused, with the cause: %#", async (name, text, cause) => {
    await expect(wanted({ [name]: text })).rejects.toThrow(cause);
  });

  it("yields to one that is nearer to the project, and a lower bound to any", async () => {
    const files = {
      ".nvmrc": "18",
      ".python-version": "3.13",
      "web/.nvmrc": "22",
      "web/pyproject.toml": 'project.requires-python = ">=3.9"',
    };
    expect(await wanted(files, "cd ./web && pytest")).toBe("node 22, python 3.13");
    expect(await wanted(files, "pytest && cd web")).toBe("node 18, python 3.13");
  });
});

it.each([
  ["A=1 timeout 60 uv run tox", {}, "python, uv"],
  ["./mvnw verify && echo 'cargo test'", {}, "java"],
  ["pip install 'tox>=4' && tox", {}, "python"],
  ["pnpm test", { "pnpm-lock.yaml": "lockfileVersion: '6.0'" }, "node, pnpm 8"],
  ["make test", { "uv.lock": "" }, "uv"],
  ["npm test && (cd api && go test)", { "api/go.mod": "go 1.22" }, "node, go >=1.22"],
  ["npm test", { "go.mod": "go 1.22" }, "node"],
])("finds the tools of `%s`", async (command, files, expected) => {
  expect(await wanted(files, command)).toBe(expected);
});

it("lists only the programs that a command is sure to look for", async () => {
  const checks = [". venv/bin/activate && ruff", "which a || b", "./lint.sh | tee log"];
  const { programs } = await findNeeds(treeOf({}), { test: "cd a && A=1 just test", checks });
  expect(programs).toEqual(["just", "tee"]);
});

it.each([
  ["node", "20", "v20.20.2 lts/Iron", true, "20"],
  ["node", "2", "v20.20.2", false, "2"],
  ["node", "v20.18.1", "v20.18.10", false, "20.18.1"],
  ["node", "20.x", "v20.1.0", true, "20"],
  ["python", ">=3.8,<3.11", "Python 3.11.7", false, "3.8"],
  ["python", ">=3.8,<3.14", "Python 3.13.1", true, "3.8"],
  ["node", ">= 18", "v20.1.0", true, "18"],
  ["node", "^20.5", "v20.1.0", false, "20"],
  ["node", "lts/iron", "v20.20.2 lts/Iron", true, "lts/iron"],
  ["node", "lts/jod", "v20.20.2 lts/Iron", false, "lts/jod"],
  ["node", "lts/*", "v23.1.0", false, "lts"],
  ["python", "3.1", "Python 3.11.7", false, "3.1"],
  ["python", "3.14", "Python 3.14.0rc1", false, "3.14"],
  ["python", "3.13t", "Python 3.13.0", undefined, "3.13t"],
  ["python", "pypy3.10", "Python 3.10.1", undefined, "pypy3.10"],
  ["python", "pypy-3.10", "Python 3.10.1", undefined, "pypy-3.10"],
  ["go", ">=1.22.3", "go: downloading go1.23.0\ngo version go1.22.2 linux/amd64", false, "1.22"],
  ["go", ">=1.9", "go version go1.22.2 linux/amd64", true, "latest"],
  ["java", "1.8", "  java.class.version = 52.0\n  java.version = 1.8.0_392", true, "8"],
  ["java", "temurin-21.0.2+13", "  java.version = 21.0.2", true, "21.0.2"],
  ["rust", "stable", "rustc 1.96.0-nightly (abc 2026-01-01)", false, "stable"],
  ["rust", "nightly", "rustc 1.96.0-nightly (abc 2026-01-01)", true, "nightly"],
  ["rust", "nightly-2026-01-02", "rustc 1.96.0-nightly", undefined, "nightly-2026-01-02"],
  ["pnpm", "9.1.0", " WARN  needs 9.1.0\n9.15.0", false, "9.1.0"],
])("%s %s against %j", (tool, version, said, fits, request) => {
  expect([satisfies({ tool, version }, said), requestFor({ tool, version }).version]).toEqual([
    fits,
    request,
  ]);
});

/** A machine with Node 20 on PATH and others under nvm, whose npm and mise only fail. */
function machine() {
  const project = new Project({}, { commit: false });
  const programs = {
    "bin/node": "echo v20.1.0",
    "bin/npm": "echo npm error no network; exit 1",
    "bin/mise": '[ "$1" = --version ] || { echo "mise ERROR no $3"; exit 1; }',
    "nvm/versions/node/v22.2.0/bin/node": "echo v22.2.0",
    "nvm/versions/node/v22.10.0/bin/node": "echo v22.10.0",
  };
  for (const [path, line] of Object.entries(programs)) {
    project.write({ [path]: `#!/bin/sh\n${line}\n` });
    chmodSync(join(project.root, path), 0o755);
  }
  const env = {
    PATH: `${project.root}/bin`,
    NVM_DIR: `${project.root}/nvm`,
    HOME: project.env.HOME,
  };
  const provide = async (...wants) => {
    const answer = await resolve(
      { wants, folder: project.outside("tools") },
      { env, cwd: project.root },
    );
    return { ...answer, run: (...argv) => capture(argv, { env: activate(env, answer) }) };
  };
  return { env, provide };
}

describe("a pinned tool", () => {
  const node = (version) => ({ tool: "node", version, file: ".nvmrc" });

  it("is the machine's own if that fits, or else the newest that a version manager has", async () => {
    const { provide } = machine();
    expect(await provide(node("20"))).toMatchObject({ path: [], tools: [{ isMet: true }] });
    const { run, tools } = await provide(node("22"));
    expect((await run("node")).text).toBe("v22.10.0\n");
    expect(tools[0].detail).toBe("node 22.10.0 (the machine's), for 22 in .nvmrc");
  });

  it("never runs in another version", async () => {
    const { run, tools } = await machine().provide(node("18'$(echo x)"));
    expect(tools[0]).toEqual({
      isMet: false,
      detail: [
        ".nvmrc asks for node 18'$(echo x). This machine has node 20.1.0, and it could not be installed.",
        "From mise: mise ERROR no node@18",
        "From conda-forge: mise ERROR no conda:nodejs@18",
      ].join("\n"),
    });
    expect(await run("npm")).toEqual({ isOk: false, text: `[downbeat] ${tools[0].detail}\n` });
  });

  it.each([
    { tool: "npm", version: "../../checkout/fake" },
    { tool: "node", version: "path:/work/fake" },
    { tool: "npm:/work/fake", version: "1" },
    { tool: "http:npm", version: "1", options: { url: "file:///work/fake" } },
  ])("does not come from a folder: %j", async (want) => {
    const { tools } = await machine().provide({ ...want, file: "mise.toml" });
    expect(tools).toEqual([{ isMet: false, detail: expect.stringContaining("names a path") }]);
  });

  it("takes with it the tools that run on it", async () => {
    const { tools } = await machine().provide(node("18"), { tool: "pnpm" });
    expect(tools[1]).toEqual({
      isMet: false,
      detail: "The commands use pnpm, which needs that node.",
    });
  });

  it("needs hosts only if the machine lacks it", async () => {
    const { env } = machine();
    const needs = (version, where) =>
      findDownloads(treeOf({ ".nvmrc": version }), { test: "npm test" }, where);
    const nothing = { managers: [], hosts: [] };
    const vendor = { managers: [], hosts: ["nodejs.org"] };
    expect([await needs("22", env), await needs("18", env)]).toEqual([nothing, vendor]);
    expect([await needs("24"), await needs("22")]).toEqual([nothing, vendor]);
    // mise itself comes from npm.
    expect((await needs("18", { PATH: "/nowhere" })).managers).toEqual(["npm"]);
    expect((await findDownloads(treeOf({}), { test: "tox" })).managers).toEqual(["pip"]);
  });
});
