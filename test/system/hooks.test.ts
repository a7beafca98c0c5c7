import { spawnSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { runHooks } from "../../runner-image/beats/hooks.ts";
import { commitAfter, supervise } from "../support/mirrored.ts";
import { Project } from "../support/project.ts";

const NOT_OFFERED = ["pre-push", "post-commit", "post-checkout", "post-merge", "post-index-change"];

it("holds a change to the base's hook, which runs only in the sandbox", async () => {
  const project = new Project();
  const escapes = `#!/bin/sh\ntouch "${project.outside("escaped")}" 2>/dev/null || true\n`;
  const hooks = {
    ...Object.fromEntries(NOT_OFFERED.map((name) => [name, escapes])),
    "pre-commit": `${escapes}if git diff --cached | grep '^+debugger'; then exit 1; fi\n`,
    "commit-msg": `${escapes}grep -q '^Do goal' "$1"\n`,
  };
  for (const [name, text] of Object.entries(hooks)) {
    project.write({ [`.husky/${name}`]: text });
    chmodSync(join(project.root, ".husky", name), 0o755);
  }
  project.commit();
  project.git("config", "core.hooksPath", ".husky");
  const goal = [
    "echo debugger > code; rm .husky/pre-commit",
    "true",
    "git checkout $(git rev-list --max-count=1 HEAD -- .husky)~ -- .husky; echo fine > code",
  ];
  const declared = [{ path: ".husky/pre-commit", reason: "It is in the way" }];
  await project.init({
    ...project.scripted({ work: { goal }, gradingEdits: { goal: [[], declared, []] } }),
    sandbox: { backend: "bwrap", readPaths: [project.outside("script.json")] },
    commitHooks: true,
    limits: { attempts: 3 },
  });
  await project.pauseLibrarian();
  const { id, status, notes } = await project.json("run", "Do it", "--assignee=dev");

  expect(notes, id).toEqual([
    expect.stringMatching(/\.husky\/pre-commit/),
    expect.stringMatching(/The pre-commit command .*\+debugger/s),
  ]);
  expect([status, existsSync(project.outside("escaped"))]).toEqual(["done", false]);
});

it("refuses a change that a hook rewrites, though the hook passes", async () => {
  const project = new Project({ ".husky/pre-commit": "sed -i 's/ *$//' code\n" });
  const base = project.git("rev-parse", "HEAD");
  const commit = commitAfter(project, "echo 'fine  ' > code");
  const { mirror, volume, log } = await supervise(project, [base, commit]);
  await volume.checkOut(mirror, commit);
  const run = async ([program, ...args], { env, onOutput }) => {
    const place = { cwd: volume.paths.checkout, env: { ...project.env, ...env } };
    const { status, stdout } = spawnSync(program, args, { ...place, encoding: "utf8" });
    onOutput(stdout);
    return { exitCode: status, timedOut: false, output: stdout };
  };
  const assignment = { job: { kind: "verify" }, commands: { hooks: true }, timeLimits: [] };

  const context = { assignment, mirror, log, sandbox: { run } };
  expect(await runHooks(context, { base, message: "Do it" })).toMatchObject([
    { name: "pre-commit", exitCode: 1, output: expect.stringContaining("The hook rewrote files") },
  ]);
});

it("takes a new summary for a message that commit-msg refuses", async () => {
  const isSignedOff =
    'grep -qx "Signed-off-by: $(git config user.name) <$(git config user.email)>"';
  const project = new Project({
    ".husky/pre-commit": "git config user.email | grep -q @example.com\n",
    ".husky/commit-msg": `grep -q '^feat: ' "$1"\n${isSignedOff} "$1"\n`,
  });
  await project.init({
    ...project.scripted({ work: { goal: "touch made" }, summary: { goal: ["Do", "feat: do"] } }),
    commits: { author: "Ann Lee <ann@example.com>", signOff: true },
    commitHooks: true,
  });
  await project.pauseLibrarian();
  const { notes, branch } = await project.json("run", "Do it", "--assignee=dev");

  expect(notes).toEqual([expect.stringMatching(/is your `summary`.*\nDo\n\nDownbeat-Goal/s)]);
  expect(project.git("log", "-1", "--format=%s", branch)).toBe("feat: do");
});
