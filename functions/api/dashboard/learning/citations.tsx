import type { ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import { goalOf } from "../../../../shared/ledger/ids.ts";
import { ORG } from "../../../../shared/protocol/names.ts";
import { taskPath } from "../data/paths.ts";

/** A link to each goal whose events a lesson cites. The org's own events have no page. */
export function Citations({ cites }: { cites: string[] }): ReactNode {
  return [...Map.groupBy(cites, goalOf)].map(([goal, events]) => {
    if (goal === ORG) return <span key={goal}>from the org's events</span>;
    const query = new URLSearchParams(events.map((id) => ["cited", id]));
    return (
      <Link key={goal} href={`${taskPath(goal, "events")}?${query}`}>
        from {goal}
      </Link>
    );
  });
}

/** Marks an event that such a link names, and brings the first of them into view. */
export function CitedMark({ event }: { event: string }): ReactNode {
  const cited = useSearchParams()[0].getAll("cited");
  if (!cited.includes(event)) return null;
  return (
    <span className="badge busy cited" ref={cited[0] === event ? reveal : undefined}>
      cited by the lesson
    </span>
  );
}

/** It waits a frame, since a new page is first scrolled to its top. */
function reveal(mark: HTMLElement | null): void {
  requestAnimationFrame(() => mark?.scrollIntoView({ block: "center" }));
}
