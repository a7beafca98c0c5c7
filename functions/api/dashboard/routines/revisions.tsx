import type { ReactNode } from "react";
import type { RoutineHistory } from "../../../../shared/protocol/routine.ts";
import { compareRevisions, type TermChange } from "../../../../shared/protocol/routine-terms.ts";
import { Facts } from "../parts/page.tsx";
import { Prose } from "../parts/text.tsx";
import { When } from "../parts/time.tsx";

export function Revisions({ routine }: { routine: RoutineHistory }): ReactNode {
  return (
    <ol className="feed terms">
      {compareRevisions(routine).map(({ revision, by, at, changes }) => (
        <li key={revision} className="idle">
          <p>
            <strong>Revision {revision}</strong>{" "}
            <span className="muted">
              by {by}, <When at={at} />
            </span>
          </p>
          <Facts
            rows={Object.fromEntries(
              changes.map((change) => [change.name, describeChange(change)]),
            )}
          />
        </li>
      ))}
    </ol>
  );
}

function describeChange({ name, from, to = "not set" }: TermChange): ReactNode {
  if (from === undefined) return <Prose text={to} />;
  if (name !== "intent") return <Prose text={`${from} → ${to}`} />;
  return (
    <>
      <Prose text={to} />
      <Prose text={`Before: ${from}`} />
    </>
  );
}
