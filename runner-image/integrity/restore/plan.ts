import { basename, dirname } from "node:path/posix";
import type { FileChange } from "../../git/changes.ts";
import type { Restoration } from "../../sandbox/volume.ts";
import { languageOf } from "../../syntax/languages.ts";
import { anyOf } from "../../syntax/patterns.ts";
import { type Audit, isOfSuite, kindOf } from "../audit.ts";
import { basePath, type Flag } from "../change.ts";
import { formatOf } from "../grading/manifests.ts";
import { bounded, unlessExhausted } from "../time-limit.ts";
import { follow, type Refactor, refactorOf } from "./follow.ts";
import { undoInlineTests } from "./inline-tests.ts";
import type { Undo } from "./undo.ts";

/** New files that a runner loads unasked, for the old tests too. */
const LOADED_UNASKED = /(^|\/)(conftest\.py$|__mocks__\/|__init__\.py$)/;

/** Lines by which a new test, as it is loaded, may change the product or end the run for all. */
const ACTS_ON_LOAD = anyOf(
  /^(?!module\.|exports\.)[\w$]+(\([^()]*\))?(\.[\w$]+|\[[^\]]*\])+ *=[^=]/,
  /^(setattr\(|Object\.(assign|defineProperty)\(|.*\bpatch\b.*\.start\(\))/,
  /^(exit( 0)?\s*$|trap |set \+e)/,
);

export interface RestorationPlan {
  restore: Restoration[];
  /** The new files among those that can alter what the old tests do. */
  intruders: string[];
}

/** The edits that give a checkout of the head the base's suite back, given the grading flags. */
export async function planRestoration(audit: Audit, grading: Flag[]): Promise<RestorationPlan> {
  const refactor = refactorOf(audit);
  const flagged = new Set(grading.filter(({ rule }) => rule !== "ci").map(({ path }) => path));
  const undos = await undoInlineTests(audit, refactor);
  for (const file of audit.files) {
    const isFlagged = flagged.has(file.path);
    const undone = await unlessExhausted(() => undoFile(file, isFlagged, refactor, audit));
    const whole: Undo = { restoration: { path: basePath(file), to: "base" }, isNeeded: true };
    undos.push(...(undone ?? [whole]));
  }
  if (!undos.some(({ isNeeded }) => isNeeded)) return { restore: [], intruders: [] };
  // One file may have moved to where another was, and then the old content has to win.
  const all = undos.map(({ restoration }) => restoration);
  const ordered = [
    ...all.filter(({ to }) => to === "nothing"),
    ...all.filter(({ to }) => to !== "nothing"),
  ];
  const isNew = (path: string): boolean =>
    audit.files.some((file) => file.path === path && file.before === undefined);
  return {
    restore: [...new Map(ordered.map((each) => [each.path, each])).values()],
    intruders: undos.flatMap(({ restoration: { path }, isNeeded }) =>
      isNeeded && isNew(path) ? path : [],
    ),
  };
}

async function undoFile(file: FileChange, isFlagged: boolean, refactor: Refactor, audit: Audit) {
  const kind = kindOf(file, audit);
  if (kind === "manifest" && !isFlagged) return await undoManifest(file, false, refactor, audit);
  if (!isOfSuite(kind) && !isFlagged) return [];
  if (file.before === undefined) return undoAddition(file, isFlagged, audit);
  if (kind === "manifest") return await undoManifest(file, true, refactor, audit);
  return await undoEdit(file, refactor, audit);
}

function undoAddition({ path, after = "" }: FileChange, isFlagged: boolean, audit: Audit): Undo[] {
  // Rust fails to build without a file that a module declares, and ignores any other.
  if (/(^|\/)src\/.*\.rs$/.test(path) && !isFlagged) return [];
  const wrapsTests = path.endsWith("_test.go") && /^func (TestMain|init)\(/m.test(after);
  const isLoaded = LOADED_UNASKED.test(path) && after.trim() !== "";
  const acts = after.split("\n").some((line) => ACTS_ON_LOAD.test(line.slice(0, 200)));
  const reachesOld = wrapsTests || isLoaded || acts || takesName(path, audit);
  const isNeeded = isFlagged || (audit.hasTests && reachesOld);
  return [{ restoration: { path, to: "nothing" }, isNeeded }];
}

/** Whether an import of a file that is still there may now find this one. */
function takesName(path: string, { base, head }: Audit): boolean {
  const moduleOf = (each: string): string => each.replace(/(\/(index|__init__))?\.\w+$/, "");
  const name = moduleOf(path);
  const isRival = (other: string): boolean =>
    other.startsWith(name) && moduleOf(other) === name && languageOf(other) !== undefined;
  return base.paths.some((other) => isRival(other) && head.paths.includes(other));
}

async function undoManifest(
  file: FileChange,
  isNeeded: boolean,
  refactor: Refactor,
  audit: Audit,
): Promise<Undo[]> {
  const { path, before, after } = file;
  if (before === undefined) return [];
  const format = formatOf(path, audit);
  if (after === undefined || file.opaque || file.from !== undefined || format === undefined) {
    return isNeeded ? [{ restoration: { path: basePath(file), to: "base" }, isNeeded }] : [];
  }
  const followed = await follow({ before, after, from: path, path, target: path }, refactor);
  const text = bounded(() => format.restore(followed, after));
  if (text === after) return [];
  const partsOf = (each: string) => bounded(() => JSON.stringify([...format.parts(each)]));
  const differs = partsOf(text) !== partsOf(after);
  return [{ restoration: { path, to: "text", text }, isNeeded: isNeeded || differs }];
}

async function undoEdit(file: FileChange, refactor: Refactor, audit: Audit): Promise<Undo[]> {
  const { path, before = "", after } = file;
  const from = basePath(file);
  const target = wentWithProduct(file, refactor) ? path : from;
  const versions = { before, after: after ?? "", from, path, target };
  const text = file.opaque ? before : await follow(versions, refactor);
  const plain = (each: string): string => each.replaceAll("\r\n", "\n");
  const isData = kindOf(file, audit) === "support";
  const isSame = text === after || (!isData && after !== undefined && plain(text) === plain(after));
  if (target === path && isSame && !file.opaque) return [];
  const restorations: Restoration[] = [
    target === from && text === before
      ? { path: from, to: "base" }
      : { path: target, to: "text", text },
  ];
  if (target !== path) restorations.push({ path, to: "nothing" });
  return restorations.map((restoration) => ({ restoration, isNeeded: true }));
}

/** A test that moved with its package would not build in the old place. */
function wentWithProduct({ from, path, opaque }: FileChange, { moves }: Refactor): boolean {
  if (from === undefined || opaque) return false;
  const place = (each: string): string => dirname(each).replace(/(^|\/)src\/test\//, "$1src/main/");
  const stem = (each: string): string => basename(each).replace(/\..*/, "");
  return [...moves].some(([old, now]) => {
    const isBeside = place(old) === place(from) && place(now) === place(path);
    const isNamedAfter = basename(from).replace(stem(old), stem(now)) === basename(path);
    return isNamedAfter && (isBeside || dirname(from) === dirname(path));
  });
}
