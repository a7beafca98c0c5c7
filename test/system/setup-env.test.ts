import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { Project } from "../support/project.ts";

/** Unless `dod` is the tests, the goal has no baseline, and its work is the first to set the base up. */
async function runWithToken(project, { work = "touch made", dod = "command: true", ...settings }) {
  project.env.TOKEN = "registry-token";
  await project.init({
    ...project.scripted({ work: { goal: work } }),
    setupEnv: { TOKEN: "ref:env/TOKEN" },
    limits: { attempts: 1, faults: 1 },
    ...settings,
  });
  const { code, json, stderr } = await project.cli(
    "run",
    "Do it",
    "--assignee=dev",
    `--dod=${dod}`,
    "--json",
  );
  const { stdout: log } = await project.cli("logs", json.id);
  expect(code, stderr + log).toBe(0);
  return log;
}

it("keeps submodules from the base commit to the next", async () => {
  const [project, library] = [new Project(), new Project({ code: "library" })];
  project.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib");
  project.commit();
  const log = await runWithToken(project, {
    setupCommand: "git -c protocol.file.allow=always submodule update --init",
    dod: "command: git -C lib cat-file -e HEAD:code",
  });
  expect(log).not.toContain("every time");
});

it("carries no submodules through a link", async () => {
  const project = new Project();
  project.write({ "../elsewhere/modules/file": "" });
  await runWithToken(project, {
    setupCommand: `[ -z "$TOKEN" ] || { rm -rf .git; ln -s "${project.outside("elsewhere")}" .git; }`,
  });
  expect(existsSync(project.outside("elsewhere/modules/file"))).toBe(true);
});

it("does not blame a change for a setup that cannot bear the move", async () => {
  const log = await runWithToken(new Project(), {
    setupCommand: '[ -z "$TOKEN" ] || touch .git/fetched; [ -e .git/fetched ]',
  });
  expect(log).toContain("what it made on the base commit is used");
});

it("leaves other steps its names, empty unless `env` has them, and its values only where committed", async () => {
  const hasNames = '[ "$(printenv TOKEN BOTH)" = "\nplain" ]';
  const log = await runWithToken(new Project({ fixture: "registry-token" }), {
    env: { BOTH: "plain" },
    setupEnv: { TOKEN: "ref:env/TOKEN", BOTH: "setup" },
    setupCommand: 'echo "$TOKEN" >> "$TMPDIR/left"',
    work: `${hasNames} && touch made`,
    dod: "tests",
    testCommand: `${hasNames} && git diff --exit-code fixture && ! grep -f fixture "$TMPDIR/left"`,
  });
  expect(new Set(log.match(/(?<=overwrote .* in ).*/g))).toEqual(new Set(["tmp/left"]));
});

it("keeps it from a script that the queue merged, until a person approves that", async () => {
  const project = new Project({ "install.sh": "true\n" });
  project.env.TOKEN = "registry-token";
  const seen = project.outside("seen");
  const work = `echo '[ -z "$TOKEN" ] || touch "${seen}"' > install.sh; echo $$ >> made`;
  await project.init({
    ...project.scripted({ work: { goal: work } }),
    landing: "merge",
    setupCommand: 'sh install.sh && { [ ! -e private ] || [ -n "$TOKEN" ]; }',
    setupEnv: { TOKEN: "ref:env/TOKEN" },
  });
  project.git("switch", "--quiet", "--detach");
  const run = () => project.json("run", "Do it", "--assignee=dev", "--base=trunk");
  expect([(await run()).status, (await run()).status]).toEqual(["done", "done"]);

  // A person adds what cannot be installed without the token.
  project.git("switch", "--quiet", "trunk");
  project.write({ private: "" });
  project.commit();
  project.git("switch", "--quiet", "--detach");
  const { id, hold } = await run();
  expect(existsSync(seen)).toBe(false);

  const tip = project.git("rev-parse", "trunk");
  expect(hold.detail).toContain(`downbeat repo approve-setup 'my repo' ${tip}`);
  expect((await project.cli("repo", "approve-setup", "my repo", tip)).code).toBe(0);
  await project.cli("retry", id);
  await project.cli("resume", id);
  expect([(await project.json("show", id)).status, existsSync(seen)]).toEqual(["done", true]);
});
