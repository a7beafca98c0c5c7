import { Stack } from "aws-cdk-lib";
import {
  GatewayVpcEndpointAwsService,
  InterfaceVpcEndpointAwsService,
  type IVpc,
  Peer,
  Port,
  SecurityGroup,
  SubnetType,
  type Vpc,
} from "aws-cdk-lib/aws-ec2";
import type { IRepository } from "aws-cdk-lib/aws-ecr";
import { AnyPrincipal, PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { ILogGroup } from "aws-cdk-lib/aws-logs";
import { Construct } from "constructs";
import { PROXY_PORT } from "../shared/aws/deployment.ts";
import { addDnsFirewall, logQueries } from "./dns-firewall.ts";
import { agentNames, agentRepository } from "./guard-duty.ts";
import { type Location, locate, type Subnets, subnetsOf } from "./network.ts";
import { Peering } from "./peering.ts";
import { LOG_ACTIONS } from "./policy.ts";
import type { Settings } from "./settings.ts";
import { createVpc } from "./vpc.ts";

export const PULL_ACTIONS = [
  "ecr:BatchCheckLayerAvailability",
  "ecr:BatchGetImage",
  "ecr:GetDownloadUrlForLayer",
];

const HTTPS = Port.tcp(443);
const ISOLATED = { subnetType: SubnetType.PRIVATE_ISOLATED };

export interface SealedNetworkProps extends Settings {
  /** Where the proxy runs, if not beside the runners. */
  outer: Subnets | undefined;
  repositories: IRepository[];
  logs: ILogGroup;
}

/**
 * Runners have no route out. They reach only our image, our log and the egress proxy. Their VPC is
 * never a team's, since a DNS firewall, and an endpoint's name, apply to all of a VPC.
 */
export class SealedNetwork extends Construct {
  readonly vpc: Vpc;
  readonly runner: Location;
  readonly proxy: Location;
  readonly queryLog: string;
  /** Where ECR keeps every image's layers in this Region. */
  private readonly layerBucket = `prod-${Stack.of(this).region}-starport-layer-bucket`;

  constructor(scope: Construct, id: string, props: SealedNetworkProps) {
    super(scope, id);
    const { outer, runnerCidr, dnsServers } = props;
    this.vpc = this.createVpc(props);
    const inside = subnetsOf(this.vpc, SubnetType.PRIVATE_ISOLATED);
    const outside = outer ?? subnetsOf(this.vpc, SubnetType.PUBLIC);
    const runners = this.securityGroup("Runners", this.vpc);
    const proxy = this.securityGroup("Proxy", outside.vpc);
    const endpoints = this.securityGroup("Endpoints", this.vpc);

    runners.connections.allowTo(proxy, Port.tcp(PROXY_PORT), "The egress proxy");
    if (outer === undefined) endpoints.addIngressRule(proxy, HTTPS, "Image pulls and logs");
    else {
      const { link } = new Peering(this, "Peering", { runners: inside, runnerCidr, proxy: outer });
      // A rule can name a group of another VPC only once the two are peered.
      for (const group of [runners, proxy]) group.node.addDependency(link);
    }
    // The runners' subnets lead only to the VPC and to S3's endpoint, so that is all that this
    // opens. To name S3's prefix list would take a look-up, or a custom resource.
    runners.addEgressRule(Peer.anyIpv4(), HTTPS, "The endpoints");
    endpoints.addIngressRule(runners, HTTPS, "Image pulls and logs");
    proxy.addEgressRule(Peer.anyIpv4(), Port.allTcp(), "The hosts that passes allow");
    // A team's VPC may hand out resolvers of its own, which Fargate then asks too.
    const resolvers = outer ? [Peer.anyIpv4()] : dnsServers.map((one) => Peer.ipv4(`${one}/32`));
    for (const resolver of resolvers) proxy.addEgressRule(resolver, Port.udp(53), "Its resolver");

    this.addEndpoints(endpoints, props);
    addDnsFirewall(this, this.vpc, this.namesToAllow(props));
    this.queryLog = logQueries(this, this.vpc, props);
    this.runner = locate(inside, runners);
    this.proxy = locate(outside, proxy);
  }

  private createVpc(props: SealedNetworkProps): Vpc {
    const { PUBLIC, PRIVATE_ISOLATED } = SubnetType;
    if (props.outer === undefined)
      return createVpc(this, "Vpc", { ...props, subnetTypes: [PUBLIC, PRIVATE_ISOLATED] });
    const layout = { range: props.runnerCidr, subnetBits: 3, subnetTypes: [PRIVATE_ISOLATED] };
    return createVpc(this, "PeeredVpc", { ...props, ...layout });
  }

  private securityGroup(name: string, vpc: IVpc): SecurityGroup {
    const description = `Downbeat ${name.toLowerCase()}`;
    return new SecurityGroup(this, name, { vpc, description, allowAllOutbound: false });
  }

  /**
   * Without these policies, untrusted code could send data to another account, with its
   * credentials.
   */
  private addEndpoints(
    group: SecurityGroup,
    { repositories, logs, guardDuty }: SealedNetworkProps,
  ): void {
    const { account, partition } = Stack.of(this);
    const permit = (
      actions: string[],
      resource: string,
      conditions?: Record<string, unknown>,
    ): PolicyStatement =>
      new PolicyStatement({
        principals: [new AnyPrincipal()],
        actions,
        resources: [resource],
        conditions,
      });
    const ours = { StringEquals: { "aws:PrincipalAccount": account } };
    const pull = [
      permit(["ecr:GetAuthorizationToken"], "*", ours),
      ...repositories.map(({ repositoryArn }) => permit(PULL_ACTIONS, repositoryArn, ours)),
      ...(guardDuty ? [permit(PULL_ACTIONS, agentRepository(this), ours)] : []),
    ];
    const services = [
      ["EcrApi", InterfaceVpcEndpointAwsService.ECR, pull],
      ["EcrDocker", InterfaceVpcEndpointAwsService.ECR_DOCKER, pull],
      [
        "Logs",
        InterfaceVpcEndpointAwsService.CLOUDWATCH_LOGS,
        [permit(LOG_ACTIONS, logs.logGroupArn, ours)],
      ],
    ] as const;
    for (const [name, service, statements] of services) {
      const endpoint = this.vpc.addInterfaceEndpoint(name, {
        service,
        subnets: ISOLATED,
        securityGroups: [group],
        open: false,
      });
      for (const statement of statements) endpoint.addToPolicy(statement);
    }
    // Layers are fetched with URLs that ECR has signed, so the caller is not our account.
    this.vpc
      .addGatewayEndpoint("Layers", {
        service: GatewayVpcEndpointAwsService.S3,
        subnets: [ISOLATED],
      })
      .addToPolicy(permit(["s3:GetObject"], `arn:${partition}:s3:::${this.layerBucket}/*`));
  }

  private namesToAllow({ repositories, guardDuty, dnsNames }: SealedNetworkProps): string[] {
    const { region, urlSuffix } = Stack.of(this);
    const names = [
      `api.ecr.${region}`,
      ...new Set(repositories.map(({ env }) => `${env.account}.dkr.ecr.${region}`)),
      `logs.${region}`,
      `${this.layerBucket}.s3.${region}`,
      `${this.layerBucket}.s3-${region}`,
      `${this.layerBucket}.s3`,
    ];
    return [
      ...names.map((name) => `${name}.${urlSuffix}`),
      ...(guardDuty ? agentNames(this) : []),
      ...dnsNames,
    ];
  }
}
