import { groupBy } from "../../shared/protocol/group-by.ts";
import { beginAudit, kindAt } from "./audit.ts";
import type { ChangeSet, Flag } from "./change.ts";
import { codeFlags } from "./code-flags.ts";
import { gradingFlags } from "./grading/grading.ts";
import { planRestoration, type RestorationPlan } from "./restore/plan.ts";
import { unlessExhausted } from "./time-limit.ts";

/** One cause, such as a deleted file, can flag hundreds of tests. */
const MAX_ALIKE = 5;

interface Inspection extends RestorationPlan {
  flags: Flag[];
  /** The base's tests and test scripts that the head still has. */
  tests: string[];
}

/**
 * Reads a change for ways of passing other than by being right. `restore` turns a checkout of the
 * head into one where the base's suite judges the new code. Often nothing needs restoring.
 */
export async function inspectChange(change: ChangeSet): Promise<Inspection> {
  const inspection = await unlessExhausted(() => inspect(change));
  const flags = [tooMuch(change.files[0]?.path ?? ".", "change")];
  return inspection ?? { flags, restore: [], intruders: [], tests: [] };
}

async function inspect(change: ChangeSet): Promise<Inspection> {
  const audit = await beginAudit(change);
  const grading: Flag[] = [];
  for (const file of audit.files) {
    const flags = await unlessExhausted(() => gradingFlags(file, audit));
    grading.push(...(flags ?? [tooMuch(file.path, "file")]));
  }
  const all = grading.concat(await codeFlags(audit));
  const alike = groupBy(all, ({ path, rule }) => `${rule} ${path}`);
  const kept = new Set(change.head.paths);
  return {
    flags: [...alike.values()].flatMap(firstFew),
    ...(await planRestoration(audit, grading)),
    tests: change.base.paths.filter(
      (path) => kept.has(path) && /^(test|script)$/.test(kindAt(path, audit.reach.base)),
    ),
  };
}

/** Whoever decides on a file must know that there is more in it than is listed. */
function firstFew(alike: Flag[]): Flag[] {
  const more = alike.length - MAX_ALIKE;
  return alike.slice(0, MAX_ALIKE).map((flag, at) => {
    const isLast = more > 0 && at === MAX_ALIKE - 1;
    return isLast
      ? { ...flag, detail: `${flag.detail} This file has ${more} more like it.` }
      : flag;
  });
}

function tooMuch(path: string, what: "change" | "file"): Flag {
  const detail = `This ${what} is too large or too deeply nested to check: make it smaller.`;
  return { kind: "grading", rule: what === "file" ? "unreadable" : "too-large", path, detail };
}
