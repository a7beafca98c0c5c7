import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { suffixFor } from "../../shared/aws/deployment.ts";
import { isAllowed, statementsOf } from "../support/aws/iam.ts";
import { idleCost } from "../support/aws/idle-cost.ts";
import { resourcesOf, synth } from "../support/aws/synth.ts";
import { arn, resolveTemplate } from "../support/aws/template.ts";
import { appWith } from "../support/aws/variants.ts";
import { tableDefinition } from "../support/dynamo.ts";
import { tempDir } from "../support/temp.ts";
import { ROOT } from "../support/tools.ts";

const folder = mkdtempSync(join(tmpdir(), "dbt-synth-"));
const stacks = {};
beforeAll(async () => {
  for (const network of ["sealed", "open"]) {
    // The validator is slow, and `stack-variants.test.ts` puts the open stack through it.
    const assembly = await (network === "open"
      ? synth(join(folder, network), { network }, { validate: false })
      : synth(join(folder, network)));
    const resolved = resolveTemplate(assembly.template);
    stacks[network] = { ...assembly, resolved, all: (type) => resourcesOf(resolved, type) };
  }
}, 180_000);
afterAll(() => rmSync(folder, { recursive: true, force: true }));

describe.each([
  ["sealed", 25, 24.46],
  ["open", 3, 2.16],
])("the %s stack, from a strict `cdk synth`,", (network, limit, documented) => {
  it("costs what the manual says when idle, with no NAT gateway and no reserved concurrency", () => {
    const { template } = stacks[network];
    expect(idleCost(template)).toBe(documented);
    expect(idleCost(template)).toBeLessThanOrEqual(limit);
    expect(JSON.stringify(template)).not.toMatch(
      /NatGateway|ReservedConcurrent|LoadBalanc|Custom::/,
    );
  });

  it("keeps its data, in the table that the store expects", () => {
    const { all } = stacks[network];
    const { TableName: _, AttributeDefinitions, ...expected } = tableDefinition("");
    const kept = { DeletionPolicy: "RetainExceptOnCreate", UpdateReplacePolicy: "Retain" };
    expect(all("DynamoDB::Table")).toMatchObject([
      {
        ...expected,
        ...kept,
        DeletionPolicy: "Retain",
        DeletionProtectionEnabled: true,
        PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
      },
    ]);
    expect(all("S3::Bucket")).toMatchObject([
      {
        ...kept,
        VersioningConfiguration: { Status: "Enabled" },
        LifecycleConfiguration: {
          Rules: [
            { Prefix: "cache/", NoncurrentVersionExpiration: { NoncurrentDays: 1 } },
            { NoncurrentVersionExpiration: { NoncurrentDays: 35 } },
          ],
        },
      },
    ]);
  });

  it("gives tasks no role and no secret, and each function a role and a log group of its own", () => {
    const { all } = stacks[network];
    expect(JSON.stringify(all("ECS::TaskDefinition"))).not.toMatch(/TaskRoleArn|Secrets/);
    const functions = all("Lambda::Function");
    expect(new Set(functions.map(({ Role }) => Role)).size).toBe(7);
    expect(
      functions.map(({ Runtime, LoggingConfig }) => [Runtime, "LogGroup" in LoggingConfig]),
    ).toEqual(Array(7).fill(["nodejs24.x", true]));
    expect(all("Logs::LogGroup").every(({ RetentionInDays }) => RetentionInDays === 30)).toBe(true);
    expect(JSON.stringify([all("IAM::Role"), all("IAM::Policy")])).not.toMatch(
      /ManagedPolicyArns|"\w+:\w*\*"/,
    );
  });

  it("lets only the functions that need to start a container, read a secret, or call a model", () => {
    const { all, resolved } = stacks[network];
    const [table] = all("DynamoDB::Table");
    const may = (test) =>
      all("Lambda::Function")
        .filter(({ Role }) => test(statementsOf(resolved, Role)))
        .map(({ Description }) => Description.replace("Downbeat ", ""));
    const mention = (text) => may((statements) => JSON.stringify(statements).includes(text));
    expect(
      ["ecs:RunTask", "bedrock:", "secret:downbeat/", "AdminToken", "s3:"].map(mention),
    ).toEqual([
      ["dispatcher", "heartbeat"],
      ["gateway"],
      ["api", "webhook", "gateway", "dispatcher", "heartbeat"],
      ["api"],
      ["api", "dispatcher", "heartbeat"],
    ]);
    expect(mention("secretsmanager:PutSecretValue")).toEqual(["api", "heartbeat"]);
    const [, prefix] = /secret:(downbeat\/\w+\/)/.exec(JSON.stringify(resolved));
    const writersOf = (name) => {
      const resource = arn("secretsmanager", `secret:${prefix}${name}-AbCdEf`);
      const write = { action: "secretsmanager:PutSecretValue", resource };
      return may((statements) => isAllowed(statements, write));
    };
    for (const name of ["GITLAB_TOKEN", "SLACK_BOT_TOKEN", "SLACK_BOT_TOKEN_REFRESH"])
      expect(writersOf(name)).toEqual(["api", "heartbeat"]);
    for (const name of ["GIT_TOKEN", "SLACK_SIGNING_SECRET", "SLACK_CLIENT_SECRET"])
      expect(writersOf(name)).toEqual(["api"]);
    const mintToken = {
      action: "dynamodb:PutItem",
      resource: arn("dynamodb", `table/${table.id}`),
      context: { "dynamodb:LeadingKeys": ["tokens"] },
    };
    expect(may((statements) => isAllowed(statements, mintToken))).toEqual([
      "api",
      "dispatcher",
      "heartbeat",
    ]);
  });

  it("throttles the API and the gateway at the rates that the manual states", () => {
    expect(stacks[network].all("ApiGatewayV2::Stage")).toMatchObject([
      { DefaultRouteSettings: { ThrottlingRateLimit: 200, ThrottlingBurstLimit: 400 } },
    ]);
    expect(stacks[network].all("ApiGateway::Stage")).toMatchObject([
      {
        MethodSettings: [
          { ResourcePath: "/*", ThrottlingRateLimit: 100, ThrottlingBurstLimit: 200 },
        ],
      },
    ]);
  });

  it("streams the gateway for as long as it may run, and lets nobody call a function directly", () => {
    const { all } = stacks[network];
    expect(all("ApiGateway::RestApi")).toMatchObject([
      { EndpointConfiguration: { Types: ["REGIONAL"] } },
    ]);
    expect(all("ApiGateway::Method")).toMatchObject(
      Array(2).fill({
        Integration: { ResponseTransferMode: "STREAM", TimeoutInMillis: 900_000 },
      }),
    );
    const open = all("Lambda::Permission").filter(({ SourceArn }) => SourceArn === undefined);
    expect([all("Lambda::Url"), all("ApiGateway::Account"), open]).toEqual([[], [], []]);
  });

  it("avoids the traps of SQS, Lambda and Scheduler", () => {
    const { all } = stacks[network];
    const dispatcher = all("Lambda::Function").find(({ Description }) =>
      Description.endsWith("dispatcher"),
    );
    expect(dispatcher.RecursiveLoop).toBe("Allow");
    expect(all("SQS::Queue").find(({ RedrivePolicy }) => RedrivePolicy).VisibilityTimeout).toBe(
      6 * dispatcher.Timeout,
    );
    expect(all("Lambda::EventSourceMapping")).toMatchObject([
      { FunctionResponseTypes: ["ReportBatchItemFailures"] },
    ]);

    const [{ ScheduleExpression, Target }] = all("Scheduler::Schedule");
    expect([ScheduleExpression, Target.RetryPolicy.MaximumRetryAttempts]).toEqual([
      "rate(1 minute)",
      0,
    ]);
    const [trust] = all("IAM::Role").find(({ id }) => Target.RoleArn.endsWith(id))
      .AssumeRolePolicyDocument.Statement;
    expect(trust.Condition.StringEquals["aws:SourceArn"]).toContain(":schedule-group/");
    expect(all("CloudWatch::Alarm").map(({ AlarmActions }) => AlarmActions.length)).toEqual([
      1, 1, 1,
    ]);
  });
});

it("gives sealed runners no route out, and endpoints for our own image and log alone", () => {
  const { all } = stacks.sealed;
  const { runner } = JSON.parse(all("Lambda::Function")[0].Environment.Variables.DOWNBEAT_FLEET);
  const tables = all("EC2::SubnetRouteTableAssociation").filter(({ SubnetId }) =>
    runner.subnets.includes(SubnetId),
  );
  expect([runner.publicIp, tables.length]).toEqual([false, 1]);
  expect(
    all("EC2::Route").filter(({ RouteTableId }) => RouteTableId === tables[0].RouteTableId),
  ).toEqual([]);
  expect(
    all("EC2::SecurityGroup").flatMap(({ SecurityGroupIngress = [] }) => SecurityGroupIngress),
  ).toEqual([]);
  expect(all("EC2::SecurityGroupIngress").map(({ GroupId }) => GroupId)).not.toContain(
    runner.securityGroup,
  );

  const statements = all("EC2::VPCEndpoint").flatMap(
    ({ PolicyDocument }) => PolicyDocument.Statement,
  );
  expect(
    new Set(statements.filter(({ Resource }) => Resource === "*").map(({ Action }) => Action)),
  ).toEqual(new Set(["ecr:GetAuthorizationToken"]));
  expect(all("Route53Resolver::FirewallRuleGroup")[0].FirewallRules).toMatchObject([
    { Action: "ALLOW", FirewallDomainRedirectionAction: "TRUST_REDIRECTION_DOMAIN" },
    { Action: "BLOCK" },
  ]);
  expect(Object.values(stacks.sealed.assets.dockerImages)).toMatchObject([
    { source: { platform: "linux/amd64" } },
  ]);
});

it("takes its options from the context", () => {
  const options = {
    zones: 2,
    zoneIds: "use1-az1,use1-az2",
    vcpus: 2,
    diskGiB: 50,
    architecture: "arm64",
    spot: true,
    runnerImage: "team/runner:v3",
    images: "node:22-bookworm",
    alarmEmail: "a@example.com",
    logRetentionDays: 7,
  };
  // As `-c` gives them.
  const texts = Object.entries(options).map(([key, value]) => [key, `${value}`]);
  const out = tempDir();
  const { app } = appWith(out, Object.fromEntries(texts));
  const { template, messages } = app.synth().getStackByName("Downbeat");
  expect(messages.filter(({ level }) => level !== "info")).toEqual([]);
  const assets = JSON.parse(readFileSync(join(out, "Downbeat.assets.json"), "utf8"));
  const all = (type) => resourcesOf(resolveTemplate(template), type);
  expect(all("ECS::TaskDefinition")[0]).toMatchObject({
    Cpu: "2048",
    Memory: "8192",
    EphemeralStorage: { SizeInGiB: 50 },
    RuntimePlatform: { CpuArchitecture: "ARM64" },
    ContainerDefinitions: [
      { Image: expect.stringMatching(/\/team\/runner:v3$/), StopTimeout: 120 },
    ],
  });
  const { runner, egress } = JSON.parse(
    all("Lambda::Function")[0].Environment.Variables.DOWNBEAT_FLEET,
  );
  expect([runner.spot, runner.subnets.length, egress.proxy.spot]).toEqual([true, 2, false]);
  // Only the repository's image is built, and the sealed network lets runners pull both.
  const [[hash, { source }], ...others] = Object.entries(assets.dockerImages);
  expect([source.dockerBuildArgs.BASE_IMAGE, others]).toEqual(["node:22-bookworm", []]);
  expect(all("ECS::TaskDefinition")[1]).toMatchObject({
    Family: runner.family + suffixFor("node:22-bookworm"),
    ContainerDefinitions: [{ Image: expect.stringContaining(hash) }],
  });
  expect(JSON.stringify(all("EC2::VPCEndpoint"))).toMatch(/team\/runner.*container-assets/);
  expect(all("ECS::ClusterCapacityProviderAssociations")).toHaveLength(1);
  expect(all("SNS::Subscription")).toMatchObject([{ Endpoint: "a@example.com" }]);
  expect(all("Logs::LogGroup")[0].RetentionInDays).toBe(7);
});

it("refuses a bad context, and the command says why", async () => {
  expect(() => appWith(tempDir(), { network: "closed" })).toThrow("network: Invalid option");
  await expect(synth(tempDir(), { vcpus: 1, memoryGiB: 16 })).rejects.toThrow(
    "memoryGiB must be from 2 to 8",
  );
});

it("exports the construct, which uses a team's own VPC", () => {
  const app = `
    import { App, Stack } from "aws-cdk-lib";
    import { Template } from "aws-cdk-lib/assertions";
    import { Vpc } from "aws-cdk-lib/aws-ec2";
    import * as exported from "downbeat-org/cdk";
    const define = (network, ranges) => {
      const stack = new Stack(new App({ outdir: process.argv[1] }), "Team");
      const vpc = Vpc.fromVpcAttributes(stack, "Vpc", { vpcId: "vpc-0123abcd", availabilityZones: ["a"], privateSubnetIds: ["subnet-1"], privateSubnetRouteTableIds: ["rtb-1"], ...ranges });
      new exported.Downbeat(stack, "Org", { network, vpc });
      return Template.fromStack(stack).toJSON();
    };
    const sealed = define("sealed", { vpcCidrBlock: "10.0.0.0/16", privateSubnetIpv4CidrBlocks: ["10.0.1.0/24"] });
    console.log(JSON.stringify({ names: Object.keys(exported), sealed, template: define("open") }));`;
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", app, tempDir()], {
    cwd: ROOT,
    // The validator is slow, and the stack's variants have been through it.
    env: { PATH: process.env.PATH, CDK_VALIDATION: "false" },
  });
  const { names, sealed, template } = JSON.parse(output);
  const { runner } = JSON.parse(
    resourcesOf(resolveTemplate(template), "Lambda::Function")[0].Environment.Variables
      .DOWNBEAT_FLEET,
  );
  expect(names).toEqual(["Downbeat"]);
  expect(resourcesOf(sealed, "EC2::VPCPeeringConnection")).toMatchObject([
    { PeerVpcId: "vpc-0123abcd" },
  ]);
  expect([resourcesOf(template, "EC2::VPC"), runner.subnets, runner.publicIp]).toEqual([
    [],
    ["subnet-1"],
    false,
  ]);
});
