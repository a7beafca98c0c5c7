import { execFileSync, spawn } from "node:child_process";
import { appendFileSync, existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { readOwnCommitter } from "../../cli/local/own-committer.ts";
import { signCommits } from "../../runner-image/git/signing.ts";
import { gitOrg, TRUNK } from "../support/git-org.ts";
import { supervise } from "../support/mirrored.ts";
import { Project, until } from "../support/project.ts";
import { gpgKey, SIGNER, sshKey } from "../support/signing.ts";

function configure(project, settings, file = join(project.root, ".git/config")) {
  const all = { "user.name": "Signer", "user.email": SIGNER, "commit.gpgsign": "yes", ...settings };
  for (const pair of Object.entries(all)) project.git("config", "--file", file, ...pair);
}

const withSsh = (file) => ({ "gpg.format": "ssh", "user.signingkey": file });

/** Signs one commit, and gives git's own word on the signature: G for a good one. */
async function verdictOn(project, { trust }, signing, seconds) {
  const base = project.git("rev-parse", "HEAD");
  const { mirror } = await supervise(project, [base]);
  const own = await readOwnCommitter({ root: project.root }, project.env);
  const head = await mirror.commit(await mirror.treeOf(base), [base], "Né\n\nb\n", own.identities);
  const order = { head, onto: [base] };
  const signed = (await signCommits(mirror, signing ?? own.signing, order, seconds))(head);
  const show = (commit, format) => mirror.git(["-c", trust, "show", "-s", format, commit]);
  const rest = "--format=%T %P %an %ae %cn %ce %B";
  expect(await show(signed, rest)).toBe(await show(head, rest));
  expect(readdirSync(mirror.home).filter((name) => name.startsWith("key-"))).toEqual([]);
  return await show(signed, "--format=%G?");
}

describe("the user's git", () => {
  it("signs by settings that an includeIf brings, with a key under ~", async () => {
    const [project, key] = [new Project(), sshKey()];
    project.env.HOME = dirname(key.file);
    configure(project, withSsh("~/key.pub"), project.outside("work.inc"));
    const include = `includeIf.gitdir:${project.root}/.path`;
    project.git("config", "--global", include, project.outside("work.inc"));
    expect(await verdictOn(project, key)).toBe("G");
    const { keyPaths } = await readOwnCommitter({ root: project.root }, project.env);
    expect(keyPaths).toEqual([key.file]);
    const elsewhere = await readOwnCommitter({ url: "https://git.invalid/a" }, project.env);
    expect([elsewhere.signing, elsewhere.identities]).toEqual([undefined, undefined]);
  });

  it("signs with a key that only an agent has", async () => {
    const [project, key] = [new Project(), sshKey()];
    const socket = project.outside("agent");
    const agent = spawn("ssh-agent", ["-D", "-a", socket], { stdio: "ignore" });
    onTestFinished(() => agent.kill());
    await until(() => existsSync(socket));
    project.env.SSH_AUTH_SOCK = socket;
    execFileSync("ssh-add", ["-q", key.file], { env: project.env });
    rmSync(key.file);
    configure(project, withSsh(`key::${execFileSync("ssh-add", ["-L"], { env: project.env })}`));
    expect(await verdictOn(project, key)).toBe("G");
  });

  it("signs with gpg, by GNUPGHOME or by gpg.program", async () => {
    const [byHome, byProgram, key] = [new Project(), new Project(), gpgKey()];
    byHome.env.GNUPGHOME = key.home;
    configure(byHome, {});
    configure(byProgram, { "gpg.program": key.program });
    expect([await verdictOn(byHome, key), await verdictOn(byProgram, key)]).toEqual(["G", "G"]);
  });

  it("fails at once for an SSH key that wants its passphrase", async () => {
    const [project, key] = [new Project(), sshKey("open sesame")];
    configure(project, withSsh(key.file));
    await expect(verdictOn(project, key)).rejects.toThrow(/incorrect passphrase.*ssh-add/s);
  });

  it("does not wait for ever at an agent's prompt", async () => {
    const [project, key] = [new Project(), gpgKey("open sesame")];
    const pinentry = project.outside("pinentry");
    const script = 'echo OK; while read -r line; do [ "$line" = GETPIN ] || echo OK; done';
    writeFileSync(pinentry, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    appendFileSync(join(key.home, "gpg-agent.conf"), `pinentry-program ${pinentry}\n`);
    configure(project, { "gpg.program": key.program });
    await expect(verdictOn(project, key, undefined, 0.5)).rejects.toThrow("gave no answer");
  });
});

describe("the org's key", () => {
  it.each([
    ["an SSH key saved with CRLF", sshKey, (text) => text.replaceAll("\n", "\r\n")],
    ["an OpenPGP key on one line", gpgKey, (text) => text.trim().replaceAll("\n", "\\n")],
  ])("may be %s", async (_, make, save) => {
    const key = make();
    expect(await verdictOn(new Project(), key, { kind: "key", key: save(key.text) })).toBe("G");
  });

  it.each([
    ["has a passphrase", () => gpgKey("open sesame").text, "with no passphrase"],
    ["is a public key", () => "ssh-ed25519 AAAA", "neither an SSH private key"],
  ])("is refused if it %s", async (_, make, why) => {
    await expect(verdictOn(new Project(), {}, { kind: "key", key: make() })).rejects.toThrow(why);
  });
});

describe("every commit that a person receives is signed", () => {
  async function signingOrg(landing) {
    const key = sshKey();
    const commits = { author: `Signer <${SIGNER}>`, signingKey: "ref:secret/KEY" };
    const org = await gitOrg({ landing, commits });
    await org.ports.secrets.put("KEY", key.text);
    /** Git's word on each commit of the goal's ref that is not a person's. */
    async function received(goal) {
      await org.playAll();
      const { status, ref } = await org.task(goal);
      expect(status).toBe("done");
      const log = org.lines("-c", key.trust, "log", "--topo-order", "--format=%G? %ae %ce %s", ref);
      const ours = log.filter((line) => !line.includes("pat@"));
      return ours.map((line) => line.replace(`${SIGNER} ${SIGNER} `, "")).sort();
    }
    return { org, received };
  }
  const untilLanding = ({ kind, task }) => kind === "land" && !task.includes("-");

  it("with a repair among them, and a merge into a branch that has moved", async () => {
    const { org, received } = await signingOrg("merge");
    const goal = await org.submitPlan({ a: ["shared"], b: ["shared"], c: [] });
    await org.playAll(untilLanding);
    org.commit(TRUNK, { moved: "" });
    const log = await received(goal);
    expect(log.map((line) => line[0])).toEqual(["G", "G", "G", "G"]);
  });

  it("when they are carried to a new base", async () => {
    const { org, received } = await signingOrg("branch");
    org.commit(TRUNK, { secret: "" });
    const goal = await org.submitPlan({ a: [], b: [] });
    await org.playAll(untilLanding);
    org.amend({ mended: "" });
    expect(await received(goal)).toEqual(["G Add a", "G Add b"]);
  });

  it("when a goal merges those that it follows", async () => {
    const { org, received } = await signingOrg("branch");
    const after = [await org.submitChange("a"), await org.submitChange("b")];
    const merge = "G Merge the work that this goal follows";
    const goal = await org.submitChange("c", [], { after });
    expect(await received(goal)).toEqual(["G Add a", "G Add b", "G Add c", merge]);
  });

  it.each(["before record", "after record", "after push"])(
    "and lands once, after a crash %s",
    async (moment) => {
      const { org, received } = await signingOrg("merge");
      const goal = await org.submitChange("a");
      await org.playAll(untilLanding);
      const runner = await org.claim("land");
      const at = async (now) => {
        if (now === moment) throw new Error("It crashed");
      };
      await expect(org.land(runner, { at })).rejects.toThrow("It crashed");
      await org.lose(runner);
      expect(await received(goal)).toEqual(["G Add a"]);
    },
  );
});

it("holds a goal that cannot be signed, and keeps a key from the sandbox that could read it", async () => {
  const [project, key] = [new Project(), sshKey()];
  const peek = `cat '${key.file}' '${key.file}.pub' > seen; echo "$SSH_AUTH_SOCK" >> seen`;
  const settings = project.scripted({ work: { goal: peek } });
  const readPaths = [dirname(key.file), project.outside("script.json")];
  await project.init({ ...settings, sandbox: { backend: "bwrap", readPaths } });
  project.env.SSH_AUTH_SOCK = project.outside("agent");
  configure(project, { ...withSsh(key.file), "gpg.ssh.program": "false" });
  const held = await project.json("run", "Look around", "--assignee=dev", "--dod=command: true");
  expect(held.hold).toMatchObject({ reason: "signing" });
  expect(project.git("branch", "--list", "downbeat/*")).toBe("");

  project.git("config", "--unset", "gpg.ssh.program");
  await project.cli("retry", held.id);
  const { branch } = await project.json("resume", held.id);
  expect(project.git("-c", key.trust, "log", "-1", "--format=%G? %an", branch)).toBe("G Signer");
  expect(project.git("show", `${branch}:seen`)).toMatch(/^ssh-ed25519 [^\n]*$/);
});
