import { ArnFormat, Duration, RemovalPolicy, Stack } from "aws-cdk-lib";
import { Effect, PolicyStatement, Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import {
  Architecture,
  Code,
  Function as Lambda,
  type RecursiveLoop,
  Runtime,
} from "aws-cdk-lib/aws-lambda";
import { LogGroup } from "aws-cdk-lib/aws-logs";
import { Construct } from "constructs";
import { builtAsset } from "./assets.ts";
import type { Location } from "./network.ts";
import { allow, allowAny, except, LOG_ACTIONS } from "./policy.ts";
import type { Settings } from "./settings.ts";

const INTERFACE_ACTIONS = [
  "ec2:AssignPrivateIpAddresses",
  "ec2:CreateNetworkInterface",
  "ec2:DeleteNetworkInterface",
  "ec2:DescribeNetworkInterfaces",
  "ec2:DescribeSubnets",
  "ec2:UnassignPrivateIpAddresses",
];

export type LogSettings = Pick<Settings, "logRetention" | "encryptionKey">;

export function logGroup(
  scope: Construct,
  id: string,
  { logRetention, encryptionKey }: LogSettings,
): LogGroup {
  return new LogGroup(scope, id, {
    retention: logRetention,
    encryptionKey,
    removalPolicy: RemovalPolicy.DESTROY,
  });
}

export interface FunctionProps {
  /** The function's folder under `functions/`. */
  name: string;
  timeoutSeconds: number;
  memoryMiB: number;
  logs: LogSettings;
  /** By default, it runs outside any VPC. */
  location?: Location;
  recursiveLoop?: RecursiveLoop;
}

/**
 * A Lambda with a log group and a role of its own. The role starts with the right to log, and no
 * other.
 */
export class DownbeatFunction extends Construct {
  readonly lambda: Lambda;
  readonly role: Role;
  readonly logs: LogGroup;

  constructor(scope: Construct, id: string, props: FunctionProps) {
    super(scope, id);
    this.logs = logGroup(this, "Logs", props.logs);
    this.role = new Role(this, "Role", { assumedBy: new ServicePrincipal("lambda.amazonaws.com") });
    allow(this.role, LOG_ACTIONS, [this.logs.logGroupArn]);
    const { location } = props;
    if (location !== undefined) this.grantInterfaces();
    // No reserved concurrency: on a new account, any at all fails the deploy.
    this.lambda = new Lambda(this, "Function", {
      description: `Downbeat ${props.name}`,
      runtime: Runtime.NODEJS_24_X,
      architecture: Architecture.ARM_64,
      // The bundle has the AWS SDK in it, so that what runs is what was tested.
      code: Code.fromAsset(builtAsset(`functions/${props.name}`)),
      handler: "index.handler",
      timeout: Duration.seconds(props.timeoutSeconds),
      memorySize: props.memoryMiB,
      role: this.role,
      logGroup: this.logs,
      recursiveLoop: props.recursiveLoop,
      environment: { POWERTOOLS_SERVICE_NAME: props.name },
      ...(location && {
        vpc: location.vpc,
        vpcSubnets: { subnets: location.subnets },
        securityGroups: [location.securityGroup],
      }),
    });
    except(this.lambda, "L1", "Node 24 is the version that the functions are tested on.");
  }

  setVariables(variables: Record<string, string>): void {
    for (const [name, value] of Object.entries(variables)) this.lambda.addEnvironment(name, value);
  }

  /** Lambda joins the VPC with the function's role. The function's own code is denied the same. */
  private grantInterfaces(): void {
    allowAny(this.role, "Lambda requires these on every resource.", INTERFACE_ACTIONS, ["*"]);
    const anyFunction = Stack.of(this).formatArn({
      service: "lambda",
      resource: "function",
      resourceName: "*",
      arnFormat: ArnFormat.COLON_RESOURCE_NAME,
    });
    this.role.addToPrincipalPolicy(
      new PolicyStatement({
        effect: Effect.DENY,
        actions: INTERFACE_ACTIONS,
        resources: ["*"],
        conditions: { ArnLike: { "lambda:SourceFunctionArn": anyFunction } },
      }),
    );
  }
}
