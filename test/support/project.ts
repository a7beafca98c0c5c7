import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";
import { tempDir } from "./temp.ts";
import { runWarm } from "./warm-command.ts";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const PROGRAMS = here("../../dist/runner-image");

/** Passes unless a file in `checks/` fails. */
const FILES = {
  "README.md": "A small project.\n",
  "test.sh": 'for check in checks/*.sh; do [ ! -e "$check" ] || sh "$check" || exit 1; done\n',
};

/** A real git repository with one commit, a fresh home, and the built CLI to run in it. */
export class Project {
  /** What goes before each command line, to run it in another namespace. */
  enter = () => [];

  constructor(files = {}, { commit = true } = {}) {
    this.scratch = tempDir();
    this.root = join(this.scratch, "my repo");
    this.env = {
      PATH: process.env.PATH,
      HOME: join(this.scratch, "home"),
      TMPDIR: join(this.scratch, "tmp"),
      AWS_EC2_METADATA_DISABLED: "true",
      GIT_CONFIG_NOSYSTEM: "1",
    };
    for (const path of [this.root, this.env.HOME, this.env.TMPDIR]) mkdirSync(path);
    this.git("init", "--quiet", "--initial-branch=trunk");
    this.write({ ...FILES, ...files });
    if (commit) this.commit();
  }

  git(...args) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
    const options = { cwd: this.root, env: this.env, encoding: "utf8", stdio: "pipe" };
    return execFileSync("git", [...identity, ...args], options).trim();
  }

  write(files) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.root, path)), { recursive: true });
      writeFileSync(join(this.root, path), text);
    }
  }

  commit() {
    this.git("add", "--all");
    this.git("commit", "--quiet", "--message=Commit");
    return this.git("rev-parse", "HEAD");
  }

  hook(name, body) {
    this.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${body}\n` });
    chmodSync(join(this.root, ".git/hooks", name), 0o755);
  }

  /** A path outside the repository, for files by which a test and its agents signal each other. */
  outside(name) {
    return join(this.scratch, name);
  }

  async reached(name) {
    await until(() => existsSync(this.outside(name)));
    return readFileSync(this.outside(name), "utf8").trim();
  }

  /** Settings whose agent follows `script`. See `scripted-agent.mjs`. */
  scripted(script) {
    writeFileSync(this.outside("script.json"), JSON.stringify(script));
    const command = [process.execPath, here("./scripted-agent.mjs"), this.scratch];
    return { engine: { command }, testCommand: "sh test.sh", limits: { faultBackoffSeconds: 0 } };
  }

  /** The briefs that the scripted agent was given, oldest first. */
  briefs() {
    const folder = this.outside("briefs");
    const names = existsSync(folder) ? readdirSync(folder).sort() : [];
    return names.map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
  }

  /** With no sandbox unless it is asked for, so that agents can signal the test through files. */
  async init(given) {
    const settings = { ...given, sandbox: { backend: "none", allowedHosts: [], ...given.sandbox } };
    writeFileSync(this.outside("config.json"), JSON.stringify(settings));
    const result = await this.cli("init", "--config", this.outside("config.json"));
    if (result.code !== 0) throw new Error(result.stderr);
    return this;
  }

  /** Or the librarian would take a runner, and model calls, after each repair. */
  pauseLibrarian() {
    return this.cli("employee", "pause", "scribe");
  }

  /** A command in a process of its own. With an `input` of null, its input stays open. */
  start(args, { env = {}, cwd = this.root, input = "" } = {}) {
    const line = [process.execPath, here("../../bin/downbeat.js"), ...args];
    const [program, ...argv] = [...this.enter(cwd), ...line];
    const child = spawn(program, argv, { cwd, env: { ...this.env, ...env } });
    // A command may refuse its input before the end.
    child.stdin.on("error", () => undefined);
    if (input !== null) child.stdin.end(input);
    const command = { child, stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        command[name] += text;
      });
    }
    command.ended = once(child, "close").then(([code]) => resultOf(args, { ...command, code }));
    onTestFinished(async () => {
      child.kill();
      await command.ended;
    });
    return command;
  }

  /** A command run to its end, in a warm process unless the way that Node starts matters. */
  async run(args, { env = {}, cwd = this.root, input = "" } = {}) {
    const options = { cwd, env: { ...this.env, ...env }, input };
    if (this.enter(cwd).length > 0 || Object.keys(options.env).some(isReadAtStart))
      return await this.start(args, options).ended;
    return resultOf(args, await runWarm(args, options));
  }

  cli(...args) {
    return this.run(args);
  }

  async json(...args) {
    return (await this.cli(...args, "--json")).json;
  }

  get home() {
    return (
      this.env.DOWNBEAT_HOME ?? readFileSync(join(this.root, ".git/downbeat-org"), "utf8").trim()
    );
  }

  /** What SQLite itself says of the ledger. */
  inspectLedger() {
    const line = [process.execPath, here("./inspect-ledger.mjs"), join(this.home, "ledger.db")];
    const [program, ...argv] = [...this.enter(this.root), ...line];
    return JSON.parse(execFileSync(program, argv, { env: this.env }));
  }

  /** The tasks that a goal's commits name, oldest first. */
  landed({ base, ref }) {
    const format = "--format=%(trailers:key=Downbeat-Task,valueonly)";
    return this.git("log", "--reverse", format, `${base}..${ref}`).split("\n").filter(Boolean);
  }
}

const isReadAtStart = (name) => /^(NODE_|LANG$|LC_)/.test(name);

function resultOf(args, { code, stdout, stderr }) {
  const json = args.includes("--json") && stdout ? JSON.parse(stdout) : undefined;
  return { code, stdout, stderr, json };
}

/** A look that runs a program is followed by a rest, or it would take a core from what it waits for. */
export function until(condition, options = {}) {
  const look = async () => {
    const startedAt = performance.now();
    const found = await condition();
    if (!found) await sleep(Math.min(4 * (performance.now() - startedAt), 500));
    return found;
  };
  return vi.waitUntil(look, { timeout: 60_000, interval: 25, ...options });
}
