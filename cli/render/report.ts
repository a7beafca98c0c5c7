import type { OrgReport } from "../../shared/protocol/report.ts";
import { clip, firstLine } from "../../shared/protocol/text.ts";
import { type Colors, oneLine } from "../output.ts";
import { renderChart } from "./chart.ts";
import { renderBudgets, renderSpendLines } from "./money.ts";
import { renderOrg } from "./org.ts";
import { renderRoutines } from "./routine.ts";
import { paragraphs, table, titled } from "./table.ts";

export function renderReport(report: OrgReport, colors: Colors): string {
  const approvals = report.approvals.map(({ id, kind, detail }) => [
    id,
    kind,
    clip(oneLine(firstLine(detail)), 70),
  ]);
  const holds = Object.entries(report.holds).map(([reason, count]) => [reason, String(count)]);
  const pauses = report.providerPauses.map(({ until, detail }) => [
    `until ${until}`,
    oneLine(detail),
  ]);
  const sections = {
    Employees: renderChart(report.employees, colors),
    Budgets: renderBudgets(report.budgets, colors),
    "Spend this month, by requester": renderSpendLines(report.spendByRequester),
    "Waiting for a decision": table(approvals),
    Holds: table(holds),
    "Paused providers": table(pauses),
    Routines: renderRoutines(report.routines, colors),
  };
  return paragraphs(
    ...Object.entries(sections).map(([title, body]) => titled(title, body, colors)),
    renderOrg(report, colors),
  );
}
