import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { runBeats } from "../support/beats.ts";
import { Project } from "../support/project.ts";

const SKIPPED = "Setup did not run";
const UNPINNED = "not held to the baseline's versions";
const WARM = "setup starts with the downloads";
/** An installer: it downloads once, and installs the lockfile's text with a patch. */
const INSTALL = `mkdir -p ~/.npm/_cacache node_modules
[ -e ~/.npm/_cacache/package ] || { echo downloading; echo package > ~/.npm/_cacache/package; }
cat package-lock.json patches/fix > node_modules/installed
`;
const IS_CURRENT = "cat package-lock.json patches/fix | cmp - node_modules/installed";

const IS_NEWER = "[ node_modules/installed -nt package-lock.json ]";

async function projectWith({ setup = "", work = "echo more >> src/code", ...settings } = {}) {
  const project = new Project({
    "install.sh": INSTALL + setup,
    "package-lock.json": "locked\n",
    "patches/fix": "fix\n",
    "src/code": "code\n",
    ".gitignore": "node_modules\n",
  });
  project.env.TOKEN = "tok-3f9Xq7Lm2Zp8Rw4T";
  return await project.init({
    ...project.scripted({ work: { goal: work } }),
    setupCommand: "sh install.sh",
    testCommand: IS_CURRENT,
    sandbox: { backend: "bwrap", readPaths: [project.outside("script.json")] },
    limits: { attempts: 1, faults: 1 },
    ...settings,
  });
}

/** The logs of a goal's beats, by their kind. */
async function run(project) {
  const { code, json, stderr } = await project.cli("run", "Do it", "--assignee=dev", "--json");
  const beats = { baseline: "-0_1", work: "_1", verify: "_2" };
  const logs = { shown: (await project.cli("show", json.id)).stdout };
  for (const [kind, beat] of Object.entries(beats))
    logs[kind] = (await project.cli("logs", json.id + beat)).stdout;
  expect(code, stderr + Object.values(logs).join("")).toBe(0);
  return logs;
}

const releaseIn = (log) => /release ([\w-]{36})/.exec(log)[1];
const cached = (project) => readdirSync(join(project.home, "cache"));

describe("the setup cache", { timeout: 120_000 }, () => {
  it("stands in for setup, with nothing in it that an agent made, until it is damaged", async () => {
    const poison = "echo poison | tee node_modules/installed ~/.npm/_cacache/poison";
    const project = await projectWith({
      work: `${IS_CURRENT} && ${poison} && echo more >> src/code`,
      testCommand: `${IS_CURRENT} && [ "$(ls ~/.npm/_cacache)" = package ] && ${IS_NEWER}`,
    });
    const { baseline, work, verify } = await run(project);

    expect(baseline).toContain("downloading");
    for (const log of [work, verify]) expect(log).toContain(SKIPPED);
    expect(cached(project)).toHaveLength(3);

    for (const name of cached(project).filter((one) => !one.endsWith(".json")))
      truncateSync(join(project.home, "cache", name), 1024);
    const damaged = await run(project);
    expect(damaged.work).toContain("the setup cache cannot be read");
    expect(damaged.work).toContain("downloading");
    expect(damaged.verify).toContain(SKIPPED);
  });

  // Which other changes count is in `test/runner/cache.test.ts`.
  it("gives only the downloads once the lockfile has changed", async () => {
    const { verify } = await run(await projectWith({ work: "echo changed >> package-lock.json" }));

    expect(verify).toContain("setup must run: package-lock.json has changed");
    expect(verify).toContain(WARM);
    expect(verify).not.toContain("downloading");
  });

  it("moves an installation that names its own path", async () => {
    const setup =
      'pwd > node_modules/place; chmod a-w node_modules/place; ln -s "$PWD/src" node_modules/src';
    const testCommand = '[ "$(cat node_modules/place)" = "$PWD" ] && [ node_modules/src -ef src ]';
    const { work, verify } = await run(await projectWith({ setup, testCommand }));

    for (const log of [work, verify]) expect(log).toContain(SKIPPED);
  });

  it("holds a setup that builds to the baseline's versions, unless they do not suit the change", async () => {
    const project = await projectWith({
      setup: `[ -e yarn.lock ] && grep -q newer src/code && exit 1
        [ -e yarn.lock ] || cat /proc/sys/kernel/random/uuid > yarn.lock; mkdir build; cp src/code build`,
      testCommand: "cmp src/code build/code && echo release $(cat yarn.lock)",
      work: `if [ -e requirements.txt ]; then echo dep > requirements.txt
        elif [ -e ask ]; then echo newer >> src/code; else echo more >> src/code; fi`,
    });
    const pinned = await run(project);
    expect(pinned.verify).toContain("setup must run: it makes build, which may be built");
    expect(releaseIn(pinned.verify)).toBe(releaseIn(pinned.baseline));
    expect(pinned.shown).not.toContain(UNPINNED);

    for (const [files, cause] of [
      [{ ask: "" }, "it fails with them"],
      [{ "requirements.txt": "dep<2\n" }, "requirements.txt asks for others"],
    ]) {
      project.write(files);
      project.commit();
      const { baseline, verify, shown } = await run(project);
      expect(releaseIn(verify)).not.toBe(releaseIn(baseline));
      expect(shown).toContain(`${UNPINNED}, since ${cause}`);
    }
  });

  it("does not pass off an entry that was deleted and filled again as the baseline's", async () => {
    const project = await projectWith();
    const { id } = await project.json("submit", "Do it", "--assignee=dev");
    await runBeats(project, 1);
    rmSync(join(project.home, "cache"), { recursive: true });

    expect(await project.json("resume", id)).toMatchObject({ status: "done" });
    expect((await project.cli("logs", `${id}_2`)).stdout).toContain(SKIPPED);
    expect((await project.cli("show", id)).stdout).toContain("the setup cache has lost them");
  });

  it("is filled again, from the base, when the machine's programs change in mid-goal", async () => {
    const project = await projectWith({ work: "echo changed >> patches/fix" });
    const programs = project.outside("programs");
    mkdirSync(programs);
    project.env.PATH += `:${programs}`;
    const { id } = await project.json("submit", "Do it", "--assignee=dev");
    await runBeats(project, 2);
    writeFileSync(join(programs, "new"), "");

    expect(await project.json("resume", id)).toMatchObject({ status: "done" });
    expect((await project.cli("logs", `${id}_2`)).stdout).toMatch(
      /must run: the machine's programs.*installed is cached.*must run: patches\/fix has changed/s,
    );
  });

  it("is filled again for each base, when a dependency has moved on or setup reads something new", async () => {
    const project = await projectWith({
      setup: "cat /proc/sys/kernel/random/uuid > node_modules/release",
      testCommand: `${IS_CURRENT} && echo release $(cat node_modules/release)`,
    });
    const releasesIn = ({ baseline, verify }) => [baseline, verify].map(releaseIn);
    const [first] = releasesIn(await run(project));
    project.write({ "src/code": "later\n" });
    project.commit();

    const [installed, verifiedOn] = releasesIn(await run(project));
    expect([installed === first, verifiedOn]).toEqual([false, installed]);

    project.write({ "patches/fix": "another\n" });
    project.commit();
    expect((await run(project)).work).toContain(SKIPPED);
  });

  it("holds no secret of `setupEnv`", async () => {
    const setup = 'echo "$TOKEN" | tee ~/.npmrc node_modules/token ~/.npm/_cacache/token';
    const project = await projectWith({ setup, setupEnv: { TOKEN: "ref:env/TOKEN" } });

    expect((await run(project)).work).toContain(SKIPPED);
    const all = execFileSync("cat", cached(project), { cwd: join(project.home, "cache") });
    expect(String(all)).toContain("node_modules/token");
    expect(String(all)).not.toContain(project.env.TOKEN);
  });

  it("is not filled with a secret of `env`", async () => {
    const setup = 'printf %s "$TOKEN" | base64 > node_modules/token';
    const project = await projectWith({ setup, env: { TOKEN: "ref:env/TOKEN" } });

    expect((await run(project)).baseline).toContain("left a secret in checkout/node_modules/token");
    expect(cached(project).filter((name) => name.endsWith(".installed"))).toEqual([]);
  });
});
