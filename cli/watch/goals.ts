import { groupBy } from "../../shared/protocol/group-by.ts";
import { formatUsd } from "../../shared/protocol/money.ts";
import type { GoalSummary } from "../../shared/protocol/org.ts";
import type { Status, TaskSummary } from "../../shared/protocol/task.ts";
import { type Colors, oneLine } from "../output.ts";
import { briefSpend } from "../render/money.ts";
import { renderStatus, toneOf } from "../render/task.ts";
import { shorten } from "../render/width.ts";
import { renderBar } from "./bar.ts";
import { type Board, busyFirst } from "./board.ts";
import { grid } from "./grid.ts";
import { firstOf, type Section } from "./layout.ts";

const BAR_CELLS = 6;

/** Where there is no room for every task, those that come first here are shown. */
const MARKS: Record<Status, string> = {
  held: "!",
  failed: "✗",
  working: "●",
  verifying: "●",
  landing: "●",
  in_review: "✓",
  ready: "○",
  waiting: "○",
  cancelled: "✗",
  done: "✓",
};
const BY_INTEREST = Object.keys(MARKS);

export function goalsSection(board: Board, width: number, colors: Colors): Section {
  const goals = busyFirst(board);
  if (goals.length === 0) {
    const hint = `No goal is open. Start one: ${colors.bold('downbeat run "<goal>"')}`;
    return { title: "Goals", wants: 1, draw: () => [hint] };
  }
  const tasksOf = ({ id }: GoalSummary): TaskSummary[] => board.tasks[id] ?? [];
  return {
    title: `Goals (${goals.length}${board.moreOpen ? "+" : ""} open)`,
    wants: goals.length + goals.flatMap(tasksOf).length,
    draw(rows) {
      const { shown, rest } = firstOf(goals, rows);
      const more = rest.length > 0 ? [[colors.dim(summarise(rest))]] : [];
      const wanted = shown.map((goal) => tasksOf(goal).length);
      const shares = shareEvenly(wanted, rows - shown.length - more.length);
      const cells = shown.flatMap((goal, at) => [
        goalCells(goal, colors),
        ...taskRows(tasksOf(goal), shares[at] ?? 0, colors),
      ]);
      return grid([...cells, ...more], width);
    },
  };
}

export function endedSection({ recent }: Board, width: number, colors: Colors): Section {
  const cells = recent.map((goal) => goalCells(goal, colors));
  return {
    title: "Lately ended",
    wants: recent.length,
    draw: (rows) => grid(cells.slice(0, rows), width),
  };
}

function goalCells(goal: GoalSummary, colors: Colors): string[] {
  const { id, status, tasksDone, tasksTotal } = goal;
  const title = (goal.judgeOnly ? colors.yellow("(judge only) ") : "") + oneLine(goal.title);
  const bar = renderBar(tasksDone / tasksTotal, BAR_CELLS, colors.green, colors);
  return [
    `${renderMark(status, colors)} ${colors.dim(id)} ${colors.bold(title)}`,
    renderStatus(status, colors),
    tasksTotal > 0 ? `${bar} ${tasksDone}/${tasksTotal}` : renderAssignee(goal),
    briefSpend(goal.spentUsd, goal.budgetUsd),
  ];
}

function taskRows(tasks: TaskSummary[], rows: number, colors: Colors): string[][] {
  const ranked = tasks.toSorted(
    (a, b) => BY_INTEREST.indexOf(a.status) - BY_INTEREST.indexOf(b.status),
  );
  const { shown, rest } = firstOf(ranked, rows);
  // In the plan's order, so that a task keeps its place as its status changes.
  const idCells = Math.max(...shown.map(({ id }) => id.length));
  const cells = tasks
    .filter((task) => shown.includes(task))
    .map((task) => taskCells(task, idCells, colors));
  return rest.length > 0 ? [...cells, [colors.dim(`  ${summarise(rest)}`)]] : cells;
}

function taskCells(task: TaskSummary, idCells: number, colors: Colors): string[] {
  const { id, status, attempts, spentUsd } = task;
  const again = attempts > 1 ? colors.yellow(` try ${attempts}`) : "";
  return [
    `  ${renderMark(status, colors)} ${colors.dim(id.padEnd(idCells))} ${oneLine(task.label)}`,
    renderStatus(status, colors),
    renderAssignee(task) + again,
    spentUsd > 0 ? formatUsd(spentUsd) : "",
  ];
}

function renderMark(status: Status, colors: Colors): string {
  return toneOf(status, colors)(MARKS[status]);
}

function renderAssignee({ assignee }: TaskSummary): string {
  return shorten(oneLine(assignee ?? ""), 12);
}

function summarise(rest: TaskSummary[]): string {
  const counts = [...groupBy(rest, ({ status }) => status)].map(
    ([status, some]) => `${some.length} ${status}`,
  );
  return `… ${rest.length} more: ${counts.join(", ")}`;
}

/** One row to each in turn, so that a goal of thirty tasks leaves some for a goal of two. */
function shareEvenly(wanted: number[], rows: number): number[] {
  const turns = wanted
    .flatMap((count, owner) => Array.from({ length: count }, (_, round) => ({ owner, round })))
    .toSorted((a, b) => a.round - b.round)
    .slice(0, rows);
  return wanted.map((_, at) => turns.filter(({ owner }) => owner === at).length);
}
