import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { tempDir } from "./temp.ts";
import { findTool, ROOT } from "./tools.ts";

const MODEL_PORT = 4000;

/**
 * Our own copy of Claude Code, with a fresh home. It sees the system's programs, the checkout and its
 * scratch folder, and its only network is a way to the model of `connectToModel`.
 */
export class ClaudeCode {
  constructor() {
    this.scratch = tempDir();
    this.program = realpathSync(findTool("claude", "npm/node_modules/.bin", { onPath: false }));
    this.launcher = [];
    this.env = {
      PATH: `${this.path("bin")}:/usr/bin:/bin`,
      HOME: this.path("home"),
      SHELL: "/bin/bash",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    for (const name of ["bin", "home", "project"]) mkdirSync(this.path(name));
    symlinkSync(process.execPath, this.path("bin/node"));
  }

  path(...names) {
    return join(this.scratch, ...names);
  }

  async connectToModel(url) {
    const { hostname, port } = new URL(url);
    const socket = this.path("model.sock");
    const relay = createServer((inner) => {
      const outer = connect(Number(port), hostname).on("error", () => inner.destroy());
      inner.on("error", () => outer.destroy());
      inner.pipe(outer).pipe(inner);
    });
    await once(relay.listen(socket), "listening");
    onTestFinished(() => void relay.close());
    const listen = `socat TCP-LISTEN:${MODEL_PORT},bind=127.0.0.1,fork "UNIX-CONNECT:$0"`;
    this.launcher = ["sh", "-c", `${listen} & exec "$@"`, socket];
    this.env.ANTHROPIC_BASE_URL = `http://127.0.0.1:${MODEL_PORT}`;
    this.env.ANTHROPIC_API_KEY = "dummy-key";
  }

  async run(...args) {
    const system = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives"];
    const readable = [...system, ROOT, this.program, process.execPath];
    const sandbox = [
      ...["--unshare-net", "--unshare-pid", "--die-with-parent"],
      ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
      ...readable.flatMap((path) => ["--ro-bind-try", path, path]),
      ...["--bind", this.scratch, this.scratch, "--chdir", this.path("project")],
    ];
    const child = spawn(findTool("bwrap"), [...sandbox, ...this.launcher, this.program, ...args], {
      env: this.env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    onTestFinished(() => void child.kill());
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    return { code, stdout, output: stdout + stderr };
  }
}
