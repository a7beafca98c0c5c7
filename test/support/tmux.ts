import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { findTool, ROOT } from "./tools.ts";

/** A shell in a real terminal of 80×24, in a project, on a tmux server of its own. */
export class Tmux {
  constructor(project) {
    this.socket = project.outside("tmux");
    this.env = { ...project.env, LANG: "C.UTF-8", PS1: "$ " };
    const size = ["-x", "80", "-y", "24"];
    this.call("new-session", "-d", ...size, "-c", project.root, "sh", "-i");
    onTestFinished(() => void this.call("kill-server"));
  }

  call(...args) {
    const flags = ["-u", "-f", "/dev/null", "-S", this.socket];
    return execFileSync(findTool("tmux"), [...flags, ...args], { env: this.env, encoding: "utf8" });
  }

  /** Types a command line, and then has the shell print `exit <code>`. */
  downbeat(rest) {
    const program = `'${process.execPath}' '${join(ROOT, "bin/downbeat.js")}'`;
    this.press(`${program} ${rest}; echo "exit $?"`, "Enter");
  }

  press(...keys) {
    this.call("send-keys", ...keys);
  }

  resize(columns, rows) {
    this.call("resize-window", "-x", String(columns), "-y", String(rows));
  }

  screen(...flags) {
    return this.call("capture-pane", "-p", ...flags);
  }

  shows(pattern, ...flags) {
    return expect.poll(() => this.screen(...flags), { timeout: 60_000 }).toMatch(pattern);
  }

  /** What a program can leave changed, by tmux's own names. */
  modes() {
    const names = ["alternate_on", "cursor_flag", "wrap_flag", "pane_title"];
    const read = (name) => this.call("display", "-p", `#{${name}}`).trim();
    return Object.fromEntries(names.map((name) => [name, read(name)]));
  }
}
