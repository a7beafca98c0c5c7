import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseDiff } from "../../functions/api/dashboard/diff/parse.ts";
import { Project } from "../support/project.ts";

test("git's own diff is read by file, whatever the files are called and hold", () => {
  const project = new Project({
    "old name": "kept\n".repeat(9),
    gone: "x\n",
    text: "a\n-- b\nc\n",
  });
  project.git("mv", "old name", "new name");
  rmSync(join(project.root, "gone"));
  symlinkSync("/etc", join(project.root, "link"));
  project.write({
    'a b/"é" b/<i>': "one\n",
    binary: "\0",
    text: "a\n++ b\rdiff --git a/fake b/fake\nc\n",
  });
  project.commit();
  const { files } = parseDiff(
    project.git("-c", "core.quotePath=false", "diff", "--find-renames", "HEAD~"),
  );
  expect(files.map(({ path, remarks }) => [path, ...remarks])).toEqual([
    ['a b/"é" b/<i>', "new file"],
    ["binary", "new file", "binary"],
    ["gone", "deleted"],
    ["link", "new link"],
    ["new name", "renamed from old name"],
    ["text"],
  ]);
  expect(files.at(-1).lines).toEqual([
    { kind: "note", text: "@@ -1,3 +1,3 @@" },
    { kind: "same", text: "a", before: 1, after: 1 },
    { kind: "removed", text: "-- b", before: 2 },
    { kind: "added", text: "++ b\rdiff --git a/fake b/fake", after: 2 },
    { kind: "same", text: "c", before: 3, after: 3 },
  ]);
});

test("a diff that an earlier release cut in mid-line still says so", () => {
  const cut = "diff --git a/f b/f\n@@ -0,0 +1,9 @@\n+on\n[9 more bytes are left out.]\n";
  expect(parseDiff(cut)).toMatchObject({
    files: [{ path: "f", lines: [{ kind: "note" }, { text: "on" }] }],
    omission: "9 more bytes are left out.",
  });
});
