import type { ReactNode } from "react";
import { Link } from "wouter";
import type { StatusView } from "../../../../shared/protocol/org.ts";
import type { BeatView } from "../../../../shared/protocol/task.ts";
import { logPath } from "../data/paths.ts";
import { Card } from "../parts/page.tsx";
import { Badge } from "../parts/status.tsx";
import { type Columns, Table } from "../parts/table.tsx";

type Row = StatusView["employees"][number] & { beats: BeatView[] };

const COLUMNS: Columns<Row> = {
  Employee: ({ name }) => <strong>{name}</strong>,
  Role: ({ role }) => role,
  Status: ({ status }) => <Badge tone={status === "paused" ? "warn" : "idle"}>{status}</Badge>,
  "Running now": ({ beats }) => (beats.length > 0 ? <Beats beats={beats} /> : "–"),
};

/** A paused employee starts nothing, but finishes the beats that have begun. */
export function Employees({ status: { employees, running } }: { status: StatusView }): ReactNode {
  if (employees.length === 0) return null;
  const rows = employees.map((one) => ({
    ...one,
    beats: running.filter(({ employee }) => employee === one.name),
  }));
  return (
    <Card title="Employees">
      <Table name="Employees" rows={rows} columns={COLUMNS} />
    </Card>
  );
}

function Beats({ beats }: { beats: BeatView[] }): ReactNode {
  return (
    <ul className="stack">
      {beats.map((beat) => (
        <li key={beat.id}>
          <Link href={logPath(beat)}>
            {beat.kind} {beat.task}
          </Link>
        </li>
      ))}
    </ul>
  );
}
