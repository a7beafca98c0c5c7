import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Environment } from "../process/environment.ts";
import { type ExecOptions, tryExec } from "../process/exec.ts";
import { contentOf, entriesOf, realPath } from "../sandbox/paths.ts";
import type { Activation } from "./activation.ts";
import { toolOf } from "./tools.ts";
import { newestFirst, satisfies, versionIn } from "./versions.ts";
import type { Want } from "./want.ts";

/** Go and Corepack fetch the repository's version as they are asked. */
const ASK_MS = 300_000;

export interface Place {
  env: Environment;
  cwd: string;
}

export interface Found extends Activation {
  /** What the tool says of its version. */
  said: string;
}

/** Gives all that a program prints, on either stream. */
export async function capture(
  argv: string[],
  options: ExecOptions,
): Promise<{ isOk: boolean; text: string }> {
  const { exitCode, stdout } = await tryExec(
    "/bin/sh",
    ["-c", '"$@" 2>&1', "sh", ...argv],
    options,
  );
  return { isOk: exitCode === 0, text: stripVTControlCharacters(stdout) };
}

/** Runs the tool, and gives what it says of its version, if it runs. */
export async function ask(
  tool: string,
  { env, cwd }: Place,
  program?: string,
): Promise<string | undefined> {
  const { programs, ask: args = ["--version"] } = toolOf(tool);
  const options = { env: { ...env, RUSTUP_AUTO_INSTALL: "0" }, cwd, timeoutMs: ASK_MS };
  const { isOk, text } = await capture([program ?? programs[0], ...args], options);
  return isOk ? text : undefined;
}

/** One of the machine's programs, and whether its folder is one installation's alone. */
export interface Candidate {
  program: string;
  isApart: boolean;
}

/** The machine's other installations that fit, beside the one that is first on PATH. */
export async function* findOnMachine(
  want: Want,
  place: Place,
): AsyncGenerator<Candidate & { said: string }> {
  const seen = new Set<string>();
  for (const candidate of candidatesFor(want.tool, place.env)) {
    const real = realPath(candidate.program);
    if (real === undefined || seen.has(real)) continue;
    seen.add(real);
    const said = await ask(want.tool, place, candidate.program);
    if (said === undefined) continue;
    const isNamed = candidate.program.includes(`/${want.version}`);
    const isJre = want.tool === "java" && !existsSync(join(dirname(real), "javac"));
    if (!isJre && (satisfies(want, said) ?? isNamed)) yield { ...candidate, said };
  }
}

function candidatesFor(tool: string, env: Environment): Candidate[] {
  const {
    programs: [main],
    homes = [],
  } = toolOf(tool);
  const managers = ["$MISE_DATA_DIR", "$ASDF_DATA_DIR"].flatMap((root) =>
    ["*/bin", "*"].map((rest) => `${root}/installs/${tool}/${rest}`),
  );
  const apart = [...homes, ...managers].flatMap((pattern) => expand(pattern, env));
  const isIt = (name: string): boolean =>
    name === main || (tool === "python" && /^python3\.\d+$/.test(name));
  const onPath = (env.PATH ?? "").split(":").filter((folder) => !folder.endsWith("/shims"));
  return [
    ...apart.map((folder) => ({ program: join(folder, main), isApart: true })),
    ...onPath.flatMap((folder) =>
      entriesOf(folder).flatMap(({ name }) =>
        isIt(name) ? { program: join(folder, name), isApart: false } : [],
      ),
    ),
  ];
}

/** The folders that a pattern with one `*` stands for, the newest version first. */
function expand(pattern: string, env: Environment): string[] {
  const [, name, parent = "", start = "", rest = ""] =
    /^(?:\$(\w+))?(.*)\/([^/]*)\*(.*)$/.exec(pattern) ?? [];
  if (name !== undefined && !env[name]) return [];
  const folder = (name === undefined ? "" : env[name]) + parent;
  return newestFirst(entriesOf(folder).map((entry) => entry.name))
    .filter((one) => one.startsWith(start))
    .map((one) => join(folder, one, rest));
}

/** Makes a folder of links, so that the other programs beside these do not come first too. */
export function linkPrograms(folder: string, targets: Record<string, string>): string {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const [name, target] of Object.entries(targets)) {
    if (existsSync(target)) symlinkSync(target, join(folder, name));
  }
  return folder;
}

export function programsIn(tool: string, folder: string): Record<string, string> {
  return Object.fromEntries(toolOf(tool).programs.map((name) => [name, join(folder, name)]));
}

/** The components and targets of Rust that are asked for, and that the active one lacks. */
export async function lackingParts({ tool, options = {} }: Want, place: Place): Promise<string[]> {
  const listed = (name: string): string[] => options[name]?.split(",").filter(Boolean) ?? [];
  const parts = [...listed("components"), ...listed("targets").map((one) => `rust-std-${one}`)];
  if (tool !== "rust" || parts.length === 0) return [];
  const { stdout } = await tryExec("rustc", ["--print", "sysroot"], place);
  const installed = (contentOf(join(stdout.trim(), "lib/rustlib/components")) ?? "").split("\n");
  return parts.filter((part) => !installed.some((line) => line.startsWith(part)));
}

export function nameVersion(tool: string, said: string): string {
  return `${tool} ${versionIn(said) ?? ""}`.trim();
}
