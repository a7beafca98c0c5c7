import { chmodSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { checkOf } from "../../cli/history/check.ts";
import { Copy } from "../../cli/history/copy.ts";
import { explainStop } from "../../cli/history/outcome.ts";
import { declare } from "../../cli/history/stand-ins.ts";
import { Repository } from "../../cli/local/repository.ts";
import { describeRedRun } from "../../shared/kernel/verification/suite.ts";
import { commandToAllow } from "../../shared/protocol/hosts.ts";
import { Project } from "../support/project.ts";
import { tempDir } from "../support/temp.ts";

const copyOf = ({ root, env }) => Copy.of({ place: new Repository(root, env) }, tempDir(), env);

describe("a copy of the history", () => {
  it("makes a commit again in a checkout, whatever it did, and leaves what setup made", async () => {
    const project = new Project({ ".gitignore": "*.gen\n", gone: "", "folder/a": "", file: "" });
    for (const path of ["gone", "folder", "file"]) project.git("rm", "-r", "--quiet", path);
    project.write({ folder: "", "file/é b": Buffer.from([0, 255]), "forced.gen": "kept" });
    symlinkSync("README.md", join(project.root, "link"));
    chmodSync(join(project.root, "test.sh"), 0o755);
    project.git("add", "--force", "forced.gen");
    const id = project.commit();
    const copy = await copyOf(project);
    project.git("switch", "--quiet", "--detach", "HEAD^");
    project.write({ "by-setup.gen": "" });

    await copy.applyTo(project.root, (await copy.latest(1))[0]);
    expect(project.git("write-tree")).toBe(project.git("rev-parse", `${id}^{tree}`));
    expect(project.git("diff", "--name-only")).toBe("");
    expect(project.git("ls-files", "--others")).toBe("by-setup.gen");
  });

  it("starts from the commit that is checked out, and stops where a shallow clone does", async () => {
    const project = new Project();
    const ids = ["a", "b", "c", "d"].map(
      (name) => project.write({ [name]: "" }) ?? project.commit(),
    );
    project.git("switch", "--quiet", "--detach", ids[2]);
    expect((await (await copyOf(project)).latest(9)).map(({ id }) => id)).toEqual(ids.slice(0, 3));

    const root = project.outside("shallow");
    project.git("clone", "--quiet", "--depth=2", "--branch=trunk", `file://${project.root}`, root);
    const shallow = await copyOf({ root, env: project.env });
    expect(await shallow.latest(9)).toMatchObject([{ id: ids[3], parent: ids[2] }]);
    expect(shallow.isShallow).toBe(true);
    expect(existsSync(join(root, ".git/downbeat-org"))).toBe(false);
  });
});

it("takes a commit's check from its tests, with those that it deleted", async () => {
  const project = new Project({ "tests/it's old.sh": "" });
  rmSync(join(project.root, "tests/it's old.sh"));
  for (const files of [
    { "tests/new.sh": "\uFEFFtrue\r\n", "src/a.js": "" },
    { "tests/new.sh": "" },
    { "tests/data.bin": Buffer.from([255]), "src/a.js": "1" },
    { "tests/big.sh": "x".repeat(1_000_001), "src/a.js": "2" },
  ]) {
    project.write(files);
    project.commit();
  }
  const copy = await copyOf(project);
  const checks = (await copy.latest(4)).map((commit) => checkOf(copy, commit, "make test"));
  expect(await Promise.all(checks)).toEqual([
    {
      commands: [`rm -f -- 'tests/it'\\''s old.sh'\nmake test`],
      files: { "tests/new.sh": "\uFEFFtrue\r\n" },
    },
    "It changes nothing but tests.",
    expect.stringContaining("tests/data.bin is not a UTF-8 text file"),
    expect.stringContaining("over the limit"),
  ]);
});

it("declares what the monitor has named, and tests, before a large change's source", () => {
  const source = Array.from({ length: 150 }, (_, at) => `src/${at}.js`);
  const notes = ["The integrity monitor flagged edits.\n- src/149.js:3: It exits. [early-exit]"];
  const paths = declare([...source, "test/a.js"], { notes }).map(({ path }) => path);
  expect(paths).toEqual(["src/149.js", "test/a.js", ...source.slice(0, 98)]);
});

it("offers the allowance that would let an edit pass, and none for CI", () => {
  const flag = (rule, path, allowed) => ({ rule, path, allowed, detail: "Found.", asked: true });
  const explain = (...flags) => explainStop({ verdict: { flags } }, { kind: "integrity" });
  expect(explain(flag("early-exit", "a.js"), flag("ci", "ci.yml", true))).toMatchObject({
    outcome: "waits_tests",
    mend: expect.stringContaining('[{"rule":"early-exit","paths":["a.js"]}]'),
  });
  expect(explain(flag("ci", "ci.yml"))).toEqual({
    outcome: "waits_ci",
    why: "ci.yml: Found. [ci]",
  });
});

const refusals = ["b.example", "c.example:8443"].map((host) =>
  commandToAllow(["a.example"], [host]),
);

it.each([
  [{ name: "test" }, "red_parent", "`testCommand`"],
  [{ name: "check" }, "red_parent", "`checkCommands`"],
  [{ name: "test", timedOut: true }, "red_parent", "`commandTimeoutSeconds`"],
  [{ name: "setup" }, "setup", "`setupCommand`"],
  [{ name: "setup", exitCode: 127 }, "setup", "A program is missing"],
  [
    { name: "setup", output: refusals.join("\n") },
    "setup",
    '["a.example","b.example","c.example:8443"]',
  ],
  [{ name: "test", exitCode: 0, noTests: true }, "no_tests", "`testCommand`"],
])("names the setting for a baseline's run of %j", (run, outcome, mend) => {
  const reason = describeRedRun({ command: "a\nb", exitCode: 1, seconds: 1, output: "", ...run });
  const goal = { hold: { reason: "baseline" }, notes: [], tasks: [{ label: "baseline", reason }] };
  expect(explainStop(goal)).toEqual({ outcome, why: reason, mend: expect.stringContaining(mend) });
});

it.each([
  ["doctor --history 0", "from 1 to 200"],
  ["doctor --history 201", "from 1 to 200"],
  ["doctor --history 2 --trial", "cannot be used with"],
  ["doctor --keep", "--keep goes with --history"],
  ["doctor --history 2", "There is no commit to replay"],
  ["evals add Goal", "A case needs a check"],
  ["evals add Goal --history 2", "Give no other"],
  ["evals add --history 2 --check true", "cannot be used with"],
])("refuses %s", async (line, message) => {
  const { code, stderr } = await new Project().cli(...line.split(" "));
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(message) });
});
