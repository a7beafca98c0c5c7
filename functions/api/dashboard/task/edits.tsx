import type { ReactNode } from "react";
import { describeStanding, EDITS_TITLE } from "../../../../shared/protocol/evidence.ts";
import type { TaskView } from "../../../../shared/protocol/task.ts";
import { Card } from "../parts/page.tsx";
import { Table } from "../parts/table.tsx";

export function EditsCard({ task: { edits } }: { task: TaskView }): ReactNode {
  if (edits.length === 0) return null;
  return (
    <Card title={EDITS_TITLE}>
      <Table
        name="Declared edits"
        rows={edits}
        columns={{
          "Edited file": ({ path }) => <code>{path}</code>,
          "Flagged as": ({ rules }) => rules.join(", "),
          "Its author's reason": ({ reason }) => reason,
          Review: describeStanding,
        }}
      />
    </Card>
  );
}
