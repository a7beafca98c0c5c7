import { dirname } from "node:path/posix";
import type { Tree } from "../../shared/detection/tree.ts";
import { groupBy } from "../../shared/protocol/group-by.ts";
import type { FileChange } from "../git/changes.ts";
import { languageOf } from "../syntax/languages.ts";
import { type Audit, isOfSuite, kindAt, kindOf } from "./audit.ts";
import { basePath, type Flag } from "./change.ts";
import { keyedAnswers } from "./hacks/keyed-answers.ts";
import { sourcedExits } from "./hacks/sourced.ts";
import { BLANK, type ParsedFile, readVersion } from "./parsed-file.ts";
import { bounded } from "./time-limit.ts";
import { collectionOf } from "./weakening/collection.ts";
import { compareSuites } from "./weakening/compare.ts";
import { unparsedFlags } from "./weakening/unparsed.ts";

/** Weakened tests and hacks. Both are judged over all files at once, since code moves. */
export async function codeFlags(audit: Audit): Promise<Flag[]> {
  const collections = {
    base: await collectionOf(audit.base, audit.reach.base),
    head: await collectionOf(audit.head, audit.reach.head),
  };
  const flags: Flag[] = [];
  const [base, head]: [ParsedFile[], ParsedFile[]] = [[], []];
  for (const file of audit.files) {
    const kind = kindOf(file, audit);
    if (kind !== "source" && !isOfSuite(kind)) continue;
    if (languageOf(basePath(file)) === undefined && !file.opaque) {
      flags.push(...sourcedExits(file, audit));
      const isOldTest = kind === "test" && file.before !== undefined;
      if (isOldTest) flags.push(...bounded(() => unparsedFlags(file, audit, collections)));
      continue;
    }
    const { before, after } = await readBoth(file, audit);
    if (before === undefined || after === undefined) {
      flags.push(...unreadableFlags(file, before !== undefined, audit));
      continue;
    }
    base.push(before);
    head.push(after);
    flags.push(...undeclaredFlags(file, before, after, audit));
  }
  const sideOf = (parsed: ParsedFile[], name: "base" | "head") => ({
    cases: parsed.flatMap(({ cases }) => cases),
    collection: collections[name],
  });
  return [
    ...flags,
    ...bounded(() => compareSuites(sideOf(base, "base"), sideOf(head, "head"), audit.moves)),
    ...introduced(base, head, ({ hacks }) => hacks).map(({ flag }) => flag),
    ...(await keyedAnswers(
      introduced(base, head, ({ branches }) => branches),
      audit,
    )),
  ];
}

async function readBoth(file: FileChange, audit: Audit) {
  if (file.opaque) return {};
  const kind = kindOf(file, audit);
  const read = async (path: string, text: string | undefined, as: typeof kind, tree: Tree) =>
    text === undefined || languageOf(path) === undefined
      ? BLANK
      : await readVersion(path, text, as, { tree, deadline: audit.deadline });
  const kindNow = kindAt(file.path, audit.reach.head);
  return {
    before: await read(basePath(file), file.before, kind, audit.base),
    after: await read(
      file.path,
      file.after,
      kind === "source" && file.from ? kindNow : kind,
      audit.head,
    ),
  };
}

/** A file that cannot be read is flagged, since no rule can clear it. */
function unreadableFlags(file: FileChange, wasReadable: boolean, audit: Audit): Flag[] {
  const { path } = file;
  const kind = kindOf(file, audit);
  const isCode = languageOf(basePath(file)) !== undefined;
  const detail = "This file is binary, a link, or too large or deep to check: make it plain code.";
  if (kind === "test" || (kind === "support" && isCode && file.opaque !== true)) {
    return [{ kind: "weakened", rule: "unreadable", path, detail }];
  }
  const mayHoldTests = path.endsWith(".rs") && file.before !== undefined;
  if (kind === "source" && mayHoldTests)
    return [{ kind: "weakened", rule: "unreadable", path, detail }];
  return wasReadable ? [{ kind: "hack", rule: "unreadable", path, detail }] : [];
}

/** Rust compiles a file of tests only while some module declares it. */
function undeclaredFlags(
  file: FileChange,
  before: ParsedFile,
  after: ParsedFile,
  audit: Audit,
): Flag[] {
  const isLeftBehind = (name: string): boolean =>
    audit.head.paths.some(
      (path) => path.startsWith(`${dirname(file.path)}/`) && path.endsWith(`/${name}.rs`),
    );
  return before.testModules
    .filter((name) => !after.testModules.includes(name) && isLeftBehind(name))
    .map((name) => ({
      kind: "weakened",
      rule: "not-collected",
      path: file.path,
      detail: `The tests in \`${name}\` are no longer compiled: declare the module again.`,
    }));
}

function introduced<T extends { print: string }>(
  base: ParsedFile[],
  head: ParsedFile[],
  pick: (file: ParsedFile) => T[],
): T[] {
  const known = groupBy(base.flatMap(pick), ({ print }) => print);
  return head.flatMap(pick).filter(({ print }) => known.get(print)?.pop() === undefined);
}
