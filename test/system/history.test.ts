import { readdirSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { serveRemote } from "../support/git-server.ts";
import { Project } from "../support/project.ts";
import { ServedOrg } from "../support/served-org.ts";

function commit(project, subject, files) {
  project.write(files);
  project.git("add", "--all");
  project.git("commit", "--quiet", "--allow-empty", "--message", subject);
  return project.git("rev-parse", "HEAD");
}

const outcomesOf = ({ commits }) => commits.map(({ subject, outcome }) => [subject, outcome]);

describe("doctor --history", () => {
  it("tells what would become of each commit, and leaves nothing behind", async () => {
    const project = new Project({ "checks/value.sh": "grep -q one value\n", value: "one\n" });
    project.git("switch", "--quiet", "--create", "side");
    commit(project, "Write the guide", { "docs/guide.md": "Read me.\n" });
    commit(project, "Move on", { value: "two\n", "checks/value.sh": "grep -q two value\n" });
    project.git("switch", "--quiet", "trunk");
    project.git("merge", "--quiet", "--no-ff", "--message=Merge side", "side");
    commit(project, "Say nothing", {});
    commit(project, "Run CI", { ".github/workflows/ci.yml": "on: push\njobs: {}\n" });
    commit(project, "Break it \u001b[2J", { value: "three\n" });
    commit(project, "Mend it", { value: "two\n" });
    const testCommand = '[ "$KEY" = a-stored-secret ] && sh test.sh';
    await project.init({ testCommand, env: { KEY: "ref:secret/KEY" } });
    await project.run(["secret", "set", "KEY"], { input: "a-stored-secret" });
    const refs = project.git("for-each-ref");

    const { code, json, stderr } = await project.cli("doctor", "--history", "9", "--json");
    expect(outcomesOf(json)).toEqual([
      ["Merge side", "landed"],
      ["Say nothing", "empty"],
      ["Run CI", "waits_ci"],
      ["Break it \u001b[2J", "red"],
      ["Mend it", "red_parent"],
    ]);
    expect(json).toMatchObject({ ok: false, outcomes: { landed: 1, red: 1 } });
    expect(json.commits[0].acceptedEdits).toEqual(["checks/value.sh"]);
    expect(json.commits[3].mend).toContain("`testCommand`");
    expect(code).toBe(1);
    expect(stderr).toContain("Only 5 commits can be replayed");
    expect(stderr).toContain("waits for a person (CI edit)");
    expect(stderr).not.toContain("\u001b");

    expect(project.git("for-each-ref")).toBe(refs);
    expect(project.git("status", "--porcelain")).toBe("");
    expect(project.inspectLedger().goals).toBe(0);
    expect(readdirSync(project.env.TMPDIR)).toEqual([]);
  });

  it("needs no org, and cleans up after Ctrl-C", async () => {
    const project = new Project();
    const started = project.outside("started");
    commit(project, "Add tests", { Makefile: `test:\n\ttouch '${started}'; sleep 100\n` });
    commit(project, "Go on", { more: "" });
    const command = project.start(["doctor", "--history", "1", "--sandbox", "none", "--json"]);
    await project.reached("started");
    command.child.kill("SIGINT");

    expect(await command.ended).toMatchObject({
      code: 130,
      json: { ok: false, org: "none", interrupted: true, commits: [] },
    });
    expect(readdirSync(project.env.TMPDIR)).toEqual([]);
    expect(readdirSync(project.env.HOME)).toEqual([]);
  });

  it("replays a remote repository with the org's token, and pushes nothing to it", async () => {
    const project = new Project();
    commit(project, "Add a file", { added: "text\n" });
    const remote = await serveRemote(project, "the-remote-token");
    await project.init({ testCommand: "false" });
    project.env.TOKEN = "the-remote-token";
    const settings = ["--token", "ref:env/TOKEN", "--test", "sh test.sh", "--landing", "merge"];
    await project.cli("repo", "add", remote.url, "--name", "far", ...settings);
    const refs = remote.git("for-each-ref");

    const { code, stdout } = await project.cli("doctor", "--history", "1", "--repo", "far");
    expect(stdout).toContain("1 of 1 commit would have landed with no person.");
    expect(stdout).toContain("It is assumed that the author declares every edit to old tests");
    expect(code).toBe(0);
    expect(remote.git("for-each-ref")).toBe(refs);
  });

  it("replays with a deployed org's settings, in a sandbox, and with only the secrets lent", async () => {
    const project = new Project();
    commit(project, "Add a file", { added: "text\n" });
    const remote = await serveRemote(project, "the-remote-token");
    await project.init({ testCommand: "sh test.sh" });
    await project.run(["secret", "set", "KEY"], { input: "the-remote-token" });
    const settings = ["--token", "ref:secret/KEY", "--env", "KEY=ref:secret/KEY"];
    await project.cli("repo", "add", remote.url, "--name", "far", ...settings);
    project.git("remote", "add", "origin", remote.url);
    const org = await new ServedOrg(project).start();
    const [, url] = /Serving on (\S+),/.exec(org.server.stdout);
    const env = { DOWNBEAT_URL: url, DOWNBEAT_TOKEN: org.token, KEY: "not-for-the-org" };

    const { json } = await project.run(["doctor", "--history", "1", "--json"], { env });
    expect(json).toMatchObject({
      repo: "far",
      org: "deployed",
      sandbox: "bwrap",
      commits: [{ outcome: "stopped", mend: expect.stringContaining("DOWNBEAT_SECRET_") }],
    });
    const given = { env: { ...env, DOWNBEAT_SECRET_KEY: "a-value-of-my-own" } };
    const again = await project.run(["doctor", "--history", "1", "--json"], given);
    expect(outcomesOf(again.json)).toEqual([["Add a file", "landed"]]);
    await org.expectNothingLeft(0);
  });
});

it("makes cases of the commits whose tests tell, and a bench runs them unseen", async () => {
  const project = new Project({ value: "one\n" });
  commit(project, "Test what holds", { "checks/one.sh": "grep -q one value\n", notes: "" });
  const base = project.git("rev-parse", "HEAD");
  const fix = commit(project, "Add two\n\nSigned-off-by: Pat <pat@example.invalid>", {
    "checks/two.sh": "grep -q two value\n",
    value: "one\ntwo\n",
  });
  project.git("tag", "v2");
  commit(project, "Write notes", { notes: "Some.\n" });
  const peek = `test ! -e checks/two.sh && ! git cat-file -e ${fix}`;
  await project.init(project.scripted({ work: { goal: `${peek} && echo two >> value` } }));

  const { commits } = await project.json("evals", "add", "--history", "3", "--assignee", "dev");
  expect(commits).toMatchObject([
    { outcome: "skipped", why: "Its tests pass without the rest of it." },
    { outcome: "added" },
    { outcome: "skipped", why: "It adds or edits no file of tests." },
  ]);
  const id = commits[1].case;
  expect(await project.json("evals", "show", id)).toMatchObject({
    intent: "Add two",
    base,
    check: { commands: ["sh test.sh"], files: { "checks/two.sh": "grep -q two value\n" } },
  });
  const again = await project.json("evals", "add", "--history", "2");
  expect(again.commits[0]).toMatchObject({ outcome: "known", case: id });
  expect(await project.json("evals", "list")).toHaveLength(1);
  expect(project.inspectLedger().goals).toBe(0);

  const { replays } = await project.json("bench", "--cases");
  expect(replays).toMatchObject([{ case: id, grade: "passed" }]);
  expect(JSON.stringify(project.briefs())).not.toContain("two.sh");
});
