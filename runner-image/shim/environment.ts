import { spawnSync } from "node:child_process";
import type { Environment } from "../process/environment.ts";
import { findProgram } from "../process/find-program.ts";
import { activate } from "../toolchains/activation.ts";
import type { Step } from "./protocol.ts";

const ASK_MS = 10_000;

/** The variables that a step's programs get, some of which can be known only inside. */
export function environmentOf(step: Step): Environment {
  const env = step.tools ? activate(machineOf(step), step.tools) : machineOf(step);
  return { ...withLocale(env), ...quietProxy(env) };
}

/** An engine runs on the machine's own Node or Python, whatever the repository's are. */
export function programOf(step: Step): string {
  const [name = ""] = step.argv;
  return (
    (step.isAgent && step.tools && !name.includes("/") && findProgram(name, machineOf(step))) ||
    name
  );
}

function machineOf({ env, fromImage }: Step): Environment {
  const PATH = [process.env.PATH, env.PATH].filter(Boolean).join(":");
  return fromImage ? { ...process.env, ...env, PATH } : env;
}

/** With no locale, Java, Ruby and others take files and their names to be ASCII. */
function withLocale(env: Environment): Environment {
  if (env.LANG || env.LC_ALL || env.LC_CTYPE) return env;
  return { ...env, LANG: process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8" };
}

/** Told of the proxy, Node 22 prints a warning at each start, which fails any test of stderr. */
function quietProxy(env: Environment): Environment {
  if (env.NODE_USE_ENV_PROXY !== "1") return {};
  const { stdout } = spawnSync("node", ["--version"], { env, timeout: ASK_MS });
  if (!/^v2[23]\./.test(String(stdout))) return {};
  return { NODE_OPTIONS: `${env.NODE_OPTIONS ?? ""} --disable-warning=UNDICI-EHPA`.trim() };
}
