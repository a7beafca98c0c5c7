import { type Backend, type SandboxSpec, underShell } from "../backend.ts";
import { HOSTNAME, makeIdentity, ownIds } from "../identity.ts";
import { type Mount, makeBlanks, planMounts, stillNeeded } from "../mounts.ts";
import { confinedEnvironment } from "../toolchains.ts";

/** PostgreSQL and Claude Code, among others, refuse to run as root. */
const IN_PLACE_OF_ROOT = { uid: 10_001, gid: 10_001 };

/** Linux namespaces, through bubblewrap. The root is empty but for what is mounted on it. */
export function bwrap(spec: SandboxSpec): Backend {
  const { mounts, links } = planMounts(spec, { withSystem: true });
  const blankFor = makeBlanks(spec);
  const ids = ownIds().uid === 0 ? IN_PLACE_OF_ROOT : ownIds();
  const identity = makeIdentity(spec, mounts, ids);
  const flags = (): string[] => [
    ...["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--as-pid-1"],
    ...["--die-with-parent", "--new-session", "--hostname", HOSTNAME],
    ...["--uid", String(ids.uid), "--gid", String(ids.gid)],
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp"],
    ...stillNeeded(mounts).flatMap((mount) => toFlags(mount, blankFor(mount.path))),
    ...identity.binds.flatMap(({ source, target, access }) => [
      access === "write" ? "--bind" : "--ro-bind",
      source,
      target,
    ]),
    ...links.flatMap(({ path, target }) => ["--symlink", target, path]),
    ...["--remount-ro", "/", "--chdir", "/"],
  ];
  return {
    hidesFiles: true,
    loopback: "own",
    env: { ...confinedEnvironment(spec.env), ...identity.env },
    node: process.execPath,
    wrap: (argv) => ({
      argv: ["bwrap", ...flags(), "--", ...underShell(argv)],
      env: { PATH: spec.env.PATH },
      cwd: spec.directory,
    }),
  };
}

function toFlags({ path, access, isFolder }: Mount, blank: string): string[] {
  if (access !== "hidden") return [access === "write" ? "--bind" : "--ro-bind-try", path, path];
  return isFolder ? ["--tmpfs", path] : ["--ro-bind", blank, path];
}
