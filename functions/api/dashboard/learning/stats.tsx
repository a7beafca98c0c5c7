import { ChartColumn } from "lucide-react";
import type { ReactNode } from "react";
import { listAll } from "../../../../shared/protocol/client.ts";
import { formatP, formatPercent, formatSeconds } from "../../../../shared/protocol/figures.ts";
import type { VersionSummary } from "../../../../shared/protocol/harness.ts";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import type { Stats } from "../../../../shared/protocol/stats.ts";
import { clip } from "../../../../shared/protocol/text.ts";
import { useRead } from "../data/read.ts";
import { Meter } from "../parts/meter.tsx";
import { Card, Page } from "../parts/page.tsx";
import { EmptyCard, Loaded } from "../parts/states.tsx";
import { Badge } from "../parts/status.tsx";
import { type Columns, Table } from "../parts/table.tsx";

const CHARTED_VERSIONS = 10;

interface Measure {
  key: Exclude<keyof Stats, "version" | "counters">;
  title: string;
  better: "Higher" | "Lower";
  format(value: number): string;
}

const MEASURES: Measure[] = [
  { key: "firstPassYield", title: "First-pass yield", better: "Higher", format: formatPercent },
  {
    key: "attemptsPerTask",
    title: "Attempts a task",
    better: "Lower",
    format: (n) => n.toFixed(2),
  },
  { key: "usdPerTask", title: "Cost a task", better: "Lower", format: formatUsd },
  { key: "secondsPerTask", title: "Time a task", better: "Lower", format: formatSeconds },
  { key: "conflictRate", title: "Conflict rate", better: "Lower", format: formatPercent },
  { key: "judgeAgreement", title: "Judge agreement", better: "Higher", format: formatPercent },
];

const COLUMNS: Columns<VersionSummary & Partial<Pick<Stats, "counters">>> = {
  Version: ({ version }) => <strong>{version}</strong>,
  Status: ({ status }) => <Badge tone={status === "active" ? "busy" : "idle"}>{status}</Badge>,
  Rationale: ({ rationale }) => clip(rationale, 160),
  "Goals done": ({ counters }) => counters?.goalsDone ?? "–",
  "Goals failed": ({ counters }) => counters?.goalsFailed ?? "–",
  "Tasks landed": ({ counters }) => counters?.tasksLanded ?? "–",
  "Factory Eval": ({ score }) =>
    score
      ? `${score.wins}–${score.losses} against ${score.against}, p = ${formatP(score.pValue)}`
      : "–",
};

export function StatsPage(): ReactNode {
  const reading = useRead(["stats"], async (api) => {
    const [stats, versions] = await Promise.all([
      listAll(api.listStats, {}, CHARTED_VERSIONS),
      api.listVersions({ query: {} }),
    ]);
    return { stats, versions: versions.items };
  });
  return (
    <Page
      title="Stats"
      about="How goals have gone under each harness version. Each version had different goals, so this is no test of them."
    >
      <Loaded reading={reading}>
        {({ stats, versions }) => (
          <>
            <Charts
              stats={stats.toReversed()}
              active={versions.find(({ status }) => status === "active")?.version}
            />
            <Versions stats={stats} versions={versions} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Charts({ stats, active }: { stats: Stats[]; active?: string }): ReactNode {
  if (stats.every((one) => MEASURES.every(({ key }) => one[key] === null))) {
    const text =
      "They measure tasks that changed code, and then landed or failed. Each counts once its goal has finished.";
    return <EmptyCard icon={ChartColumn} title="No stats yet" text={text} />;
  }
  return (
    <div className="charts">
      {MEASURES.map(({ key, title, better, format }) => {
        const top = format === formatPercent ? 1 : Math.max(...stats.map((one) => one[key] ?? 0));
        return (
          <Card key={key} title={title} aside={`${better} is better`}>
            <ul className="bars">
              {stats.map(({ version, [key]: value }) => (
                <li key={version}>
                  <span>{version}</span>
                  <Meter
                    share={value ? value / top : 0}
                    tone={version === active ? "busy" : "idle"}
                  />
                  <strong>{value === null ? "–" : format(value)}</strong>
                </li>
              ))}
            </ul>
          </Card>
        );
      })}
    </div>
  );
}

function Versions({ stats, versions }: { stats: Stats[]; versions: VersionSummary[] }): ReactNode {
  const rows = versions.map((one) => ({
    ...one,
    counters: stats.find(({ version }) => version === one.version)?.counters,
  }));
  return (
    <Card title="Harness versions">
      <Table name="Harness versions" rows={rows} columns={COLUMNS} />
    </Card>
  );
}
