import { isDeepStrictEqual } from "node:util";
import { Baselines } from "../../ledger/rows/baseline.ts";
import type { Beat } from "../../ledger/rows/beat.ts";
import { Repos } from "../../ledger/rows/org.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { Identities } from "../../protocol/commits.ts";
import { describeObligation } from "../../protocol/done.ts";
import type { JobOf, OutcomeOf } from "../../protocol/runner.ts";
import { type CommandRun, isGreen } from "../../protocol/suite.ts";
import { settingsKey } from "../baseline/key.ts";
import { wholeText } from "../core/texts.ts";
import type { GoalDraft } from "../goal/draft.ts";
import type { Decision } from "../goal/lifecycle.ts";
import { sourceOf, sourcesOfFollowed } from "../goal/source.ts";
import { baselineTask, type GoalState, repoOf, rootOf, unmergedWork } from "../goal/state.ts";
import { advance, end } from "../goal/transitions.ts";
import { identitiesFor } from "../landing/authorship.ts";
import {
  areChecksGiven,
  awaitsFile,
  describeRepo,
  isFileUnread,
  needsDetection,
} from "../org/repositories/describe.ts";
import { trustOf } from "../trust/posture.ts";
import { commandKey, describeRedRun, wholeSuite } from "../verification/suite.ts";
import type { BeatHandler } from "./handler.ts";

export const baseline: BeatHandler<"baseline"> = {
  workspace: "all",
  isEmployeesWork: false,
  claim: async ({ state, task }) => ({
    job: {
      kind: "baseline",
      commit: state.goal.base,
      detect: needsDetection(state.org.config, repoOf(state.org, state.goal), state.goal),
      committed: fileToRead(state),
      merge: unmergedWork(state),
      source: sourceOf(state),
      sources: sourcesOfFollowed(state),
      branch: state.goal.continues?.branch && `refs/heads/${state.goal.continues.branch}`,
      identities: state.repo.commands.hooks && (await identitiesOf(state, task)),
    },
    commands: state.repo.commands,
    suite: wholeSuite(state.repo),
  }),
  outcomes: {
    measured: afterMeasuring,
    read: afterReading,
    detected: afterDetection,
    based: afterBasing,
  },
};

async function identitiesOf(draft: GoalDraft, task: Task): Promise<Identities> {
  const own = await draft.command.ports.git.ownCommitter?.(draft.repo.url);
  return identitiesFor(draft, task, own);
}

function fileToRead({ org, goal }: GoalState): JobOf<"baseline">["committed"] {
  if (!isFileUnread(goal)) return undefined;
  return awaitsFile(org.config, repoOf(org, goal), goal) ? "expected" : "possible";
}

/** The baseline then goes again, with these commands. No later commit can change them for the goal. */
function afterReading(
  draft: GoalDraft,
  task: Task,
  { committed, problem }: OutcomeOf<"read">,
): Decision {
  if (problem !== undefined)
    return { task: end(task, "failed", problem), goal: { hasBadFile: true } };
  const { org, goal, command } = draft;
  const repo = repoOf(org, goal);
  // Later goals then read theirs before anything runs, and `repo list` shows it.
  const isNews = !isDeepStrictEqual(committed, repo.committed);
  if (isNews && goal.replay === undefined && trustOf(draft, rootOf(draft)) === "standard")
    command.put(Repos, { ...repo, committed });
  draft.goal = { ...goal, committed: committed ?? {} };
  draft.repo = describeRepo(org.config, repo, draft.goal);
  return { task: advance(task, "baseline") };
}

async function afterMeasuring(
  draft: GoalDraft,
  task: Task,
  { runs, leftovers }: OutcomeOf<"measured">,
  { id: beat }: Beat,
): Promise<Decision> {
  const { command, goal } = draft;
  // Nobody asked for a check that was only detected, so it must not be what stops all work.
  const redChecks = areChecksGiven(draft)
    ? []
    : runs.filter((run) => run.name === "check" && !isGreen(run));
  const red = runs.find((run) => !isGreen(run) && !redChecks.includes(run));
  const times = runs.filter(isGreen).map((run) => [commandKey(run.command), run.seconds]);
  const test = runs.find((run) => run.name === "test");
  const measure = {
    beat,
    green: red === undefined ? goal.base : undefined,
    seconds: Object.fromEntries(times),
    ...(await sortRedChecks(draft, redChecks)),
    ranNoTests: (test?.exitCode === 0 && test.testsRun === 0) || undefined,
    tests: test?.tests,
    hiddenFailures: test?.hiddenFailures,
    leftovers,
  };
  draft.goal = { ...goal, baseline: measure };
  if (red !== undefined) return { task: end(task, "failed", describeRedRun(red, 1200)) };

  const key = goal.baselineKey;
  if (redChecks.length === 0 && key?.settings === settingsKey(draft)) {
    await command.get(Baselines, key.id);
    command.put(Baselines, { id: key.id, beat, measure, measuredAt: draft.now });
  }
  return { task: end(task, "done", "the base commit is green") };
}

/** Tells the checks that the goal names from those that are left out of it. */
async function sortRedChecks(
  draft: GoalDraft,
  runs: CommandRun[],
): Promise<{ redChecks: string[]; askedChecks: string[] }> {
  const commands = runs.map(({ command }) => command);
  const { intent, obligations } = rootOf(draft);
  const text = commands.length > 0 ? await wholeText(draft.command.ports.blobs, intent) : "";
  const texts = [text, ...obligations.map(describeObligation)];
  const asked = commands.filter((command) => texts.some((one) => names(one, command)));
  for (const command of commands.filter((one) => !asked.includes(one))) {
    const message = `\`${command}\` fails on the base commit, so this goal is not held to it`;
    draft.emit("check.skipped", baselineTask(draft), message);
  }
  return { redChecks: commands.map(commandKey), askedChecks: asked.map(commandKey) };
}

/** `npm run lint:fix` is another command than `npm run lint`. */
function names(text: string, command: string): boolean {
  const [before = "", ...pieces] = text.split(command);
  return pieces.some(
    (after, at) => !/^[:-]?\w/.test(after) && !/\w/.test((pieces[at - 1] ?? before).slice(-1)),
  );
}

/** The baseline then goes again, to run what was found. */
async function afterDetection(
  draft: GoalDraft,
  task: Task,
  { commands: detected, hookManagers, hosts }: OutcomeOf<"detected">,
): Promise<Decision> {
  // The runner would have reported a file first.
  draft.goal = { ...draft.goal, committed: draft.goal.committed ?? {} };
  const stored = draft.org.repos.find(({ name }) => name === draft.repo.name);
  if (stored !== undefined && stored.detected === undefined) {
    const repo = { ...stored, detected, hookManagers, hosts };
    draft.command.put(Repos, repo);
    draft.repo = describeRepo(draft.org.config, repo, draft.goal);
  }
  const found = `setup: ${detected.setup ?? "none"}; tests: ${detected.test ?? "none"}`;
  const { proposedHosts } = draft.repo;
  const message = proposedHosts
    ? `${found}; to allow ${proposedHosts.join(", ")}: downbeat doctor --allow-hosts`
    : found;
  return { task: advance(task, "baseline"), event: { type: "baseline.detected", message } };
}

/** The goal starts from the merge, and its baseline goes again, to test that. */
function afterBasing(
  { goal }: GoalDraft,
  task: Task,
  { commit, start = goal.base, since, conflicts, isOnBranch }: OutcomeOf<"based">,
): Decision {
  if (commit === undefined) {
    const reason = `Its base and the work that it follows conflict, in: ${conflicts.join(", ")}.`;
    return { task: end(task, "failed", reason) };
  }
  const { branch } = goal.continues ?? {};
  const onBranch = { baseBranch: branch, source: `refs/heads/${branch}`, proposal: undefined };
  const having =
    branch === undefined
      ? "with the work that it follows"
      : isOnBranch
        ? `the tip of ${branch}, and lands there`
        : `since ${branch} has been merged or deleted`;
  return {
    task: advance(task, "baseline"),
    goal: { base: commit, tip: commit, submittedBase: start, since, ...(isOnBranch && onBranch) },
    event: { type: "baseline.merged", message: `it starts from ${commit.slice(0, 10)}, ${having}` },
  };
}
