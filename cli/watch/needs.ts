import { groupHolds } from "../../shared/protocol/holds.ts";
import { type Colors, oneLine } from "../output.ts";
import { countNeeds } from "../render/statusline.ts";
import { widthOf } from "../render/width.ts";
import { type Board, titleOf } from "./board.ts";
import type { Section } from "./layout.ts";

interface Need {
  subject: string;
  reason: string;
  detail: string;
  next: string;
}

const PROMPT = "  $ ";
const GOING_ON = " \\";

/** What waits for a person, each with the command that clears it. */
export function needsSection(board: Board, width: number, colors: Colors): Section {
  const entries = listNeeds(board).map(({ subject, reason, detail, next }) => [
    `${colors.yellow("!")} ${colors.dim(subject)} ${colors.yellow(reason)}  ${oneLine(detail)}`,
    ...foldCommand(oneLine(next), width - PROMPT.length).map(
      (line, at) => colors.dim(at === 0 ? PROMPT : " ".repeat(PROMPT.length)) + colors.bold(line),
    ),
  ]);
  const wants = entries.flat().length;
  return {
    title: colors.yellow(`Needs a person (${countNeeds(board)})`),
    wants,
    draw(rows) {
      if (wants <= rows) return entries.flat();
      const count = entries.findIndex((_, at) => entries.slice(0, at + 1).flat().length >= rows);
      const shown = entries.slice(0, Math.max(1, count));
      const rest = entries.length - shown.length;
      const more = `… ${rest} more: downbeat approvals, or stuck`;
      return [...shown.flat(), colors.dim(more)].slice(0, rows);
    },
  };
}

function listNeeds(board: Board): Need[] {
  const { approvals, held } = board;
  const decisions = approvals.map(({ id, task, kind, detail }) => ({
    subject: task ?? id,
    reason: `${kind} approval`,
    // These gates say much the same each time, so the task's title tells more.
    detail: (task && ["start", "plan", "result"].includes(kind) && titleOf(board, task)) || detail,
    next: `downbeat approve ${id}`,
  }));
  const others = held.filter(({ hold }) => hold.reason !== "approval");
  const holds = groupHolds(others).flatMap(({ hold, held: [first, ...rest] }) =>
    first ? { ...hold, subject: rest.length > 0 ? `${first.id} +${rest.length}` : first.id } : [],
  );
  return [...decisions, ...holds];
}

/** A command that is cut short cannot be run, so a long one is folded as a shell would take it. */
function foldCommand(command: string, width: number): string[] {
  if (widthOf(command) <= width) return [command];
  const lines: string[] = [];
  for (const word of command.match(/(?:'[^']*'|"[^"]*"|\S)+/g) ?? []) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length === 0 || widthOf(joined + GOING_ON) > width) lines.push(word);
    else lines[lines.length - 1] = joined;
  }
  return lines.map((line, at) => (at < lines.length - 1 ? line + GOING_ON : line));
}
