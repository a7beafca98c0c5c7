import { Baselines, type Measure } from "../../ledger/rows/baseline.ts";
import { Beats } from "../../ledger/rows/beat.ts";
import { Repos } from "../../ledger/rows/org.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { OutcomeOf } from "../../protocol/runner.ts";
import { isGreen } from "../../protocol/suite.ts";
import { digest } from "../digest.ts";
import { commandKey, describeRedRun } from "../verification/suite.ts";
import type { Decision } from "../work/decision.ts";
import type { GoalDraft } from "../work/goal-draft.ts";
import { baselineTask, type GoalState, needsTests, unmergedWork } from "../work/goal-state.ts";
import { advance, end } from "../work/transitions.ts";
import { describeRepo, givenChecks } from "./repos.ts";

// Goals that start from one commit share its baseline. Only a green one is remembered: a red one
// may be the machine's doing, and then the next goal should get to try.

function baselineId(state: GoalState, commands: (string | undefined)[]): string {
  const { goal, repo } = state;
  const terms = [commands.filter(Boolean), repo.knownFailures, areChecksGiven(state)];
  return digest(JSON.stringify([goal.repo, goal.base, ...terms]));
}

function areChecksGiven({ org, goal }: GoalState): boolean {
  return org.repos.some((one) => one.name === goal.repo && givenChecks(org.config, one));
}

/** Whether a goal's baseline needs a beat of its own. If so, other goals will wait for `beat`. */
export async function claimBaseline(
  draft: GoalDraft,
  beat: string,
): Promise<"claimed" | "passed" | "running"> {
  const { command, repo } = draft;
  if (repo.detecting || unmergedWork(draft).length > 0) return "claimed";
  if (!needsTests(draft)) return "passed";
  const { setup, test, checks = [] } = repo.commands;
  if (setup === undefined && test === undefined && checks.length === 0) return "passed";
  const id = baselineId(draft, [setup, test, ...checks]);
  const shared = await command.get(Baselines, id);
  if (shared?.measure !== undefined) {
    adopt(draft, shared.measure);
    return "passed";
  }
  const earlier = shared && (await command.get(Beats, shared.beat));
  if (earlier !== undefined && earlier.end === undefined) return "running";
  command.put(Baselines, { id, beat });
  return "claimed";
}

export async function afterMeasuring(
  draft: GoalDraft,
  task: Task,
  beat: string,
  { runs, leftovers }: OutcomeOf<"measured">,
): Promise<Decision> {
  const { command, goal } = draft;
  // Nobody asked for a check that was only detected, so it must not be what stops all work.
  const skipped = areChecksGiven(draft)
    ? []
    : runs.filter((run) => run.name === "check" && !isGreen(run));
  const red = runs.find((run) => !isGreen(run) && !skipped.includes(run));
  const times = runs.filter(isGreen).map((run) => [commandKey(run.command), run.seconds]);
  const measure = {
    green: red === undefined ? goal.base : undefined,
    seconds: Object.fromEntries(times),
    redChecks: skipped.map((run) => commandKey(run.command)),
    tests: runs.find((run) => run.name === "test")?.tests,
    leftovers,
  };
  adopt(draft, measure);
  if (red !== undefined) return { task: end(task, "failed", describeRedRun(red, 1200)) };

  const id = baselineId(
    draft,
    runs.map((run) => run.command),
  );
  await command.get(Baselines, id);
  command.put(Baselines, { id, beat, measure });
  return passBaseline(task, "the base commit is green");
}

function adopt(draft: GoalDraft, measure: Measure): void {
  draft.goal = { ...draft.goal, baseline: measure };
  for (const check of draft.repo.commands.checks ?? []) {
    if (!measure.redChecks.includes(commandKey(check))) continue;
    const message = `\`${check}\` fails on the base commit, so this goal is not held to it`;
    draft.emit("check.skipped", baselineTask(draft), message);
  }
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

export function passBaseline(task: Task, reason: string): Decision {
  return { task: end(task, "done", reason) };
}
