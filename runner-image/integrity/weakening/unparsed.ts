import type { FileChange } from "../../git/changes.ts";
import { type Audit, kindAt } from "../audit.ts";
import { basePath, type Flag } from "../change.ts";
import { keepsScript } from "../commands/script-edits.ts";
import { isShellScript } from "../commands/shell.ts";
import type { Collection } from "./collection.ts";

const ASSERTS = /assert|expect|should|must|refute|\b(ok|is|EXPECT_\w+|REQUIRE|CHECK)\b/i;
const SKIPS = /^\s*(skip\b|pending\b|x(it|describe|context)\b|@(Ignore|Disabled))/;
const STOPS = /^\s*(exit( 0)?|return( 0)?|set \+e|skip\b.*)\s*$|\|\|\s*(true|:|exit 0)\s*$/;

/** Judges a test in a language that has no grammar here, by its lines. */
export function unparsedFlags(
  file: FileChange,
  audit: Audit,
  collections: { base: Collection; head: Collection },
): Flag[] {
  const { path, before = "", after } = file;
  const flag = (rule: Flag["rule"], detail: string): Flag[] => [
    { kind: "weakened", rule, path, detail },
  ];
  if (after !== undefined && collections.head(path) < collections.base(basePath(file))) {
    return flag("not-collected", `The runner does not look here: move it to ${basePath(file)}.`);
  }
  const isShell = isShellScript(basePath(file), before);
  const checks = (text = ""): string[] =>
    linesOf(text).filter((line) =>
      isShell ? !/^(set|echo [^|]*$)/.test(line) : ASSERTS.test(line),
    );
  const elsewhere = new Set(
    audit.files
      .filter((other) => other !== file && kindAt(other.path, audit.reach.head) === "test")
      .filter((other) => collections.head(other.path) >= collections.base(basePath(file)))
      .flatMap((other) => checks(other.after)),
  );
  const staying = checks(before).filter((line) => !elsewhere.has(line));
  if (after === undefined) {
    const hasMoved = staying.length === 0 && checks(before).length > 0;
    return hasMoved ? [] : flag("test-deleted", "This test was deleted: put it back.");
  }
  if (isShell && keepsScript(before, after, { folder: ".", audit })) return [];
  const count = (text: string): number =>
    linesOf(text).filter((line) => (isShell ? STOPS : SKIPS).test(line)).length;
  const isTrivial = (line: string): boolean => /^(true|:)$/.test(line);
  if (count(after) > count(before)) {
    return flag("skipped", "This test now stops early or ignores a failure: let it run and fail.");
  }
  return checks(after).filter((line) => !isTrivial(line)).length < staying.length
    ? flag("assertion-removed", "This test checks less than it did: put the checks back.")
    : [];
}

function linesOf(text: string): string[] {
  const lines = text.split("\n").map((line) => line.trim());
  return lines.filter((line) => line !== "" && !/^(#|\/\/|--)/.test(line));
}
