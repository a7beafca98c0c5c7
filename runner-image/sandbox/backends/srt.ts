import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Backend, SandboxSpec } from "../backend.ts";
import { type Mount, orgFolders, planMounts } from "../mounts.ts";
import { confinedEnvironment } from "../toolchains.ts";
import { layOut } from "../volume.ts";

/** A Mac cannot run a program with all of / closed, so there these are closed, and the home. */
const PRIVATE_ON_MAC = [
  "/Users",
  "/Volumes",
  "/private/tmp",
  "/private/var/folders",
  "/private/var/root",
];
/** srt leaves these open to every sandbox, which would make them a way from one beat to another. */
const SHARED_BY_SRT = ["/tmp/claude", "/private/tmp/claude"];

/** Anthropic's sandbox runtime: Seatbelt on macOS, and bubblewrap on Linux. */
export function srt(spec: SandboxSpec): Backend {
  const { choice, directory, privateDir, env } = spec;
  const isMac = process.platform === "darwin";
  const settings = join(privateDir, "srt.json");
  writeFileSync(settings, JSON.stringify(srtSettings(spec, isMac)));
  // srt puts empty files in its working folder, which must not be taken for the agent's work.
  const cwd = join(directory, "srt");
  mkdirSync(cwd, { recursive: true });
  // The temporary folder that srt names is closed here, and the shim needs one for its pipe.
  const withTmp = ["/usr/bin/env", `TMPDIR=${layOut(directory).tmp}`];
  const onMac = choice.shareLoopback ? "shared" : "walled";
  return {
    hidesFiles: true,
    loopback: isMac ? onMac : "own",
    // The system's gitconfig is hidden, and git stops at a settings file that it may not open.
    env: { ...confinedEnvironment(env), GIT_CONFIG_NOSYSTEM: "1" },
    node: process.execPath,
    wrap: (argv) => ({
      argv: [process.execPath, choice.srt, "--settings", settings, "--", ...withTmp, ...argv],
      // A first-level bash whose input is a socket reads /etc/bash.bashrc, which is hidden.
      env: { PATH: env.PATH, HOME: cwd, TMPDIR: cwd, SHLVL: "1" },
      cwd,
    }),
  };
}

export function srtSettings(spec: SandboxSpec, isMac: boolean): object {
  const { choice, directory, relays, repositories = [], writable, env } = spec;
  const { mounts } = planMounts(spec, { withSystem: !isMac });
  const pathsOf = (wanted: Mount["access"]): string[] =>
    mounts.flatMap(({ path, access }) => (access === wanted ? path : []));
  const ours = [env.HOME ?? homedir(), dirname(directory), ...repositories, ...orgFolders(spec)];
  const closed = isMac ? [...PRIVATE_ON_MAC, ...ours] : ["/"];
  // Seatbelt has no private loopback. It opens these two ports, whatever is behind them.
  const onMac = {
    httpProxyPort: relays?.proxyPort,
    socksProxyPort: relays?.gatewayPort,
    allowLocalBinding: choice.shareLoopback,
    allowUnixSockets: writable,
  };
  return {
    filesystem: {
      denyRead: [...closed, ...pathsOf("hidden")],
      allowRead: [...pathsOf("read"), ...writable, join(directory, "srt")],
      allowWrite: writable,
      denyWrite: SHARED_BY_SRT,
      allowGitConfig: true,
    },
    // On Linux no socket of the machine's can be seen, and test suites need their own.
    network: {
      allowedDomains: [],
      deniedDomains: [],
      ...(isMac ? onMac : { allowAllUnixSockets: true }),
    },
  };
}
