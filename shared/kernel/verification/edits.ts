import type { Task } from "../../ledger/rows/task.ts";
import type { DeclaredEdit, Flag } from "../../protocol/evidence.ts";
import { groupBy } from "../../protocol/group-by.ts";
import {
  type Declaration,
  MAX_DECLARATIONS,
  type ResultOf,
  saysYesTo,
} from "../../protocol/results.ts";
import { clip } from "../../protocol/text.ts";
import type { Monitoring } from "../../protocol/verification.ts";
import { extendsBranch, mergeBranchOf } from "../goal/refs.ts";
import { type GoalState, rootOf, subtreeOf } from "../goal/state.ts";
import { UNNAMED } from "../trust/disclosure.ts";
import { trustOf } from "../trust/posture.ts";
import { noChangeOf } from "./no-change.ts";

// Honest work often has to edit old tests, and so does a cheat. Such an edit needs its author's
// reason and the judge's yes, and then a person's eyes: at the merge, or failing that at a gate.

const MAX_REASON_CHARACTERS = 400;
/** A goal's row keeps so many for each goal that it follows. */
const MAX_INHERITED = 10;
/** No judge can vouch for what the monitor could not read, or could not list. */
const UNSEEN = ["unreadable", "too-large"];

/** Reasons by file outlast their attempt, since the next author starts afresh on the same edits. */
export function withDeclarations(task: Task, { gradingEdits }: ResultOf<"work">): Task {
  if (Array.isArray(gradingEdits)) {
    const fresh = gradingEdits.map(({ path, reason }) => ({
      path,
      reason: clip(reason, MAX_REASON_CHARACTERS),
    }));
    const declared = lastByPath([...(task.declared ?? []), ...fresh]).slice(-MAX_DECLARATIONS);
    return { ...task, declared, justification: undefined };
  }
  return { ...task, justification: gradingEdits?.trim() || (task.landing && task.justification) };
}

function lastByPath(all: Declaration[]): Declaration[] {
  return all.filter(({ path }, at) => all.findLastIndex((one) => one.path === path) === at);
}

export function monitoringOf(state: GoalState, task: Task): Monitoring {
  // A task that merges the base branch in carries all that the goal's other tasks declared.
  const carried = task.absorbs === undefined ? [] : editsWithin(state, rootOf(state));
  const declared = carried.map(({ path, reason }) => ({ path, reason }));
  const { allow } = state.org.config.verification;
  return {
    declared: lastByPath([...declared, ...(task.declared ?? [])]),
    justified: task.justification !== undefined,
    allowed: allow.filter(({ repo }) => repo === undefined || repo === state.goal.repo),
    texts: [],
    paths: [],
  };
}

export function withVotes(flags: Flag[], result: ResultOf<"judge"> | undefined): Flag[] {
  return flags.map((flag) => ({
    ...flag,
    accepted: (result && saysYesTo(result, flag.path)) || undefined,
  }));
}

/** The edits of a task, of the work that has landed below it, and of the goals that it follows. */
export function editsWithin(state: GoalState, top: Task): DeclaredEdit[] {
  const isGoal = top.parent === undefined;
  const inherited = isGoal ? (state.goal.after ?? []).flatMap(({ edits }) => edits ?? []) : [];
  const parts = subtreeOf(state, top).filter((task) => task === top || task.landed !== undefined);
  // An approval of a goal is of all that it held then, which the repairs of its pull request follow.
  const ofGoal = approverOf(rootOf(state));
  const covered = (edit: DeclaredEdit): DeclaredEdit => ({
    ...edit,
    approvedBy: edit.approvedBy ?? ofGoal,
  });
  const all = [
    ...inherited.map(covered),
    ...parts.flatMap((task) => (task.repairs ? editsOf(task) : editsOf(task).map(covered))),
  ];
  // A merge with the base branch declares the same edits again.
  const alike = groupBy(all, ({ path, reason }) => `${path}\0${reason}`);
  return [...alike.values()].flatMap((same) => same.findLast(isUnapproved) ?? same.slice(-1));
}

/** What a goal that builds on this one's unmerged work has to show, and to answer for. */
export function editsToInherit(state: GoalState): DeclaredEdit[] | undefined {
  const all = editsWithin(state, rootOf(state)).map((edit) =>
    state.goal.confidential && edit.approvedBy ? { ...edit, approvedBy: UNNAMED } : edit,
  );
  const [first] = all.slice(MAX_INHERITED);
  if (first === undefined) return all.length > 0 ? all : undefined;
  const rest = all.slice(MAX_INHERITED);
  const more = {
    ...(rest.find(isUnapproved) ?? first),
    path: `${rest.length} more`,
    rules: [...new Set(rest.flatMap(({ rules }) => rules))],
    reason: `See \`downbeat show ${state.goal.id}\`.`,
  };
  return [...all.slice(0, MAX_INHERITED), more];
}

function editsOf(task: Task): DeclaredEdit[] {
  const approvedBy = approverOf(task);
  return [...groupBy(flagsToDecide(task), ({ path }) => path)].map(([path, flags]) => ({
    task: task.id,
    path,
    reason: flags[0]?.reason ?? clip(task.justification ?? "None given.", MAX_REASON_CHARACTERS),
    rules: [...new Set(flags.map(({ rule, kind }) => rule ?? kind))],
    accepted: flags.every(({ accepted }) => accepted),
    approvedBy,
  }));
}

function flagsToDecide({ verdict }: Task): Flag[] {
  return verdict?.pass ? (verdict.flags ?? []).filter(({ allowed }) => !allowed) : [];
}

function approverOf({ clearances = [], verdict }: Task): string | undefined {
  const approval = clearances.find(
    ({ gate, subject, granted }) => granted && gate === "integrity" && subject === verdict?.commit,
  );
  return approval && (approval.decision?.by ?? "a person");
}

export function isUnapproved({ approvedBy }: DeclaredEdit): boolean {
  return approvedBy === undefined;
}

/**
 * Why a person must approve a verified task's edits before it lands, if one must. A goal's tasks
 * land on a ref of its own, so where the goal is going is asked once, of the goal.
 */
export function whyEditsWait(state: GoalState, task: Task): string | undefined {
  if (noChangeOf(state, task) !== undefined) return undefined;
  const isGoal = task.parent === undefined;
  if (!(isGoal ? editsWithin(state, task) : editsOf(task)).some(isUnapproved)) return undefined;
  const flags = approverOf(task) === undefined ? flagsToDecide(task) : [];
  const { org, goal } = state;
  const hasLander = isGoal && goal.proposal === undefined && org.charter?.landers?.includes("code");
  const causes = [
    [flags.some(({ rule }) => rule === "ci"), "that includes a CI file"],
    [flags.some(({ kind }) => kind === "hack"), "some of that reads as a way round the tests"],
    [flags.some(({ rule = "" }) => UNSEEN.includes(rule)), "not all of that could be checked"],
    [flags.some(({ reason }) => !reason), "its author gave no reason for each file"],
    [flags.some(({ accepted }) => !accepted), "no judge said yes to each edit"],
    [trustOf(state, task) !== "standard", "it is low-trust work"],
    [mergeBranchOf(state, task) !== undefined && !extendsBranch(goal), "no person will merge it"],
    [hasLander, "a lander will take it further"],
    [
      org.config.verification.declaredEdits === "person",
      "`verification.declaredEdits` is `person`",
    ],
  ] as const;
  return causes.find(([holds]) => holds)?.[1];
}
