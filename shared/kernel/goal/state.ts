import { isDeepStrictEqual } from "node:util";
import { baselineOf, isWithin } from "../../ledger/ids.ts";
import type { Reader } from "../../ledger/reader.ts";
import { type Goal, Goals } from "../../ledger/rows/goal.ts";
import type { Repo } from "../../ledger/rows/org.ts";
import { type Task, Tasks } from "../../ledger/rows/task.ts";
import type { Config } from "../../protocol/config.ts";
import { obliges } from "../../protocol/done.ts";
import type { Fixture } from "../../protocol/experiment.ts";
import type { RepoView } from "../../protocol/org.ts";
import { SuiteSettings } from "../../protocol/suite.ts";
import { Workspace } from "../../protocol/workspace.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import { type Balance, balanceOf, findAccount, goalBalance } from "../org/accounts.ts";
import { loadOrg, type Org } from "../org/org.ts";
import { describeRepo } from "../org/repositories/describe.ts";
import { isPlanning, makesSomething } from "./task.ts";

const MAX_READS = 4;

/** A goal is the unit of consistency: rules see all of its tasks at once. */
export interface GoalState {
  readonly org: Org;
  readonly repo: RepoView;
  readonly goal: Goal;
  readonly tasks: ReadonlyMap<string, Task>;
  readonly now: number;
}

/** Loads the goal that a goal, task or beat id belongs to. */
export async function loadGoal(
  reader: Reader,
  id: string,
  now: number,
  knownOrg?: Org,
): Promise<GoalState | undefined> {
  // The goal's row is read first, so that its version vouches for the tasks read after it.
  const [goal, org] = await Promise.all([reader.get(Goals, id), knownOrg ?? loadOrg(reader)]);
  return goal && toGoalState(org, goal, await reader.all(Tasks, goal.id), now);
}

/**
 * For a read that no commit will check. A query is no snapshot, so a goal that was published between
 * two reads would seem done, with no branch. One that never holds still gets the row that was read
 * last, which at least knows of every end that its tasks show.
 */
export async function loadSteadyGoal(
  reader: Reader,
  id: string,
  now: number,
  knownOrg?: Org,
): Promise<GoalState | undefined> {
  for (let reads = 1; ; reads++) {
    const state = await loadGoal(reader, id, now, knownOrg);
    const goal = state && (await reader.get(Goals, id));
    if (state === undefined || goal === undefined) return undefined;
    if (reads === MAX_READS || isDeepStrictEqual(state.goal, goal)) return { ...state, goal };
  }
}

export function toGoalState(org: Org, goal: Goal, tasks: Task[], now: number): GoalState {
  const repo = repoOf(org, goal);
  const config = goal.replay?.fixture ? withoutWorkspace(org.config) : org.config;
  const byId = new Map(tasks.map((task) => [task.id, task]));
  return { org, repo: describeRepo(config, repo, goal), goal, tasks: byId, now };
}

/** A fixture is no repository of the org's, and comes with its own commands. */
export function repoOf(
  org: Org,
  { repo: name, replay }: { repo: string; replay?: { fixture?: Fixture } },
): Repo {
  if (replay?.fixture !== undefined) {
    const { setup, test } = replay.fixture;
    return { name, url: "", detected: { setup, test }, settings: {} };
  }
  const repo = org.repos.find((one) => one.name === name);
  if (repo === undefined) throw new Error(`The repository ${name} is not registered.`);
  return repo;
}

/** The org's settings for its repositories, with their secrets, are not for a fixture. */
function withoutWorkspace(config: Config): Config {
  const keys = Object.keys({ ...SuiteSettings.shape, ...Workspace.shape });
  const unset = Object.fromEntries(keys.map((key) => [key, undefined]));
  return { ...config, ...unset, judgeOnly: false, landing: "branch" };
}

/** The org's, unless the goal is a replay without repairs. */
export function limitsOf({ org, goal }: GoalState): Config["limits"] {
  const { limits } = org.config;
  return goal.replay?.ablation === "no-repair" ? { ...limits, attempts: 1, rounds: 0 } : limits;
}

export function noSuchTask(id: string): Refusal {
  return refuse("not_found", `There is no task "${id}". \`downbeat status\` lists the goals.`);
}

export function taskOf(state: GoalState, id: string): Task {
  const task = state.tasks.get(id);
  if (task === undefined) throw new Error(`The ledger has lost the task ${id}.`);
  return task;
}

export function rootOf(state: GoalState): Task {
  return taskOf(state, state.goal.id);
}

export function baselineTask(state: GoalState): Task {
  return taskOf(state, baselineOf(state.goal.id));
}

export function parentOf(state: GoalState, task: Task): Task | undefined {
  return task.parent === undefined ? undefined : taskOf(state, task.parent);
}

export function ancestorsOf(state: GoalState, task: Task): Task[] {
  const parent = parentOf(state, task);
  return parent === undefined ? [] : [parent, ...ancestorsOf(state, parent)];
}

/** The tasks that it delegated, which the baseline and the epilogue are not among. */
export function childrenOf(state: GoalState, parent: Task): Task[] {
  return [...state.tasks.values()].filter(
    (task) => task.parent === parent.id && makesSomething(task),
  );
}

/** The task itself, and everything below it. */
export function subtreeOf(state: GoalState, top: Task): Task[] {
  return [...state.tasks.values()].filter((task) => isWithin(task.id, top.id));
}

export function awaitsOtherGoals({ goal }: GoalState): boolean {
  return goal.after?.some(({ status }) => status !== "done") === true;
}

/** The work of the goals that it follows, until that is in its base. */
export function unmergedWork({ goal }: GoalState): string[] {
  return goal.submittedBase ? [] : (goal.after ?? []).flatMap(({ commit }) => commit ?? []);
}

/** A goal that only asks a question can do without tests, and with red ones. */
export function needsTests(state: GoalState): boolean {
  const root = rootOf(state);
  return isPlanning(root) || root.delegation !== undefined || obliges(root, "tests");
}

export function changeOf({ id, change }: Task): { base: string; commit: string } {
  if (change === undefined) throw new Error(`${id} has no change to verify or land.`);
  return change;
}

/** An account's balance, or with no account the goal's own. */
export function balanceIn({ org, goal, now }: GoalState, account: string | undefined): Balance {
  return account === undefined
    ? goalBalance(goal)
    : balanceOf(findAccount(org.accounts, account), now);
}

/** `gc` may have removed the work that a retry would go on from, or that a follower would build on. */
export function whyCollected({ id, collectedAt }: Goal, instead: string): Refusal | undefined {
  if (collectedAt === undefined) return undefined;
  const day = new Date(collectedAt).toISOString().slice(0, 10);
  return refuse(
    "conflict",
    `\`downbeat gc\` removed the saved work of ${id} on ${day}. ${instead}`,
  );
}
