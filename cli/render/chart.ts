import type { Employee, Hired } from "../../shared/protocol/org.ts";
import { plural } from "../../shared/protocol/text.ts";
import type { Colors } from "../output.ts";
import { table } from "./table.ts";

type Member = Employee & { busy?: number };

export function describeEmployee({ name, role, slots, reportsTo, status }: Hired): string {
  const facts = [
    role,
    plural(slots, "slot"),
    reportsTo && `reports to ${reportsTo}`,
    status !== "active" && status,
  ];
  return `${name} (${facts.filter(Boolean).join(", ")})`;
}

/** Each employee under their manager. Those who were terminated come last. */
export function renderChart(employees: Member[], colors: Colors): string {
  const staff = employees.filter(({ status }) => status !== "terminated");
  const former = employees.filter(({ status }) => status === "terminated");
  const row = ({ name, role, slots, status, busy }: Member, branch = ""): string[] => [
    colors.dim(branch) + name,
    role,
    busy ? `${busy} of ${plural(slots, "slot")} busy` : plural(slots, "slot"),
    status === "active" ? "" : colors.yellow(status),
  ];
  const below = (manager: Member, stem: string): string[][] =>
    staff
      .filter(({ reportsTo }) => reportsTo === manager.name)
      .flatMap((one, at, team) => {
        const isLast = at === team.length - 1;
        return [
          row(one, stem + (isLast ? "└─ " : "├─ ")),
          ...below(one, stem + (isLast ? "   " : "│  ")),
        ];
      });
  const tops = staff.filter(({ reportsTo }) => reportsTo === undefined);
  return table([
    ...tops.flatMap((top) => [row(top), ...below(top, "")]),
    ...former.map((one) => row(one)),
  ]);
}
