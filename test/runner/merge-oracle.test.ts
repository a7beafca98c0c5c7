import { execSync } from "node:child_process";
import { expect, it } from "vitest";
import { mergeLanded, unresolvedFiles } from "../../runner-image/git/merge.ts";
import { commitAfter, supervise } from "../support/mirrored.ts";
import { Project } from "../support/project.ts";

const TEXT = "a\nb\nc\nd\ne\n";
const FILES = {
  "docs/.gitattributes": "news merge=union\n",
  "docs/news": "first\n",
  "src/one": TEXT,
  "src/two": "two\n",
  "[odd] *name": TEXT,
};

// Downbeat writes hardly a file for a clean merge, and git here has them all.
it.each([
  ["by attributes in a folder", "echo mine >> docs/news", "echo theirs >> docs/news"],
  ["an edit and a deletion", "echo mine >> src/one", "rm src/one"],
  ["a deletion and an edit", "rm src/one", "echo theirs >> src/one"],
  ["a new file in a folder that moved", "echo new > src/new", "mv src lib"],
  ["two moves of one file", "mv src/one mine", "mv src/one theirs"],
  ["an edit and a move", "echo mine >> src/one", "mv src/one theirs"],
  ["a file and a folder of one name", "echo mine > x", "mkdir x; echo theirs > x/y"],
  ["a name like a pattern", "echo mine >> ?odd*", "echo theirs >> ?odd*"],
  ["edits that do not meet", "echo mine >> src/one", "(echo z; cat src/one) > x; mv x src/one"],
  ["a name that is not UTF-8", "echo mine > $(printf '\\351')", "echo no > $(printf '\\351')"],
])("merges as a whole checkout does: %s", async (_, mine, theirs) => {
  const project = new Project(FILES);
  project.git("branch", "downbeat-landed");
  const change = commitAfter(project, mine);
  project.git("checkout", "-q", "downbeat-landed");
  const tip = commitAfter(project, theirs);
  const { mirror } = await supervise(project, [change, tip]);
  project.git("checkout", "-q", "--detach", change);
  const merge =
    "git -c user.name=T -c user.email=t@example.invalid merge --no-commit downbeat-landed";
  execSync(`${merge} || true`, { cwd: project.root, env: project.env, stdio: "pipe" });
  const conflicts = project.git("diff", "--name-only", "--diff-filter=U", "-z").split("\0");
  project.git("add", "--update");

  expect(await mergeLanded(mirror, change, tip)).toEqual({
    tree: project.git("write-tree"),
    conflicts: conflicts.filter(Boolean),
  });
});

/** Each side's commands edit the index, so that a submodule needs no repository. */
async function mergeOf(mine, theirs) {
  const project = new Project(FILES);
  const base = project.git("rev-parse", "HEAD");
  const [change, tip] = [mine, theirs].map((command) => {
    project.git("checkout", "-q", "--force", "--detach", base);
    execSync(command, { cwd: project.root, env: project.env, stdio: "pipe" });
    project.git("commit", "-qm", "A side");
    return project.git("rev-parse", "HEAD");
  });
  const { mirror } = await supervise(project, [change, tip]);
  const { tree, conflicts } = await mergeLanded(mirror, change, tip);
  const merged = await mirror.commit(tree, [change, tip], "Merge");
  return {
    conflicts,
    unresolved: await unresolvedFiles(mirror, tip, merged),
    paths: (await mirror.entries(tree)).map(({ path }) => path),
  };
}

const ADD = "echo new | tee src/new > docs/new; git add .";
const SPLIT = "mkdir a b; git mv src/one a; git mv src/two b";
const submodule = (digit) =>
  `git update-index --add --cacheinfo 160000,${digit.repeat(40)},src/sub`;

it.each([
  ["this side", SPLIT, ADD],
  ["the other side", ADD, SPLIT],
])("calls it a conflict that a file is new in a folder which %s split", async (_, mine, theirs) => {
  expect(await mergeOf(mine, theirs)).toEqual({
    conflicts: ["src/new"],
    unresolved: [],
    paths: expect.arrayContaining(["a/one", "b/two", "src/new"]),
  });
});

it.each([
  ["was split", `${SPLIT}; git mv docs manual`, ADD, ["manual/new", "src/new"]],
  [
    "moved to where its name is taken",
    "git mv src lib",
    "mkdir lib; echo new | tee lib/new > src/new",
    ["src/new"],
  ],
])("names, beside other conflicts, a new file whose folder %s", async (_, mine, theirs, named) => {
  const { conflicts } = await mergeOf(
    `${mine}; echo mine >> README.md; git add .`,
    `${theirs}; echo theirs >> README.md; git add .`,
  );
  expect(conflicts).toEqual(["README.md", ...named]);
});

const sized = (size) => `echo '* conflict-marker-size=${size}' > .gitattributes`;

it.each([
  ["that attributes made longer", sized(32), "true", ["src/one"]],
  ["that attributes made shorter", sized(3), "true", ["src/one"]],
  ["in a file that both sides moved", "mv src/one a", "mv src/one b", ["a", "b"]],
])("finds markers %s", async (_, mine, theirs, files) => {
  const { unresolved } = await mergeOf(
    `echo 1 >> src/one; ${mine}; git add .`,
    `echo 2 >> src/one; ${theirs}; git add .`,
  );
  expect(unresolved).toEqual(files);
});

it("keeps a new submodule whose folder moved, and chooses between no two commits of one", async () => {
  expect(await mergeOf("git mv src lib", submodule("1"))).toEqual({
    conflicts: ["lib/sub"],
    unresolved: [],
    paths: expect.arrayContaining(["lib/sub"]),
  });
  await expect(mergeOf(submodule("1"), submodule("2"))).rejects.toThrow(
    "Both sides of a merge changed the submodule src/sub",
  );
});
