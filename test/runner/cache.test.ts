import { execSync } from "node:child_process";
import { readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { fileCache } from "../../cli/local/file-cache.ts";
import { unpack } from "../../runner-image/cache/archive.ts";
import { findDownloads, hasRoomFor, obstacleIn } from "../../runner-image/cache/contents.ts";
import { firstDifference, viewOf, watchReads } from "../../runner-image/cache/inputs.ts";
import { findConstraints, findDrift, findLoosened } from "../../runner-image/cache/pins.ts";
import { mayLoosen } from "../../runner-image/cache/requirements.ts";
import { commitAfter, supervise } from "../support/mirrored.ts";
import { Project } from "../support/project.ts";
import { tempDir } from "../support/temp.ts";

const FILES = { "package.json": "{}", "patches/a": "a", "src/code": "code", "db/schema": "x" };
const USUAL = "cat package.json db/schema; ls patches";

/** Runs `setup` in a checkout of a project, under watch. */
async function watched(setup) {
  const project = new Project(FILES);
  const base = project.git("rev-parse", "HEAD");
  const beat = await supervise(project, [base]);
  await beat.volume.checkOut(beat.mirror, base);
  const entries = await beat.mirror.entries(base);
  const reads = watchReads(beat.volume.paths.checkout, entries);
  beat.shell(setup);
  return { ...beat, project, entries, inputs: reads() };
}

describe("what setup has read", () => {
  it.each([
    ["echo y > db/schema", "db/schema"],
    ["echo b > patches/b", "patches/b"],
    ["echo b > patches/a", "patches/a"],
    ["mkdir patches/more; touch patches/more/b", "patches/more"],
    ["touch binding.gyp", "binding.gyp"],
    ["echo {} > src/package.json", "src/package.json"],
    ["echo more > src/code; touch src/new db/other; echo > README.md", undefined],
  ])("after `%s`, differs in: %s", async (change, path) => {
    const { project, remote, mirror, entries, inputs } = await watched(USUAL);
    const commit = commitAfter(project, change);
    await remote.fetch(commit);

    const after = viewOf(await mirror.entries(commit), inputs);
    expect(firstDifference(viewOf(entries, inputs), after)).toBe(path);
  });

  it("includes a file that it has only linked", async () => {
    expect((await watched(`${USUAL}; ln src/code ../tmp/code`)).inputs.files).toContain("src/code");
  });

  it.each([
    ["changes src/code", `${USUAL}; echo more >> src/code`],
    ["changes src/code", `${USUAL}; rm src/code`],
    ["reads git's history", `${USUAL}; git show HEAD:src/code`],
    ["read no committed file", "true"],
  ])("is unknown if it %s", async (why, setup) => {
    expect((await watched(setup)).inputs).toEqual({ unknown: expect.stringContaining(why) });
  });
});

it("neither reads nor writes the cache through a link", async () => {
  const outside = tempDir();
  execSync("mkdir _cacache", { cwd: outside });
  const { volume } = await watched(
    `ln -s ${outside} ../home/.npm; ln -s ${outside} web; ln -s gone vendor`,
  );

  expect(findDownloads(volume.paths)).toEqual([]);
  expect(hasRoomFor(volume.paths, ["checkout/src/node_modules"])).toBe(true);
  expect(hasRoomFor(volume.paths, ["checkout/web/node_modules"])).toBe(false);
  expect(hasRoomFor(volume.paths, ["checkout/vendor"])).toBe(false);
});

it("pins what Python's environments got from an index, and agree on", async () => {
  const { volume } = await watched(`for env in .venv ../home/other ../home/.cache/uv/build; do
      mkdir -p $env/lib/site-packages; touch $env/pyvenv.cfg; done
    (cd .venv/lib/site-packages; mkdir -p six-1.16.0.dist-info both-1.dist-info pip-23.dist-info \\
      own-1.0.dist-info pip/_vendor/inner-1.dist-info; touch own-1.0.dist-info/direct_url.json)
    cd ../home; mkdir other/lib/site-packages/both-2.dist-info .cache/uv/build/lib/site-packages/flit-3.dist-info`);

  expect(findConstraints(volume.paths, ["checkout/.venv"])).toEqual(["six==1.16.0"]);
  const local = { paths: volume.paths, outlivesBeat: true };
  expect(obstacleIn(local, ["checkout/.venv"])).toContain("outside the checkout, home/other");
  expect(obstacleIn({ ...local, outlivesBeat: false }, ["checkout/.venv"])).toBeUndefined();
});

it("pins what pip installed into a plain folder", async () => {
  const { volume } = await watched("mkdir -p vendor/six-1.16.0.dist-info vendor/a/b-1.dist-info");
  expect(findConstraints(volume.paths, ["checkout/vendor"])).toEqual(["six==1.16.0"]);
});

it("notices a package that setup took at another version than it was held to", async () => {
  const beat = await watched("mkdir -p vendor/six-1.17.0.dist-info vendor/new-1.dist-info");
  const context = { ...beat, sandbox: { volume: beat.volume } };
  const drift = (held) => findDrift(context, beat.project.git("rev-parse", "HEAD"), [held]);
  expect(await drift("six==1.16.0")).toBe("it chose six==1.17.0");
  expect(await drift("six==1.17.0")).toBeUndefined();
});

it("drops the pins when a limit on a version is edited, and not when one is added", async () => {
  const project = new Project({
    "package.json": '{\n"description": "a",\n"dependencies": {\n"dep": "^1.0.0"\n}\n}\n',
    "requirements/base.txt": "dep<2\n",
    "notes.txt": "1\n",
  });
  const goalBase = project.git("rev-parse", "HEAD");
  const commits = [
    `sed -i 's/"a"/"b"/; s/0"$/0",\\n"new": "2"/' package.json; echo 2 > notes.txt`,
    "echo dep > requirements/base.txt",
    "sed -i 's/.1.0.0/latest/' package.json",
  ].map((command) => commitAfter(project, command));
  const beat = { ...(await supervise(project, commits)), assignment: { goalBase } };

  const found = [];
  for (const commit of commits) found.push(await findLoosened(beat, commit));
  expect(found).toEqual([undefined, "requirements/base.txt", "package.json"]);
});

const PACKAGE = '{ "version": "1.0.0", "dependencies": { "dep": "^1.0.0", "tagged": "latest" } }';
const PYPROJECT = `[project]\nversion = "1.0"\ndependencies = ["dep<2"]\n[tool.ruff]\nline-length = 88\n`;
const CARGO = `[package]\nversion = "0.1.0"\n[target.'cfg(unix)'.dependencies]\ndep = "1"\n`;
const SETUP = 'setup(version="1.0", install_requires=["dep<2"])';

it.each([
  ["package.json", PACKAGE, '"1.0.0"', '"2.0.0"', false],
  ["package.json", PACKAGE, "dependencies", "devDependencies", false],
  ["package.json", PACKAGE, '"dep"', '\r\n"new": "2",\r\n"dep"', false],
  ["package.json", PACKAGE, "^1.0.0", "^1.0.0 || ^2", true],
  ["package.json", PACKAGE, "latest", "next", true],
  ["package.json", PACKAGE, '"dep": "^1.0.0",', "", true],
  ["package.json", PACKAGE, "} }", '}, "overrides": { "inner": "*" } }', true],
  ["package.json", PACKAGE, "} }", '}, "pnpm": { "overrides": { "inner": "*" } } }', true],
  ["pnpm-workspace.yaml", "catalog:\n  dep: ^1\n", "^1", "^2", true],
  ["pyproject.toml", PYPROJECT, "88", "100", false],
  ["pyproject.toml", PYPROJECT, '"1.0"', '"1.1"', false],
  ["pyproject.toml", PYPROJECT, '["dep<2"]', '[\n"dep < 2",\n"new",\n]', false],
  ["pyproject.toml", PYPROJECT, "dep<2", "dep", true],
  ["pyproject.toml", PYPROJECT, "88", '88\n[tool.uv]\noverride-dependencies = ["inner"]', true],
  ["core/Cargo.toml", CARGO, "0.1.0", "0.2.0", false],
  ["core/Cargo.toml", CARGO, '"1"', '"*"', true],
  ["requirements.txt", "dep<2  # until 2027\n", "2027", "2028\nnew", false],
  ["requirements.txt", "dep<2\n", "dep", "--pre\ndep", true],
  ["setup.py", SETUP, '"1.0"', '"1.1"', false],
  ["setup.py", SETUP, "dep<2", "dep<3", true],
  ["Gemfile", 'gem "dep", "~> 1"\n', '"~> 1"', '">= 1"', true],
  ["mise.toml", 'tools.node = "22"\nenv.A = "1"\n', "22", "24", true],
  ["mise.toml", 'tools.node = "22"\nenv.A = "1"\n', '"1"', '"2"', false],
  [".python-version", "3.11\n", "3.11", "3.13", true],
])("tells whether an edit loosens %s (%#)", (path, text, from, to, expected) => {
  expect(text).toContain(from);
  expect(mayLoosen(path, text, text.replace(from, to))).toBe(expected);
});

it("keeps the newest entries of a local cache that fit, for two weeks", async () => {
  const folder = tempDir();
  const ages = { new: 1, older: 2, oldest: 3, expired: 15 };
  for (const [key, days] of Object.entries(ages)) {
    for (const [later, file] of [`${key}.1.installed`, `${key}.json`].entries()) {
      const time = Date.now() / 1000 - days * 86_400 + later;
      writeFileSync(join(folder, file), later ? "" : "x".repeat(100));
      utimesSync(join(folder, file), time, time);
    }
  }
  const keys = () => [...new Set(readdirSync(folder).map((file) => file.split(".")[0]))];

  await fileCache(folder, 250).addressOf("any", "read");
  expect(keys()).toEqual(["new", "older", "oldest"]);
  await fileCache(folder, 250).addressOf("any", "write");
  expect(keys()).toEqual(["new", "older"]);
});

it("takes Maven's repository for downloads only while nothing has been installed into it", async () => {
  const { volume, shell } = await watched("mkdir -p ../home/.m2/repository/shop/core");
  expect(findDownloads(volume.paths)).toEqual(["home/.m2/repository"]);

  shell("touch ../home/.m2/repository/shop/core/maven-metadata-local.xml");
  expect(findDownloads(volume.paths)).toEqual([]);
});

it("gives up on an archive if tar ends while it is still on its way", async () => {
  async function* slowly() {
    await sleep(200);
    for (let chunk = 0; chunk < 20; chunk++) yield Buffer.alloc(100_000);
  }
  const files = { read: (_, sink) => pipeline(slowly, sink).then(() => true) };

  await expect(unpack(files, { name: "any", crc: 0 }, "/no/such/folder")).rejects.toThrow(
    "tar failed",
  );
});
