import { CircleDollarSign, GitPullRequest } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { Link } from "wouter";
import { goalOf } from "../../../../shared/ledger/ids.ts";
import type { BudgetView } from "../../../../shared/protocol/budget.ts";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import type { OrgReport } from "../../../../shared/protocol/report.ts";
import { ApprovalNeed, HoldNeed, Need } from "../actions/need.tsx";
import { RaiseCap } from "../actions/raise.tsx";
import type { Needs } from "../data/needs.ts";
import { taskPath } from "../data/paths.ts";
import { Card } from "../parts/page.tsx";
import { Badge } from "../parts/status.tsx";
import { When } from "../parts/time.tsx";
import { HeldSubject } from "./held-subject.tsx";

export interface NeedRow {
  key: string;
  /** It began after the person's last visit. */
  isNew: boolean;
  node: ReactNode;
}

/** All that waits for a person, with what is new first. */
export function listNeeds(needs: Needs, report: OrgReport, since: string): NeedRow[] {
  function row(key: string, at: string | undefined, draw: (mark: ReactNode) => ReactNode): NeedRow {
    const isNew = at !== undefined && at > since;
    return { key, isNew, node: draw(isNew && <Badge tone="warn">new</Badge>) };
  }
  const named = (id: string): ReactNode => (
    <Link href={taskPath(id)}>{report.open.find((one) => one.id === goalOf(id))?.title ?? id}</Link>
  );
  const approvals = needs.approvals.map((approval) => {
    const held = needs.held.filter(({ id }) => id === approval.task);
    const subject =
      held.length > 0 ? <HeldSubject held={held} /> : approval.task && named(approval.task);
    return row(approval.id, approval.createdAt, (mark) => (
      <ApprovalNeed
        approval={approval}
        subject={
          <>
            {subject} {mark}
          </>
        }
      />
    ));
  });
  const holds = needs.holds.map(({ hold, held }) => {
    const at = held.at(-1)?.heldAt;
    return row(`held ${held[0]?.id}`, at, (mark) => (
      <HoldNeed
        hold={hold}
        subject={
          <>
            <HeldSubject held={held} /> {mark} <Began at={at} />
          </>
        }
      />
    ));
  });
  // A cap that is reached has holds to speak for it.
  const warnings = report.budgets
    .filter(({ incident }) => incident?.kind === "warning" && !incident.dismissedBy)
    .map((budget) => {
      const isGoal = report.open.some(({ id }) => id === budget.scope);
      return row(`cap ${budget.scope}`, budget.incident?.openedAt, (mark) => (
        <Warning
          budget={budget}
          subject={
            <>
              {isGoal ? named(budget.scope) : budget.scope} {mark}
            </>
          }
        />
      ));
    });
  const reviews = report.open
    .filter(({ status }) => status === "in_review")
    .map(({ id, finishedAt }) =>
      row(`review ${id}`, finishedAt, (mark) => (
        <Review
          subject={
            <>
              {named(id)} {mark} <Began at={finishedAt} />
            </>
          }
        />
      )),
    );
  return [...approvals, ...holds, ...warnings, ...reviews].sort(
    (a, b) => Number(b.isNew) - Number(a.isNew),
  );
}

export function NeedsCard({ rows, hasMore }: { rows: NeedRow[]; hasMore: boolean }): ReactNode {
  if (rows.length === 0) return null;
  const more = hasMore && (
    <span>
      The oldest are shown. <code>downbeat stuck</code> lists all.
    </span>
  );
  return (
    <Card title="Needs a person" aside={more}>
      <ul className="needs">
        {rows.map(({ key, node }) => (
          <Fragment key={key}>{node}</Fragment>
        ))}
      </ul>
    </Card>
  );
}

function Began({ at }: { at?: string }): ReactNode {
  return (
    at && (
      <span className="meta">
        <span>
          since <When at={at} />
        </span>
      </span>
    )
  );
}

function Warning({ budget, subject }: { budget: BudgetView; subject: ReactNode }): ReactNode {
  const { scope, spentUsd } = budget;
  const cap = budget.capUsd ?? 0;
  return (
    <Need
      icon={CircleDollarSign}
      title="Near its cap"
      subject={subject}
      actions={<RaiseCap scope={scope} spent={spentUsd} cap={cap} />}
    >
      <p className="muted">
        {formatUsd(spentUsd)} of {formatUsd(cap)} is spent. At the cap, its work is held.
      </p>
    </Need>
  );
}

function Review({ subject }: { subject: ReactNode }): ReactNode {
  return (
    <Need icon={GitPullRequest} title="Review a pull request" subject={subject}>
      <p className="muted">The goal is verified, and is done once its pull request is merged.</p>
    </Need>
  );
}
