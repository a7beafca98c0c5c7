import { expect, it } from "vitest";
import { startingPoint } from "../../runner-image/beats/starting-point.ts";
import { carry } from "../../runner-image/git/carry.ts";
import { commitAfter, supervise } from "../support/mirrored.ts";
import { Project } from "../support/project.ts";

/** `edit` is made on a commit that leaked a key, and `mend` on that commit's parent. */
async function rewritten(edit, mend) {
  const project = new Project({ settings: "port = 1\n" });
  const since = commitAfter(project, "echo key = hunter2 >> settings; seq -f hunter2-%g 9 > keys");
  const commit = commitAfter(project, edit);
  project.git("switch", "--quiet", "--create", "mended", `${since}~`);
  const onto = commitAfter(project, mend);
  const context = await supervise(project, [since, commit, onto]);
  const historyOf = (head) => context.mirror.git(["log", "--patch", head]);
  return { context, historyOf, order: { commit, since, onto } };
}

it.each([
  ["beside a line", "echo ours >> settings", "settings"],
  ["in a file", "echo ours >> keys", "keys"],
  ["in a renamed file", "echo ours >> keys; mv keys moved", "moved"],
])("keeps an edit %s that was taken out, and not what was", async (_, edit, path) => {
  const { context, historyOf, order } = await rewritten(edit, "echo key = none >> settings");
  const { commit, conflicts } = await carry(context.mirror, order, "Carried\n");
  expect(conflicts).toEqual([path]);
  expect(await context.mirror.readFile(commit, path, 1000)).toMatch(/^ours$/m);
  expect(await historyOf(commit)).not.toContain("hunter2");
});

it("keeps a line of the change's, away from the conflict, that reads like one taken out", async () => {
  const file = (first, second) => `printf '%s\\n' ${first} '${second}' 1 2 3 4 5 > code`;
  const project = new Project({ code: "" });
  const since = commitAfter(project, file("old", "return null;"));
  const commit = commitAfter(
    project,
    `${file("ours", "return null;")}; echo 'return null;' >> code`,
  );
  project.git("switch", "--quiet", "--create", "mended", `${since}~`);
  const onto = commitAfter(project, file("old", "return 0;"));
  const { mirror } = await supervise(project, [since, commit, onto]);

  const carried = await carry(mirror, { commit, since, onto }, "Carried\n");

  expect(carried.conflicts).toEqual(["code"]);
  const text = await mirror.readFile(carried.commit, "code", 1000);
  expect(text).toMatch(/^ours\n=======\n.*\n5\nreturn null;\n?$/ms);
});

it("goes on from a checkpoint without the tip that it was made on, if that was rewritten", async () => {
  const { context, historyOf, order } = await rewritten("echo ours > new", "touch mended");
  const job = {
    tip: order.onto,
    earlierRefs: ["refs/heads/trunk"],
    earlierTips: [order.onto, order.since],
  };
  const { start } = await startingPoint(context, job);
  expect(await context.mirror.git(["diff", "--name-only", order.onto, start])).toBe("new");
  expect(await historyOf(start)).not.toContain("hunter2");
});

it("names a conflict with no markers to each beat, until its file is touched", async () => {
  const project = new Project({ gone: "old\n" });
  const mine = commitAfter(project, "printf 'a\\0' > logo; rm gone");
  project.git("switch", "--quiet", "--create", "landed", `${mine}~`);
  const tip = commitAfter(project, "printf 'b\\0' > logo; echo new >> gone");
  const later = commitAfter(project, "touch more");
  const context = await supervise(project, [mine, tip, later]);
  const { mirror, remote } = context;
  let beats = 0;
  async function after(work, landed) {
    const ref = `refs/downbeat/beats/${++beats}`;
    await remote.tryPush(work, ref);
    return await startingPoint(context, { tip: landed, earlierRefs: [ref] });
  }

  const first = await after(mine, tip);
  expect(first.conflicts).toEqual(["gone", "logo"]);
  expect(await after(first.start, tip)).toEqual(first);
  const merged = await after(first.start, later);
  expect((await after(merged.start, later)).conflicts).toEqual(["gone", "logo"]);

  const message = `Took their logo\n${merged.record}`;
  const checkpoint = await mirror.commit(await mirror.treeOf(later), [merged.start], message);
  expect((await after(checkpoint, later)).conflicts).toEqual(["gone"]);
});
