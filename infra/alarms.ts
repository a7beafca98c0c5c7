import { Duration, Stack } from "aws-cdk-lib";
import {
  Alarm,
  type AlarmProps,
  ComparisonOperator,
  MathExpression,
  TreatMissingData,
} from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { PolicyStatement, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { FilterPattern, MetricFilter } from "aws-cdk-lib/aws-logs";
import { Topic } from "aws-cdk-lib/aws-sns";
import { EmailSubscription } from "aws-cdk-lib/aws-sns-subscriptions";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import { Construct } from "constructs";
import type { DownbeatFunction } from "./function.ts";

const period = Duration.minutes(5);

export interface AlarmsProps {
  deadLetters: IQueue;
  heartbeat: DownbeatFunction;
  /** When it is throttled, runners cannot renew their leases. */
  api: DownbeatFunction;
  functions: DownbeatFunction[];
  /** The functions that answer an error with a status, which Lambda does not count as a failure. */
  servers: DownbeatFunction[];
  email: string | undefined;
}

export class Alarms extends Construct {
  readonly topic: Topic;
  readonly all: Alarm[] = [];

  constructor(scope: Construct, id: string, props: AlarmsProps) {
    super(scope, id);
    // The topic is not encrypted with the AWS-managed key, which CloudWatch may not use.
    this.topic = new Topic(this, "Topic", { enforceSSL: true });
    // A topic with a policy of its own no longer has the default one, which lets alarms publish.
    this.topic.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal("cloudwatch.amazonaws.com")],
        actions: ["sns:Publish"],
        resources: [this.topic.topicArn],
        conditions: { StringEquals: { "aws:SourceAccount": Stack.of(this).account } },
      }),
    );
    if (props.email !== undefined) this.topic.addSubscription(new EmailSubscription(props.email));

    this.add("DeadLetters", "A queue message failed five times.", {
      metric: props.deadLetters.metricApproximateNumberOfMessagesVisible({ period }),
    });
    this.add("MissedHeartbeat", "The heartbeat has not run for ten minutes.", {
      metric: props.heartbeat.lambda.metricInvocations({ period }),
      comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
      evaluationPeriods: 2,
      treatMissingData: TreatMissingData.BREACHING,
    });
    this.add("FunctionErrors", "A function failed, or the API was throttled.", {
      metric: this.errorsOf(props),
    });
  }

  private errorsOf({ functions, servers, api }: AlarmsProps): MathExpression {
    const metricName = `${this.node.addr}-${Stack.of(this).stackName}`;
    const filters = servers.map(
      ({ logs, node }) =>
        new MetricFilter(this, `${node.id}Errors`, {
          logGroup: logs,
          filterPattern: FilterPattern.stringValue("$.level", "=", "ERROR"),
          metricNamespace: "Downbeat/RequestErrors",
          metricName,
        }),
    );
    const logged = filters.slice(0, 1).map((filter) => filter.metric({ period, statistic: "Sum" }));
    const metrics = [
      ...functions.map(({ lambda }) => lambda.metricErrors({ period })),
      ...logged,
      api.lambda.metricThrottles({ period }),
    ];
    const usingMetrics = Object.fromEntries(metrics.map((metric, at) => [`m${at}`, metric]));
    return new MathExpression({
      expression: "SUM(METRICS())",
      usingMetrics,
      period,
      label: "Errors",
    });
  }

  private add(
    id: string,
    what: string,
    props: Pick<AlarmProps, "metric"> & Partial<AlarmProps>,
  ): void {
    const alarm = new Alarm(this, id, {
      alarmDescription: `${what} See docs/operating.md in Downbeat.`,
      threshold: 1,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
      ...props,
    });
    alarm.addAlarmAction(new SnsAction(this.topic));
    this.all.push(alarm);
  }
}
