import { Duration } from "aws-cdk-lib";
import {
  AlarmStatusWidget,
  Dashboard,
  GraphWidget,
  type IAlarm,
  type IMetric,
  MathExpression,
  type Metric,
  type MetricOptions,
} from "aws-cdk-lib/aws-cloudwatch";
import type { ITable } from "aws-cdk-lib/aws-dynamodb";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import type { Construct } from "constructs";
import type { Front } from "./endpoints.ts";
import type { DownbeatFunction } from "./function.ts";

const SUM = { statistic: "Sum" };

export interface DashboardProps {
  alarms: IAlarm[];
  fronts: Record<string, Front>;
  functions: DownbeatFunction[];
  queue: IQueue;
  deadLetters: IQueue;
  table: ITable;
}

/** Only metrics that exist anyway, so that the dashboard itself is all that is paid for. */
export function addDashboard(scope: Construct, props: DashboardProps): Dashboard {
  const { alarms, fronts, functions, queue, deadLetters, table } = props;
  const graph = (title: string, left: IMetric[]): GraphWidget =>
    new GraphWidget({ title, left, width: 8 });
  const ofEach = (name: string, options: MetricOptions): Metric[] =>
    functions.map(({ lambda, node }) => lambda.metric(name, { ...options, label: node.id }));
  const recoveries = new MathExpression({
    expression: "SEARCH('{Downbeat,service}', 'Sum')",
    label: "",
  });
  const widgets = [
    [new AlarmStatusWidget({ title: "Alarms", alarms, width: 24, height: 2 })],
    [
      ...Object.entries(fronts).map(([title, front]) =>
        graph(title, [
          front.metricCount(SUM),
          front.metricClientError(),
          front.metricServerError(),
        ]),
      ),
      graph("Lost runners and messages, of all orgs in this Region", [recoveries]),
    ],
    [
      graph("Functions: errors", ofEach("Errors", SUM)),
      graph("Functions: throttles", ofEach("Throttles", SUM)),
      graph("Functions: concurrency", ofEach("ConcurrentExecutions", { statistic: "Maximum" })),
    ],
    [
      graph("Queue", [
        queue.metricApproximateAgeOfOldestMessage({ label: "Oldest message, in seconds" }),
        deadLetters.metricApproximateNumberOfMessagesVisible({ label: "Dead letters" }),
      ]),
      graph("Ledger: capacity", [
        table.metricConsumedReadCapacityUnits(),
        table.metricConsumedWriteCapacityUnits(),
      ]),
      graph(
        "Ledger: contention",
        ["TransactionConflict", "ReadThrottleEvents", "WriteThrottleEvents"].map((name) =>
          table.metric(name, SUM),
        ),
      ),
    ],
  ];
  return new Dashboard(scope, "Dashboard", { widgets, defaultInterval: Duration.hours(12) });
}
