import { Coffee, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { goalOf } from "../../../../shared/ledger/ids.ts";
import { formatSeconds } from "../../../../shared/protocol/figures.ts";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import type { OrgReport } from "../../../../shared/protocol/report.ts";
import { logPath } from "../data/paths.ts";
import { Card } from "../parts/page.tsx";
import { Empty } from "../parts/states.tsx";
import { useNow, When } from "../parts/time.tsx";

export function Running({ report }: { report: OrgReport }): ReactNode {
  const { running, open, moving, providerPauses } = report;
  const now = useNow(1000);
  return (
    <Card title="Running now">
      {providerPauses.map(({ until, detail }) => (
        <p key={detail} className="callout warn">
          <span>
            The model provider's limit is reached. Work goes on <When at={until} />. {detail}
          </span>
        </p>
      ))}
      {running.length === 0 && (
        <Empty icon={Coffee} title="Nothing is running">
          <p>
            {moving
              ? "Work is queued, and waits for a runner."
              : "An idle org starts no runner and calls no model."}
          </p>
        </Empty>
      )}
      <ul className="rows">
        {running.map((beat) => (
          <li key={beat.id}>
            <Link href={logPath(beat)} className="beat-row">
              <span className={`badge kind-${beat.kind}`}>
                <LoaderCircle className="spin" />
                {beat.kind}
              </span>
              <span className="stack">
                <strong>
                  {open.find(({ id }) => id === goalOf(beat.task))?.title ?? beat.task}
                </strong>
                <span className="meta">
                  <code>{beat.task}</code>
                  {beat.employee && <span>{beat.employee}</span>}
                </span>
              </span>
              <span className="stack figures">
                <span>{formatUsd(beat.spentUsd)}</span>
                <span className="muted">
                  {formatSeconds(Math.max(0, now - Date.parse(beat.startedAt)) / 1000)}
                </span>
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </Card>
  );
}
