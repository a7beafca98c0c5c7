import { Baselines } from "../../ledger/rows/baseline.ts";
import { Beats } from "../../ledger/rows/beat.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { needsTests, unmergedWork } from "../goal/state.ts";
import { baselineKey } from "./key.ts";

// Goals that start from one commit share its baseline. Only one that is all green is remembered: a
// red command may be the machine's doing, and then the next goal should get to try.

/** No key can tell that a registry has a new release. */
const REMEMBERED_MS = 24 * 3_600_000;

/** Whether a goal's baseline needs a beat of its own. If so, other goals will wait for `beat`. */
export async function claimBaseline(
  draft: GoalDraft,
  beat: string,
): Promise<"claimed" | "passed" | "running"> {
  const { command, repo } = draft;
  if (repo.detecting || unmergedWork(draft).length > 0) return "claimed";
  if (!needsTests(draft)) return "passed";
  const { setup, test, checks = [], hooks } = repo.commands;
  if (setup === undefined && test === undefined && checks.length === 0 && !hooks) return "passed";
  const key = await baselineKey(draft);
  const shared = await command.get(Baselines, key.id);
  if (shared?.measure !== undefined && draft.now < (shared.measuredAt ?? 0) + REMEMBERED_MS) {
    draft.goal = { ...draft.goal, baseline: shared.measure };
    return "passed";
  }
  const earlier = shared && (await command.get(Beats, shared.beat));
  if (earlier !== undefined && earlier.end === undefined) return "running";
  command.put(Baselines, { id: key.id, beat });
  draft.goal = { ...draft.goal, baselineKey: key };
  return "claimed";
}
