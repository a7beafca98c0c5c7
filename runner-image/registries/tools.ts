import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Environment } from "../process/environment.ts";
import { tryExec } from "../process/exec.ts";
import { removeFolder } from "../process/remove.ts";
import { readHomeSettings, writeHomeSettings } from "../sandbox/home-settings.ts";
import { confinedEnvironment } from "../sandbox/toolchains.ts";
import { type Activation, activate } from "../toolchains/activation.ts";
import { resolve } from "../toolchains/resolve.ts";

/** Gradle starts slowly. */
const ASK_MS = 90_000;
const REGISTRY_VARIABLE = /registry|index|^GO(PROXY|PRIVATE|\w*SUMDB|NOPROXY)$/i;
const QUIET = {
  // So that no address is broken over lines.
  COLUMNS: "500",
  // A question must not make a version manager download the tool.
  COREPACK_ENABLE_NETWORK: "0",
  RUSTUP_AUTO_INSTALL: "0",
  MISE_AUTO_INSTALL: "0",
  GOTOOLCHAIN: "local",
  npm_config_update_notifier: "false",
};

export interface Question {
  argv: string[];
  /** Matches the addresses in its output, and none of a manual that an error may point to. */
  answer?: RegExp;
  /** A project for the tool to look at. */
  files?: Record<string, string>;
  env?: Environment;
}

/** This machine's package managers, as a sandbox would find them. None sees the repository. */
export interface Tools {
  /** The user's own environment. */
  env: Environment;
  /** Gives nothing if the tool is missing. */
  ask(question: Question): Promise<string[]>;
  /** The texts of the settings files and variables with such a name. */
  settings(name: RegExp): string[];
}

export interface Machine {
  env: Environment;
  /** The tools get none of the user's settings, as on another machine. */
  builtIn?: boolean;
  /** Tools to download for the time of the questions, if the machine lacks them. */
  borrow?: string[];
}

export async function withManagers<Result>(
  { env, builtIn = false, borrow = [] }: Machine,
  use: (tools: Tools) => Promise<Result>,
): Promise<Result> {
  const files = builtIn ? [] : [...readHomeSettings(env)];
  const variables = Object.entries(confinedEnvironment(env)).filter(
    ([name]) => !(builtIn && REGISTRY_VARIABLE.test(name)),
  );
  const scratch = await mkdtemp(join(env.TMPDIR || tmpdir(), "downbeat-ask-"));
  const borrowed = await borrowTools(borrow, env, scratch);
  const ask = async ({
    argv: [program = "", ...args],
    answer,
    ...question
  }: Question): Promise<string[]> => {
    const home = await mkdtemp(join(scratch, "home-"));
    for (const [name, text] of [...files, ...Object.entries(question.files ?? {})]) {
      await mkdir(dirname(join(home, name)), { recursive: true });
      await writeFile(join(home, name), text);
    }
    const machines = builtIn && {
      PIP_CONFIG_FILE: "/dev/null",
      npm_config_globalconfig: join(home, "none"),
    };
    const all = {
      ...activate(Object.fromEntries(variables), borrowed),
      ...QUIET,
      ...machines,
      HOME: home,
      ...question.env,
    };
    const reply = await tryExec(program, args, { cwd: home, env: all, timeoutMs: ASK_MS }).catch(
      () => undefined,
    );
    return (answer && `${reply?.stdout ?? ""}\n${reply?.stderr ?? ""}`.match(answer)) ?? [];
  };
  const settings = (name: RegExp): string[] =>
    [...files, ...variables].flatMap(([one, text]) => (name.test(one) && text) || []);
  try {
    return await use({ env, ask, settings });
  } finally {
    await removeFolder(scratch);
  }
}

/** The usual version of each, so that a repository has no say in what runs outside a sandbox. */
async function borrowTools(
  tools: string[],
  env: Environment,
  scratch: string,
): Promise<Activation> {
  if (tools.length === 0) return { path: [], env: {} };
  const home = await mkdtemp(join(scratch, "home-"));
  await writeHomeSettings(home, env);
  const order = {
    wants: tools.map((tool) => ({ tool })),
    project: "",
    folder: join(home, "tools"),
  };
  return await resolve(order, {
    env: { ...confinedEnvironment(env), HOME: home, CI: "true" },
    cwd: home,
  });
}
