import type { BudgetView, SpendLine, Window } from "../../shared/protocol/budget.ts";
import { formatUsd } from "../../shared/protocol/money.ts";
import { type Colors, oneLine } from "../output.ts";
import { table } from "./table.ts";

const PERIODS: Record<Window, string> = {
  month: "this month",
  week: "this week",
  rolling30: "in the last 30 days",
  total: "in all",
};

export function renderBudgets(budgets: BudgetView[], colors: Colors): string {
  return table(
    budgets.map((budget) => {
      const { scope, reservedUsd } = budget;
      const remarks = [
        renderCompute(budget),
        reservedUsd > 0 && `${formatUsd(reservedUsd)} more is reserved`,
        renderIncident(budget, colors),
      ];
      return [scope, describeSpend(budget), remarks.filter(Boolean).join("; ")];
    }),
  );
}

export function describeSpend({ spentUsd, capUsd, window }: BudgetView): string {
  const cap = capUsd === null ? "" : ` of ${formatUsd(capUsd)}`;
  return `${formatUsd(spentUsd)}${cap} ${PERIODS[window]}`;
}

/** Such as "$1.25/$20", for where a line is short. */
export function briefSpend(spentUsd: number, capUsd: number | null): string {
  const cap = capUsd === null ? "" : `/${formatUsd(capUsd).replace(/\.00$/, "")}`;
  return formatUsd(spentUsd) + cap;
}

export function renderSpendLines(lines: SpendLine[]): string {
  return table(
    lines.map((line) => [oneLine(line.name), formatUsd(line.spentUsd), renderCompute(line)]),
  );
}

function renderCompute({ computeUsd }: Pick<SpendLine, "computeUsd">): string {
  return computeUsd > 0 ? `with ${formatUsd(computeUsd)} of Fargate time` : "";
}

export function renderIncident({ incident }: BudgetView, colors: Colors): string {
  if (incident === undefined) return "";
  const text = incident.kind === "warning" ? "near its cap" : "at its cap";
  return incident.dismissedBy === undefined
    ? colors.yellow(text)
    : `${text} (dismissed by ${oneLine(incident.dismissedBy)})`;
}
