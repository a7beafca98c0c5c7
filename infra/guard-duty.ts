import { Stack } from "aws-cdk-lib";
import {
  InterfaceVpcEndpointAwsService,
  type ISubnet,
  Peer,
  Port,
  SecurityGroup,
  type Vpc,
} from "aws-cdk-lib/aws-ec2";
import { AnyPrincipal, PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { Construct } from "constructs";

// What the sidecar of GuardDuty's Runtime Monitoring needs.

/** In each Region, another of AWS's accounts holds the agent's image. */
export function agentRepository(scope: Construct): string {
  return Stack.of(scope).formatArn({
    service: "ecr",
    account: "*",
    resource: "repository",
    resourceName: "aws-guardduty-agent-fargate",
  });
}

export function agentNames(scope: Construct): string[] {
  const { region, urlSuffix } = Stack.of(scope);
  return ["*.dkr.ecr", "guardduty-data"].map((name) => `${name}.${region}.${urlSuffix}`);
}

/** GuardDuty would otherwise make its own, which keeps the VPC from being deleted. */
export function addGuardDutyEndpoint(vpc: Vpc, range: string, subnets: ISubnet[]): void {
  const group = new SecurityGroup(vpc, "GuardDutyAgents", {
    vpc,
    description: "Downbeat: the endpoint of GuardDuty",
    allowAllOutbound: false,
  });
  group.addIngressRule(Peer.ipv4(range), Port.tcp(443), "The agents");
  const endpoint = vpc.addInterfaceEndpoint("GuardDuty", {
    service: InterfaceVpcEndpointAwsService.GUARDDUTY_DATA,
    subnets: { subnets },
    securityGroups: [group],
    open: false,
  });
  endpoint.addToPolicy(
    new PolicyStatement({
      principals: [new AnyPrincipal()],
      actions: ["*"],
      resources: ["*"],
      conditions: { StringEquals: { "aws:PrincipalAccount": Stack.of(vpc).account } },
    }),
  );
}
