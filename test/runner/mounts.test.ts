import { mkdirSync, symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { srtSettings } from "../../runner-image/sandbox/backends/srt.ts";
import { SandboxChoice } from "../../runner-image/sandbox/choice.ts";
import { prepareFolders } from "../../runner-image/sandbox/folders.ts";
import { readHomeSettings } from "../../runner-image/sandbox/home-settings.ts";
import { planMounts } from "../../runner-image/sandbox/mounts.ts";
import { isInside } from "../../runner-image/sandbox/paths.ts";
import { confinedEnvironment } from "../../runner-image/sandbox/toolchains.ts";
import { Project } from "../support/project.ts";

function siteIn(project, readPaths, env = {}) {
  project.write({
    ".downbeat/secrets/A": "",
    ".env": "",
    "../home/.ssh/id": "",
    "../home/notes": "",
  });
  const home = `${project.root}/.downbeat`;
  return prepareFolders({
    choice: SandboxChoice.parse({
      backend: "srt",
      readPaths,
      org: { home, ledger: `${home}/ledger.db` },
    }),
    directory: project.outside("tmp/downbeat-1"),
    programs: project.outside("programs"),
    readable: [],
    repositories: [project.root],
    relays: { proxyPort: 1001, gatewayPort: 1002 },
    env: { ...project.env, PATH: "/usr/bin", ...env },
  });
}

/** Those of these paths, relative to the test's folder, that the sandbox would show. */
function visible(project, spec, paths) {
  const { mounts } = planMounts(spec, { withSystem: true });
  const access = (path) =>
    mounts.findLast((mount) => isInside(path, mount.path))?.access ?? "hidden";
  return paths.filter((path) => access(project.outside(path)) !== "hidden");
}

it("hides the shipped bench suite, even where the package can be read", () => {
  const project = new Project({
    "../package/dist/runner-image/runner.js": "",
    "../package/bench-suite/suite.md": "",
  });
  const spec = {
    ...siteIn(project, [project.outside("package")]),
    programs: project.outside("package/dist/runner-image"),
  };
  expect(visible(project, spec, ["package/dist", "package/bench-suite/suite.md"])).toEqual([
    "package/dist",
  ]);
});

it("hides the user's other orgs and the other work trees, and no read path opens an org", () => {
  const paths = ["home/orgs/b/secrets/A", "home/tree/a", "home/old/.downbeat/secrets/A", "home/a"];
  const project = new Project(Object.fromEntries(paths.map((path) => [`../${path}`, ""])));
  const spec = siteIn(project, ["~", "~/orgs/b/secrets"]);
  spec.choice.org.others = [project.outside("home/orgs")];
  spec.choice.org.workTrees = [project.outside("home/tree")];
  expect(visible(project, spec, paths)).toEqual(["home/a"]);
});

describe("what a sandbox shows", () => {
  const PATHS = [
    ...["home/notes", "home/.ssh/id", "my repo/README.md", "my repo/.env", "my repo/.git/config"],
    ...["my repo/.downbeat/secrets/A", "tmp/downbeat-2", "tmp/downbeat-1/supervisor/canary"],
  ];

  it.each([
    [[], []],
    [["~"], ["home/notes"]],
    [["~/.ssh"], ["home/.ssh/id"]],
    [["~/.."], ["home/notes"]],
    [["~/../my repo"], ["my repo/README.md"]],
    [["~/../my repo/.downbeat/secrets", "~/../tmp"], []],
  ])("with readPaths %j is %j", (readPaths, expected) => {
    const project = new Project();
    expect(visible(project, siteIn(project, readPaths), PATHS)).toEqual(expected);
  });

  it("is not widened by a PATH that has the home, a project, or a link to one", () => {
    const project = new Project({ "bin/tool": "", "lib/code": "" });
    for (const folder of ["home/bin", "home/lib"]) mkdirSync(project.outside(folder));
    symlinkSync(`${project.root}/bin/tool`, project.outside("home/bin/tool"));
    const PATH = ["home", "home/bin", "my repo/bin", ""]
      .map((path) => project.outside(path))
      .join(":");
    const spec = siteIn(project, [], { PATH: `${PATH}:.` });
    expect(visible(project, spec, [...PATHS, "my repo/bin/tool"])).toEqual(["my repo/bin/tool"]);
  });

  it("has each installation's programs, and its settings only if they are named", () => {
    const project = new Project();
    const programs = ["home/.nvm/versions/node/v1/bin/node", "conda/bin/python", "conda/lib/code"];
    const settings = [
      "home/.nvm/versions/node/v1/etc/npmrc",
      "home/.asdf/installs/nodejs/1/etc/npmrc",
      "home/.pyenv/versions/3/pip.conf",
      "conda/.condarc",
      "conda/envs/a/pip.conf",
      "shared/a/b/etc/npmrc",
    ];
    const all = [...programs, ...settings];
    project.write(Object.fromEntries(all.map((path) => [`../${path}`, ""])));
    const shown = (...paths) => {
      const readPaths = ["shared", ...paths].map((path) => project.outside(path));
      const spec = siteIn(project, readPaths, { PATH: project.outside("conda/bin") });
      return visible(project, spec, all);
    };
    expect(shown()).toEqual(programs);
    expect(shown("conda/.condarc")).toEqual([...programs, "conda/.condarc"]);
  });

  it("on a Mac closes the user's folders, and opens only the relays' ports", () => {
    const project = new Project();
    const spec = siteIn(project, []);
    expect(srtSettings(spec, true)).toMatchObject({
      filesystem: {
        denyRead: expect.arrayContaining([
          "/Users",
          project.env.HOME,
          project.root,
          project.env.TMPDIR,
        ]),
        allowWrite: spec.writable,
      },
      network: { httpProxyPort: 1001, socksProxyPort: 1002, allowLocalBinding: false },
    });
  });
});

it("carries the user's registries into the fresh home, and no credential", () => {
  const project = new Project();
  project.write({
    "../home/.npmrc":
      "\uFEFFregistry = https://me:pw@npm.test/\r\n//npm.test/:_authToken=pw\r\n@us:registry=https://us.test\r\n",
    "../home/.cargo/config.toml":
      '[registries.us]\nindex = "sparse+https://cargo.test/"\ntoken = "pw"\n',
  });
  const env = {
    ...project.env,
    PIP_INDEX_URL: "https://me:pw@pip.test/simple",
    CARGO_HOME: "/x",
    KEY: "pw",
  };
  expect(Object.fromEntries(readHomeSettings(env, project.outside("system")))).toEqual({
    ".npmrc": "registry = https://npm.test/\n@us:registry=https://us.test\n",
    ".cargo/config.toml": '[registries.us]\nindex = "sparse+https://cargo.test/"\n',
  });
  expect(confinedEnvironment(env)).toMatchObject({ PIP_INDEX_URL: "https://pip.test/simple" });
  expect(Object.keys(confinedEnvironment(env)).sort()).toEqual(["HOME", "PATH", "PIP_INDEX_URL"]);
});
