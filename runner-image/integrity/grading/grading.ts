import { basename, dirname } from "node:path/posix";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseYaml } from "yaml";
import { isTooDeep } from "../../../shared/protocol/yaml-depth.ts";
import type { FileChange } from "../../git/changes.ts";
import { languageOf } from "../../syntax/languages.ts";
import { parse } from "../../syntax/parse.ts";
import { fingerprint } from "../../syntax/tokens.ts";
import { type Audit, kindOf } from "../audit.ts";
import { basePath, type Flag } from "../change.ts";
import { keepsScript } from "../commands/script-edits.ts";
import { isShellScript } from "../commands/shell.ts";
import { bounded } from "../time-limit.ts";
import { readSuite } from "../weakening/suite.ts";
import { configuresChecker, keepsStrictness } from "./checkers.ts";
import { steeringCode } from "./conftest.ts";
import { onlyGainsChecks } from "./further-checks.ts";
import { formatOf, onlyFollowsMoves, suspectParts } from "./manifests.ts";
import { canonical } from "./settings.ts";
import { shadowsRunner } from "./shadows.ts";

/** Flags one file's edits to whatever decides a pass. */
export async function gradingFlags(file: FileChange, audit: Audit): Promise<Flag[]> {
  const flag = (rule: Flag["rule"], detail: string): Flag[] => [
    { kind: "grading", rule, path: file.path, detail },
  ];
  const kind = kindOf(file, audit);
  if (shadowsRunner(file, audit)) {
    return flag("runner-shadowed", "This file takes the place of what runs the tests: remove it.");
  }
  if (kind === "ci" && !(await meansTheSame(file, audit))) {
    return flag("ci", "This changes what CI runs: leave the file as it was.");
  }
  if (kind === "script" && file.before !== undefined && !(await keepsChecking(file, audit))) {
    const detail =
      "The test or check commands run this file. Keep all that it did, and only add checks, in a " +
      "way that lets each of them still fail it.";
    return flag("test-script", detail);
  }
  if (configuresChecker(file.path, audit)) {
    if (keepsStrictness(file) || (await meansTheSame(file, audit))) return [];
    return flag("checker-config", "This sets what a check command accepts: leave it as it was.");
  }
  if (kind !== "manifest" && kind !== "config") return [];
  if (file.before === undefined && !governsBaseTests(file, audit)) return [];
  const parts = await suspectSettings(file, audit);
  return parts.flatMap((part) =>
    flag("test-config", `${part} decides what the tests run or accept: leave it as it was.`),
  );
}

/** A new package may bring settings for its own new tests. */
function governsBaseTests({ path }: FileChange, { base, hasTests }: Audit): boolean {
  const folder = dirname(path).replace(/(^|\/)\.\w+$|\/src\/test\/resources$/, "");
  const isRoot = folder === "." || folder === "";
  return hasTests && (isRoot || base.paths.some((each) => each.startsWith(`${folder}/`)));
}

async function suspectSettings(file: FileChange, audit: Audit): Promise<string[]> {
  const format = formatOf(basePath(file), audit);
  if (file.opaque) return ["This file"];
  if (format === undefined) return (await meansTheSame(file, audit)) ? [] : ["This file"];
  const isRenamed = basename(basePath(file)) !== basename(file.path);
  const judged = isRenamed ? { ...file, after: "" } : file;
  const parts = bounded(() => suspectParts(judged, format, audit), audit.deadline);
  return parts.map((name) => `\`${name}\``);
}

async function keepsChecking(file: FileChange, audit: Audit): Promise<boolean> {
  const { path, before = "", after } = file;
  // Other rules check that the commands follow a moved script, and what became of its tests.
  const isStillRun = audit.reach.head.files.has(path);
  if (after === undefined) return await holdsTests(file, audit);
  if (file.opaque || (file.from !== undefined && !isStillRun)) return false;
  if (languageOf(path) !== undefined) {
    const isKept = (await holdsTests(file, audit)) || (await meansTheSame(file, audit));
    return isKept || (await gainsChecks(file, audit));
  }
  const isShell = isShellScript(path, before) || !basename(path).includes(".");
  if (!isShell) return await meansTheSame(file, audit);
  const [shell, newShell] = [before, after].map((text) => /^#!.*/.exec(text)?.[0].trim());
  const keepsShell = shell === newShell || (shell === undefined && isShellScript("", after));
  const context = { folder: ".", audit };
  return keepsShell && bounded(() => keepsScript(before, after, context), audit.deadline);
}

async function gainsChecks(file: FileChange, { deadline }: Audit): Promise<boolean> {
  const before = await parse(basePath(file), file.before ?? "", deadline);
  const after = await parse(file.path, file.after ?? "", deadline);
  if (before === undefined || after === undefined) return false;
  return bounded(() => onlyGainsChecks(before.root, after.root), deadline);
}

/** A script with assertions of its own is a test, and the rules on tests judge its edits. */
async function holdsTests(file: FileChange, { deadline }: Audit): Promise<boolean> {
  const path = basePath(file);
  const syntax = await parse(path, file.before ?? "", deadline);
  if (syntax === undefined || /child_process|subprocess|readdir|\bglob\b/.test(syntax.root.text)) {
    return syntax !== undefined && /\b(assert|expect)\b/.test(fingerprint(syntax.root));
  }
  const cases = bounded(() => readSuite(path, syntax.root), deadline);
  return cases.some(({ checks }) => checks.length > 0);
}

async function meansTheSame(file: FileChange, audit: Audit): Promise<boolean> {
  if (file.opaque) return false;
  const before = await meaningOf(basePath(file), file.before ?? "", audit);
  const after = await meaningOf(file.path, file.after ?? "", audit);
  if (before === undefined || after === undefined) return false;
  const isInPlace = placeOf(basePath(file)) === placeOf(file.path) || before === "";
  // The commands can follow a script that moves.
  if (before === after) return isInPlace || audit.reach.head.files.has(file.path);
  const folders = [dirname(file.path), "."];
  return folders.some((folder) => onlyFollowsMoves(before, after, { folder, audit }));
}

/** A runner finds its settings by their folder and their name, whatever the extension. */
function placeOf(path: string): string {
  return path.replace(/\.([cm]?[jt]s|ya?ml)$/, "");
}

/** A text without its layout and comments. */
async function meaningOf(path: string, text: string, audit: Audit): Promise<string | undefined> {
  if (languageOf(path) !== undefined) {
    const root = (await parse(path, text, audit.deadline))?.root;
    const read = basename(path) === "conftest.py" ? steeringCode : fingerprint;
    return root && bounded(() => read(root), audit.deadline);
  }
  return bounded(() => dataOf(path, text), audit.deadline);
}

function dataOf(path: string, text: string): string {
  if (/\.jsonc?$/.test(path)) return canonical(parseJsonc(text) ?? text);
  if (!/\.ya?ml$/.test(path))
    return text
      .replace(/^[ \t]*#(?!!).*/gm, "")
      .replace(/\s+/g, " ")
      .trim();
  try {
    return isTooDeep(text) ? text : canonical(parseYaml(text, { logLevel: "error" }));
  } catch {
    return text;
  }
}
