import { expect, it } from "vitest";
import { serveRegistry } from "../support/downloads.ts";
import { Project } from "../support/project.ts";

const pinning = (version) => ({
  "package.json": JSON.stringify({ packageManager: `pnpm@${version}` }),
});

/** An org with a real sandbox and no allowed host, whose user has a registry of pnpm's versions. */
async function orgOf(files, settings = {}) {
  const registry = await serveRegistry("pnpm", ["8.1.0", "9.1.0"]);
  const project = new Project(files);
  project.write({ "../home/.npmrc": `registry=${registry.url}\n` });
  const work = `pnpm > used; echo '{"summary":"Use it"}' > "$DOWNBEAT_RESULT"`;
  await project.init({
    engine: { command: ["sh", "-c", work] },
    sandbox: { backend: "bwrap" },
    testCommand: "pnpm test",
    env: { npm_config_fetch_retries: "0" },
    ...settings,
  });
  const doctor = async (...flags) => {
    const { checks } = await project.json("doctor", ...flags);
    const ours = checks.filter(({ name }) => /^(tools|hosts)/.test(name));
    return ours.map(({ status, name, detail }) => `${status} ${name}: ${detail}`);
  };
  const run = (...flags) =>
    project.json("run", "Use it", "--assignee=dev", "--dod=tests", ...flags);
  return { project, registry, doctor, run };
}

it("gives two repositories their own versions after one step, and downloads each once", {
  timeout: 300_000,
}, async () => {
  const { project, registry, doctor, run } = await orgOf(pinning("9.1.0"));
  const other = new Project(pinning("8.1.0"));
  await project.cli("repo", "add", other.root, "--name=other", "--setup=pnpm install");

  expect(await doctor("--repo=other")).toEqual([
    expect.stringMatching(/^warning hosts of my repo/),
    expect.stringMatching(`^warning hosts of other: .*${registry.host}.* doctor --allow-hosts$`),
    expect.stringMatching(/^ok tools of other: node/),
    expect.stringMatching(/^failed tools of other: package\.json asks for pnpm 8\.1\.0/),
  ]);
  expect(await doctor("--repo=other", "--allow-hosts")).toEqual([
    `ok hosts of other: allowed ${registry.host}`,
    expect.stringMatching(/^ok tools of other: .*pnpm 8\.1\.0 \(installed from npm\)/),
  ]);

  registry.downloads.length = 0;
  const [mine, theirs] = [await run("--repo=my repo"), await run("--repo=other")];
  expect(project.git("show", `${mine.branch}:used`)).toBe("9.1.0");
  expect(other.git("show", `${theirs.branch}:used`)).toBe("8.1.0");
  expect(registry.downloads).toEqual(["/9.1.0.tgz", "/8.1.0.tgz"]);
});

it("fails `doctor` and holds a goal for the wrong Node, and offers its hosts in one step", async () => {
  const settings = { testCommand: "node test.js && no-such-linter" };
  const { project, doctor, run } = await orgOf({ ".nvmrc": "3\n" }, settings);
  project.write({ "../home/.npmrc": "registry=http://refused.test/\n" });
  expect((await doctor()).filter((line) => line.startsWith("failed"))).toEqual([
    expect.stringMatching(/\.nvmrc asks for node 3\. This machine has node \d\d\./),
    expect.stringContaining("The commands run no-such-linter, which the sandbox lacks"),
  ]);
  expect((await run()).hold.detail).toMatch(/asks for node 3.*downbeat doctor --allow-hosts/s);

  project.write({ ".downbeat.yml": "testComand: make\n" });
  project.commit();
  expect((await doctor()).at(-1)).toMatch(/^failed .*\.downbeat\.yml.*testComand/);
});
