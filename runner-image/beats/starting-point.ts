import type { JobOf } from "../../shared/protocol/runner.ts";
import { type Carried, carry } from "../git/carry.ts";
import { conflictRecord, untouchedConflicts } from "../git/conflict-record.ts";
import { mergeLanded, unresolvedFiles } from "../git/merge.ts";
import type { Mirror } from "../git/mirror.ts";
import type { BeatContext } from "./context.ts";

export interface StartingPoint {
  start: string;
  conflicts: string[];
  /** Ends the message of each commit that the next beat may start from. */
  record: string;
}

/**
 * The task's latest earlier work, if it has any, with all that has landed since merged in.
 * `recovered` is further work, found on disk, which no ref has.
 */
export async function startingPoint(
  { mirror, remote, log }: BeatContext,
  { tip, goalTip = tip, earlierRefs, earlierTips = [] }: JobOf<"work">,
  recovered: string[] = [],
): Promise<StartingPoint> {
  const refs = await remote.refs(...earlierRefs);
  const earlier = earlierRefs.map((ref) => refs.get(ref)).find((commit) => commit !== undefined);
  await remote.fetch(tip, goalTip, earlier ?? tip);
  const work: string[] = [];
  const conflicts: string[] = [];
  for (const commit of earlier === undefined ? recovered : [...recovered, earlier]) {
    const fresh = await offLostHistory(mirror, commit, earlierTips, goalTip);
    work.push(fresh.commit);
    conflicts.push(...fresh.conflicts);
  }
  let start = work[0] ?? goalTip;
  if (work.length === 0 && start === tip) return { start, conflicts: [], record: "" };

  log.note(`going on from earlier work, ${start}`);
  for (const landed of [...work, goalTip, tip]) {
    if (await mirror.contains(start, landed)) continue;
    const merge = await mergeLanded(mirror, start, landed);
    start = await mirror.commit(merge.tree, [start, landed], "Merge the work that has landed\n");
    conflicts.push(...merge.conflicts);
  }
  if (earlier !== undefined) conflicts.push(...(await untouchedConflicts(mirror, earlier, start)));
  const record = await conflictRecord(mirror, start, conflicts);
  if (record !== "" && start !== earlier) {
    const message = `Record the conflicts\n${record}`;
    start = await mirror.commit(await mirror.treeOf(start), [start], message);
  }
  conflicts.push(...(await unresolvedFiles(mirror, tip, start)));
  return { start, conflicts: [...new Set(conflicts)], record };
}

/** Work that was made on a tip which has been rewritten since must not bring that tip along. */
async function offLostHistory(
  mirror: Mirror,
  commit: string,
  earlierTips: string[],
  goalTip: string,
): Promise<Carried> {
  for (const since of earlierTips) {
    if (!(await mirror.isKnownToContain(commit, since))) continue;
    if (await mirror.contains(goalTip, since)) break;
    return await carry(mirror, { commit, since, onto: goalTip }, "Carry the work to a new base\n");
  }
  return { commit, conflicts: [] };
}
