import type {
  ExperimentSummary,
  ExperimentView,
  Grade,
  ReplayResult,
} from "../../shared/protocol/experiment.ts";
import { formatP } from "../../shared/protocol/figures.ts";
import { formatUsd } from "../../shared/protocol/money.ts";
import { clip, plural } from "../../shared/protocol/text.ts";
import type { Followed } from "../follow-experiment.ts";
import { type Colors, oneLine, plain } from "../output.ts";
import { paragraphs, table, titled } from "./table.ts";
import { renderHold, renderSpend } from "./task.ts";

function renderGrade(grade: Grade | undefined, colors: Colors): string {
  if (grade === undefined) return colors.dim("-");
  if (grade === "passed") return colors.green(grade);
  return grade === "failed" ? colors.red(grade) : colors.yellow(grade);
}

/** What it will do and may cost, before it starts. */
export function renderEstimate(plan: ExperimentView): string {
  const { kind, cases, arms, replays, budgetUsd, replayBudgetUsd, agents } = plan;
  const names = arms.map(({ name }) => name).join(", ");
  const what =
    kind === "evolve"
      ? `${plural(cases.length, "case")} will be replayed on ${names}${arms.length > 1 ? "" : " and on what the evolver proposes"}`
      : `${plural(cases.length, "goal")} will be replayed on ${names}`;
  const isShort = budgetUsd < replays.planned * replayBudgetUsd;
  return [
    `${what}: ${plural(replays.planned, "replay")}, of at most ${formatUsd(replayBudgetUsd)} each, by ${oneLine(agents.join("; "))}.`,
    `It may cost up to ${formatUsd(budgetUsd)}${isShort ? ", and stops early if that runs out" : ""}.`,
    renderSetAside(plan),
  ]
    .filter(Boolean)
    .join("\n");
}

export function renderReplay(
  replay: ReplayResult,
  count: number,
  { replays, arms, kind }: ExperimentView,
  colors: Colors,
): string {
  const planned = String(Math.max(count, replays.planned));
  const place = colors.dim(`${String(count).padStart(planned.length)}/${planned}`);
  if (kind === "oracles") return `${place}  ${replay.case}`;
  const arm = replay.arm.padEnd(Math.max(...arms.map(({ name }) => name.length)));
  const repeat = replay.repeat > 1 ? ` (run ${replay.repeat})` : "";
  const grade =
    renderGrade(replay.grade, colors) + " ".repeat("withheld".length - replay.grade.length);
  const why = replay.grade === "passed" ? "" : `: ${clip(oneLine(replay.reason), 100)}`;
  return `${place}  ${colors.dim(replay.goal)}  ${arm}  ${grade}  ${formatUsd(replay.spentUsd)}  ${replay.case}${repeat}${why}`;
}

export function renderSetAside({ setAside }: ExperimentView): string {
  return setAside
    .map(({ subject, reason }) => oneLine(`Set aside ${subject}: ${reason}`))
    .join("\n");
}

/** What a person must do for it to go on, if it has not ended for good. */
export function renderWayOn(
  { id, status, hold, budgetUsd }: ExperimentView,
  colors: Colors,
): string {
  const resume = `downbeat resume ${id}`;
  if (hold !== undefined) return `${renderHold(hold, colors)}\nThen: ${resume}`;
  if (status === "running") return `It has not ended, and nothing is lost. Go on with: ${resume}`;
  return status === "out_of_budget"
    ? `To go on: downbeat budget raise ${id} ${Math.ceil(budgetUsd * 1.5)} && ${resume}`
    : "";
}

export function renderHeading(
  { id, kind, status, spentUsd, budgetUsd }: ExperimentSummary,
  colors: Colors,
): string {
  const title = { evolve: "Evolution", bench: "Bench", oracles: "Check of oracles" }[kind];
  return `${colors.bold(`${title} ${id}`)}  ${status.replaceAll("_", " ")}  ${renderSpend({ spentUsd, budgetUsd })}`;
}

/** Each case, the test, and the decision. */
export function renderCycle({ experiment, replays }: Followed, colors: Colors): string {
  const { cases, arms, comparisons, reason, promoted, status } = experiment;
  const cell = (id: string, arm: string): string =>
    replays
      .filter((one) => one.case === id && one.arm === arm)
      .map(({ grade }) => renderGrade(grade, colors))
      .join(", ") || renderGrade(undefined, colors);
  const grid = [
    ["case", ...arms.map(({ name }) => name), ""].map(colors.dim),
    ...cases.map(({ id, title }) => [
      id,
      ...arms.map(({ name }) => cell(id, name)),
      clip(oneLine(title), 50),
    ]),
  ];
  const incumbent = arms[0]?.name;
  const decisions = comparisons.map(
    ({ candidate, decision, reason, cases, passed, flags, ...test }) => {
      const lines = [
        `Passed: ${passed.candidate} of ${cases}, and ${incumbent} ${passed.incumbent}. Integrity flags: ${flags.candidate}, and ${incumbent} ${flags.incumbent}.`,
        `Sign test: ${test.wins} won, ${test.losses} lost, p = ${formatP(test.pValue)}, against ${formatP(test.alpha)}.`,
        oneLine(reason),
      ];
      return titled(`${candidate} is ${decision}`, lines.join("\n"), colors);
    },
  );
  const outcome = promoted
    ? `${promoted} is now the active harness. To go back: downbeat promote ${incumbent}`
    : status !== "running" && "The active harness stays as it is.";
  return paragraphs(
    renderHeading(experiment, colors),
    replays.length > 0 && table(grid, "  "),
    renderSetAside(experiment),
    ...(comparisons.length > 0 ? decisions : [plain(reason ?? "")]),
    outcome,
    renderWayOn(experiment, colors),
  );
}
