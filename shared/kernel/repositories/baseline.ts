import { Baselines } from "../../ledger/rows/baseline.ts";
import { Beats } from "../../ledger/rows/beat.ts";
import type { Goal } from "../../ledger/rows/goal.ts";
import { Repos } from "../../ledger/rows/org.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { Commands } from "../../protocol/org.ts";
import { type CommandRun, isGreen, type OutcomeOf } from "../../protocol/runner.ts";
import { digest } from "../digest.ts";
import { describeRedRun } from "../verification/runs.ts";
import type { Decision } from "../work/decision.ts";
import type { GoalDraft } from "../work/goal-draft.ts";
import { needsTests, unmergedWork } from "../work/goal-state.ts";
import { advance, end } from "../work/transitions.ts";
import { describeRepo } from "./repos.ts";

// Goals that start from one commit share its baseline. Only a green one is remembered: a red one
// may be the machine's doing, and then the next goal should get to try.

function baselineId(goal: Goal, { setup, test }: Commands): string {
  return digest(JSON.stringify([goal.repo, goal.base, setup, test]));
}

/** Whether a goal's baseline needs a beat of its own. If so, other goals will wait for `beat`. */
export async function claimBaseline(
  draft: GoalDraft,
  beat: string,
): Promise<"claimed" | "passed" | "running"> {
  const { command, goal, repo } = draft;
  if (repo.detecting || unmergedWork(draft).length > 0) return "claimed";
  if (!needsTests(draft)) return "passed";
  if (repo.commands.setup === undefined && repo.commands.test === undefined) return "passed";
  const id = baselineId(goal, repo.commands);
  const shared = await command.get(Baselines, id);
  if (shared?.passed !== undefined) return "passed";
  const earlier = shared && (await command.get(Beats, shared.beat));
  if (earlier !== undefined && earlier.end === undefined) return "running";
  command.put(Baselines, { id, beat });
  return "claimed";
}

export async function rememberBaseline(
  { command, goal }: GoalDraft,
  beat: string,
  runs: CommandRun[],
): Promise<void> {
  if (!runs.every(isGreen)) return;
  const id = baselineId(goal, Object.fromEntries(runs.map((run) => [run.name, run.command])));
  await command.get(Baselines, id);
  const passed = Object.fromEntries(runs.map((run) => [run.name, run.seconds]));
  command.put(Baselines, { id, beat, passed });
}

/** The baseline then goes again, to run what was found. */
export async function afterDetection(
  draft: GoalDraft,
  task: Task,
  { commands: detected, hosts }: OutcomeOf<"detected">,
): Promise<Decision> {
  const stored = draft.org.repos.find(({ name }) => name === draft.repo.name);
  if (stored !== undefined && stored.detected === undefined) {
    draft.command.put(Repos, { ...stored, detected, hosts });
    draft.repo = describeRepo(draft.org.config, { ...stored, detected, hosts }, draft.goal.env);
  }
  const found = `setup: ${detected.setup ?? "none"}; tests: ${detected.test ?? "none"}`;
  const { proposedHosts } = draft.repo;
  const message = proposedHosts ? `${found}; hosts to allow: ${proposedHosts.join(", ")}` : found;
  return { task: advance(task, "baseline"), event: { type: "baseline.detected", message } };
}

/** The goal starts from the merge, and its baseline goes again, to test that. */
export function afterBasing(
  { goal }: GoalDraft,
  task: Task,
  { commit, conflicts }: OutcomeOf<"based">,
): Decision {
  if (commit === undefined) {
    const reason = `Its base and the work that it follows conflict, in: ${conflicts.join(", ")}.`;
    return { task: end(task, "failed", reason) };
  }
  return {
    task: advance(task, "baseline"),
    goal: { base: commit, tip: commit, submittedBase: goal.base },
    event: {
      type: "baseline.merged",
      message: `it starts from ${commit.slice(0, 10)}, with the work that it follows`,
    },
  };
}

export function afterBaseline(task: Task, runs: CommandRun[]): Decision {
  const red = runs.find((run) => !isGreen(run));
  if (red === undefined) return passBaseline(task, "the base commit is green");
  return { task: end(task, "failed", describeRedRun(red, 1200)) };
}

export function passBaseline(task: Task, reason: string): Decision {
  return { task: end(task, "done", reason) };
}
