import { Stack } from "aws-cdk-lib";
import type { ITable } from "aws-cdk-lib/aws-dynamodb";
import type { IVpc } from "aws-cdk-lib/aws-ec2";
import { RecursiveLoop } from "aws-cdk-lib/aws-lambda";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import type { ISecret } from "aws-cdk-lib/aws-secretsmanager";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import { Construct } from "constructs";
import { Alarms } from "./alarms.ts";
import { Endpoints, grantBedrock } from "./endpoints.ts";
import { Fleet } from "./fleet.ts";
import { DownbeatFunction, type FunctionProps } from "./function.ts";
import { Hints } from "./hints.ts";
import { allow, allowAny } from "./policy.ts";
import type { DownbeatProps } from "./props.ts";
import { Secrets } from "./secrets.ts";
import { resolveProps } from "./settings.ts";
import { Storage } from "./storage.ts";

/** A Downbeat org. Renaming it, or moving it in the tree, makes a new and empty one. */
export class Downbeat extends Construct {
  /** The address for `downbeat login`. */
  readonly apiUrl: string;
  readonly adminToken: ISecret;
  readonly table: ITable;
  readonly bucket: IBucket;
  readonly vpc: IVpc;
  readonly alarmTopic: ITopic;

  constructor(scope: Construct, id: string, props: DownbeatProps = {}) {
    super(scope, id);
    const settings = resolveProps(props);
    const retention = settings.logRetention;
    const define = (key: string, own: Omit<FunctionProps, "retention">): DownbeatFunction =>
      new DownbeatFunction(this, key, { retention, ...own });
    // A goal is one long chain of function, queue, function, which Lambda would cut at the 16th
    // link.
    const recursiveLoop = RecursiveLoop.ALLOW;
    const api = define("Api", { name: "api", timeoutSeconds: 29, memoryMiB: 1024 });
    const webhook = define("Webhook", { name: "webhook", timeoutSeconds: 29, memoryMiB: 512 });
    const gateway = define("Gateway", { name: "gateway", timeoutSeconds: 900, memoryMiB: 256 });
    const dispatcher = define("Dispatcher", {
      name: "dispatcher",
      timeoutSeconds: 60,
      memoryMiB: 512,
      recursiveLoop,
    });
    const heartbeat = define("Heartbeat", {
      name: "heartbeat",
      timeoutSeconds: 55,
      memoryMiB: 512,
    });
    const routine = define("Routine", { name: "routine", timeoutSeconds: 30, memoryMiB: 256 });
    const taskState = define("TaskState", {
      name: "task-state",
      timeoutSeconds: 30,
      memoryMiB: 256,
    });

    const storage = new Storage(this, "Storage");
    const secrets = new Secrets(this, "Secrets");
    const hints = new Hints(this, "Hints", { dispatcher, heartbeat, routine });
    const fleet = new Fleet(this, "Fleet", settings);
    const { apiUrl, gatewayUrl } = new Endpoints(this, "Endpoints", {
      api,
      webhook,
      gateway,
      retention,
    });

    storage.grantScan(api.role);
    for (const kernel of [api, dispatcher, heartbeat]) {
      storage.grantLedger(kernel.role);
      storage.grantBlobs(kernel.role);
      secrets.grantRead(kernel);
      hints.grantQueue(kernel);
      hints.grantTimers(kernel);
      fleet.describeTo(kernel);
      kernel.setVariables({
        DOWNBEAT_TABLE: storage.table.tableName,
        DOWNBEAT_BUCKET: storage.bucket.bucketName,
        DOWNBEAT_API_URL: apiUrl,
      });
    }
    for (const launcher of [dispatcher, heartbeat]) fleet.grantControl(launcher);
    for (const forwarder of [routine, taskState]) hints.grantQueue(forwarder);
    fleet.reportStopsTo(taskState);

    storage.grantCache(api.role);
    secrets.grantManage(api);
    grantDiagnosis(api, heartbeat);
    api.setVariables({
      DOWNBEAT_GATEWAY_URL: gatewayUrl,
    });

    storage.grantHooks(webhook.role);
    secrets.grantRead(webhook);
    hints.grantQueue(webhook);
    webhook.setVariables({ DOWNBEAT_TABLE: storage.table.tableName });

    storage.grantMeters(gateway.role);
    secrets.grantRead(gateway);
    grantBedrock(gateway);
    gateway.setVariables({ DOWNBEAT_TABLE: storage.table.tableName });

    this.alarmTopic = new Alarms(this, "Alarms", {
      deadLetters: hints.deadLetters,
      api,
      heartbeat,
      functions: [api, webhook, gateway, dispatcher, heartbeat, routine, taskState],
      servers: [api, webhook, gateway],
      email: settings.alarmEmail,
    }).topic;
    this.apiUrl = apiUrl;
    this.adminToken = secrets.adminToken;
    this.table = storage.table;
    this.bucket = storage.bucket;
    this.vpc = fleet.vpc;
  }
}

/** For `downbeat tick` and `downbeat doctor`. */
function grantDiagnosis(api: DownbeatFunction, { lambda }: DownbeatFunction): void {
  allow(api.role, ["lambda:InvokeFunction"], [lambda.functionArn]);
  api.setVariables({ DOWNBEAT_HEARTBEAT_FUNCTION: lambda.functionName });
  const quotas = Stack.of(api).formatArn({
    service: "servicequotas",
    resource: "fargate",
    resourceName: "*",
  });
  allowAny(api.role, "It reads Fargate's quotas.", ["servicequotas:GetServiceQuota"], [quotas]);
  allowAny(api.role, "This action has no resource.", ["lambda:GetAccountSettings"], ["*"]);
}
