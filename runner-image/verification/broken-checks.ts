import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { CommandRun } from "../../shared/protocol/suite.ts";

// A check of new behaviour is meant to fail on the base. These are the failures that no work mends.

export interface Breakage {
  /** Quotes nothing of the check, so that anyone may read it. */
  reason: string;
  /** Otherwise the planner may know better, and is only asked once. */
  isCertain: boolean;
}

/** Printed in place of running a check that `sh -n` refuses. */
export const UNPARSED = "[downbeat] sh cannot parse this check.";

const NOT_FOUND = 127;

const NODE_INLINE = String.raw`^\S*\[(?:eval\d*|stdin)\]:\d+\n`;
const PYTHON_INLINE = String.raw`^ {2}File "<(?:string|stdin)>", line \d+`;
const A_FEW_LINES = String.raw`(?:.*\n){0,5}?`;

/** The first group is the line at fault, where the program quotes it. */
const BAD_SYNTAX = [
  // An import of a name that is yet to be exported is a SyntaxError too.
  new RegExp(`${NODE_INLINE}(.*)\n${A_FEW_LINES}SyntaxError(?!.*requested module)`, "m"),
  new RegExp(`${PYTHON_INLINE}\n(.*)\n${A_FEW_LINES}(?:Syntax|Indentation|Tab)Error`, "m"),
  /^sh: (?:line )?\d+: (?:Bad substitution|set: Illegal option)/m,
  /^bash: -c: line \d+: (?:syntax error|unexpected EOF)/m,
];

const MISSING_PROGRAM =
  /^(?:\/\S*\/)?(?:ba)?sh: (?:(?:line )?\d+: )?([^\s/]+): (?:command )?not found/gm;

const MISSING_NAME = [
  /Cannot find (?:module|package) '([^']+)'/g,
  /No module named '?([\w.]+)/g,
  /can't open file '([^']+)'/g,
  /^sh: \d+: (?:cannot open (\S+):|(\S*\/\S+): not found)/gm,
  /^(?:ba)?sh: (?:line \d+: )?(\S+): No such file/gm,
  new RegExp(`${NODE_INLINE}${A_FEW_LINES}ReferenceError: (\\S+) is not defined`, "gm"),
  new RegExp(`${PYTHON_INLINE}.*\n(?: {4}.*\n)*NameError: name '(\\w+)'`, "gm"),
];

/**
 * Why a check could never pass, by its run on the base. `asked` is all that the engineers are told,
 * so what it names they may yet make. It is undefined if setup failed, when anything may be missing.
 */
export function findBreakage(
  run: Pick<CommandRun, "command" | "exitCode" | "output">,
  asked: string | undefined,
): Breakage | undefined {
  const output = stripVTControlCharacters(run.output);
  const hasFailed = run.exitCode !== 0;
  if (hasFailed && output.includes(UNPARSED))
    return { reason: "is not valid for `sh`", isCertain: true };
  const badSyntax = BAD_SYNTAX.map((pattern) => pattern.exec(output)).find(Boolean);
  if (badSyntax) {
    // The script may have come from the code under test, such as a compiler.
    const line = wordsOf(badSyntax[1] ?? "");
    const isOwn = line !== "" && wordsOf(run.command).includes(line);
    return { reason: "has a syntax error in a script that it runs", isCertain: hasFailed && isOwn };
  }
  if (asked === undefined) return undefined;

  const isUnasked = (name: string): boolean =>
    mentions(run.command, name) && !mentions(asked, name);
  // A task that names a program may be to make it, or may just as wrongly take it to be there.
  const programs = namesIn(output, MISSING_PROGRAM).filter((name) => mentions(run.command, name));
  if (programs.length > 0) {
    const isCertain = run.exitCode === NOT_FOUND && programs.some(isUnasked);
    return { reason: "runs a program that is not installed", isCertain };
  }
  const missing = MISSING_NAME.flatMap((pattern) => namesIn(output, pattern));
  if (!hasFailed || !missing.map(stemOf).some(isUnasked)) return undefined;
  const reason = "needs a module, a file or a name that is not there, and that no task names";
  return { reason, isCertain: false };
}

function namesIn(output: string, pattern: RegExp): string[] {
  return [...output.matchAll(pattern)].flatMap(([, first, second]) => first ?? second ?? []);
}

/** "slug" for `./lib/slug.js`, and for Python's `text.slug`. */
function stemOf(name: string): string {
  const parts = basename(name).split(".");
  return (
    (name.includes("/") || /\.(sh|py|[cm]?[jt]s)$/.test(name) ? parts[0] : parts.at(-1)) || name
  );
}

/** Leaves out all that a shell's quoting could change. */
function wordsOf(text: string): string {
  return text.replace(/\W/g, "");
}

function mentions(text: string, name: string): boolean {
  const literal = name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`(?<![a-z0-9])${literal}(?![a-z0-9])`, "i").test(text);
}
