import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../process/environment.ts";
import type { SandboxSpec } from "./backend.ts";
import type { Mount } from "./mounts.ts";
import { contentOf, isInside } from "./paths.ts";
import { layOut } from "./volume.ts";

// What makes a sandbox with a root folder of its own look like an ordinary machine to a test suite.

/** The one name that resolves, and goes round a proxy, with no network and in any image. */
export const HOSTNAME = "localhost";
/** The same as in the runner's image. */
export const USER = "agent";
/** A Unix socket's whole path may have only 107 bytes. */
const SHORT_TMP = "/tmp/t";

const USUAL = {
  passwd: [
    "root:x:0:0:root:/root:/bin/sh",
    "daemon:x:1:1:daemon:/usr/sbin:/usr/sbin/nologin",
    "nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin\n",
  ].join("\n"),
  group: "root:x:0:\ndaemon:x:1:\nnogroup:x:65534:\n",
};

export interface Ids {
  uid: number;
  gid: number;
}

export interface Bind {
  source: string;
  target: string;
  access: "read" | "write";
}

export interface Identity {
  /** To be mounted after all else. */
  binds: Bind[];
  env: Environment;
}

export function ownIds(): Ids {
  return { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 };
}

/** Java, ssh and others take the home from /etc/passwd, and some stop if the user is not there. */
export function makeIdentity(
  { directory, privateDir }: SandboxSpec,
  mounts: Mount[],
  { uid, gid }: Ids,
): Identity {
  const { home, tmp } = layOut(directory);
  const name = uid === 0 ? "root" : USER;
  const own = {
    passwd: `${name}:x:${uid}:${gid}:${name}:${home}:/bin/sh\n`,
    group: `${gid === 0 ? "root" : USER}:x:${gid}:\n`,
  };
  const hasMachinesEtc = mounts.some(({ path }) => path === "/etc");
  const binds: Bind[] = (["passwd", "group"] as const).map((file) => {
    const [source, target] = [join(privateDir, file), `/etc/${file}`];
    const others = (hasMachinesEtc && contentOf(target)) || USUAL[file];
    writeFileSync(source, own[file] + others, { mode: 0o644 });
    return { source, target, access: "read" };
  });
  const env = { USER: name, LOGNAME: name };
  if (mounts.some(({ path }) => isInside(path, SHORT_TMP))) return { binds, env };
  return {
    binds: [...binds, { source: tmp, target: SHORT_TMP, access: "write" }],
    env: { ...env, TMPDIR: SHORT_TMP },
  };
}
