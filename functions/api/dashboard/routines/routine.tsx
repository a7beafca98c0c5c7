import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import type { FiringView, RoutineHistory } from "../../../../shared/protocol/routine.ts";
import { HoldNeed } from "../actions/need.tsx";
import { taskPath } from "../data/paths.ts";
import { useRead } from "../data/read.ts";
import { Card, Facts, Page } from "../parts/page.tsx";
import { Loaded } from "../parts/states.tsx";
import { Badge, type Tone } from "../parts/status.tsx";
import { type Columns, Table } from "../parts/table.tsx";
import { Prose } from "../parts/text.tsx";
import { When } from "../parts/time.tsx";
import { describeTiming, RoutineStatus } from "./routines.tsx";

const TONES: Partial<Record<FiringView["outcome"], Tone>> = {
  fired: "good",
  failed: "bad",
  missed: "warn",
};

const FIRINGS: Columns<FiringView> = {
  Due: ({ at }) => <When at={at} />,
  Outcome: ({ outcome }) => <Badge tone={TONES[outcome] ?? "idle"}>{outcome}</Badge>,
  Goal: ({ goal, detail }) => (
    <>
      {goal && <Link href={taskPath(goal)}>{goal}</Link>} {detail}
    </>
  ),
  Revision: ({ revision }) => revision,
};

export function RoutinePage({ id }: { id: string }): ReactNode {
  const reading = useRead(["routine", id], (api) => api.getRoutine({ params: { id } }));
  return (
    <Page
      title={id}
      trail={<Link href="/routines">Routines</Link>}
      about={reading.data && <RoutineStatus routine={reading.data} />}
    >
      <Loaded reading={reading}>{(routine) => <Routine routine={routine} />}</Loaded>
    </Page>
  );
}

function Routine({ routine }: { routine: RoutineHistory }): ReactNode {
  const { hold, intent, firings, revisions } = routine;
  return (
    <>
      {hold && (
        <ul className="card needs warn" aria-label="Needs a person">
          <HoldNeed hold={hold} />
        </ul>
      )}
      <div className="columns">
        <div>
          <Card title="Intent">
            <Prose text={intent} />
          </Card>
          <Card title="Latest firings">
            {firings.length > 0 ? (
              <Table name="Firings" rows={firings} columns={FIRINGS} />
            ) : (
              <p className="muted">It has not fired yet.</p>
            )}
          </Card>
        </div>
        <div>
          <Card title="Terms">
            <Facts rows={termsOf(routine)} />
          </Card>
          <Card title="Latest revisions">
            <ol className="feed">
              {revisions.map((one) => (
                <li key={one.revision} className="idle">
                  <p className="spread">
                    <strong>Revision {one.revision}</strong>
                    <span className="muted">
                      {one.by}, <When at={one.at} />
                    </span>
                  </p>
                  <Prose text={`${describeTiming(one)}: ${one.intent}`} />
                </li>
              ))}
            </ol>
          </Card>
        </div>
      </div>
    </>
  );
}

function termsOf(routine: RoutineHistory): Record<string, ReactNode> {
  return {
    Owner: routine.employee,
    Schedule: describeTiming(routine),
    Next: routine.nextAt && <When at={routine.nextAt} />,
    "On overlap": routine.overlap,
    "When missed": routine.missed,
    Repository: routine.repo,
    Budget: routine.budgetUsd && formatUsd(routine.budgetUsd),
    Trust: routine.trust,
  };
}
