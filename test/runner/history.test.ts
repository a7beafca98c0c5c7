import { describe, expect, it } from "vitest";
import { mergeLanded } from "../../runner-image/git/merge.ts";
import { GitRemote, pushOrThrow } from "../../runner-image/git/remote.ts";
import { isInHistory } from "../../runner-image/landing/target.ts";
import { serveRemote } from "../support/git-server.ts";
import { commitAfter, supervise } from "../support/mirrored.ts";
import { Project } from "../support/project.ts";

const LENGTH = 30;

/** A line of commits, oldest first, and one more on top of the last, which is the goal's base. */
function longProject() {
  const project = new Project();
  for (let at = 1; at < LENGTH; at++) project.git("commit", "--allow-empty", "-qm", `${at}`);
  const line = project.git("rev-list", "--reverse", "HEAD").split("\n");
  const horizon = { commit: line.at(-1), depth: 2 };
  return { project, line, horizon, change: commitAfter(project, "touch change") };
}

const countIn = async (mirror, commit) => Number(await mirror.git(["rev-list", "--count", commit]));

describe("a beat's history", () => {
  it("has all since the base and little before it, and work on it can be pushed", async () => {
    const { project, horizon, change } = longProject();
    const { url, git } = await serveRemote(project, "token");
    const credential = { username: "x-access-token", password: "token" };
    const { mirror, remote, volume, shell } = await supervise(project, [change], {
      url,
      credential,
      horizon,
    });
    await volume.checkOut(mirror, change);
    const own = await mirror.commit(await mirror.treeOf(change), [change], "Own");
    await pushOrThrow(remote, own, "refs/downbeat/own");

    expect(await mirror.contains(change, own)).toBe(false);
    expect(await countIn(mirror, change)).toBe(3);
    expect(shell("git fsck && git log --oneline | wc -l")).toBe("3");
    expect(git("rev-list", "--count", "refs/downbeat/own")).toBe(String(LENGTH + 2));
  });

  it("is fetched whole for a push, once the base's branch has been deleted", async () => {
    const { project, line, horizon, change } = longProject();
    const { mirror, remote } = await supervise(project, [change], { horizon });
    project.git("reset", "--hard", line[0]);
    const own = await mirror.commit(await mirror.treeOf(change), [change], "Own");
    await pushOrThrow(remote, own, "refs/downbeat/own");

    expect(project.git("rev-list", "--count", "refs/downbeat/own")).toBe(String(LENGTH + 2));
  });

  it.each([20, LENGTH - 1])("goes back to a tag at commit %i, for `git describe`", async (at) => {
    const { project, line, horizon, change } = longProject();
    project.git("tag", "-am", "Release", "v1", line[at]);
    const { mirror, volume, shell } = await supervise(project, [change], { horizon });
    await volume.checkOut(mirror, change);

    expect(shell("git describe")).toBe(project.git("describe"));
    expect(await countIn(mirror, change)).toBeLessThan(LENGTH);
  });

  it.each([
    ["contains", (mirror, head, commit) => mirror.contains(head, commit)],
    ["isInHistory", isInHistory],
  ])("is fetched whole when `%s` asks about an older commit", async (_, ask) => {
    const { project, line, horizon, change } = longProject();
    const { mirror } = await supervise(project, [change], { horizon });

    expect(await ask(mirror, change, line[3])).toBe(true);
  });

  it("is fetched whole for a merge with work that began before the base", async () => {
    const { project, line, horizon, change } = longProject();
    project.git("checkout", "-qb", "old", line[3]);
    const old = commitAfter(project, "touch old");
    const { mirror } = await supervise(project, [change, old], { horizon });

    const { tree } = await mergeLanded(mirror, old, change);
    expect(await mirror.git(["ls-tree", "--name-only", tree])).toMatch(/change\nold/);
  });

  it("keeps its cut when the runner goes on to a goal with a later base", async () => {
    const { project, line, horizon, change } = longProject();
    const { mirror } = await supervise(project, [change], { horizon });
    mirror.cut = undefined;
    const later = { commit: change, depth: 1 };
    await (await GitRemote.connect(mirror, project.root, undefined, later)).fetch(change);

    expect(await countIn(mirror, change)).toBe(3);
    expect(await mirror.contains(change, line[0])).toBe(true);
  });

  it("is whole if the base has gone from the repository", async () => {
    const { project, change } = longProject();
    const horizon = { commit: "1".repeat(40), depth: 2 };
    const { mirror } = await supervise(project, [change], { horizon });

    expect(await countIn(mirror, change)).toBe(LENGTH + 1);
  });
});
