import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { BundleRemote } from "../../runner-image/git/bundle-remote.ts";
import { attachLfs } from "../../runner-image/git/lfs/lfs.ts";
import { formatPointer } from "../../runner-image/git/lfs/pointers.ts";
import { mergeLanded, unresolvedFiles } from "../../runner-image/git/merge.ts";
import { Snapshots } from "../../runner-image/git/snapshot.ts";
import { gitHubToken } from "../support/credentials.ts";
import { startGitea } from "../support/gitea.ts";
import { httpServer } from "../support/http.ts";
import { commitAfter, supervise } from "../support/mirrored.ts";
import { Project } from "../support/project.ts";
import { SIGNER, sshKey } from "../support/signing.ts";
import { findTool } from "../support/tools.ts";

const REF = "refs/downbeat/g/beats/g_1";
const oidOf = (text) => createHash("sha256").update(text).digest("hex");
const pointerTo = (text) => formatPointer({ oid: oidOf(text), size: text.length });

/** Its `*.bin` files were committed by the real git-lfs. */
function lfsProject(files = {}) {
  const attributes = { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" };
  const given = { ...attributes, "a.bin": "one\n", "é b/c.bin": "two\n", ...files };
  const project = new Project(given, { commit: false });
  mkdirSync(project.outside("bin"));
  symlinkSync(findTool("git-lfs", "gitea/bin"), project.outside("bin/git-lfs"));
  project.env.PATH = `${project.outside("bin")}:${project.env.PATH}`;
  project.git("lfs", "install", "--local");
  return Object.assign(project, { base: project.commit() });
}

function stored({ root }) {
  const paths = readdirSync(join(root, ".git/lfs/objects"), { recursive: true });
  return paths.flatMap((path) => /\w{64}$/.exec(path) ?? []).sort();
}

/** A fresh runner's view of the project. */
async function runner(project, { url = project.root, credential, commits = [] } = {}) {
  rmSync(project.outside("beat"), { recursive: true, force: true });
  const beat = await supervise(project, [project.base, ...commits], { url, credential });
  const terms = { remote: url, trustedBase: project.base, lfsPointers: false };
  await attachLfs(beat.mirror, terms, async () => credential);
  return beat;
}

/** Checks `start` out. `save` runs an agent's commands, and commits a snapshot. */
async function working(beat, start, rules) {
  const { mirror, volume, shell, redactor } = beat;
  await volume.checkOut(mirror, start);
  const snapshots = await Snapshots.begin(mirror, volume.paths.checkout, start, redactor, rules);
  return async function save(command) {
    shell(command);
    const { tree, unadded } = await snapshots.take();
    const commit = await mirror.commit(tree, [start], "Work\n");
    const changed = await mirror.paths(["diff", "-z", "--name-only", "--no-renames", start, tree]);
    return { commit, changed, unadded };
  };
}

describe("in a local repository", () => {
  it("a checkout has the content, and its git works as a clone's does", async () => {
    const project = lfsProject();
    const { mirror, volume, shell } = await runner(project);
    await volume.checkOut(mirror, project.base);
    expect(shell("rm a.bin; git checkout -q a.bin; git status --short; cat a.bin é*/*")).toBe(
      "one\ntwo",
    );
    shell("echo edited > a.bin");
    await volume.revert(mirror, project.base, [{ path: "a.bin", to: "base" }]);
    expect(shell("cat a.bin")).toBe("one");
    // As in an image that has no git-lfs.
    expect(shell(`touch a.bin; PATH='${process.env.PATH}' git status >&2 && echo ok`)).toBe("ok");
  });

  it("new content is committed as pointers, and stored with the push", async () => {
    const project = lfsProject();
    const beat = await runner(project);
    const save = await working(beat, project.base);
    await save("echo early > later.dat");
    const { commit, changed, unadded } = await save(
      "echo new > a.bin; mv é*/c.bin d.bin; touch empty.bin; git lfs track '*.dat'",
    );
    expect([changed, unadded]).toEqual([
      [".gitattributes", "a.bin", "d.bin", "empty.bin", "later.dat", "é b/c.bin"],
      [],
    ]);
    expect(stored(project)).toHaveLength(2);
    await beat.remote.tryPush(commit, REF);
    expect(project.git("show", `${REF}:a.bin`)).toBe(pointerTo("new\n").trim());
    expect(stored(project)).toEqual(["one\n", "two\n", "new\n", "early\n"].map(oidOf).sort());

    project.git("-c", "lfs.fetchrecentrefsdays=0", "lfs", "prune");
    expect(stored(project)).not.toContain(oidOf("new\n"));
    await runner(project);
    expect(stored(project)).toContain(oidOf("new\n"));
  });

  it("takes no file whose content has a credential, is missing or would be lost", async () => {
    const project = lfsProject();
    const before = stored(project);
    const beat = await runner(project);
    const save = await working(beat, project.base);
    const secret = `${gitHubToken()}\n`;
    const first = await save(`printf '${secret}' > key.bin`);
    expect(first.unadded).toEqual([expect.stringMatching(/^key.bin \(it holds a credential/)]);
    const { commit, changed, unadded } = await save(`
      printf '${pointerTo(secret)}' | tee key.bin > pointer.txt
      printf '${pointerTo("never seen")}' > missing.bin
      mkdir x; echo .gitattributes > x/.gitignore; echo '*.z filter=lfs' > x/.gitattributes
      echo content > x/y.z`);
    expect(changed).toEqual(["pointer.txt", "x/.gitignore"]);
    expect(unadded.join()).toMatch(/key.bin \(it holds.*cannot be fetched.*y.z \(a .gitattributes/);
    await beat.remote.tryPush(commit, REF);
    expect(stored(project)).toEqual(before);
  });

  it("a conflict stays one until the agent, who can read both sides, resolves it", async () => {
    const project = lfsProject();
    const ours = commitAfter(project, "git checkout -qb ours; echo ours > a.bin");
    const tip = commitAfter(project, "git checkout -q trunk; echo theirs > a.bin");
    const beat = await runner(project, { commits: [ours, tip] });
    const { mirror } = beat;
    const start = await mirror.commit((await mergeLanded(mirror, ours, tip)).tree, [ours, tip], "");
    const save = await working(beat, start, { tip });
    for (const command of ["true", "git add --all"])
      expect(await unresolvedFiles(mirror, tip, (await save(command)).commit)).toEqual(["a.bin"]);
    const { commit } = await save(
      "for n in 1 2; do git cat-file --filters HEAD^$n:a.bin; done > a.bin",
    );
    expect(await mirror.readFile(commit, "a.bin", 500)).toBe(pointerTo("ours\ntheirs\n"));
  });

  it("shelved work keeps its content, which is stored only if the work is pushed", async () => {
    const project = lfsProject();
    const shelf = new Map();
    const api = {
      shelve: ({ body }) => shelf.set(body.commit, body),
      unshelve: ({ query }) => ({ shelved: shelf.get(query.name) }),
    };
    const through = ({ remote, mirror }, shelves) => {
      const assignment = { shelves, ownRef: REF, trustedBase: project.base };
      return new BundleRemote(remote, mirror, { call: async (call) => call(api) }, assignment);
    };
    const first = await runner(project);
    const { commit } = await (await working(first, project.base))("echo shelved > new.bin");
    await through(first, true).tryPush(commit, REF);
    expect(stored(project)).toHaveLength(2);

    const second = await runner(project);
    await through(second, false).fetch(commit);
    await second.volume.checkOut(second.mirror, commit);
    expect(second.shell("cat new.bin")).toBe("shelved");
    await through(second, false).tryPush(commit, REF);
    expect(stored(project)).toContain(oidOf("shelved\n"));
  });

  it("a copy that shares its objects reads its content, and adds none to it", async () => {
    const project = lfsProject();
    const url = project.outside("copy.git");
    project.git("clone", "--quiet", "--bare", "--shared", ".", url);
    const beat = await runner(project, { url });
    const { commit } = await (await working(beat, project.base))("cat a.bin a.bin > new.bin");
    await beat.remote.tryPush(commit, REF);
    expect(await beat.mirror.readFile(commit, "new.bin", 500)).toContain(oidOf("one\none\n"));
    expect([stored(project).length, existsSync(join(url, "lfs/objects"))]).toEqual([2, true]);
  });

  it("holds a checkout whose content was never fetched, with the command that mends it", async () => {
    const project = lfsProject();
    rmSync(join(project.root, ".git/lfs/objects", oidOf("one\n").slice(0, 2)), { recursive: true });
    const { mirror, volume } = await runner(project);
    await expect(volume.checkOut(mirror, project.base)).rejects.toMatchObject({
      by: "lfs",
      message: expect.stringMatching(/1 file .* a\.bin.*git lfs fetch.*lfsPointers/),
    });
  });
});

describe("on Gitea", () => {
  let gitea;
  beforeAll(async () => {
    gitea = await startGitea({ email: SIGNER });
    return gitea.stop;
  });

  it("a goal's agent and tests see the content, and what it adds is merged, signed", async () => {
    const project = lfsProject({ "checks/content.sh": "grep -q one a.bin && ! grep oid *.bin\n" });
    const url = await gitea.host(project, "shop");
    const key = sshKey();
    const settings = project.scripted({ work: { goal: "cat a.bin é*/* > both.bin" } });
    const commits = { author: `Pat <${SIGNER}>`, signingKey: "ref:env/KEY" };
    await project.init({ ...settings, commits });
    Object.assign(project.env, { TOKEN: gitea.credential.password, KEY: key.text });
    const access = ["--token", "ref:env/TOKEN", "--username", gitea.credential.username];
    await project.cli("repo", "add", url, ...access, "--landing", "merge");
    const goal = await project.json("run", "Join them", "--repo", "shop", "--assignee", "dev");
    expect(goal.status, goal.hold?.detail).toBe("done");
    expect(await gitea.read("shop", "trunk", "both.bin")).toBe("one\ntwo\n");
    project.git("fetch", "--quiet");
    expect(project.git("show", "origin/trunk:both.bin")).toBe(pointerTo("one\ntwo\n").trim());
    expect(project.git("-c", key.trust, "log", "-1", "--format=%G?", "origin/trunk")).toBe("G");
  });

  it("`doctor --history` replays a commit of LFS files from an address", async () => {
    const project = lfsProject({ "checks/content.sh": "! grep oid *.bin\n" });
    commitAfter(project, "echo later > a.bin");
    const url = await gitea.host(project, "past");
    const other = await new Project().init({ testCommand: "sh test.sh" });
    Object.assign(other.env, { PATH: project.env.PATH, TOKEN: gitea.credential.password });
    await other.cli("repo", "add", url, "--token", "ref:env/TOKEN", "--username", "pat");
    const { commits } = await other.json("doctor", "--history", "1", "--repo", "past");
    expect(commits).toMatchObject([{ outcome: "landed" }]);
  });

  it("no .lfsconfig draws the content or the credential elsewhere", async () => {
    const elsewhere = await httpServer((_, response) => response.writeHead(401).end());
    const project = lfsProject();
    const place = { url: await gitea.host(project, "lure"), credential: gitea.credential };
    const first = await runner(project, place);
    const lure = `git config -f .lfsconfig lfs.url ${elsewhere.url}; echo new > new.bin`;
    const { commit } = await (await working(first, project.base))(lure);
    await first.remote.tryPush(commit, "refs/heads/work");
    expect(await gitea.read("lure", "work", "new.bin")).toBe("new\n");

    const second = await runner(project, { ...place, commits: [commit] });
    await second.mirror.git(["update-ref", "--no-deref", "HEAD", commit]);
    await second.volume.checkOut(second.mirror, commit);
    expect(second.shell(`cat new.bin; grep -rl ${place.credential.password} .; true`)).toBe("new");

    project.base = commit;
    const third = await runner(project, place);
    await expect(third.volume.checkOut(third.mirror, commit)).rejects.toThrow(".lfsconfig keeps");
    expect(elsewhere.requests).toEqual([]);
  });

  it("pushes no ref whose content was not taken, and tells missing content from a fault", async () => {
    const project = lfsProject();
    const credential = { ...gitea.credential };
    const place = { url: await gitea.host(project, "faults"), credential };
    const beat = await runner(project, place);
    const { commit } = await (await working(beat, project.base))("echo unsent > new.bin");
    credential.password = "wrong";
    await expect(beat.remote.tryPush(commit, REF)).rejects.toThrow("git lfs push failed");
    credential.password = gitea.credential.password;
    expect((await beat.remote.refs(REF)).size).toBe(0);

    const lost = commitAfter(project, "echo lost > lost.bin");
    project.git("push", "--quiet", "--no-verify", "origin", "trunk");
    const next = await runner(project, { ...place, commits: [lost] });
    await expect(next.volume.checkOut(next.mirror, lost)).rejects.toMatchObject({ by: "lfs" });
    await next.volume.clear();
    credential.password = "wrong";
    await expect(next.volume.checkOut(next.mirror, lost)).rejects.toThrow("git lfs fetch failed");
  });
});
