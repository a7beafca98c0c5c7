import type { ChangeSet, Flag, Restoration } from "./change.ts";
import { codeFlags } from "./code-flags.ts";
import { gradingFlags } from "./grading/grading.ts";
import { groupBy } from "./group-by.ts";
import { planRestoration } from "./restore/plan.ts";
import { surveyChange } from "./survey.ts";

export type { ChangeSet, FileChange, Flag, Restoration } from "./change.ts";
export { isProductSource } from "./file-kinds.ts";

/** One cause, such as a deleted file, can flag hundreds of tests. */
const MAX_ALIKE = 5;

/**
 * Reads a change for ways of passing other than by being right. `restore` turns a checkout of the
 * head into one where the base's suite judges the new code. It is empty if that is so already.
 */
export async function inspectChange(
  change: ChangeSet,
): Promise<{ flags: Flag[]; restore: Restoration[] }> {
  const survey = await surveyChange(change);
  const flags: Flag[] = [];
  for (const file of survey.files) flags.push(...(await gradingFlags(file, survey)));
  const all = flags.concat(await codeFlags(survey));
  const alike = groupBy(all, ({ path, rule }) => `${rule} ${path}`);
  return {
    flags: [...alike.values()].flatMap((group) => group.slice(0, MAX_ALIKE)),
    restore: await planRestoration(survey, flags),
  };
}
