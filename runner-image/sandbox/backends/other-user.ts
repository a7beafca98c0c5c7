import { existsSync } from "node:fs";
import pRetry from "p-retry";
import { Blocked } from "../../blocked.ts";
import { exec } from "../../process/exec.ts";
import type { Backend, SandboxSpec } from "../backend.ts";
import { USER } from "../identity.ts";
import { none } from "./none.ts";

/** Any user may write here. Other backends give each step its own. */
const SHARED_FOLDERS = ["/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock"];

/**
 * For a container that is the runner's own and whose supervisor is root, as on Fargate. Untrusted
 * code runs as another user, and every process of that user is the beat's.
 */
export function otherUser(spec: SandboxSpec): Backend {
  const { uid } = spec;
  const plain = { ...none(spec), hidesFiles: true, loopback: "walled" } as const;
  if (uid === undefined) return plain;
  if (process.getuid?.() !== 0) {
    throw new Blocked(
      "sandbox",
      "The runner's container must start as root, to drop to another user.",
    );
  }
  // The drop leaves no way back: no capability, no group, and no gain from a set-uid program.
  const drop = [
    `--reuid=${uid}`,
    `--regid=${uid}`,
    "--clear-groups",
    "--inh-caps=-all",
    "--no-new-privs",
    "--",
  ];
  return {
    ...plain,
    env: { ...plain.env, USER, LOGNAME: USER },
    wrap: (argv) => plain.wrap(["setpriv", ...drop, ...argv]),

    async give(paths) {
      await exec("chown", ["-R", "-h", `${uid}:${uid}`, "--", ...paths]);
    },

    /** Linux signals all of the user's processes at once, so none can fork its way out. */
    async sweep() {
      const args = [...drop, "sh", "-c", "kill -s KILL -- -1 || true"];
      const env = { PATH: spec.env.PATH };
      const options = { env, cwd: "/", timeoutMs: 5000, killSignal: "SIGKILL" } as const;
      // The sender runs as that user, so untrusted code could stop it first. Hence the retries.
      await pRetry(() => exec("setpriv", args, options), { minTimeout: 10 });
      await removeFilesOf(uid, SHARED_FOLDERS, spec.directory);
    },
  };
}

/** Keeps a step from leaving a secret for the next. Follows no link, and spares `except`. */
export async function removeFilesOf(uid: number, folders: string[], except: string): Promise<void> {
  const spare = ["-samefile", except, "-prune"];
  const remove = ["-uid", String(uid), "-prune", "-exec", "rm", "-rf", "--", "{}", "+"];
  await exec("find", [...folders.filter(existsSync), "-mindepth", "1", ...spare, "-o", ...remove]);
}
