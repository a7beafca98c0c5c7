import { describe, expect, it } from "vitest";
import { measureChange, readChanges } from "../../runner-image/git/changes.ts";
import { findLfs } from "../../runner-image/git/lfs/pointers.ts";
import { reviewDiff } from "../../runner-image/git/review-diff.ts";
import { shownDiff } from "../../runner-image/git/shown-diff.ts";
import { Snapshots } from "../../runner-image/git/snapshot.ts";
import { commitAfter, supervise } from "../support/mirrored.ts";
import { Project } from "../support/project.ts";

async function changed(files, command) {
  const project = new Project(files);
  const commits = [project.git("rev-parse", "HEAD"), commitAfter(project, command)];
  const beat = await supervise(project, commits);
  return { ...beat, head: commits[1], range: [beat.mirror, ...commits] };
}

it("reads and measures each kind of change", async () => {
  const text = "a\nb\nc\nd\ne\n";
  const { range } = await changed(
    { "old name": text, gone: "gone\n", turned: "file\n" },
    `mv 'old name' 'né\tw'; echo f | tee -a né*; rm gone; ln -sf README.md turned; chmod +x README.md
      printf '\\0\\377\\376' > binary; yes | head -c 1000002 > large; printf '#\\0\\nx' > nul.sh`,
  );
  const readme = "A small project.\n";
  expect(await readChanges(...range)).toEqual([
    { path: "README.md", before: readme, after: readme },
    { path: "binary", after: "", opaque: true },
    { path: "gone", before: "gone\n" },
    { path: "large", after: "", opaque: true },
    { path: "nul.sh", after: "#\0\nx" },
    { path: "né\tw", from: "old name", before: text, after: `${text}f\n` },
    { path: "turned", before: "", after: "", opaque: true },
  ]);
  expect(await measureChange(...range)).toEqual({
    lines: 500_001 + 6,
    paths: ["README.md", "binary", "gone", "large", "nul.sh", "old name", "né\tw", "turned"],
  });
  expect(await reviewDiff(range[0], range[1], range[1], 1000)).toBe("");
});

describe("a diff for people", () => {
  it("has every file, and shares its room among the large ones", async () => {
    const { range } = await changed({}, "seq 9000 > a; seq 9000 > b; echo small > c");
    const diff = await shownDiff(...range, 4000);
    const [a, b, c] = diff.split(/^(?=diff --git)/m);
    for (const large of [a, b]) expect(large).toMatch(/\n\+300\n.*is left out.\]\n$/s);
    expect(c).toMatch(/\+small\n\n\[\d+ more bytes are left out. See `git diff \w+ \w+`.\]\n$/);
    expect(diff.lastIndexOf("\n[")).toBeLessThanOrEqual(4000);
  });

  it("counts the files that it has no room even to name", async () => {
    const { range } = await changed({}, "for n in $(seq 10 39); do echo x > $n; done");
    const diff = await shownDiff(...range, 1000);
    const named = diff.match(/^diff --git/gm).length;
    expect(diff).toContain(`left out, with ${30 - named} of its 30 files.`);
  });
});

describe("a judge's diff", () => {
  it("shows text that attributes or a NUL would hide", async () => {
    const { range } = await changed(
      { link: "file\n" },
      `echo '* binary' > .gitattributes; echo hidden > 'é é'; printf '#\\0\\nmasked\\n' > nul.sh
        ln -sf README.md link; printf 'a\\rdiff --git a/b b/b\\n' > m`,
    );
    const diff = await reviewDiff(...range, 10_000);
    for (const part of ["b/é é", "+hidden", "+masked", "-file", "+README.md"])
      expect(diff).toContain(part);
    expect(diff).not.toMatch(/not whole|\0/);
  });

  it("puts source first, lists the rest, and gives a command that reads it", async () => {
    const { range, volume, mirror, head, shell } = await changed(
      {},
      `echo '* -diff' > .gitattributes; seq 3000 > 'a [big] é.js'; seq 300 > a.lock; seq 5 > z.js`,
    );
    const diff = await reviewDiff(...range, 4000);
    expect(Buffer.byteLength(diff)).toBeLessThanOrEqual(4000);
    expect(diff).toMatch(/b\/z\.js\n.*\n\+1\n\+2\n\+3\n\+4\n\+5\n/);
    expect(diff).toContain("2 files:\n  a [big] é.js (+3000 -0, cut)\n  a.lock (+300 -0)\n");
    await volume.checkOut(mirror, head);
    const [, command] = /with: (.*)\]\n$/.exec(diff);
    expect(shell(command.replace("<path>", "a [big] é.js"))).toContain("\n+3000");
  });

  it("bounds the list", async () => {
    const { range } = await changed({}, "for n in $(seq 500); do seq $n > file$n; done");
    const diff = await reviewDiff(...range, 8000);
    expect(Buffer.byteLength(diff)).toBeLessThanOrEqual(8000);
    expect(diff).toMatch(/and \d+ more, which `git diff --numstat/);
  });
});

describe("Git LFS", () => {
  const pointer = `version https://lfs.invalid/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
  const files = {
    "art/.gitattributes": "*.psd filter=lfs diff=lfs merge=lfs -text\n",
    ...Object.fromEntries(["é a", "b", "c"].map((name) => [`art/${name}.psd`, pointer])),
    "fixture.txt": pointer,
  };

  it("is found by pointers at the paths that it tracks", async () => {
    const { mirror, range } = await changed(files, "rm art/*.psd; echo raw > art/raw.psd");
    const paths = (await findLfs(mirror, range[1])).map(({ path }) => path);
    expect(paths).toEqual(["art/b.psd", "art/c.psd", "art/é a.psd"]);
    expect(await findLfs(mirror, range[2])).toEqual([]);
  });

  it("lets pointers move and go, and takes no content in their place", async () => {
    const { mirror, head, volume, shell, redactor } = await changed(files, "touch other");
    await volume.checkOut(mirror, head);
    const snapshots = await Snapshots.begin(mirror, volume.paths.checkout, head, redactor);
    shell("cd art; mv b.psd moved.psd; rm c.psd; echo raw | tee é* new.psd > ../later.bin");
    await snapshots.take();
    shell("echo '*.bin filter=lfs' > .gitattributes");
    const { tree, unadded } = await snapshots.take();
    expect(await mirror.git(["diff", "--name-only", "--no-renames", head, tree])).toBe(
      ".gitattributes\nart/b.psd\nart/c.psd\nart/moved.psd",
    );
    expect(unadded.map((text) => text.split(" (Git LFS")[0])).toEqual([
      "art/new.psd",
      "art/é a.psd",
      "later.bin",
    ]);
  });
});

it("names a file whose patch git cannot be asked for, since its name is not UTF-8", async () => {
  const project = new Project();
  const base = commitAfter(project, "printf 'text\\0\\n' > $(printf 'caf\\351')");
  const commit = commitAfter(project, "rm caf*");
  const { mirror } = await supervise(project, [base, commit]);

  expect(await reviewDiff(mirror, base, commit, 10_000)).toContain("caf\uFFFD (+0 -1, deleted)");
});
