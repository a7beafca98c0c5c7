import { Names, Stack, Tags } from "aws-cdk-lib";
import type { IVpc } from "aws-cdk-lib/aws-ec2";
import type { IRepository } from "aws-cdk-lib/aws-ecr";
import { DockerImageAsset, Platform } from "aws-cdk-lib/aws-ecr-assets";
import {
  CfnCluster,
  CfnClusterCapacityProviderAssociations,
  CfnTaskDefinition,
} from "aws-cdk-lib/aws-ecs";
import { Rule } from "aws-cdk-lib/aws-events";
import { LambdaFunction } from "aws-cdk-lib/aws-events-targets";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { LogGroup } from "aws-cdk-lib/aws-logs";
import type { Secret } from "aws-cdk-lib/aws-secretsmanager";
import { Construct } from "constructs";
import {
  CONTAINER_NAME,
  type Fleet as FleetSpec,
  type Placement,
  PROXY_PORT,
  suffixFor,
} from "../shared/aws/deployment.ts";
import { builtAsset } from "./assets.ts";
import { type DownbeatFunction, logGroup } from "./function.ts";
import { agentRepository } from "./guard-duty.ts";
import { type Location, OpenNetwork, type Subnets } from "./network.ts";
import { allow, allowAny, except, LOG_ACTIONS } from "./policy.ts";
import { PULL_ACTIONS, SealedNetwork } from "./sealed-network.ts";
import { randomSecret } from "./secrets.ts";
import type { Settings } from "./settings.ts";

/** Well past the two minutes in which a runner that was stopped may still be pushing through it. */
const PROXY_IDLE_SECONDS = 300;
const PROXY_SIZE = { vcpus: 0.25, memoryGiB: 0.5, diskGiB: 20, spot: false };

/** List prices for an hour, on demand, on x86, in us-east-1. Spot and Arm cost less. */
const PRICES = { vcpu: 0.04048, memoryGiB: 0.004445, diskGiB: 0.000111, address: 0.005 };

type Size = Pick<Settings, "vcpus" | "memoryGiB" | "diskGiB" | "spot">;

/** The cluster, its network, and the tasks that run there. */
export class Fleet extends Construct {
  readonly vpc: IVpc;
  readonly dnsQueryLog: string | undefined;
  private readonly settings: Settings;
  private readonly cluster: CfnCluster;
  private readonly logs: LogGroup;
  private readonly image: { uri: string; repository: IRepository };
  private readonly executionRole: Role;
  private readonly spec: FleetSpec;
  private readonly seed: Secret | undefined;

  constructor(scope: Construct, id: string, settings: Settings, outer: Subnets | undefined) {
    super(scope, id);
    this.settings = settings;
    this.logs = logGroup(this, "Logs", settings);
    this.image = this.chooseImage();
    const others = settings.images.map((base) => ({ base, asset: this.buildImage(base) }));
    // All that a deploy builds go to one repository.
    const built = settings.runnerImage ? others.slice(0, 1) : [];
    const repositories = [this.image.repository, ...built.map(({ asset }) => asset.repository)];
    this.executionRole = this.createExecutionRole(repositories);
    const network =
      settings.network === "sealed"
        ? new SealedNetwork(this, "Sealed", { ...settings, outer, repositories, logs: this.logs })
        : new OpenNetwork(this, "Open", settings, outer);
    this.vpc = network.vpc;
    this.cluster = this.createCluster(network);

    this.spec = {
      cluster: this.cluster.ref,
      runner: this.defineTask("runner", settings, network.runner, {}),
      images: {},
    };
    for (const { base, asset } of others) {
      this.defineTask(`runner${suffixFor(base)}`, settings, network.runner, {
        image: asset.imageUri,
      });
      this.spec.images[base] = asset.assetHash.slice(0, 16);
    }
    if (network instanceof SealedNetwork) {
      this.dnsQueryLog = network.queryLog;
      this.seed = randomSecret(
        this,
        "PassSeed",
        "The key with which Downbeat signs passes for its egress proxy",
        settings.encryptionKey,
      );
      const proxy = this.defineTask("proxy", PROXY_SIZE, network.proxy, {
        command: ["node", "/opt/downbeat/proxy.js"],
        user: "nobody",
        environment: [
          { name: "DOWNBEAT_LISTEN", value: `0.0.0.0:${PROXY_PORT}` },
          { name: "DOWNBEAT_DNS_SERVERS", value: settings.dnsServers.join(",") },
          { name: "DOWNBEAT_PRIVATE_HOSTS", value: settings.privateHosts.join(",") },
        ].filter(({ value }) => value !== ""),
      });
      this.spec.egress = {
        proxy,
        seedSecret: this.seed.secretArn,
        idleSeconds: PROXY_IDLE_SECONDS,
      };
    }
  }

  /** Tells a function what the fleet is, and lets it sign passes. */
  describeTo(reader: DownbeatFunction): void {
    reader.setVariables({ DOWNBEAT_FLEET: Stack.of(this).toJsonString(this.spec) });
    if (this.seed !== undefined)
      allow(reader.role, ["secretsmanager:GetSecretValue"], [this.seed.secretArn]);
  }

  grantControl({ role }: DownbeatFunction): void {
    const arn = (resource: string, resourceName: string): string =>
      Stack.of(this).formatArn({ service: "ecs", resource, resourceName });
    const inCluster = { ArnEquals: { "ecs:cluster": this.cluster.attrArn } };
    const { runner, images, egress } = this.spec;
    const families = [
      runner.family,
      ...Object.keys(images).map((image) => runner.family + suffixFor(image)),
      ...(egress ? [egress.proxy.family] : []),
    ];
    const revisions = families.map((family) => arn("task-definition", `${family}:*`));
    allowAny(role, "Each deploy makes a new revision.", ["ecs:RunTask"], revisions, inCluster);
    const tasks = [arn("task", `${this.cluster.ref}/*`)];
    const named = "Tasks are named at run time.";
    allowAny(role, named, ["ecs:DescribeTasks", "ecs:StopTask"], tasks);
    allowAny(role, named, ["ecs:TagResource"], tasks, {
      StringEquals: { "ecs:CreateAction": "RunTask" },
    });
    allowAny(
      role,
      "On Fargate this action has no resource. The condition limits it.",
      ["ecs:ListTasks"],
      ["*"],
      inCluster,
    );
    allow(role, ["iam:PassRole"], [this.executionRole.roleArn], {
      StringEquals: { "iam:PassedToService": "ecs-tasks.amazonaws.com" },
    });
  }

  reportStopsTo({ lambda }: DownbeatFunction): void {
    new Rule(this, "Stopped", {
      eventPattern: {
        source: ["aws.ecs"],
        detailType: ["ECS Task State Change"],
        detail: { clusterArn: [this.cluster.attrArn], lastStatus: ["STOPPED"] },
      },
      targets: [new LambdaFunction(lambda)],
    });
  }

  private chooseImage(): { uri: string; repository: IRepository } {
    const { runnerImage: own } = this.settings;
    if (own !== undefined)
      return {
        uri: own.repository.repositoryUriForTagOrDigest(own.tag),
        repository: own.repository,
      };
    const { imageUri: uri, repository } = this.buildImage();
    return { uri, repository };
  }

  /** The runner, on a repository's own image or else on the Dockerfile's. */
  private buildImage(base?: string): DockerImageAsset {
    const { architecture, packages, engines } = this.settings;
    // The platform is pinned, or a laptop of another architecture would build an unusable image.
    const platform = architecture === "arm64" ? Platform.LINUX_ARM64 : Platform.LINUX_AMD64;
    const buildArgs = {
      PACKAGES: packages.join(" "),
      ENGINES: engines.join(" "),
      ...(base && { BASE_IMAGE: base }),
    };
    return new DockerImageAsset(this, `Image${base ? suffixFor(base) : ""}`, {
      directory: builtAsset("runner-image"),
      platform,
      buildArgs,
    });
  }

  /** Fargate's own agent uses this role, and a container cannot. Tasks have no role at all. */
  private createExecutionRole(repositories: IRepository[]): Role {
    const role = new Role(this, "ExecutionRole", {
      assumedBy: new ServicePrincipal("ecs-tasks.amazonaws.com"),
    });
    allowAny(role, "This action has no resource.", ["ecr:GetAuthorizationToken"], ["*"]);
    allow(
      role,
      PULL_ACTIONS,
      repositories.map(({ repositoryArn }) => repositoryArn),
    );
    if (this.settings.guardDuty)
      allowAny(role, "Its account differs by Region.", PULL_ACTIONS, [agentRepository(this)]);
    allow(role, LOG_ACTIONS, [this.logs.logGroupArn]);
    return role;
  }

  private createCluster(network: Construct): CfnCluster {
    const cluster = new CfnCluster(this, "Cluster");
    except(
      cluster,
      "ECS4",
      "Container Insights is paid for by the metric, and tasks live for minutes.",
    );
    const { guardDuty } = this.settings;
    if (guardDuty !== undefined) Tags.of(cluster).add("GuardDutyManaged", String(guardDuty));
    if (!this.settings.spot) return cluster;
    const providers = new CfnClusterCapacityProviderAssociations(this, "Spot", {
      cluster: cluster.ref,
      capacityProviders: ["FARGATE", "FARGATE_SPOT"],
      defaultCapacityProviderStrategy: [],
    });
    // This needs ECS's service-linked role, which an account's first cluster makes in the
    // background.
    providers.node.addDependency(network, this.executionRole);
    return cluster;
  }

  /** The low-level resource, because CDK's own would give the task a role. */
  private defineTask(
    name: string,
    { vcpus, memoryGiB, diskGiB, spot }: Size,
    { subnets, securityGroup, publicIp }: Location,
    container: Partial<CfnTaskDefinition.ContainerDefinitionProperty>,
  ): Placement {
    const family = `${Names.uniqueResourceName(this, { maxLength: 200 })}-${name}`;
    const options = {
      "awslogs-group": this.logs.logGroupName,
      "awslogs-region": Stack.of(this).region,
      "awslogs-stream-prefix": name,
    };
    const definition = new CfnTaskDefinition(this, name, {
      family,
      requiresCompatibilities: ["FARGATE"],
      networkMode: "awsvpc",
      cpu: String(vcpus * 1024),
      memory: String(memoryGiB * 1024),
      // The 20 GiB that every task gets cannot be asked for.
      ephemeralStorage: diskGiB > 20 ? { sizeInGiB: diskGiB } : undefined,
      runtimePlatform: {
        operatingSystemFamily: "LINUX",
        cpuArchitecture: this.settings.architecture.toUpperCase(),
      },
      executionRoleArn: this.executionRole.roleArn,
      containerDefinitions: [
        {
          name: CONTAINER_NAME,
          image: this.image.uri,
          essential: true,
          // The longest that Fargate waits after SIGTERM, for the checkpoint.
          stopTimeout: 120,
          linuxParameters: { initProcessEnabled: true },
          logConfiguration: { logDriver: "awslogs", options },
          ...container,
        },
      ],
    });
    if (container.environment !== undefined)
      except(definition, "ECS2", "They are addresses and hosts, and no secret.");
    const usdPerHour =
      vcpus * PRICES.vcpu +
      memoryGiB * PRICES.memoryGiB +
      (diskGiB - 20) * PRICES.diskGiB +
      (publicIp ? PRICES.address : 0);
    return {
      family,
      image: this.image.uri,
      subnets: subnets.map(({ subnetId }) => subnetId),
      securityGroup: securityGroup.securityGroupId,
      publicIp,
      spot,
      vcpus,
      usdPerHour,
    };
  }
}
