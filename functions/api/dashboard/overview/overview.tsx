import { Target } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import { ORG } from "../../../../shared/protocol/names.ts";
import type { OrgReport } from "../../../../shared/protocol/report.ts";
import { SubmitGoal } from "../actions/submit.tsx";
import { withoutRepeats } from "../data/goals.ts";
import { type Needs, useNeeds } from "../data/needs.ts";
import { useRead, whileMoving } from "../data/read.ts";
import { useRefreshOn } from "../data/refresh.ts";
import { GoalList } from "../goals/goal-list.tsx";
import { Card, Page } from "../parts/page.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { Command } from "../parts/text.tsx";
import { listNeeds, NeedsCard } from "./needs.tsx";
import { News } from "./news.tsx";
import { Running } from "./running.tsx";
import { Spend } from "./spend.tsx";
import { useLastVisit } from "./visit.ts";
import { WINDOWS } from "./windows.ts";

export function Overview(): ReactNode {
  const reading = useRead(["report"], (api) => api.orgReport({}), whileMoving);
  return (
    <Page title="Overview" actions={<SubmitGoal />}>
      <Loaded reading={reading}>{(report) => <Report report={report} />}</Loaded>
    </Page>
  );
}

function Report({ report }: { report: OrgReport }): ReactNode {
  const { holds, approvals, budgets, open, recent } = report;
  useRefreshOn(JSON.stringify([holds, approvals.map(({ id }) => id), budgets[0]?.spentUsd]));
  const needs = useNeeds();
  const [since, markRead] = useLastVisit(report.at);
  const rows = needs.data ? listNeeds(needs.data, report, since) : [];
  const newNeeds = rows.filter(({ isNew }) => isNew).length;
  const goals = withoutRepeats([...open, ...recent]);
  return (
    <>
      <News report={report} since={since} newNeeds={newNeeds} markRead={markRead} />
      <Loaded reading={needs}>
        {({ hasMore }) => <NeedsCard rows={rows} hasMore={hasMore} />}
      </Loaded>
      <Headlines report={report} needs={needs.data} />
      <div className="columns even">
        <Running report={report} />
        <Spend report={report} />
      </div>
      <Card title="Open and recent goals" aside={<Link href="/goals">All goals</Link>}>
        {goals.length > 0 ? (
          <GoalList goals={goals} />
        ) : (
          <Empty icon={Target} title="No goals yet">
            <p>Give the org its first one here, or from a terminal.</p>
            <Command text={'downbeat submit "Add a --json flag to export"'} />
          </Empty>
        )}
      </Card>
    </>
  );
}

function Headlines({ report, needs }: { report: OrgReport; needs?: Needs }): ReactNode {
  const { running, concurrency, open, moreOpen, budgets } = report;
  const org = budgets.find(({ scope }) => scope === ORG);
  const held = open.filter(({ status }) => status === "held").length;
  return (
    <dl className="headlines">
      <Headline
        name="Waiting for a person"
        figure={needs ? `${needs.count}${needs.hasMore ? "+" : ""}` : "…"}
        isUrgent={Boolean(needs?.count)}
      />
      <Headline name="Running" figure={String(running.length)} beside={`of ${concurrency} slots`} />
      <Headline
        name="Open goals"
        figure={`${open.length}${moreOpen ? "+" : ""}`}
        beside={held > 0 ? `with ${held} held` : undefined}
      />
      {org && (
        <Headline
          name={`Spent ${WINDOWS[org.window]}`}
          figure={formatUsd(org.spentUsd)}
          beside={`of ${formatUsd(org.capUsd ?? 0)}`}
        />
      )}
    </dl>
  );
}

interface HeadlineProps {
  name: string;
  figure: string;
  beside?: string;
  isUrgent?: boolean;
}

function Headline({ name, figure, beside, isUrgent }: HeadlineProps): ReactNode {
  return (
    <div className={isUrgent ? "card warn" : "card"}>
      <dt>{name}</dt>
      <dd>
        <strong>{figure}</strong> <span>{beside}</span>
      </dd>
    </div>
  );
}
