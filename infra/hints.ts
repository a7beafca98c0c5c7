import { Duration, Stack } from "aws-cdk-lib";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { IKey } from "aws-cdk-lib/aws-kms";
import { EventSourceMapping } from "aws-cdk-lib/aws-lambda";
import { CfnSchedule, CfnScheduleGroup } from "aws-cdk-lib/aws-scheduler";
import { Queue, QueueEncryption } from "aws-cdk-lib/aws-sqs";
import { Construct } from "constructs";
import { TIMER_PREFIX } from "../shared/aws/deployment.ts";
import type { DownbeatFunction } from "./function.ts";
import { allow, allowAny } from "./policy.ts";

export interface HintsProps {
  dispatcher: DownbeatFunction;
  heartbeat: DownbeatFunction;
  routine: DownbeatFunction;
  key: IKey | undefined;
}

/** What makes work happen: the queue, the one-time timers and the heartbeat. */
export class Hints extends Construct {
  readonly deadLetters: Queue;
  readonly queue: Queue;
  private readonly group: CfnScheduleGroup;
  private readonly schedulerRole: Role;
  private readonly routine: DownbeatFunction;

  constructor(scope: Construct, id: string, { dispatcher, heartbeat, routine, key }: HintsProps) {
    super(scope, id);
    this.routine = routine;
    const encryption = key ? QueueEncryption.KMS : QueueEncryption.SQS_MANAGED;
    const secure = { enforceSSL: true, encryption, encryptionMasterKey: key };
    this.deadLetters = new Queue(this, "DeadLetters", {
      ...secure,
      retentionPeriod: Duration.days(14),
    });
    this.queue = new Queue(this, "Queue", {
      ...secure,
      visibilityTimeout: Duration.seconds(6 * (dispatcher.lambda.timeout?.toSeconds() ?? 0)),
      deadLetterQueue: { queue: this.deadLetters, maxReceiveCount: 5 },
    });
    this.feed(dispatcher);

    this.group = new CfnScheduleGroup(this, "Schedules");
    // Scheduler presents the group as the source, and not the schedule.
    const source = {
      "aws:SourceAccount": Stack.of(this).account,
      "aws:SourceArn": this.group.attrArn,
    };
    const assumedBy = new ServicePrincipal("scheduler.amazonaws.com", {
      conditions: { StringEquals: source },
    });
    this.schedulerRole = new Role(this, "SchedulerRole", { assumedBy });
    allow(
      this.schedulerRole,
      ["lambda:InvokeFunction"],
      [heartbeat, routine].map(({ lambda }) => lambda.functionArn),
    );
    this.beatEveryMinute(heartbeat);
  }

  grantQueue(sender: DownbeatFunction): void {
    allow(sender.role, ["sqs:SendMessage"], [this.queue.queueArn]);
    sender.setVariables({ DOWNBEAT_QUEUE_URL: this.queue.queueUrl });
  }

  grantTimers(sender: DownbeatFunction): void {
    const { roleArn } = this.schedulerRole;
    const timers = Stack.of(this).formatArn({
      service: "scheduler",
      resource: "schedule",
      resourceName: `${this.group.ref}/${TIMER_PREFIX}*`,
    });
    allowAny(sender.role, "Timers are named at run time.", ["scheduler:CreateSchedule"], [timers]);
    allow(sender.role, ["iam:PassRole"], [roleArn], {
      StringEquals: { "iam:PassedToService": "scheduler.amazonaws.com" },
    });
    sender.setVariables({
      DOWNBEAT_TIMER_GROUP: this.group.ref,
      DOWNBEAT_TIMER_FUNCTION: this.routine.lambda.functionArn,
      DOWNBEAT_TIMER_ROLE: roleArn,
    });
  }

  private feed({ lambda, role }: DownbeatFunction): void {
    allow(
      role,
      ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"],
      [this.queue.queueArn],
    );
    new EventSourceMapping(this, "Feed", {
      target: lambda,
      eventSourceArn: this.queue.queueArn,
      batchSize: 10,
      reportBatchItemFailures: true,
      // More dispatchers would only conflict, and a new account has ten Lambdas in all.
      maxConcurrency: 2,
    });
  }

  private beatEveryMinute({ lambda }: DownbeatFunction): void {
    // The next minute's beat is the retry. Both Scheduler and Lambda would go on trying for hours.
    lambda.configureAsyncInvoke({ retryAttempts: 0, maxEventAge: Duration.minutes(1) });
    const schedule = new CfnSchedule(this, "Heartbeat", {
      groupName: this.group.ref,
      scheduleExpression: "rate(1 minute)",
      flexibleTimeWindow: { mode: "OFF" },
      target: {
        arn: lambda.functionArn,
        roleArn: this.schedulerRole.roleArn,
        input: "{}",
        retryPolicy: { maximumRetryAttempts: 0, maximumEventAgeInSeconds: 60 },
      },
    });
    schedule.node.addDependency(this.schedulerRole);
  }
}
