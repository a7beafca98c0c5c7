import type { ReactNode } from "react";
import { Link } from "wouter";
import { describeIssue } from "../../../../shared/protocol/evidence.ts";
import { publishedRef } from "../../../../shared/protocol/published.ts";
import type { TaskView } from "../../../../shared/protocol/task.ts";
import { taskPath } from "../data/paths.ts";
import { Card } from "../parts/page.tsx";
import { Command, OutsideLink, Prose, ShortCommit } from "../parts/text.tsx";
import { When } from "../parts/time.tsx";
import { useEvents } from "./history.ts";
import { hasKeptEdits, KeptEdits } from "./kept.tsx";

export function Outcome({ task }: { task: TaskView }): ReactNode {
  const { status, reason, summary, document, noChange } = task;
  const endedBadly = status === "failed" || status === "cancelled";
  const endedAt = useEvents(task).data?.events.findLast(
    (event) => event.task === task.id && event.type === `task.${status}`,
  )?.at;
  const hasLanded = status === "done" || status === "in_review";
  if (!endedBadly && !hasLanded && summary === undefined) return null;
  return (
    <Card
      title={endedBadly || hasLanded ? "Outcome" : "Latest summary"}
      aside={
        (endedBadly || hasLanded) &&
        endedAt && (
          <span>
            {status} <When at={endedAt} />
          </span>
        )
      }
    >
      {endedBadly && reason && (
        <div className={`callout ${status === "failed" ? "bad" : "idle"}`}>
          <Prose text={reason} />
        </div>
      )}
      {endedBadly && task.cannotRetry && (
        <p className="muted">It cannot be retried. {task.cannotRetry}</p>
      )}
      {hasKeptEdits(task) && <KeptEdits task={task} />}
      {summary ? <Prose text={summary} /> : hasLanded && <p>{reason}</p>}
      {noChange && (
        <>
          <h3>Nothing needs changing</h3>
          <Prose text={noChange} />
        </>
      )}
      {document && (
        <>
          <h3>{task.outcome === "finding" ? "Finding" : "Document"}</h3>
          <Prose text={document} />
        </>
      )}
      <Listed title="Flaws that the judge listed" items={task.issues.map(describeIssue)} />
      <Listed title="Checks left out, since the base fails them" items={task.skippedChecks} />
      {task.id === task.goal && <Destination task={task} />}
      {task.collectedAt && (
        <p className="muted">
          Collected <When at={task.collectedAt} />: its agents' logs and its checkpoints are
          removed.
        </p>
      )}
      {task.continuedBy && (
        <Link href={taskPath(task.continuedBy)}>
          The work goes on in the goal {task.continuedBy}
        </Link>
      )}
    </Card>
  );
}

function Listed({ title, items }: { title: string; items: string[] }): ReactNode {
  if (items.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <Prose text={items.map((item) => `- ${item}`).join("\n")} />
    </>
  );
}

function Destination({ task }: { task: TaskView }): ReactNode {
  const { pullRequest: pull, mergesInto, commit, branch } = task;
  if (pull !== undefined) {
    return (
      <p>
        <OutsideLink url={pull.url}>Pull request #{pull.number}</OutsideLink>{" "}
        {pull.merged && "is merged."}
      </p>
    );
  }
  if (mergesInto !== undefined && commit !== undefined) {
    return (
      <p>
        Merged into <code>{mergesInto}</code> as <ShortCommit id={commit} />.
      </p>
    );
  }
  if (branch === undefined) return null;
  if (task.isBranchDeleted) {
    return (
      <p>
        Its branch <code>{branch}</code> was merged, and has been deleted.
      </p>
    );
  }
  const { ref, fetch } = publishedRef(branch, task);
  return (
    <>
      <h3>Published as a branch</h3>
      {fetch && <Command text={fetch} />}
      <Command text={`git merge ${ref}`} />
    </>
  );
}
