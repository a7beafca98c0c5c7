import { execSync } from "node:child_process";
import { expect, it } from "vitest";
import { mergeLanded } from "../../runner-image/git/merge.ts";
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

// Downbeat writes only the files that differ, and git here has them all.
it.each([
  ["by attributes in a folder", "echo mine >> docs/news", "echo theirs >> docs/news"],
  ["an edit and a deletion", "echo mine >> src/one", "rm src/one"],
  ["a deletion and an edit", "rm src/one", "echo theirs >> src/one"],
  ["a new file in a folder that moved", "echo new > src/new", "mv src lib"],
  ["two moves of one file", "mv src/one mine", "mv src/one theirs"],
  ["an edit and a move", "echo mine >> src/one", "mv src/one theirs"],
  ["a file and a folder of one name", "echo mine > x", "mkdir x; echo theirs > x/y"],
  ["a name like a pattern", "echo mine >> ?odd*", "echo theirs >> ?odd*"],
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
