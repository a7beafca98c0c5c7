import type { FiringView, RoutineHistory, RoutineView } from "../../shared/protocol/routine.ts";
import { describeSchedule } from "../../shared/protocol/schedule.ts";
import { clip } from "../../shared/protocol/text.ts";
import { type Colors, oneLine, plain } from "../output.ts";
import { indented, paragraphs, table, titled } from "./table.ts";
import { renderHold } from "./task.ts";

export function renderRoutines(routines: RoutineView[], colors: Colors): string {
  return table(
    routines.map((routine) => [
      routine.id,
      routine.employee,
      describeTiming(routine),
      renderNext(routine, colors),
      clip(oneLine(routine.intent), 50),
    ]),
  );
}

export function renderRoutine(routine: RoutineView, colors: Colors): string {
  const { id, revision, employee, hold } = routine;
  const facts = [`revision ${revision}`, `for ${employee}`, describeTiming(routine)];
  const headline = [colors.bold(`Routine ${id}`), facts.join(", "), renderNext(routine, colors)];
  return paragraphs(headline.join("  "), hold && renderHold(hold, colors));
}

export function renderHistory(routine: RoutineHistory, colors: Colors): string {
  const { overlap, missed, repo, base, priority, budgetUsd, trust, env = {} } = routine;
  const terms = Object.entries({ overlap, missed, repo, base, priority, budgetUsd, trust, ...env })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [name, oneLine(String(value))]);
  const revisions = routine.revisions.map((one) => [
    String(one.revision),
    one.at,
    oneLine(one.by),
    describeTiming(one),
    clip(oneLine(one.intent), 40),
  ]);
  const firings = routine.firings.map((firing) => `${firing.at}  ${describeFiring(firing)}`);
  return paragraphs(
    renderRoutine(routine, colors),
    indented(plain(routine.intent)),
    table(terms, "  "),
    titled("Revisions", table(revisions), colors),
    titled("Firings", firings.join("\n"), colors),
  );
}

export function describeFiring({ outcome, goal, detail, revision }: FiringView): string {
  const facts = [goal && `goal ${goal}`, detail && oneLine(detail)].filter(Boolean).join(", ");
  return `${outcome} (revision ${revision})${facts && `: ${facts}`}`;
}

function describeTiming(terms: Pick<RoutineView, "schedule" | "timezone">): string {
  return `${oneLine(describeSchedule(terms.schedule))} (${terms.timezone})`;
}

function renderNext({ nextAt, hold }: RoutineView, colors: Colors): string {
  return nextAt === null ? colors.yellow(hold ? "held" : "paused") : `next at ${nextAt}`;
}
