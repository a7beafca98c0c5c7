import { goalOf } from "../../ledger/ids.ts";
import type { ProviderPause } from "../../ledger/rows/account.ts";
import type { ProviderTrouble } from "../../ledger/rows/beat.ts";
import type { Routine } from "../../ledger/rows/routine.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { NO_SUCH_TARGET } from "../../protocol/landing.ts";
import { formatUsd, type Micros, toUsd } from "../../protocol/money.ts";
import type { Hold } from "../../protocol/task.ts";
import { plural } from "../../protocol/text.ts";
import type { Forge } from "../core/forge.ts";
import { type Balance, describeBalance } from "../org/accounts.ts";
import { dayOf, nextRenewal } from "../org/windows.ts";
import type { NewHold } from "./holds.ts";
import { sourceOf } from "./source.ts";
import type { GoalState } from "./state.ts";

// What a person reads about each hold, and the command that clears it.

export const NO_TEST_COMMAND: Hold = {
  reason: "no_test_command",
  detail:
    "The repository has no test command, so nothing could be verified. Give one, or let the " +
    "judge alone decide with `downbeat config set judgeOnly true`.",
  next: 'downbeat config set testCommand "<command>"',
};

export function emptySuite(goal: string): Hold {
  return {
    ...NO_TEST_COMMAND,
    detail:
      "The test command runs no test, so nothing could be verified. Give one that does, or let the " +
      "judge alone decide with `downbeat config set judgeOnly true`. If the goal is to write the " +
      `first tests, run \`${retry(goal)} --accept-red-baseline\`.`,
  };
}

export function redBaseline(goal: string, baseline: Task): Hold {
  const detail =
    "The base commit does not pass by itself, so no work was started. Mend the commands " +
    "(`setupCommand`, `testCommand`, `commandTimeoutSeconds`) or this machine, and retry. If the " +
    `goal is to mend the tests, retry with --accept-red-baseline. Tests that may fail go in ` +
    `\`knownFailures\`.\n${baseline.reason ?? ""}`;
  return { reason: "baseline", detail, next: retry(goal) };
}

/** A retry would read the same commit. */
export function badFile(goal: string, baseline: Task): Hold {
  const detail = `${baseline.reason ?? ""}\nCommit a mended file, and submit the goal again.`;
  return { reason: "baseline", detail, next: `downbeat cancel ${goal}` };
}

export function unmergedPredecessors(goal: string, baseline: Task): Hold {
  const detail = `${baseline.reason ?? ""} Merge them yourself, and submit the goal again from there.`;
  return { reason: "baseline", detail, next: `downbeat cancel ${goal}` };
}

export function noReviewer(): Hold {
  const detail =
    "The org has no reviewer but its author, and its definition of done asks for a review.";
  return { reason: "no_reviewer", detail, next: "downbeat hire <name> --role reviewer" };
}

export function unassigned({ id, assignee }: Task): Hold {
  const why =
    assignee === undefined
      ? "its manager has no engineer"
      : `${assignee} has either left the org, or has no report for such work`;
  const detail = `Nobody can take it: ${why}. Its work so far is kept.`;
  return { reason: "unassigned", detail, next: `downbeat assign ${id} <employee>` };
}

export const PAUSED_ORG: NewHold = {
  reason: "paused",
  detail: "The whole org is paused.",
  next: "downbeat unpause",
};

export function pausedEmployee(name: string): NewHold {
  return {
    reason: "paused",
    employee: name,
    detail: `It waits for ${name}, who is paused.`,
    next: `downbeat employee resume ${name}`,
  };
}

export function providerLimit(
  task: string,
  { until, detail }: ProviderPause,
): Hold & { until: number } {
  return {
    reason: "provider_limit",
    detail: `${detail}\nIt goes on by itself at ${new Date(until).toISOString()}. To try sooner, retry.`,
    next: retry(task),
    until,
  };
}

export function repeatedFaults(task: Task, cause: string): Hold {
  const count = plural(task.faults, "fault");
  return {
    reason: "faults",
    detail: `Its ${task.step} step met ${count} in a row, which used no attempt. The last: ${cause}`,
    next: retry(task.id),
  };
}

export function providerRefusal(task: Task, { detail, refused }: ProviderTrouble): Hold {
  const advice = refused
    ? "It would refuse again. Retry with a note that explains the work, or give the role another model."
    : "Check `provider` and `models` with `downbeat doctor`, and then retry.";
  return { reason: "provider", detail: `${detail}\n${advice}`, next: retry(task.id) };
}

export type Blocker = Extract<
  Hold["reason"],
  "sandbox" | "engine" | "secret" | "lfs" | "signing" | "base_gone"
>;

export function blocked(task: Task, reason: Blocker, detail: string): Hold {
  return { reason, detail, next: retry(goalOf(task.id)) };
}

export function question(task: Task, text: string): Hold {
  return { reason: "needs_human", detail: text, next: `downbeat tell ${task.id} "<your answer>"` };
}

export function faultyScenario(task: Task, scenario: string, reason: string): Hold {
  const detail =
    `The judge calls hidden scenario ${scenario} faulty: ${reason}\nThe scenario is in ` +
    `\`downbeat logs ${task.id}\`. Drop it, or retry without that flag to have it judged again.`;
  return { reason: "scenario", detail, next: `${retry(task.id)} --drop-scenario ${scenario}` };
}

export function brokenContract(task: Task): Hold {
  const detail = "Its criteria are not those that were frozen at planning. The ledger is damaged.";
  return { reason: "stranded", detail, next: `downbeat cancel ${task.id}` };
}

export function stranded(task: Task): Hold {
  const detail =
    "Nothing was going to move this task. That points to a damaged ledger, or to a bug.";
  return { reason: "stranded", detail, next: retry(task.id) };
}

export function awaitingApproval(id: string, detail: string): Hold {
  return { reason: "approval", detail, next: `downbeat approve ${id}` };
}

export function beatCapHold(task: Task, cap: Micros, spent: Micros, needs: Micros): Hold {
  const flag = task.parent === undefined ? " --beat" : "";
  const detail = `A ${task.step} beat reached its cap of ${dollars(cap)}. ${shortfall(spent, needs)}`;
  return {
    reason: "budget",
    detail,
    next: `downbeat budget raise ${task.id} ${suggestCap(cap, spent + needs)}${flag}`,
  };
}

export function capHold(balance: Balance, needs: Micros, now: number): NewHold {
  const { name, account, cap, spent, lent, window } = balance;
  // A cap that was taken away since the call was refused is infinite. The rules clear that hold.
  const limit = Number.isFinite(cap) ? cap : 0;
  const renewal = nextRenewal(window, now);
  const later = renewal === undefined ? "" : ` Its window moves on at ${dayOf(renewal)} 00:00 UTC.`;
  return {
    reason: "budget",
    detail: `${describeBalance(balance)} reached its cap of ${dollars(limit)}. ${shortfall(spent + lent, needs)}${later}`,
    next: `downbeat budget raise ${name} ${suggestCap(limit, spent + needs)}`,
    shortage: { account, cap: limit, spent, needs },
  };
}

export function unpricedHold(task: Task, model: string): NewHold {
  const price = '{ "inputPerMTok": <dollars>, "outputPerMTok": <dollars> }';
  // The agent chose this name, and a person will paste it into a shell.
  const name = /^[\w.:/@-]+$/.test(model) ? model : "<model>";
  return {
    reason: "unpriced_model",
    detail: `The model "${model}" has no known price, so its calls cannot be counted and were refused.`,
    next: `downbeat config set prices.${name} '${price}' && downbeat retry ${task.id}`,
  };
}

/** As GitHub, Gitea and GitLab say it. */
const WANTS_SIGNATURE = /verified signatures|from unverified commit|Commit must be signed/;
const UNVERIFIED =
  "The branch takes only commits whose signatures its host can verify. If Downbeat has a key, add " +
  "that to the account of the commits' author, and retry. If the rule is newer than the goal, " +
  "submit the goal again.";

/** `branch` is set if the target is the base branch. */
export function refusedPush(
  task: Task,
  branch: string | undefined,
  { reason: cause, advice }: { reason: string; advice?: string },
): Hold {
  if (advice !== undefined) return stalled(task, undefined, advice, cause);
  if (WANTS_SIGNATURE.test(cause)) return stalled(task, undefined, UNVERIFIED, cause);
  if (task.repairs && /merge queue/.test(cause)) return inMergeQueue(task);
  if (branch === undefined) return stalled(task, branch, `Git refused the push: ${cause}`);
  if (/currently checked out/.test(cause)) {
    const detail =
      `${branch} is checked out, and is never moved under you. Switch away from it ` +
      "(`git switch --detach`), and retry.";
    return stalled(task, branch, detail);
  }
  if (cause.endsWith(NO_SUCH_TARGET))
    return stalled(task, branch, `${branch} ${NO_SUCH_TARGET} Put it back, and retry.`);
  const isProtected = /protect|rule violation/i.test(cause) ? "is protected" : "may be protected";
  const detail = `${branch} ${isProtected}: the push was refused. Let Downbeat push to it, and retry.`;
  return stalled(task, branch, detail, cause);
}

export function unansweredPush(task: Task, cause: string): Hold {
  const detail =
    "An earlier push to its target got no answer and cannot be called off, so it may still " +
    "arrive. Nothing in it is cancelled, and nothing passes it, until it has landed or the target " +
    "has moved. Let Downbeat push there, or push any commit there yourself, and retry.";
  return stalled(task, undefined, detail, cause);
}

export function baseGone(state: GoalState): Hold {
  const { since } = sourceOf(state);
  const detail =
    `No branch has ${since.slice(0, 10)} any more, which this work started from, and to publish ` +
    "it would bring that back. Name a branch, and the goal's own change is carried onto it.";
  return { reason: "landing", detail, next: `downbeat retry ${state.goal.id} --onto <branch>` };
}

export function pullOnOldBase(state: GoalState): Hold {
  const { id, branch, baseBranch: base } = state.goal;
  const detail =
    `${base} was rewritten, and merging the pull request would bring back what was taken out. ` +
    `Move its commits to the new history: \`git fetch origin && git switch ${branch} && git pull ` +
    `--ff-only && git rebase --onto origin/${base} ${sourceOf(state).since} && git push --force-with-lease\`.`;
  return { reason: "landing", detail, next: retry(id) };
}

export function outrun(task: Task, branch: string | undefined, races: number): Hold {
  const detail = `Its target moved during the tests ${races} times in a row. Retry when it is quieter.`;
  return stalled(task, branch, detail);
}

export function bouncedOften(task: Task, bounces: number): Hold {
  const detail = `The merge queue has sent it back ${bounces} times. Retry to pay for more repairs.`;
  return stalled(task, undefined, detail);
}

export function carriedOften(task: Task, carries: number, isBehind = false): Hold {
  const [cause, cure] = isBehind
    ? ["workflow files changed", "they have settled, or once Downbeat may push workflow files"]
    : ["history was rewritten", "that has settled"];
  const detail =
    `It has been moved to a newer base ${carries} times, and each needs a new verification. The ` +
    `last time, the base's ${cause} before it could land. Its work is kept. Retry when ${cure}.`;
  return stalled(task, undefined, detail);
}

export function redTarget(task: Task, target: string, commit: string, failure: string): Hold {
  const detail =
    `${target} is red by itself, at ${commit.slice(0, 10)}. No change is to blame, and none ` +
    `can land. Mend it, and retry.\n${failure}`;
  return { reason: "red_target", detail, next: retry(task.id) };
}

export function outOfRounds({ id }: Task, limit: Forge["repairLimit"]): Hold {
  const { rounds, setting, holdReason = "forge" } = limit;
  const detail = `The pull request has had its ${plural(rounds, "repair")} (\`${setting}\`). Retry to pay for this one too.`;
  return { reason: holdReason, detail, next: retry(id) };
}

function inMergeQueue({ id }: Task): Hold {
  const detail =
    "The pull request is in a merge queue, which will merge it without this repair. " +
    "Take it out of the queue, and the repair lands by itself.";
  return { reason: "merge_queue", detail, next: retry(id) };
}

export function unopened({ id }: Task, cause: string, reason: Hold["reason"] = "forge"): Hold {
  const detail =
    `Its branch is published, but the pull request could not be opened. ${cause}\nThat is tried ` +
    `again by itself. To do without one: \`downbeat retry ${id} --publish\`.`;
  return { reason, detail, next: retry(id) };
}

export function ownerIsGone({ id, terms }: Routine): Hold {
  const detail = `It is paused, because ${terms.employee} no longer takes goals. Give it to another employee, or remove it.`;
  return {
    reason: "routine",
    detail,
    next: `downbeat routine revise ${id} --employee <name> && downbeat routine resume ${id}`,
  };
}

export function failingRoutine({ id, failures }: Routine, cause: string): Hold {
  const detail = `It is paused after ${failures} failed firings in a row. The last: ${cause}`;
  return { reason: "routine", detail, next: `downbeat routine resume ${id}` };
}

function stalled(task: Task, branch: string | undefined, detail: string, cause?: string): Hold {
  const next = retry(task.id);
  const otherwise = branch && ` To get a branch in place of the merge: \`${next} --publish\`.`;
  const text = [detail, otherwise, cause && `\n${cause}`].join("");
  return { reason: "landing", detail: text, next };
}

function shortfall(used: Micros, needs: Micros): string {
  const next = needs > 1 ? `, and going on could cost ${dollars(needs)}` : "";
  return `${dollars(used)} is used${next}. The work so far is kept.`;
}

/** Half as much again, in whole dollars, and at least enough for the call that did not fit. */
function suggestCap(cap: Micros, atLeast: Micros): number {
  return Math.ceil(toUsd(Math.max(cap, atLeast) * 1.5));
}

function dollars(amount: Micros): string {
  return formatUsd(toUsd(amount));
}

function retry(id: string): string {
  return `downbeat retry ${id}`;
}
