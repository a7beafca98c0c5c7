import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { describe, expect, it, onTestFinished } from "vitest";
import { hostSettings, notesOnHosts } from "../../cli/allowed-hosts.ts";
import { detectHosts } from "../../runner-image/registries/detect-hosts.ts";
import { readHomeSettings } from "../../runner-image/sandbox/home-settings.ts";
import { committedHosts, managersOf } from "../../shared/detection/hosts.ts";
import { Project } from "../support/project.ts";

const treeOf = (files = {}) => ({
  paths: Object.keys(files),
  read: async (path) => files[path] ?? "",
});

async function server(answer) {
  const asked = [];
  const http = createServer((request, response) => {
    asked.push(`${request.method} ${request.url}`);
    answer(response);
  });
  await new Promise((listening) => http.listen(0, "127.0.0.1", listening));
  onTestFinished(() => http.close());
  return { asked, host: `127.0.0.1:${http.address().port}` };
}

/** A machine whose only programs print these texts. */
function machine(programs, home = {}) {
  const project = new Project();
  for (const [name, text] of Object.entries(programs)) {
    project.write({ [`../bin/${name}`]: `#!/bin/sh\necho '${text}'\n` });
    chmodSync(project.outside(`bin/${name}`), 0o755);
  }
  project.write(
    Object.fromEntries(Object.entries(home).map(([name, text]) => [`../home/${name}`, text])),
  );
  return { project, env: { ...project.env, PATH: project.outside("bin") } };
}

describe("the hosts that setup needs", () => {
  it("are the user's own registries, apart from those that a repository names", async () => {
    const project = new Project();
    project.write({ "../home/.npmrc": "registry=https://own.test:8443/\n" });
    const tree = treeOf({ ".npmrc": "@x:registry=https://theirs.test/\n" });
    expect(await detectHosts(tree, { setup: "pnpm install" }, project)).toMatchObject({
      own: ["own.test:8443"],
      all: ["own.test:8443", "theirs.test"],
    });
    expect((await detectHosts(tree, {}, project)).all).toEqual([]);
  });

  it("leave out the user's settings for another machine", async () => {
    const { env } = machine(
      { npm: "https://built-in.test/" },
      { ".npmrc": "registry=https://own.test/" },
    );
    const { all } = await detectHosts(treeOf(), { setup: "npm ci" }, { env, builtIn: true });
    expect(all).toEqual(["built-in.test"]);
  });

  it("include the download host that a registry's index names", async () => {
    const index = await server((response) =>
      response.end('{ "dl": "https://files.test/{crate}" }'),
    );
    const { project, env } = machine({ rustc: "rustc 1.80.0", cargo: "" });
    const path = `http://${index.host}/config.json`;
    project.write({
      "../bin/cargo": `#!${process.execPath}
        require("http").get(process.env.CARGO_HTTP_PROXY, { path: "${path}" }, () => process.exit());`,
    });
    expect(await detectHosts(treeOf(), { setup: "cargo fetch" }, { env })).toEqual({
      own: [index.host],
      files: ["files.test"],
      all: [index.host, "files.test"],
      unasked: [],
    });
  });

  it("offer the storage that a registry redirects to, which is asked nothing", async () => {
    const storage = await server((response) => response.end());
    const proxy = await server((response) =>
      response.writeHead(302, { location: `http://${storage.host}/a` }).end(),
    );
    const settings = { GOPROXY: `http://${proxy.host},direct`, GOSUMDB: "sums.test+key" };
    const { env } = machine({ go: JSON.stringify(settings, null, 1) });
    expect(await detectHosts(treeOf(), { setup: "go mod download" }, { env })).toMatchObject({
      own: [proxy.host, "sums.test"],
      files: [],
      all: [proxy.host, "sums.test", storage.host],
    });
    expect(storage.asked).toEqual([]);
  });

  it("are asked of a tool that is fetched for that, once a person allows it", async () => {
    const { env: elsewhere } = machine({ go: '{\n"GOPROXY": "off", "GOSUMDB": "sums.test"\n}' });
    const { env } = machine({ mise: JSON.stringify({ PATH: elsewhere.PATH }, null, 1) });
    const ask = (isAllowed) => detectHosts(treeOf(), { test: "go test" }, { env, isAllowed });
    expect(await ask(false)).toMatchObject({ own: [], unasked: ["go"] });
    expect(await ask(true)).toMatchObject({ own: ["sums.test"], unasked: [] });
  });

  it.each([
    [{ test: "npm run test:go && tox -e py" }, {}, ["pip"]],
    [{ checks: ["cargo clippy"] }, {}, ["cargo"]],
    [{ setup: "make deps" }, { "go.mod": "" }, ["go"]],
    [{ hooks: true }, { ".pre-commit-config.yaml": "" }, ["pip"]],
  ])("are those of the managers that download for %j", (commands, files, managers) => {
    expect(managersOf(treeOf(files), commands)).toEqual(managers);
  });

  it("follow a wrapper's download only once a person allows it, and name a missing tool", async () => {
    const storage = await server((response) => response.end());
    const site = await server((response) =>
      response.writeHead(307, { location: `http://${storage.host}/a` }).end(),
    );
    const tree = treeOf({
      "app/gradle/wrapper/gradle-wrapper.properties": `distributionUrl=http\\://${site.host}/g.zip\r\n`,
    });
    const [commands, { env }] = [
      { setup: "(cd app && ./gradlew testClasses)" },
      machine({ java: "java.version = 21" }),
    ];
    expect(await detectHosts(tree, commands, { env })).toMatchObject({
      all: [site.host],
      unasked: ["gradle"],
    });
    expect(site.asked).toEqual([]);
    expect((await detectHosts(tree, commands, { env, isAllowed: true })).all).toEqual([
      storage.host,
      site.host,
    ]);
  });

  it.each([
    [
      "npm ci",
      {
        "package-lock.json":
          '{ "packages": { "a": { "resolved": "https://a.test/a.tgz", "funding": { "url": "https://b.test" } } } }',
      },
    ],
    [
      "yarn",
      { ".yarnrc.yml": "npmScopes: &a\n  us: { npmRegistryServer: 'https://a.test', more: *a }" },
    ],
    [
      "uv sync",
      {
        "pyproject.toml":
          '[project.urls]\nurl = "https://b.test"\n[[tool.uv.index]]\nurl = "https://a.test"',
      },
    ],
    [
      "pip install",
      { "requirements/test.txt": "# https://b.test\n--extra-index-url https://a.test" },
    ],
    [
      "cargo fetch",
      {
        "Cargo.lock":
          '[[package]]\nsource = "registry+https://b.test"\n[[package]]\nsource = "git+https://a.test/x"',
      },
    ],
    [
      "mvn test",
      {
        "pom.xml":
          "<repository><url>https://a.test</url></repository><distributionManagement><repository><url>https://b.test</url></repository></distributionManagement>",
      },
    ],
    [
      "gradle test",
      {
        "build.gradle":
          "repositories {\n  maven { url 'https://a.test' }\n}\npublishing {\n  maven { url 'https://b.test' }\n}",
      },
    ],
  ])("are read from the repository's files for `%s`", async (setup, files) => {
    expect(await committedHosts(treeOf(files), { setup })).toEqual(["a.test"]);
  });
});

describe("`init` allows", () => {
  const found = {
    own: ["localhost:81"],
    files: ["127.0.0.2"],
    all: ["localhost:81", "127.0.0.2", "b.test", "localhost:82", "10.0.0.1"],
    unasked: [],
  };
  const allowed = async (...args) => (await hostSettings(...args)).sandbox?.allowedHosts;
  const set = { sandbox: { allowedHosts: ["a.test"] } };

  it("the user's own registries and their addresses, in a local org that has no hosts yet", async () => {
    expect(await allowed(found, {}, {})).toEqual(["localhost:81", "127.0.0.2", "127.0.0.1:81"]);
    expect(await allowed(found, set, {})).toBeUndefined();
    expect(await allowed(found, {}, { builtIn: true })).toBeUndefined();
  });

  it("all of them when asked, but no private address that only a repository leads to", async () => {
    const hosts = ["a.test", "localhost:81", "127.0.0.2", "b.test"];
    expect(await allowed(found, set, { isAllowed: true })).toEqual([...hosts, "127.0.0.1:81"]);
    expect(await allowed(found, set, { isAllowed: true, builtIn: true })).toEqual(hosts);
    expect(notesOnHosts(found).join()).toMatch(/^localhost:82 is private.*10\.0\.0\.1 is private/);
  });
});

it("carries the user's mirrors into a sandbox, and no credential", () => {
  const script = "allprojects { repositories { maven { url 'https://m.test' } } }";
  const { project, env } = machine(
    {},
    {
      ".m2/settings.xml": `\uFEFF<settings>\r\n<localRepository>/mine</localRepository>
      <servers><server><id>m</id><password>pw</password></server></servers>
      <mirrors>
        <!-- <mirror><url>https://old.test</url></mirror> -->
        <mirror><id>m</id><url> https://me:pw@m.test/a?b&amp;c </url><mirrorOf>*</mirrorOf></mirror>
        <mirror><id>n</id><url>\${env.URL}</url></mirror>
      </mirrors>
      <profiles><profile><id>p</id><properties><gpg.passphrase>pw</gpg.passphrase></properties></profile></profiles>
      </settings>`,
      ".config/uv/uv.toml":
        'cache-dir = "/mine"\n[[index]]\nurl = "https://me:pw@m.test/simple"\ndefault = true',
      ".bunfig.toml": '[install]\nregistry = { url = "https://m.test", token = "pw" }',
      ".gradle/init.d/mirror.gradle": script,
      ".gradle/init.gradle": `${script} credentials { username 'me' }`,
      "cargo/config.toml": '[source.m]\nregistry = "sparse+https://m.test/"',
    },
  );
  const moved = { ...env, CARGO_HOME: project.outside("home/cargo") };
  expect(Object.fromEntries(readHomeSettings(moved, project.outside("system")))).toEqual({
    ".m2/settings.xml":
      "<settings>\n<mirrors><mirror><id>m</id><url>https://m.test/a?b&amp;c</url><mirrorOf>*</mirrorOf></mirror></mirrors>\n" +
      "<profiles><profile><id>p</id></profile></profiles>\n</settings>\n",
    ".config/uv/uv.toml": '[[index]]\nurl = "https://m.test/simple"\ndefault = true\n',
    ".bunfig.toml": '[install.registry]\nurl = "https://m.test"\n',
    ".gradle/init.d/mirror.gradle": script,
    ".cargo/config.toml": '[source.m]\nregistry = "sparse+https://m.test/"\n',
  });
});
