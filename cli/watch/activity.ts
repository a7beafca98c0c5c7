import type { BudgetView } from "../../shared/protocol/budget.ts";
import { formatUsd } from "../../shared/protocol/money.ts";
import { ORG } from "../../shared/protocol/names.ts";
import { firstLine } from "../../shared/protocol/text.ts";
import { type Colors, oneLine } from "../output.ts";
import { describeSpend, renderIncident } from "../render/money.ts";
import { clockTime, renderVerb } from "../render/progress.ts";
import { table } from "../render/table.ts";
import { shorten } from "../render/width.ts";
import { renderBar } from "./bar.ts";
import { type Board, titleOf } from "./board.ts";
import { grid } from "./grid.ts";
import { firstOf, type Section } from "./layout.ts";

const BAR_CELLS = 14;
const BAR_FROM_WIDTH = 64;
const SUBJECT_FROM_WIDTH = 56;

export function runningSection(board: Board, width: number, colors: Colors): Section {
  const beats = board.running
    .toSorted((a, b) => a.startedAt.localeCompare(b.startedAt) || a.id.localeCompare(b.id))
    .map((beat) => [
      `${colors.cyan("●")} ${colors.dim(beat.task)} ${oneLine(titleOf(board, beat.task) ?? "")}`,
      colors.cyan(beat.kind),
      shorten(oneLine(beat.employee ?? ""), 12),
      // By the org's clock, which this machine's may not agree with.
      elapsed(Date.parse(board.at) - Date.parse(beat.startedAt)).padStart(6),
      formatUsd(beat.spentUsd),
    ]);
  const pauses = board.providerPauses.map(({ until, detail }) =>
    colors.yellow(`A provider is paused until ${clockTime(until)}: ${oneLine(detail)}`),
  );
  const title = `Running (${beats.length} of ${board.concurrency} slots)`;
  return listing(title, [...pauses, ...grid(beats, width)], colors);
}

/** The org's budget, and then the others that have a cap, the fullest first. */
export function spendSection({ budgets, running }: Board, width: number, colors: Colors): Section {
  const rank = (budget: BudgetView): number =>
    budget.scope === ORG ? Number.MAX_VALUE : shareSpent(budget);
  // A budget counts a beat when it ends, and a goal's line counts it as it runs.
  const unbooked = running.reduce((sum, { spentUsd }) => sum + spentUsd, 0);
  const pending = unbooked > 0 ? colors.dim(`+ ${formatUsd(unbooked)} running`) : "";
  const rows = budgets
    .filter(({ scope, capUsd }) => scope === ORG || capUsd !== null)
    .toSorted((a, b) => rank(b) - rank(a))
    .map((budget) => [
      shorten(oneLine(budget.scope), 12),
      ...(width >= BAR_FROM_WIDTH ? [renderGauge(budget, colors)] : []),
      describeSpend(budget),
      renderIncident(budget, colors) || (budget.scope === ORG ? pending : ""),
    ]);
  return listing("Spend", rows.length > 0 ? table(rows).split("\n") : [], colors);
}

export function eventsSection({ events, at: now }: Board, width: number, colors: Colors): Section {
  const isToday = (at: string): boolean =>
    new Date(at).toDateString() === new Date(now).toDateString();
  return {
    title: "Recent events",
    wants: events.length,
    draw(rows) {
      const cells = events
        .slice(-rows)
        .map(({ at, task, label, type, message }) => [
          colors.dim(isToday(at) ? clockTime(at) : new Date(at).toDateString().slice(4, 10)),
          ...(width >= SUBJECT_FROM_WIDTH ? [shorten(task || oneLine(label), 16)] : []),
          renderVerb(type, colors),
          oneLine(firstLine(message)),
        ]);
      return table(cells).split("\n");
    },
  };
}

function listing(title: string, lines: string[], colors: Colors): Section {
  return {
    title,
    wants: lines.length,
    draw(rows) {
      const { shown, rest } = firstOf(lines, rows);
      return rest.length > 0 ? [...shown, colors.dim(`… ${rest.length} more`)] : shown;
    },
  };
}

function shareSpent({ spentUsd, capUsd }: BudgetView): number {
  return capUsd ? Math.min(1, spentUsd / capUsd) : 0;
}

function renderGauge(budget: BudgetView, colors: Colors): string {
  const tones = { reached: colors.red, warning: colors.yellow, none: colors.green };
  return renderBar(shareSpent(budget), BAR_CELLS, tones[budget.incident?.kind ?? "none"], colors);
}

function elapsed(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const two = (count: number): string => String(count % 60).padStart(2, "0");
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60
    ? `${minutes}m${two(seconds)}s`
    : `${Math.floor(minutes / 60)}h${two(minutes)}m`;
}
