import { Stack } from "aws-cdk-lib";
import {
  GatewayVpcEndpointAwsService,
  InterfaceVpcEndpointAwsService,
  Peer,
  Port,
  SecurityGroup,
  SubnetType,
  type Vpc,
} from "aws-cdk-lib/aws-ec2";
import type { IRepository } from "aws-cdk-lib/aws-ecr";
import { AnyPrincipal, PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { ILogGroup } from "aws-cdk-lib/aws-logs";
import {
  CfnFirewallDomainList,
  CfnFirewallRuleGroup,
  CfnFirewallRuleGroupAssociation,
} from "aws-cdk-lib/aws-route53resolver";
import { Construct } from "constructs";
import { PROXY_PORT } from "../shared/aws/deployment.ts";
import { createVpc, type Location, locate } from "./network.ts";
import { LOG_ACTIONS } from "./policy.ts";
import type { Settings } from "./settings.ts";

export const PULL_ACTIONS = [
  "ecr:BatchCheckLayerAvailability",
  "ecr:BatchGetImage",
  "ecr:GetDownloadUrlForLayer",
];

const HTTPS = Port.tcp(443);
const ISOLATED = { subnetType: SubnetType.PRIVATE_ISOLATED };

export interface SealedNetworkProps extends Pick<Settings, "zones" | "dnsServers"> {
  repositories: IRepository[];
  logs: ILogGroup;
}

/** Runners have no route out. They reach only our image, our log and the egress proxy. */
export class SealedNetwork extends Construct {
  readonly vpc: Vpc;
  readonly runner: Location;
  readonly proxy: Location;
  /** Where ECR keeps every image's layers in this Region. */
  private readonly layerBucket = `prod-${Stack.of(this).region}-starport-layer-bucket`;

  constructor(scope: Construct, id: string, props: SealedNetworkProps) {
    super(scope, id);
    this.vpc = createVpc(this, props.zones, [SubnetType.PUBLIC, SubnetType.PRIVATE_ISOLATED]);
    const runners = this.securityGroup("Runners");
    const proxy = this.securityGroup("Proxy");
    const endpoints = this.securityGroup("Endpoints");

    runners.connections.allowTo(proxy, Port.tcp(PROXY_PORT), "The egress proxy");
    // The runners' subnets have routes only to the VPC and to S3's endpoint, so that is all that
    // this opens. To name S3's prefix list would take a look-up, or a custom resource.
    runners.addEgressRule(Peer.anyIpv4(), HTTPS, "The endpoints");
    for (const group of [runners, proxy])
      endpoints.addIngressRule(group, HTTPS, "Image pulls and logs");
    proxy.addEgressRule(Peer.anyIpv4(), Port.allTcp(), "The hosts that passes allow");
    for (const server of props.dnsServers)
      proxy.addEgressRule(Peer.ipv4(`${server}/32`), Port.udp(53), "Its resolver");

    this.addEndpoints(endpoints, props);
    this.addDnsFirewall(props.repositories);
    this.runner = locate(this.vpc, SubnetType.PRIVATE_ISOLATED, runners);
    this.proxy = locate(this.vpc, SubnetType.PUBLIC, proxy);
  }

  private securityGroup(name: string): SecurityGroup {
    const description = `Downbeat ${name.toLowerCase()}`;
    return new SecurityGroup(this, name, { vpc: this.vpc, description, allowAllOutbound: false });
  }

  /**
   * Without these policies, untrusted code could send data to another account, with its
   * credentials.
   */
  private addEndpoints(group: SecurityGroup, { repositories, logs }: SealedNetworkProps): void {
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

  /** Security groups do not filter the VPC's resolver, and a query can carry data out. */
  private addDnsFirewall(repositories: IRepository[]): void {
    const { region, urlSuffix } = Stack.of(this);
    const names = [
      `api.ecr.${region}`,
      ...new Set(repositories.map(({ env }) => `${env.account}.dkr.ecr.${region}`)),
      `logs.${region}`,
      `${this.layerBucket}.s3.${region}`,
      `${this.layerBucket}.s3-${region}`,
      `${this.layerBucket}.s3`,
    ];
    const list = (id: string, domains: string[]): string =>
      new CfnFirewallDomainList(this, id, { domains }).attrId;
    const rules = new CfnFirewallRuleGroup(this, "DnsRules", {
      firewallRules: [
        {
          priority: 1,
          action: "ALLOW",
          firewallDomainListId: list(
            "AllowedNames",
            names.map((name) => `${name}.${urlSuffix}`),
          ),
          // These names are aliases, and by default each name in the chain would have to be listed.
          firewallDomainRedirectionAction: "TRUST_REDIRECTION_DOMAIN",
        },
        {
          priority: 2,
          action: "BLOCK",
          blockResponse: "NXDOMAIN",
          firewallDomainListId: list("AllNames", ["*"]),
        },
      ],
    });
    // Priorities up to 100 are reserved.
    new CfnFirewallRuleGroupAssociation(this, "DnsFirewall", {
      firewallRuleGroupId: rules.attrId,
      vpcId: this.vpc.vpcId,
      priority: 101,
    });
  }
}
