import type { ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import type { BudgetView } from "../../../../shared/protocol/budget.ts";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import { ORG } from "../../../../shared/protocol/names.ts";
import type { OrgReport } from "../../../../shared/protocol/report.ts";
import { RaiseCap } from "../actions/raise.tsx";
import { taskPath } from "../data/paths.ts";
import { useRead } from "../data/read.ts";
import { SpendMeter } from "../parts/meter.tsx";
import { Card } from "../parts/page.tsx";
import { Loaded } from "../parts/states.tsx";
import { SpendChart } from "./spend-chart.tsx";
import { WINDOWS } from "./windows.ts";

export function Spend({ report: { budgets, open } }: { report: OrgReport }): ReactNode {
  const [params, setParams] = useSearchParams();
  const employees =
    useRead(["employees"], (api) => api.listEmployees({}), "still").data?.items ?? [];
  const scope = params.get("spend") ?? ORG;
  const history = useRead(["budget", scope], (api) => api.getBudget({ params: { id: scope } }));
  const chooser = (
    <select
      aria-label="Whose spend"
      value={scope}
      onChange={({ target }) => setParams({ spend: target.value }, { replace: true })}
    >
      <option value={ORG}>The whole org</option>
      {employees.map(({ name, status }) => (
        <option key={name} value={name}>
          {status === "terminated" ? `${name} (terminated)` : name}
        </option>
      ))}
    </select>
  );
  return (
    <Card title="Spend" aside={chooser}>
      <Loaded reading={history}>{(budget) => <SpendChart key={scope} budget={budget} />}</Loaded>
      <ul className="caps">
        {budgets.map((budget) => (
          <Cap
            key={budget.scope}
            budget={budget}
            title={open.find(({ id }) => id === budget.scope)?.title}
          />
        ))}
      </ul>
    </Card>
  );
}

/** A goal's cap has that goal's `title`. */
function Cap({ budget, title }: { budget: BudgetView; title?: string }): ReactNode {
  const { scope, spentUsd, reservedUsd, capUsd, window } = budget;
  if (capUsd === null) return null;
  return (
    <li>
      <div className="stack">
        <p className="spread">
          <strong>{scope}</strong>
          <span className="muted">
            {formatUsd(spentUsd)} of {formatUsd(capUsd)} {WINDOWS[window]}
            {reservedUsd > 0 && `, ${formatUsd(reservedUsd)} set aside`}
          </span>
        </p>
        {title && <Link href={taskPath(scope)}>{title}</Link>}
        <SpendMeter spent={spentUsd} cap={capUsd} />
      </div>
      <RaiseCap scope={scope} spent={spentUsd} cap={capUsd} label="Raise" />
    </li>
  );
}
