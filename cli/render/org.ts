import type { GoalSummary, StatusView } from "../../shared/protocol/org.ts";
import { clip, firstLine } from "../../shared/protocol/text.ts";
import { type Colors, oneLine } from "../output.ts";
import { paragraphs, table, titled } from "./table.ts";
import { renderSpend, renderStatus } from "./task.ts";

export function renderOrg(status: StatusView, colors: Colors): string {
  const { running, open, recent, concurrency } = status;
  const paused =
    status.paused &&
    colors.yellow(`${oneLine(status.paused.by)} has paused the org. To go on: downbeat unpause`);
  if (open.length + recent.length === 0)
    return paragraphs(paused, 'No goals yet. Start one with `downbeat run "<goal>"`.');
  const beats = running.map((beat) => [
    colors.dim(beat.task),
    beat.kind,
    oneLine(beat.employee ?? ""),
  ]);

  return paragraphs(
    paused,
    titled(`Running (${running.length} of ${concurrency} slots)`, table(beats), colors),
    titled(
      status.moreOpen ? `Open (the oldest ${open.length})` : "Open",
      renderGoals(open, colors),
      colors,
    ),
    titled("Ended", renderGoals(recent, colors), colors),
    open.some(({ hold }) => hold) &&
      "Some work is held. `downbeat stuck` says why, and what clears it.",
  );
}

function renderGoals(goals: GoalSummary[], colors: Colors): string {
  const rows = goals.map((goal) => [
    goal.id,
    renderStatus(goal.status, colors),
    goal.tasksTotal > 0 ? `${goal.tasksDone}/${goal.tasksTotal} tasks` : "",
    renderSpend(goal),
    clip(oneLine(goal.title), 50) + (goal.judgeOnly ? colors.yellow(" (judge only)") : ""),
  ]);
  const lines = table(rows).split("\n");
  return goals.flatMap((goal, at) => [lines[at], ...renderBadEnd(goal, colors)]).join("\n");
}

function renderBadEnd({ status, finishedAt, reason = "" }: GoalSummary, colors: Colors): string[] {
  if (status !== "failed" && status !== "cancelled") return [];
  const facts = [finishedAt, clip(oneLine(firstLine(reason)), 100)];
  return [colors.dim(`  ${facts.filter(Boolean).join("  ")}`)];
}
