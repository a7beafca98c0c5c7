import { toolchainEnvironment } from "../../process/environment.ts";
import type { Backend, Site } from "../backend.ts";

/** Untrusted code runs as the user, in their own home, with an allow-listed environment. */
export function none({ env, directory }: Site): Backend {
  return {
    hidesFiles: false,
    loopback: "shared",
    env: toolchainEnvironment(env),
    node: process.execPath,
    enclose: (argv) => ({ argv, env: { PATH: env.PATH }, cwd: directory }),
  };
}
