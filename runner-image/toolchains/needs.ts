import { posix } from "node:path";
import { detectHooks } from "../../shared/detection/hooks.ts";
import { splitCommands, type Words } from "../../shared/detection/shell.ts";
import type { Tree } from "../../shared/detection/tree.ts";
import type { Commands } from "../../shared/protocol/suite.ts";
import { readPins } from "./pins.ts";
import { TOOLS, toolOf } from "./tools.ts";
import type { Order, Want } from "./want.ts";

export interface Needs extends Pick<Order, "wants" | "project"> {
  programs: string[];
}

/** What may come before the program of a simple command. */
const LEADING =
  /^(\w+=.*|-.*|\d+[smh]?|[!{]|if|then|else|elif|do|while|until|env|exec|time|timeout|nice)$/;
/** A line that branches, or that changes its own PATH. */
const UNSURE = /\|\||\(\)|PATH=|\bactivate\b|(^|[;&(]|\s{2})\s*(\.|source|eval|if|case)\s/m;
/** Behind make, the commands cannot be seen, and a lockfile tells which tool they use. */
const LOCKFILES = {
  "uv.lock": "uv",
  "poetry.lock": "poetry",
  "pnpm-lock.yaml": "pnpm",
  "yarn.lock": "yarn",
};
/** By the format of its lockfile, the last pnpm that can install from it. */
const OLD_PNPM: Record<string, string> = { 5: "7", 6: "8" };

/** The simple commands of a shell line, each from its program on. */
function commandsIn(line: string): Words[] {
  return splitCommands(line).flatMap((words) => {
    const start = words.findIndex((word) => !LEADING.test(word));
    return start === -1 ? [] : [words.slice(start)];
  });
}

/** The programs that a line will surely look for on the PATH that it is given. */
function programsOf(line: string): string[] {
  if (UNSURE.test(line)) return [];
  return commandsIn(line).flatMap(([program = ""]) =>
    /^\w[\w.+-]*$/.test(program) && program !== "cd" ? program : [],
  );
}

/** The tools that a repository pins, and those that its commands use, in the order to get them. */
export async function findNeeds(
  tree: Tree,
  { setup = "", test = "", taskTest = "", checks = [], hooks }: Commands,
  more: string[] = [],
): Promise<Needs> {
  const hooked = hooks ? (await detectHooks(tree)).map(({ command }) => command) : [];
  const lines = [setup, test, taskTest, ...checks, ...hooked, ...more];
  const commands = lines.flatMap(commandsIn);
  const [project = ""] = [test, setup].flatMap((line) =>
    foldersOf(commandsIn(line).slice(0, 1), tree),
  );
  const pins = await readPins(tree, [project, ...foldersOf(commands, tree)]);
  const used = new Set(commands.map(([program = ""]) => program.replace(/^\.\/(?=\w+w$)/, "")));
  const wants = new Map(pins.map((pin) => [pin.tool, pin]));
  const installed = commands
    .filter((words) => words.includes("install"))
    .flatMap((words) => words.slice(1));
  const need = (tool: string): void => {
    const isSetupsOwn = installed.some((word) => word.split(/[@=<>~[]/)[0] === tool);
    if (!wants.has(tool) && (isSetupsOwn || tool === "npm")) return;
    wants.set(tool, { tool, ...wants.get(tool), isNeeded: true });
    const { runsOn } = toolOf(tool);
    if (runsOn !== undefined) need(runsOn);
  };
  for (const tool of new Set([...Object.keys(TOOLS), ...wants.keys()])) {
    const { programs, usedBy = [] } = toolOf(tool);
    if ([...programs, ...usedBy].some((program) => used.has(program))) need(tool);
  }
  for (const [file, tool] of used.has("make") ? Object.entries(LOCKFILES) : []) {
    if (tree.paths.includes(posix.join(project, file)) && !wants.has(tool))
      wants.set(tool, { tool });
  }
  await fitPnpm(wants.get("pnpm"), tree, project);

  // A lower bound in a manifest is no reason to get a language that nothing seems to use.
  const isIdle = ({ version, isNeeded }: Want): boolean =>
    !isNeeded && !used.has("make") && version?.startsWith(">=") === true;
  const names = Object.keys(TOOLS);
  const rank = ({ tool }: Want): number =>
    names.includes(tool) ? names.indexOf(tool) : names.length;
  return {
    project,
    programs: [...new Set(lines.flatMap(programsOf))],
    wants: [...wants.values()].filter((want) => !isIdle(want)).sort((a, b) => rank(a) - rank(b)),
  };
}

/** The committed folders to which these commands change. */
function foldersOf(commands: Words[], { paths }: Tree): string[] {
  return commands.flatMap(([program, given = ""]) => {
    const folder = posix.normalize(`${given}/`);
    const isThere = program === "cd" && paths.some((path) => path.startsWith(folder));
    return isThere ? folder.slice(0, -1) : [];
  });
}

async function fitPnpm(pnpm: Want | undefined, tree: Tree, project: string): Promise<void> {
  if (pnpm === undefined || pnpm.version !== undefined) return;
  const file = posix.join(project, "pnpm-lock.yaml");
  const [, format = ""] = /^lockfileVersion: ['"]?(\d+)/m.exec(await tree.read(file)) ?? [];
  if (format in OLD_PNPM) Object.assign(pnpm, { version: OLD_PNPM[format], file });
}
