import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { resolve } from "node:path";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, withoutFirstWord } from "../../shared/protocol/text.ts";
import type { Environment } from "../process/environment.ts";
import { findProgram } from "../process/find-program.ts";
import type { ServerCommand } from "./protocol.ts";

const KEPT_CHARACTERS = 1200;
/** A child of the server's may hold its output open. */
const DRAIN_MS = 500;

export interface ServerPlace {
  checkout: string;
  /** The agent's variables, and the same without the repository's toolchains. */
  env: Environment;
  machine: Environment;
}

/** Runs an MCP server on `pipes`, which stay open. Gives its last words once it has ended. */
export async function runServer(
  command: ServerCommand,
  place: ServerPlace,
  pipes: Duplex,
): Promise<string> {
  const { argv, env } = invocationOf(command, place);
  const [program = "", ...args] = argv;
  let said = "";
  try {
    if (command.isScratch) mkdirSync(command.cwd, { recursive: true });
    else if (!existsSync(command.cwd)) return `its \`cwd\`, ${command.cwd}, does not exist.`;
    const child = spawn(program, args, { cwd: command.cwd, env });
    pipes.pipe(child.stdin.on("error", () => pipes.resume()));
    child.stdout.pipe(pipes, { end: false });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      said += text;
      if (said.length > KEPT_CHARACTERS) said = withoutFirstWord(said.slice(-KEPT_CHARACTERS));
    });
    const closed = new Promise((done) => child.on("close", done));
    const [code, signal] = await once(child, "exit");
    await Promise.race([closed, sleep(DRAIN_MS)]);
    child.stdout.unpipe(pipes);
    return `it ${signal ? `was killed by ${signal}` : `exited with code ${code}`}.\n${said}`;
  } catch (error) {
    const hint = "Is it installed, and can the sandbox see it? See `sandbox.readPaths`.";
    return `"${program}" cannot be started (${errorCode(error)}). ${hint}`;
  }
}

function invocationOf(
  { argv, env: own, isScratch }: ServerCommand,
  { checkout, env, machine }: ServerPlace,
): { argv: string[]; env: Environment } {
  // The repository's Node or Python may be too old for a server that is no part of it.
  const base = isScratch && findProgram(argv[0] ?? "", machine) ? machine : env;
  const places: Environment = { ...base, workspaceFolder: checkout };
  const fill = (text: string): string =>
    text.replace(
      /\$\{(?:env:)?(workspaceFolder|HOME|TMPDIR|PATH)\}/g,
      (_, name) => places[name] ?? "",
    );
  const inCheckout = (word: string): string =>
    /^\.(\/|$)/.test(word) && existsSync(resolve(checkout, word)) ? resolve(checkout, word) : word;
  const variables: [string, string | undefined][] = [
    ...Object.entries(base).filter(([name]) => !name.startsWith("DOWNBEAT_")),
    ...Object.entries(own).map(([name, value = ""]): [string, string] => [name, fill(value)]),
  ];
  return {
    argv: argv.map((word) => (isScratch ? inCheckout(fill(word)) : fill(word))),
    env: Object.fromEntries(variables),
  };
}
