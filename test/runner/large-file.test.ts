import { expect, it } from "vitest";
import { measureChange } from "../../runner-image/git/changes.ts";
import { unresolvedFiles } from "../../runner-image/git/merge.ts";
import { LARGE_BYTES } from "../../runner-image/git/mirror.ts";
import { reviewDiff } from "../../runner-image/git/review-diff.ts";
import { shownDiff } from "../../runner-image/git/shown-diff.ts";
import { Snapshots } from "../../runner-image/git/snapshot.ts";
import { windowsOf } from "../../runner-image/git/windows.ts";
import { gitHubToken } from "../support/credentials.ts";
import { supervise } from "../support/mirrored.ts";
import { Project } from "../support/project.ts";

const SECRET = "s3cret/canary+0192";
const LINE = "a line of a file that is too large to hold at once";
const LINES = Math.ceil(LARGE_BYTES / LINE.length);
const LARGE = `yes '${LINE}' | head -n ${LINES}`;

/** Commits what a snapshot takes of an agent's work. */
async function workOf(command, files) {
  const project = new Project(files);
  const base = project.git("rev-parse", "HEAD");
  const beat = await supervise(project, [base]);
  const { mirror, volume, redactor } = beat;
  redactor.add({ reference: "ref:env/KEY", value: SECRET });
  await volume.checkOut(mirror, base);
  const snapshots = await Snapshots.begin(mirror, volume.paths.checkout, base, redactor);
  beat.shell(command);
  const { tree, unadded } = await snapshots.take();
  const head = await mirror.commit(tree, [base], "Work");
  return { ...beat, project, unadded, head, range: [mirror, base, head] };
}

it("counts a large file's lines, names it in each diff, and hides no file behind it", async () => {
  const { range, remote, project, head } = await workOf(
    `${LARGE} > large; echo '>>>>>>> downbeat-landed' >> large; echo small > small`,
  );

  expect(await measureChange(...range)).toEqual({ lines: LINES + 2, paths: ["large", "small"] });
  expect(await reviewDiff(...range, 10_000)).toMatch(
    new RegExp(`\\+small\n\n\\[This diff is not whole.*\n  large \\(\\+${LINES + 1} -0\\)\n`),
  );
  expect(await shownDiff(...range)).toMatch(
    /^diff --git a\/large b\/large\nnew file mode 100644\n\[The rest.*\+small\n\n\[20\d{6} more bytes are left out/s,
  );
  expect(await unresolvedFiles(...range)).toEqual(["large"]);
  await remote.tryPush(head, "refs/downbeat/x/work");
  expect(project.git("count-objects", "-v")).toContain("packs: 1");
});

it("gives each of many files its own patch, beside a large file that replaces a folder", async () => {
  const names = Array.from({ length: 250 }, (_, at) => `small-${at}`);
  const { range } = await workOf(
    `mv large/moved moved; rm -r large; ${LARGE} > large; for one in ${names.join(" ")}; do echo $one > $one; done`,
    { "large/gone": "was here\n", "large/moved": "is elsewhere\n" },
  );

  const [judged, shown] = [await reviewDiff(...range, 100_000), await shownDiff(...range)];
  expect(judged).toContain("It lacks all or part of 1 file:\n  large (");
  for (const diff of [judged, shown]) {
    const added = [...diff.matchAll(/^\+\+\+ b\/(.*)\n@@.*\n\+\1$/gm)].map(([, name]) => name);
    expect(added).toEqual(names.toSorted());
    expect(diff).toMatch(/^--- a\/large\/gone\n.*\n.*\n-was here$/m);
    expect(diff).toContain("rename from large/moved\nrename to moved\n");
  }
});

it("names both ends of a large file that is moved and edited, and compares neither", async () => {
  const { range } = await workOf("mv old new; echo more >> new; mv small moved", {
    old: `${LINE}\n`.repeat(LINES),
    small: "small\n",
  });

  const [judged, shown] = [await reviewDiff(...range, 10_000), await shownDiff(...range)];
  expect(judged).toContain(`  new (+${LINES + 1} -0)\n  old (+0 -${LINES}, deleted)\n`);
  expect(shown).toContain("diff --git a/new b/new\nnew file mode 100644\n[The rest");
  expect(shown).toContain("diff --git a/old b/old\ndeleted file mode 100644\n[The rest");
  for (const diff of [judged, shown]) expect(diff).toContain("rename from small\nrename to moved");
});

it("refuses a large file with a secret or a credential at its very end", async () => {
  const [start, rest] = [SECRET.slice(0, 9), SECRET.slice(9)];
  const { unadded } = await workOf(
    `${LARGE} | tee token > secret; printf '${start}\\n${rest}' >> secret; echo ${gitHubToken()} >> token`,
  );

  expect(unadded).toEqual([
    expect.stringMatching(/^secret \(it holds the value of ref:env\/KEY/),
    expect.stringMatching(/^token \(it holds a credential for github/),
  ]);
});

it.each([1000, 999_999, 3_000_000])(
  "gives each byte to one window, from chunks of %i",
  async (size) => {
    const text = Array.from({ length: 400_000 }, (_, at) => at).join();
    const chunks = text.match(new RegExp(`.{1,${size}}`, "g")).map((part) => Buffer.from(part));
    let own = "";
    for await (const { text: seen, from, to } of windowsOf(chunks, 10)) {
      const [start, end] = [own.length, own.length + to - from];
      expect(seen === text.slice(Math.max(0, start - 10), end + 10)).toBe(true);
      own += seen.slice(from, to);
    }
    expect(own === text).toBe(true);
  },
);
