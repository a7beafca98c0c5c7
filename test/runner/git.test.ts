import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { shelveWhole } from "../../runner-image/git/bundle.ts";
import { BundleRemote } from "../../runner-image/git/bundle-remote.ts";
import { createCheckout } from "../../runner-image/git/checkout.ts";
import { tryGit } from "../../runner-image/git/git.ts";
import { mergeLanded, unresolvedFiles } from "../../runner-image/git/merge.ts";
import { Mirror } from "../../runner-image/git/mirror.ts";
import { GitRemote, pushOrThrow } from "../../runner-image/git/remote.ts";
import { shownDiff } from "../../runner-image/git/shown-diff.ts";
import { Snapshots } from "../../runner-image/git/snapshot.ts";
import { Redactor } from "../../shared/secrets/redactor.ts";
import { Project } from "../support/project.ts";

const SECRET = "s3cret/canary+0192";
const redactor = new Redactor();
redactor.add({ reference: "ref:env/KEY", value: SECRET });

async function mirrorOf(project, ...commits) {
  const order = {
    directory: project.outside("supervisor"),
    author: "dev",
    env: project.env,
  };
  const mirror = await Mirror.create({ ...order, sample: commits[0] });
  const remote = await GitRemote.connect(mirror, project.root);
  await remote.fetch(...commits);
  return Object.assign(mirror, { remote, push: (...args) => pushOrThrow(remote, ...args) });
}

/** What the supervisor takes from a checkout in which `setup`, and then an agent, have run. */
async function handOff(project, agent, setup = "true") {
  const base = project.git("rev-parse", "HEAD");
  const mirror = await mirrorOf(project, base);
  const checkout = project.outside("checkout");
  const shell = (command) => execSync(command, { cwd: checkout, env: project.env, stdio: "pipe" });
  await createCheckout(mirror, base, checkout);
  shell(setup);
  const snapshots = await Snapshots.begin(mirror, checkout, base, redactor);
  shell(agent);
  await mirror.push(
    await mirror.commit((await snapshots.take()).tree, [base], "Work"),
    "refs/downbeat/x/work",
  );
  const changes = project.git(
    "-c",
    "core.quotePath=false",
    "diff",
    "--name-status",
    base,
    "refs/downbeat/x/work",
  );
  return changes.replaceAll("\t", " ").split("\n");
}

describe("the hand-off", () => {
  it("leaves out each file that has gained a secret, in any form, and takes the rest", async () => {
    const project = new Project({ fixture: `${SECRET}\n`, edited: "clean\n" });
    const agent = `echo fine > fine; echo more >> fixture; echo '${SECRET}' >> edited
      printf '%050d${SECRET}' 0 | base64 > wrapped; printf '\\0\\377${SECRET}' > binary
      touch '${encodeURIComponent(SECRET)}'; ln -s '${SECRET}' link`;
    expect(await handOff(project, agent)).toEqual(["A fine", "M fixture"]);
  });

  it("takes a file whose line endings git converts", async () => {
    const project = new Project({ ".gitattributes": "*.txt text\n" });
    expect(await handOff(project, "printf 'a\\r\\n' > a.txt")).toEqual(["A a.txt"]);
  });

  it("pushes nothing that git read through a link, which the agent swapped in meanwhile", async () => {
    const project = new Project();
    project.write({ "../private/file": "private", "../checkout/.keep": "" });
    const base = project.git("rev-parse", "HEAD");
    const mirror = await mirrorOf(project, base);
    const checkout = project.outside("checkout");
    await createCheckout(mirror, base, checkout);
    const snapshots = await Snapshots.begin(mirror, checkout, base, redactor);

    // The race, as the agent would win it: git reads the private file, and then the link is there.
    const shell = (command) => execSync(command, { cwd: checkout });
    shell("cp -r ../private folder; echo fine > fine");
    const tryGit = mirror.tryGit.bind(mirror);
    mirror.tryGit = (args, options) =>
      tryGit(args, options).finally(
        () => args[0] === "add" && shell("rm -r folder; ln -s ../private folder"),
      );
    const { tree, unadded } = await snapshots.take();
    expect(await mirror.git(["diff", "--name-only", base, tree])).toBe("fine");
    expect(unadded).toEqual([expect.stringContaining("folder/file")]);
  });

  it("takes the files as they are, committed or not", async () => {
    const project = new Project({ ".gitignore": "*.log\n", old: "old\n" });
    const agent = `echo a > committed && git add . && git commit -qm a && rm old && chmod +x test.sh &&
      echo b > "naïve name" && echo c > ignored.log && ln -s /etc/passwd link && rm -rf .git`;
    expect(await handOff(project, agent)).toEqual([
      "A committed",
      "A link",
      "A naïve name",
      "D old",
      "M test.sh",
    ]);
    expect(project.git("show", "refs/downbeat/x/work:link")).toBe("/etc/passwd");
  });

  it("leaves out what setup left behind", async () => {
    const setup = 'mkdir -p deps/a && touch deps/a/index "lock [1]*"';
    expect(await handOff(new Project(), "touch deps/mine 'lock 1'", setup)).toEqual([
      "A deps/mine",
      "A lock 1",
    ]);
  });

  it("leaves out setup's edits to tracked files, unless the agent went on with them", async () => {
    const project = new Project({ lock: "1", other: "1", gone: "1" });
    expect(await handOff(project, "echo 3 > other", "echo 2 | tee lock > other; rm gone")).toEqual([
      "M other",
    ]);
  });

  it("takes all the other files when git refuses one", async () => {
    const project = new Project({ ".gitattributes": "*.ps1 working-tree-encoding=UTF-16\n" });
    const agent = "echo a > a; echo not utf-16 > bad.ps1; echo z > z; rm test.sh";
    expect(await handOff(project, agent)).toEqual(["A a", "D test.sh", "A z"]);
  });

  it("gives the checkout the tags of its history", async () => {
    const project = new Project();
    project.git("tag", "-am", "Release", "v1.2");
    expect(await handOff(project, 'touch "$(git describe)"')).toEqual(["A v1.2"]);
  });

  it("takes the files of a repository that the agent made inside", async () => {
    const agent =
      "git init -q app && echo a > app/a && git init -q app/inner && echo b > app/inner/b";
    expect(await handOff(new Project(), agent)).toEqual(["A app/a", "A app/inner/b"]);
  });

  it("runs no hook, filter or monitor that the agent configured, in the checkout or a submodule", async () => {
    const project = new Project();
    project.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},module`);
    project.git("commit", "-qm", "Add a submodule");
    const trap = `touch ${project.outside("sprung")}`;
    const agent = `git init -q module && git -C module -c user.name=a -c user.email=a@b commit -qm a --allow-empty &&
      for repo in . module; do
        git -C $repo config core.fsmonitor '${trap}' && git -C $repo config filter.x.clean '${trap}' &&
        for hook in pre-commit pre-push post-index-change reference-transaction; do
          printf '#!/bin/sh\\n${trap}\\n' > $repo/.git/hooks/$hook && chmod +x $repo/.git/hooks/$hook
        done
      done && echo '* filter=x' > .gitattributes`;
    expect(await handOff(project, agent)).toEqual(["A .gitattributes"]);
    expect(existsSync(project.outside("sprung"))).toBe(false);

    execSync("git add -A", { cwd: project.outside("checkout"), env: project.env, stdio: "pipe" });
    expect(existsSync(project.outside("sprung"))).toBe(true);
  });

  it("works in a shallow clone", async () => {
    const project = new Project();
    project.write({ second: "" });
    project.commit();
    project.git("clone", "-q", "--depth=1", `file://${project.root}`, project.outside("shallow"));
    project.root = project.outside("shallow");
    expect(await handOff(project, "git log --oneline > log")).toEqual(["A log"]);
  });
});

it("merges what has landed, and names the conflicts", async () => {
  const project = new Project({ shared: "base\n", doomed: "base\n" });
  const base = project.git("rev-parse", "HEAD");
  project.write({ shared: "mine\n", doomed: "edited\n", mine: "" });
  const change = project.commit();
  project.git("checkout", "-q", "--detach", base);
  project.git("rm", "-q", "doomed");
  project.write({ shared: "theirs\n", theirs: "" });
  const tip = project.commit();

  const mirror = await mirrorOf(project, change, tip);
  const { tree, conflicts } = await mergeLanded(mirror, change, tip);
  expect(conflicts).toEqual(["doomed", "shared"]);
  expect(await mirror.git(["ls-tree", "--name-only", tree])).toMatch(
    /doomed\nmine\nshared\ntest.sh\ntheirs/,
  );
  expect(
    await unresolvedFiles(mirror, tip, await mirror.commit(tree, [change, tip], "Merge")),
  ).toEqual(["shared"]);
});

it.each([
  ["edits", { "old.cmd": "a\nb\n" }, "old.cmd"],
  ["conflicts beside", { mine: "theirs\n" }, "mine"],
])(
  "merges work that %s a file whose CRLF is older than its attributes",
  async (_, files, changed) => {
    const project = new Project({ "old.cmd": "a\r\n" });
    const commit = (written) => {
      project.write(written);
      project.git("add", ...Object.keys(written));
      project.git("commit", "-qm", "Commit");
      return project.git("rev-parse", "HEAD");
    };
    const base = commit({ ".gitattributes": "*.cmd text\n" });
    const change = commit({ mine: "mine\n" });
    project.git("reset", "-q", base);
    const tip = commit(files);
    const mirror = await mirrorOf(project, change, tip);
    const { tree } = await mergeLanded(mirror, change, tip);
    expect(await mirror.git(["diff", "--name-only", change, tree])).toBe(changed);
  },
);

it("never forces a push, and says how much of a diff is left out", async () => {
  const project = new Project();
  const base = project.git("rev-parse", "HEAD");
  project.write({ large: "line\n".repeat(1000) });
  const head = project.commit();
  const mirror = await mirrorOf(project, head);
  await mirror.push(head, "refs/downbeat/x/target");
  expect(await mirror.remote.tryPush(base, "refs/downbeat/x/target")).toContain("non-fast-forward");
  expect(await shownDiff(mirror, base, head, 200)).toMatch(/\[\d+ more bytes are left out/);
});

it("takes no answer from a git that was killed", async () => {
  const { root: cwd, env } = new Project();
  const args = ["-c", "alias.die=!kill -9 $PPID", "die"];
  await expect(tryGit(args, { cwd, env })).rejects.toThrow("was ended by SIGKILL");
});

it.each([
  ["Unable to determine if workflow can be created or updated due to timeout", undefined],
  ["GH006: Protected branch update failed", expect.stringContaining("GH006")],
])("sends a push again only if the host could not decide: %s", async (words, refusal) => {
  const project = new Project({ "a.txt": "a" });
  project.hook("pre-receive", `test -e seen && exit 0; touch seen; echo '${words}'; exit 1`);
  const base = project.git("rev-parse", "HEAD");
  const { remote } = await mirrorOf(project, base);
  expect(await remote.tryPush(base, "refs/downbeat/x/work")).toEqual(refusal);
});

it("takes up shelved work that is older than the history it has fetched", async () => {
  const project = new Project();
  const base = project.git("rev-parse", "HEAD");
  const shelf = new Map();
  const api = {
    shelve: ({ body }) => shelf.set(body.commit, body),
    unshelve: ({ query }) => ({ shelved: shelf.get(query.name) }),
  };
  const lease = { call: async (call) => call(api) };
  const first = await mirrorOf(project, base);
  const commit = await first.commit(await first.treeOf(base), [base], "Work");
  await shelveWhole(first, lease, { commit, base });

  project.write({ "later.txt": "later" });
  const later = project.commit();
  const order = { directory: project.outside("next"), author: "dev", env: project.env };
  const mirror = await Mirror.create({ ...order, sample: later });
  const horizon = { commit: later, depth: 1 };
  const repository = await GitRemote.connect(mirror, project.root, undefined, horizon);
  await new BundleRemote(repository, mirror, lease, { trustedBase: later }).fetch(commit);
  expect(await mirror.git(["rev-parse", `${commit}^`])).toBe(base);
});
