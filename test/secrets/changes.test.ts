import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { NewCredentials } from "../../runner-image/git/new-credentials.ts";
import { Snapshots } from "../../runner-image/git/snapshot.ts";
import { gitHubToken, privateKey } from "../support/credentials.ts";
import { supervise } from "../support/mirrored.ts";
import { Project } from "../support/project.ts";
import { testOrg } from "../support/test-org.ts";

const FIXTURE = { path: "test.pem", kind: "a private key" };

async function checkOut(files, options) {
  const project = new Project(files);
  const base = project.git("rev-parse", "HEAD");
  const { mirror, volume, redactor } = await supervise(project, [base]);
  await volume.clear();
  await volume.checkOut(mirror, base);
  const { checkout } = volume.paths;
  const snapshots = await Snapshots.begin(mirror, checkout, base, redactor, options);
  const take = async (edits) => {
    for (const [path, text] of Object.entries(edits)) {
      if (text === null) rmSync(join(checkout, path));
      else writeFileSync(join(checkout, path), text);
    }
    const { tree, credentials } = await snapshots.take();
    const changed = await mirror.git(["diff", "--name-only", "--no-renames", base, tree]);
    return { changed: changed.split("\n"), credentials };
  };
  return { take, mirror, base };
}

describe("a snapshot", () => {
  it("leaves out each file with a new credential, and takes the rest", async () => {
    const { take } = await checkOut({ "old.js": gitHubToken("old") });
    const edits = { "test.pem": privateKey(), "old.js": `${gitHubToken("old")} ${gitHubToken()}` };

    expect(await take({ ...edits, "work.js": "done" })).toEqual({
      changed: ["work.js"],
      credentials: [{ path: "old.js", kind: "a credential for github" }, FIXTURE],
    });
  });

  it("takes what the base holds, when it is moved in two steps or quoted anew", async () => {
    const [key, token] = [privateKey(), gitHubToken()];
    const { take } = await checkOut({ "a.pem": key, "b.js": token });
    await take({ "a.pem": null, "b.js": null });

    expect(await take({ "c.json": JSON.stringify({ key, token }) })).toEqual({
      changed: ["a.pem", "b.js", "c.json"],
      credentials: [],
    });
  });

  it("takes an approved fixture, at its own path and of its own kind only", async () => {
    const { take } = await checkOut({}, { fixtures: [FIXTURE] });

    expect((await take({ "test.pem": privateKey(), "b.pem": privateKey() })).changed).toEqual([
      "test.pem",
    ]);
    expect((await take({ "test.pem": gitHubToken(), "b.pem": null })).credentials).toEqual([
      { path: "test.pem", kind: "a credential for github" },
    ]);
  });

  it("finds a key that lies across two windows of a large file", async () => {
    const { mirror, base } = await checkOut({});
    const content = Buffer.concat([Buffer.alloc(8_000_000 - 40), Buffer.from(privateKey())]);

    expect(await new NewCredentials(mirror, [base]).kindsIn("big", [content])).toEqual([
      FIXTURE.kind,
    ]);
  });
});

describe("a credential in a change", () => {
  const write = async (org, credentials = [FIXTURE]) => {
    const runner = await org.claim("work");
    await runner.worked({}, { unadded: ["test.pem (it holds a key)"], credentials });
    return runner;
  };

  async function insisted() {
    const org = await testOrg();
    const goal = await org.single();
    await write(org);
    const again = await write(org);
    return { org, goal, again };
  }

  it("goes back to its author, then to a person, and lands once approved", async () => {
    const { org, goal, again } = await insisted();
    expect(JSON.stringify(again.facts)).toContain("a person is then asked");
    expect(again.job.fixtures).toEqual([]);
    expect(await org.list("listApprovals")).toMatchObject([
      { kind: "credential", detail: expect.stringContaining("test.pem holds a private key") },
    ]);
    await org.steer("retry", goal);
    expect(await org.running()).toEqual([]);

    await org.decide(goal, "approve");
    const last = await org.claim("work");
    expect(last.job.fixtures).toEqual([FIXTURE]);
    await last.worked();
    await org.passAll();
    expect(await org.task(goal)).toMatchObject({
      status: "done",
      attempts: 2,
      evidence: { approvals: [{ kind: "credential", decider: "owner" }] },
    });
  });

  it("stays refused when a person sends it back", async () => {
    const { org, goal } = await insisted();
    await org.decide(goal, "revise", "Make it at run time");

    expect((await write(org)).job.fixtures).toEqual([]);
    expect(await org.list("listApprovals")).toMatchObject([{ kind: "credential" }]);
  });

  it("is not put to a person while its author has yet to hear of it", async () => {
    const org = await testOrg();
    await org.single();
    await write(org);
    await write(org, [FIXTURE, { ...FIXTURE, path: "other.pem" }]);

    expect(await org.list("listApprovals")).toEqual([]);
  });
});
