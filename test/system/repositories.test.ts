import { describe, expect, it } from "vitest";
import { addSubmodule, commitAfter } from "../support/mirrored.ts";
import { Project } from "../support/project.ts";
import { planned } from "../support/test-org.ts";

const LINES = Array.from({ length: 20 }, (_, at) => `line ${at + 1}\n`).join("");
const CRLF = LINES.replaceAll("\n", "\r\n");

/** Neither starts before the other, so the second to land has to be merged. */
const meet = (self, other) =>
  `set -e; touch "$SCRATCH/${self}"; until [ -e "$SCRATCH/${other}" ]; do sleep 0.05; done`;

async function run(project, ...flags) {
  const { code, json: goal, stderr } = await project.cli("run", "Do it", "--json", ...flags);
  const tasks = [goal, ...(goal.tasks ?? [])];
  const logs = await Promise.all(tasks.map(({ id }) => project.cli("logs", id)));
  const log = logs.map(({ stdout }) => stdout).join("");
  const show = (path) => project.git("show", `${goal.branch}:${path}`);
  const changes = (...options) =>
    project
      .git(
        "-c",
        "core.quotePath=false",
        "diff",
        "--name-status",
        ...options,
        goal.base,
        goal.branch,
      )
      .replaceAll("\t", " ")
      .split("\n");
  return { code, goal, log, report: stderr + log, show, changes };
}

describe("a real repository", { timeout: 300_000 }, () => {
  it("lands two tasks that must be merged, with every kind of file", async () => {
    const project = new Project({
      ".gitattributes": "*.bat text eol=crlf\n",
      "old name.txt": LINES,
      "run.bat": CRLF,
      "dos.txt": CRLF,
      "tool.sh": "echo one\n",
      "image.bin": Buffer.from([0, 255, 1]),
      "checks/all.sh": `mkdir -p data coverage && date > data/cache.db && date > "coverage/$$.html" &&
        touch "run-$(date +%s%N).json" 'third party/lib/built' &&
        grep -q library 'third party/lib/code'`,
    });
    // Committed with CRLF before there were attributes, as in many old repositories.
    commitAfter(project, "cp dos.txt legacy.cmd; ln -s README.md link");
    project.write({ ".gitattributes": "*.bat text eol=crlf\n*.cmd text\n" });
    project.git("commit", "-qm", "Add an attribute", ".gitattributes");
    project.git("update-index", "--assume-unchanged", "legacy.cmd");
    addSubmodule(project, new Project({ code: "library" }), "third party/lib");

    const edit = (line, path) =>
      `sed -i.bak 's/line ${line}\\b/edit ${line}/' '${path}'; rm '${path}.bak'`;
    const edits = (line, ...paths) => paths.map((path) => edit(line, path)).join("; ");
    const work = {
      move: `${meet("a", "b")}; mkdir 'für alle'; mv 'old name.txt' 'für alle/naïve é.txt'
        chmod +x tool.sh; ln -sf tool.sh link; ${edits(2, "run.bat", "dos.txt")}; sh test.sh`,
      edit: `${meet("b", "a")}; ${edits(19, "old name.txt", "run.bat", "dos.txt")}
        echo 'echo two' >> tool.sh; printf '\\0\\377\\2' > image.bin
        sh test.sh; echo schema > data/schema.sql; mkdir __pycache__; touch __pycache__/a.pyc`,
    };
    const plan = { tasks: [planned("move"), planned("edit")] };
    const setupCommand = "git submodule update --init && touch made-by-setup";
    await project.init({ ...project.scripted({ plan, work }), setupCommand });

    const { code, goal, log, report, show, changes } = await run(project);
    expect([code, ...goal.tasks.map(({ attempts }) => attempts)], report).toEqual([0, 1, 1]);
    expect(changes("--find-renames")).toEqual([
      "A data/schema.sql",
      "M dos.txt",
      expect.stringMatching(/^R\d+ old name.txt für alle\/naïve é.txt$/),
      "M image.bin",
      "M link",
      "M run.bat",
      "M tool.sh",
    ]);
    const both = (text) => text.replace(/line (2|19)\b/g, "edit $1").trim();
    expect([show("run.bat"), show("dos.txt")]).toEqual([both(LINES), both(CRLF)]);
    expect(show("für alle/naïve é.txt")).toContain("edit 19");
    expect([show("tool.sh"), show("link")]).toEqual(["echo one\necho two", "tool.sh"]);
    expect(show("image.bin")).toBe("\0\uFFFD\x02");
    expect(project.git("ls-tree", goal.branch, "link", "tool.sh")).toMatch(/^120000.*\n100755/);
    expect(log).toMatch(/left out as build output: .*data\/cache\.db/);
    expect(project.git("symbolic-ref", "--short", "HEAD")).toBe("trunk");
    expect(project.git("rev-parse", "HEAD")).toBe(goal.base);
  });

  it("holds for missing LFS content before any agent runs, and with pointers sends back what cannot be committed", async () => {
    const pointer = `version https://lfs.invalid/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
    const project = new Project({ ".gitattributes": "*.psd filter=lfs -text\n", "a.psd": pointer });
    addSubmodule(project, new Project({ code: "library" }), "lib");
    const work = {
      goal: ["mv a.psd b.psd; echo raw > new.psd; echo mine > lib/code", "touch made"],
    };
    await project.init(project.scripted({ work }));
    await project.pauseLibrarian();

    const { goal: held } = await run(project, "--assignee=dev");
    expect(held.hold).toMatchObject({
      reason: "lfs",
      detail: expect.stringContaining("lfsPointers"),
    });
    expect(project.briefs()).toEqual([]);

    await project.cli("config", "set", "lfsPointers", "true");
    await project.cli("retry", held.id);
    const { code, json: goal, stderr } = await project.cli("resume", held.id, "--json");
    expect([code, goal.attempts], stderr).toEqual([0, 2]);
    expect(JSON.stringify(project.briefs()[1])).toMatch(/lib\/code.*submodule.*new\.psd \(Git LFS/);
    expect(project.git("diff", "--name-status", goal.base, goal.branch)).toBe(
      "R100\ta.psd\tb.psd\nA\tmade",
    );
  });

  it("in a sandbox, tells the judge what a large diff lacks, and lets it read that", async () => {
    const project = new Project({ "checks/lib.sh": "git -C lib cat-file -e HEAD:code" });
    addSubmodule(project, new Project({ code: "library" }), "lib");
    const work = {
      goal: "echo '* -diff' > .gitattributes; seq 200000 > a.lock; echo small > z.js",
    };
    const judge = `set -e; grep -qF '+small' "$DOWNBEAT_BRIEF"
      grep -qF 'a.lock (+200000 -0, cut)' "$DOWNBEAT_BRIEF"
      $(grep -o 'git --literal-pathspecs [a-z0-9 -]* --' "$DOWNBEAT_BRIEF" | head -1) a.lock | grep -qx +200000`;
    const settings = project.scripted({ work, judge });
    const sandbox = { backend: "bwrap", readPaths: [project.outside("script.json")] };
    const setupCommand = "git submodule update --init";
    await project.init({ ...settings, sandbox, setupCommand });
    const { code, report, changes } = await run(project, "--assignee=dev");
    expect(code, report).toBe(0);
    expect(changes()).toEqual(["A .gitattributes", "A a.lock", "A z.js"]);
  });
});
