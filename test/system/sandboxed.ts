import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { SandboxChoice } from "../../runner-image/sandbox/choice.ts";
import { openStandalone } from "../../runner-image/sandbox/standalone.ts";
import { PROGRAMS } from "../support/project.ts";
import { ROOT } from "../support/tools.ts";

/** A real sandbox and proxy with a project's last commit checked out, and no org. */
export async function sandboxed(project, { choice = {}, folder = "beat", ...given } = {}) {
  const assignment = {
    ...{ trust: "standard", job: { kind: "baseline" }, commands: {}, suite: [], allowedHosts: [] },
    ...{ services: [], env: {}, setupEnv: {}, secrets: [] },
    ...given,
  };
  const srt = join(ROOT, "node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js");
  const place = {
    choice: SandboxChoice.parse({ backend: "bwrap", srt, ...choice }),
    directory: project.outside(`beats/${folder}`),
    programs: PROGRAMS,
    env: project.env,
  };
  mkdirSync(place.directory, { recursive: true });
  const commit = project.git("rev-parse", "HEAD");
  const notes = [];
  const log = { write: () => undefined, note: (text) => notes.push(text) };
  const { signal } = new AbortController();
  const remote = { url: project.root };
  const opened = await openStandalone({ place, remote, commit, assignment, log, signal });
  onTestFinished(opened.close);
  await opened.sandbox.volume.checkOut(opened.mirror, commit);
  const sh = (line, options) =>
    opened.sandbox.run(["sh", "-c", line], { timeoutSeconds: 600, ...options });
  return { ...opened, assignment, commit, log, notes, sh };
}
