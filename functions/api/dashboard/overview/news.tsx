import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { OrgReport } from "../../../../shared/protocol/report.ts";
import { findGoals, type Matches, withoutRepeats } from "../data/goals.ts";
import { type Loadable, PACE_MS } from "../data/read.ts";
import { useSession } from "../data/session.ts";
import { GoalList } from "../goals/goal-list.tsx";
import { Card } from "../parts/page.tsx";
import { Loaded } from "../parts/states.tsx";
import { Badge, toneOf } from "../parts/status.tsx";
import { When } from "../parts/time.tsx";

/** Each is read apart, so that no number of successes hides a failure. */
const ENDS = ["failed", "cancelled", "done"] as const;
const READ_OF_EACH = 50;
const FOLDED_GOALS = 5;

type Ended = Matches & { status: (typeof ENDS)[number] };

interface NewsProps {
  report: OrgReport;
  since: string;
  /** How many things have begun to need a person. The next card lists them. */
  newNeeds: number;
  markRead(): void;
}

/** What has happened since the person's last visit. */
export function News({ report, since, newNeeds, markRead }: NewsProps): ReactNode {
  const reading = useEnded(report, since);
  if (reading.isPending) return null;
  if (newNeeds === 0 && reading.data?.every(({ items }) => items.length === 0)) return null;
  const dismiss = (
    <button type="button" className="button" onClick={markRead}>
      Mark as read
    </button>
  );
  return (
    <Card title="What is new" aside={dismiss}>
      <Loaded reading={reading}>
        {(ended) => (
          <>
            <Tally ended={ended} newNeeds={newNeeds} since={since} />
            <EndedGoals ended={ended} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

/** Read again only when a goal ends or is reopened, since it may reach far back. */
function useEnded({ open, recent }: OrgReport, since: string): Loadable<Ended[]> {
  const { api } = useSession();
  const stamp = [...open, ...recent].map(({ id, finishedAt }) => [id, finishedAt]);
  return useQuery({
    queryKey: ["ended", since, stamp],
    queryFn: ({ signal }) =>
      Promise.all(
        ENDS.map(async (status) => ({
          status,
          ...(await findGoals(api, { status, since, limit: READ_OF_EACH }, signal)),
        })),
      ),
    staleTime: "static",
    gcTime: 0,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => state.status === "error" && PACE_MS.idle,
  });
}

function Tally({
  ended,
  newNeeds,
  since,
}: {
  ended: Ended[];
  newNeeds: number;
  since: string;
}): ReactNode {
  return (
    <p className="meta">
      <span>
        Since <When at={since} />
      </span>
      {ended.map(
        ({ status, items, cursor }) =>
          items.length > 0 && (
            <Badge key={status} tone={toneOf(status)}>
              {`${items.length}${cursor ? "+" : ""} ${status}`}
            </Badge>
          ),
      )}
      {newNeeds > 0 && <Badge tone="warn">{newNeeds} began to need a person</Badge>}
    </p>
  );
}

function EndedGoals({ ended }: { ended: Ended[] }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const goals = withoutRepeats(ended.flatMap(({ items }) => items));
  return (
    <>
      <GoalList goals={isOpen ? goals : goals.slice(0, FOLDED_GOALS)} />
      {goals.length > FOLDED_GOALS && (
        <button
          type="button"
          className="button more"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          {isOpen ? "Show fewer" : `Show ${goals.length - FOLDED_GOALS} more`}
        </button>
      )}
    </>
  );
}
