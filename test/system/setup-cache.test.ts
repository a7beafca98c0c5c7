import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, it } from "vitest";
import { runBeats, runWork } from "../support/beats.ts";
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

const IS_MOVED = '[ "$(cat node_modules/place)" = "$PWD" ] && [ node_modules/src -ef src ]';

async function projectWith({
  setup = "",
  work = "echo more >> src/code",
  files,
  ...settings
} = {}) {
  const project = new Project({
    "install.sh": INSTALL + setup,
    "package-lock.json": "locked\n",
    "patches/fix": "fix\n",
    "src/code": "code\n",
    ".gitignore": "node_modules\n",
    ...files,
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

/** The logs of a goal's beats, by their kind. `work` replaces what the agent does. */
async function run(project, work) {
  if (work) project.scripted({ work: { goal: work } });
  const { code, json, stderr } = await project.cli("run", "Do it", "--assignee=dev", "--json");
  const beats = { baseline: "-0_1", work: "_1", verify: "_2" };
  const logs = { shown: (await project.cli("show", json.id)).stdout };
  for (const [kind, beat] of Object.entries(beats))
    logs[kind] = await logOf(project, json.id + beat);
  expect(code, stderr + Object.values(logs).join("")).toBe(0);
  return logs;
}

/** Fills the cache for the current commit, by a goal that goes no further. Returns the log. */
async function runBaseline(project) {
  const { id } = await project.json("submit", "Do it", "--assignee=dev");
  const [beat] = await runBeats(project, 1);
  expect((await project.cli("cancel", id)).code).toBe(0);
  return await logOf(project, beat);
}

const logOf = async (project, id) => (await project.cli("logs", id)).stdout;
const releaseIn = (log) => /release ([\w-]{36})/.exec(log)[1];
const cached = (project) => readdirSync(join(project.home, "cache"));

describe("the setup cache", { timeout: 120_000 }, () => {
  it("stands in for setup, at any path and with nothing in it that an agent made, until it is damaged", async () => {
    const poison = "echo poison | tee node_modules/installed ~/.npm/_cacache/poison";
    const project = await projectWith({
      setup:
        'pwd > node_modules/place; chmod a-w node_modules/place; ln -s "$PWD/src" node_modules/src',
      work: `${IS_CURRENT} && ${poison} && echo more >> src/code`,
      testCommand: `${IS_CURRENT} && [ "$(ls ~/.npm/_cacache)" = package ] && ${IS_NEWER} && ${IS_MOVED}`,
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

  it("holds a setup that builds to the baseline's versions, unless they do not suit the change", async () => {
    const project = await projectWith({
      setup: `[ -e yarn.lock ] && grep -q newer src/code && exit 1
        [ -e yarn.lock ] || cat /proc/sys/kernel/random/uuid > yarn.lock; mkdir build; cp src/code build`,
      testCommand: "cmp src/code build/code && echo release $(cat yarn.lock)",
      files: { "requirements.txt": "dep<2\n" },
    });
    const pinned = await run(project);
    expect(pinned.verify).toContain("setup must run: it makes build, which may be built");
    expect(releaseIn(pinned.verify)).toBe(releaseIn(pinned.baseline));
    expect(pinned.shown).not.toContain(UNPINNED);

    for (const [work, cause] of [
      ["echo newer >> src/code", "it fails with them"],
      ["echo dep > requirements.txt", "requirements.txt asks for others"],
    ]) {
      const { verify, shown } = await run(project, work);
      expect(releaseIn(verify)).not.toBe(releaseIn(pinned.baseline));
      expect(shown).toContain(`${UNPINNED}, since ${cause}`);
    }
  });

  it("does not pass off an entry that was deleted and filled again as the baseline's", async () => {
    const project = await projectWith();
    const { id } = await project.json("submit", "Do it", "--assignee=dev");
    await runBeats(project, 1);
    rmSync(join(project.home, "cache"), { recursive: true });

    expect(await project.json("resume", id)).toMatchObject({ status: "done" });
    expect(await logOf(project, `${id}_2`)).toContain(SKIPPED);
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
    expect(await logOf(project, `${id}_2`)).toMatch(
      /must run: the machine's programs.*installed is cached.*must run: patches\/fix has changed/s,
    );
  });

  it("is filled again for each base, when a dependency has moved on", async () => {
    const project = await projectWith({
      setup: "cat /proc/sys/kernel/random/uuid > node_modules/release",
      testCommand: `${IS_CURRENT} && echo release $(cat node_modules/release)`,
    });
    const first = await runBaseline(project);
    project.write({ "src/code": "later\n" });
    project.commit();

    const { baseline, verify } = await run(project);
    expect(releaseIn(baseline)).not.toBe(releaseIn(first));
    expect(releaseIn(verify)).toBe(releaseIn(baseline));
  });

  // Which other changes count is in `test/runner/cache.test.ts`.
  it("follows what setup reads to a new base, and gives only the downloads once the lockfile has changed", async () => {
    const project = await projectWith({
      work: `${IS_CURRENT} && echo changed >> package-lock.json`,
    });
    await runBaseline(project);
    project.write({ "patches/fix": "another\n" });
    project.commit();
    const { work, verify } = await run(project);

    expect(work).toContain(SKIPPED);
    expect(verify).toContain("setup must run: package-lock.json has changed");
    expect(verify).toContain(WARM);
    expect(verify).not.toContain("downloading");
  });

  it("holds no secret of `setupEnv`", async () => {
    const setup = 'echo "$TOKEN" | tee ~/.npmrc node_modules/token ~/.npm/_cacache/token';
    const project = await projectWith({ setup, setupEnv: { TOKEN: "ref:env/TOKEN" } });

    expect(await logOf(project, basename(await runWork(project)))).toContain(SKIPPED);
    const all = execFileSync("cat", cached(project), { cwd: join(project.home, "cache") });
    expect(String(all)).toContain("node_modules/token");
    expect(String(all)).not.toContain(project.env.TOKEN);
  });

  it("is not filled with a secret of `env`", async () => {
    const setup = 'printf %s "$TOKEN" | base64 > node_modules/token';
    const project = await projectWith({ setup, env: { TOKEN: "ref:env/TOKEN" } });
    const { id } = await project.json("submit", "Do it", "--assignee=dev");
    const [baseline] = await runBeats(project, 2);

    expect(await project.json("show", id)).toMatchObject({ status: "verifying" });
    expect(await logOf(project, baseline)).toContain(
      "left a secret in checkout/node_modules/token",
    );
    expect(cached(project).filter((name) => name.endsWith(".installed"))).toEqual([]);
  });
});
