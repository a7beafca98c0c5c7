import { fileURLToPath } from "node:url";
import { localNetwork } from "../../runner-image/egress/local.ts";
import { Mirror } from "../../runner-image/git/mirror.ts";
import { GitRemote } from "../../runner-image/git/remote.ts";
import { SandboxChoice } from "../../runner-image/sandbox/choice.ts";
import { prepareFolders } from "../../runner-image/sandbox/folders.ts";
import { Sandbox } from "../../runner-image/sandbox/sandbox.ts";
import { Redactor } from "../../shared/secrets/redactor.ts";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const NOWHERE = "http://127.0.0.1:1";

/** A beat's context with a real sandbox and proxy, and no org. The commit is checked out. */
export async function sandboxed({ root, env, directory, commit, choice = {}, ...given }) {
  const assignment = {
    trust: "standard",
    commands: {},
    suite: [],
    timeLimits: [],
    commandTimeoutSeconds: 600,
    allowedHosts: [],
    services: [],
    env: {},
    setupEnv: {},
    goalBase: commit,
    trustedBase: commit,
    ...given,
  };
  const { relays } = await localNetwork({}).open({ assignment, model: { url: NOWHERE } });
  const srt = here("../../node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js");
  const spec = prepareFolders({
    choice: SandboxChoice.parse({ backend: "bwrap", srt, ...choice }),
    directory,
    programs: here("../../dist/runner-image"),
    readable: [],
    env,
    relays,
  });
  const mirror = await Mirror.create({
    directory: spec.privateDir,
    sample: commit,
    author: "dev",
    env,
  });
  await (await GitRemote.connect(mirror, root, async () => undefined)).fetch(commit);
  const log = {
    text: "",
    write: (text) => (log.text += text),
    note: (text) => log.write(`${text}\n`),
  };
  const redactor = new Redactor();
  const { signal } = new AbortController();
  const parts = { spec, assignment, apiUrl: NOWHERE, log, redactor, signal };
  const sandbox = new Sandbox(parts);
  await sandbox.volume.checkOut(mirror, commit);
  const sh = (line) => sandbox.run(["sh", "-c", line], { timeoutSeconds: 600 });
  return { assignment, mirror, sandbox, log, redactor, env, sh, close: () => relays.close() };
}
