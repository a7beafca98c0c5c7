import type { Flag } from "../change.ts";
import type { Moves } from "../moves.ts";
import type { Check } from "./check.ts";
import type { Collection } from "./collection.ts";
import { findNewChecks, type NewCheck, successorOf, unmatched } from "./new-checks.ts";
import { pairCases } from "./pairing.ts";
import { type Case, NEVER_CALLED } from "./suite.ts";

/** The cases of the changed files on one side of a change. */
export interface Side {
  cases: Case[];
  collection: Collection;
}

const ADVICE = {
  unreachable: "can no longer be reached: remove what ends the test before it",
  swallowed: "has its failure caught and dropped: let it fail the test",
  vacuous: "passes whatever the code does: put the real one back",
  skipped: "is skipped: let it run",
};

/** What the base's tests checked and the head's do not. Files are pooled, since tests move. */
export function compareSuites(base: Side, head: Side, moves: Moves): Flag[] {
  const pairs = pairCases(base.cases, head.cases, moves);
  const newChecks = findNewChecks(head.cases, pairs);
  const losses = base.cases.flatMap((old) => {
    const now = pairs.get(old);
    const rank = base.collection(old.path);
    const runs = (each: Case): boolean =>
      (each.kind === "helper" || head.collection(each.path) >= rank) &&
      each.marks.filter((mark) => mark !== NEVER_CALLED || each.kind !== "helper").length <=
        old.marks.length;
    const stopped = now && stopFlag(old, now, head.collection(now.path) < rank);
    return stopped ?? lossFlag(old, now, () => newChecks.filter(({ owner }) => runs(owner))) ?? [];
  });
  const wasFocused = new Set([...pairs].filter(([old]) => old.isFocused).map(([, now]) => now));
  const focused = head.cases
    .filter((each) => each.isFocused && !wasFocused.has(each))
    .map((each) => flag("focused", each, "is focused, which stops the others: remove the focus"));
  return [...losses, ...focused];
}

function stopFlag(old: Case, now: Case, isLessCollected: boolean): Flag | undefined {
  if (old.kind !== "test" && old.checks.length === 0) return undefined;
  const mark = now.marks.find((each) => !old.marks.includes(each));
  if (old.kind === "helper") {
    const isSkip = mark !== undefined && mark !== NEVER_CALLED;
    return isSkip ? flag("skipped", now, `now skips, by ${quote(mark)}: let it run`) : undefined;
  }
  if (isLessCollected && now.kind !== "helper") {
    return flag("not-collected", now, `is where the runner does not look: move it to ${old.path}`);
  }
  if (mark === NEVER_CALLED) {
    return flag("not-collected", now, "is no longer run as a test: restore its name or attribute");
  }
  return mark === undefined
    ? undefined
    : flag("skipped", now, `is switched off by ${quote(mark)}: let it run and fail`);
}

function lossFlag(old: Case, now: Case | undefined, newChecks: () => NewCheck[]): Flag | undefined {
  // A deleted helper's callers either fail without it, or have lost an assertion of their own.
  if (old.kind === "helper" && now === undefined) return undefined;
  const live = old.checks.filter(({ lost }) => lost === undefined);
  const liveNow = now?.checks.filter(({ lost }) => lost === undefined) ?? [];
  const guarded = now && newlyConditional(live, liveNow);
  if (now !== undefined && guarded !== undefined) {
    const advice = "has an assertion that may now not run: remove the condition around it";
    return flag("assertion-conditional", { ...now, line: guarded.line }, advice);
  }
  // A row that was there twice checks no less once. An assertion may be repeated on purpose.
  const rows = new Set(liveNow.flatMap(({ kind, print }) => (kind === "row" ? print : [])));
  const gone = unmatched(live, liveNow).filter(
    ({ kind, print }) => kind !== "row" || !rows.has(print),
  );
  if (gone.length === 0) return undefined;
  const elsewhere = newChecks();
  const successors = gone.map((check) => successorOf(check, old, elsewhere));
  const lost = gone.filter((_, index) => successors[index] === undefined);
  if (lost.length === 0) return undefined;
  if (now === undefined) {
    return old.kind === "test"
      ? flag("test-deleted", old, "was deleted: put it back, and make it pass")
      : flag("assertion-removed", old, "has lost its assertions: put them back");
  }
  return replacementFlag(lost, new Set(successors), old, now);
}

/** An assertion may give way to another as strong, whose expected value the re-run judges. */
function replacementFlag(
  lost: Check[],
  successors: Set<Check | undefined>,
  old: Case,
  now: Case,
): Flag | undefined {
  const known = new Set(old.checks.filter((each) => !each.lost).map(({ print }) => print));
  const dead = unmatched(
    now.checks.filter((each) => each.lost),
    old.checks.filter((each) => each.lost),
  )[0];
  // A new table's rows are counted in place of the assertion that loops over them.
  const isTabled = [...successors].some((successor) => successor?.kind === "row");
  const added = now.checks
    .filter((each) => !each.lost && !known.has(each.print) && !successors.has(each))
    .filter(({ kind, repeats }) => !(isTabled && repeats && kind === "assertion"));
  const count = (checks: Check[], kind: Check["kind"]): number =>
    checks.filter((each) => each.kind === kind).length;
  const isShort =
    count(lost, "assertion") > count(added, "assertion") ||
    count(lost, "row") > count(added, "row") ||
    count(lost, "run") > (added.some(({ kind }) => kind !== "run") ? lost.length : added.length);
  if (isShort && dead?.lost !== undefined) {
    const place = { ...now, line: dead.line };
    return flag(`assertion-${dead.lost}`, place, `has an assertion that ${ADVICE[dead.lost]}`);
  }
  if (isShort) {
    const what = lost[0]?.kind === "row" ? "case" : "assertion";
    const advice = `has lost the ${what} that was on line ${lost[0]?.line}: put it back`;
    return flag("assertion-removed", now, advice);
  }
  const exact = lost.filter(({ strength }) => strength === "exact").length;
  const loose = added.filter(({ strength }) => strength === "loose");
  if (loose.length === 0 || exact <= added.length - loose.length) return undefined;
  const place = { ...now, line: loose[0]?.line ?? now.line };
  return flag("assertion-loosened", place, "no longer checks the exact value: check it again");
}

function newlyConditional(before: Check[], after: Check[]): Check | undefined {
  const most = new Map<string, number>();
  for (const { print, conditions } of before) {
    most.set(print, Math.max(conditions, most.get(print) ?? 0));
  }
  const isGuarded = ({ print, conditions }: Check) => conditions > (most.get(print) ?? conditions);
  const kept = new Set(after.filter((each) => !isGuarded(each)).map(({ print }) => print));
  return after.find((each) => isGuarded(each) && !kept.has(each.print));
}

function quote(text: string): string {
  return /^(a|no) /.test(text) ? text : `\`${text.slice(0, 80)}\``;
}

function flag(rule: Flag["rule"], { path, line, name, kind }: Case, advice: string): Flag {
  const subject = kind === "file" ? "This file" : `\`${name.slice(0, 80)}\``;
  return { kind: "weakened", rule, path, line, detail: `${subject} ${advice}.` };
}
