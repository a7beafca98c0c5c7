import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startGitea } from "../gitea.ts";

const IS_INTERNAL = '[ "$GITEA_INTERNAL_PUSH" = true ]';

/**
 * Each of Gitea's hooks starts its binary, which takes a third of a second. These lines go first,
 * and end a hook in the cases where Gitea's `cmd/hook.go` would decide nothing: a push that Gitea
 * makes for itself, and the `update` of any ref but a pull request's.
 */
const SHORT_CUTS = {
  "pre-receive": `${IS_INTERNAL} && exit 0`,
  update: `${IS_INTERNAL} && exit 0\ncase "$1" in refs/pull/*) ;; *) exit 0 ;; esac`,
  "post-receive": `${IS_INTERNAL} && exec git update-server-info`,
  "proc-receive": "",
};

/** The real Gitea, whose hooks start only when they have something to do. */
export async function startQuickGitea(options) {
  const parent = mkdtempSync(join(tmpdir(), "dbt-"));
  const gitea = await inTempFolder(parent, () => startGitea(options));
  const [folder] = readdirSync(parent);
  const hooks = join(parent, "hooks");
  mkdirSync(hooks);
  for (const [name, shortCut] of Object.entries(SHORT_CUTS)) {
    const script = `#!/bin/sh\n${shortCut}\nGOGC=off exec hooks/${name} "$@"\n`;
    writeFileSync(join(hooks, name), script, { mode: 0o755 });
  }
  appendFileSync(join(parent, folder, "data/home/.gitconfig"), `[core]\nhooksPath = ${hooks}\n`);
  async function stop() {
    await gitea.stop();
    rmSync(parent, { recursive: true, force: true });
  }
  return { ...gitea, stop };
}

/** Only until `start` first waits. */
function inTempFolder(folder, start) {
  const { TMPDIR } = process.env;
  process.env.TMPDIR = folder;
  try {
    return start();
  } finally {
    if (TMPDIR === undefined) delete process.env.TMPDIR;
    else process.env.TMPDIR = TMPDIR;
  }
}
