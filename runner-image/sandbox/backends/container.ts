import { statSync } from "node:fs";
import { basename } from "node:path";
import { exec } from "../../process/exec.ts";
import { type Backend, type SandboxSpec, underShell } from "../backend.ts";
import { type Bind, HOSTNAME, makeIdentity, ownIds } from "../identity.ts";
import { type Mount, makeBlanks, planMounts, stillNeeded } from "../mounts.ts";
import { containerEnvironment } from "../toolchains.ts";

const REMOVE_MS = 60_000;

/** A container for each step, by Docker or Podman, with no network and no capability. */
export function container(spec: SandboxSpec): Backend {
  const { choice, directory, env } = spec;
  const { backend: client, image, gvisor } = choice;
  const { mounts: planned } = planMounts(spec, { withSystem: false });
  // gVisor cannot mount over a socket, and by default connects to none of the machine's.
  const mounts = planned.filter(({ path }) => !(gvisor && isSocket(path)));
  const blankFor = makeBlanks(spec);
  // Rootless Docker maps its user to root.
  const ids = choice.rootless && client === "docker" ? { uid: 0, gid: 0 } : ownIds();
  const identity = makeIdentity(spec, mounts, ids);
  const flags = [
    ...["--rm", "--interactive", "--pull=never", "--network=none", "--log-driver=none"],
    ...["--cap-drop=ALL", "--security-opt=no-new-privileges", "--security-opt=label=disable"],
    ...["--read-only", "--workdir=/", `--hostname=${HOSTNAME}`, `--user=${ids.uid}:${ids.gid}`],
    ...["/tmp", "/var/tmp"].map((folder) => `--tmpfs=${folder}:rw,exec,mode=1777`),
    // The default, 64 MB, is too little for a browser.
    "--shm-size=2g",
    ...(choice.rootless && client === "podman" ? ["--userns=keep-id"] : []),
    ...(gvisor ? ["--runtime=runsc"] : []),
    // Otherwise podman would pass on the user's proxy, with its password.
    ...(client === "podman" ? ["--http-proxy=false"] : []),
  ];
  let steps = 0;
  const name = (): string => `${basename(directory)}-${steps}`;
  return {
    hidesFiles: true,
    loopback: "own",
    hasImage: true,
    env: { ...containerEnvironment(env), ...identity.env },
    node: "node",

    wrap(argv) {
      steps++;
      const [shell, ...args] = underShell(argv);
      const mountFlags = stillNeeded(mounts).map((mount) => toFlag(mount, blankFor(mount.path)));
      const run = [
        client,
        "run",
        `--name=${name()}`,
        ...flags,
        ...mountFlags,
        ...identity.binds.map(bindFlag),
        `--entrypoint=${shell}`,
      ];
      return { argv: [...run, image, ...args], env, cwd: directory };
    },

    /** Killing the client does not stop its container. */
    async sweep(endedCleanly) {
      if (endedCleanly) return;
      const now = client === "podman" ? ["--time=0"] : [];
      const args = ["rm", "--force", ...now, name()];
      // Removal fails if the container has gone already.
      await Promise.allSettled([exec(client, args, { env, timeoutMs: REMOVE_MS })]);
    },
  };
}

function isSocket(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isSocket() === true;
}

function toFlag({ path, access, isFolder }: Mount, blank: string): string {
  if (access !== "hidden") return bindFlag({ source: path, target: path, access });
  if (isFolder) return mountFlag(["type=tmpfs", `target=${path}`]);
  return bindFlag({ source: blank, target: path, access: "read" });
}

function bindFlag({ source, target, access }: Bind): string {
  const mode = access === "write" ? [] : ["readonly"];
  return mountFlag(["type=bind", `source=${source}`, `target=${target}`, ...mode]);
}

function mountFlag(fields: string[]): string {
  const quoted = fields.map((field) =>
    /[",]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field,
  );
  return `--mount=${quoted.join(",")}`;
}
