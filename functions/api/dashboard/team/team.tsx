import { Network } from "lucide-react";
import type { ReactNode } from "react";
import type { StatusView } from "../../../../shared/protocol/org.ts";
import type { RoleView } from "../../../../shared/protocol/role.ts";
import { useRead, whileMoving } from "../data/read.ts";
import { Graph } from "../graph/graph.tsx";
import { Card, Page } from "../parts/page.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { type Columns, Table } from "../parts/table.tsx";
import { Command } from "../parts/text.tsx";
import { Employees } from "./employees.tsx";

type Member = StatusView["employees"][number];

const ROLE_COLUMNS: Columns<RoleView> = {
  Role: ({ name }) => <strong>{name}</strong>,
  "What it does": ({ description }) => description,
  Model: ({ modelInUse }) => <code>{modelInUse}</code>,
  Source: ({ builtIn }) => (builtIn ? "built in" : "your own"),
};

export function Team(): ReactNode {
  const status = useRead(["status"], (api) => api.status({}), whileMoving);
  const roles = useRead(["roles"], (api) => api.listRoles({}));
  return (
    <Page title="Team" about="Who reports to whom, and who is at work.">
      <Card title="Org chart">
        <Loaded reading={status}>{({ employees }) => <Chart members={employees} />}</Loaded>
      </Card>
      {status.data && <Employees status={status.data} />}
      <Card title="Roles">
        <Loaded reading={roles}>
          {({ items }) => <Table name="Roles" rows={items} columns={ROLE_COLUMNS} />}
        </Loaded>
      </Card>
    </Page>
  );
}

function Chart({ members }: { members: Member[] }): ReactNode {
  const nodes = members
    .filter(({ status }) => status !== "terminated")
    .map((one) => ({ ...one, id: one.name, after: one.reportsTo ? [one.reportsTo] : [] }));
  if (nodes.length === 0) {
    return (
      <Empty icon={Network} title="Nobody works here">
        <Command text="downbeat hire lead --role manager" />
      </Empty>
    );
  }
  return (
    <Graph nodes={nodes} directions={["TB", "LR"]}>
      {(member) => <Employee {...member} />}
    </Graph>
  );
}

function Employee({ name, role, reportsTo, status, busy, slots }: Member): ReactNode {
  const atWork = busy > 0 ? "busy" : "idle";
  return (
    <div className={`node ${status === "paused" ? "warn" : atWork}`}>
      <span className="node-name">
        <span className="dot" />
        <strong>{name}</strong>
      </span>
      <span className="spread">
        <span>{role}</span>
        <span>
          {status === "paused" && "paused, "}
          {busy}/{slots} busy
        </span>
      </span>
      {reportsTo && <span className="unseen">reports to {reportsTo}</span>}
    </div>
  );
}
