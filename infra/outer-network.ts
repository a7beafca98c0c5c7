import {
  type CfnEIP,
  GatewayVpcEndpointAwsService,
  type IVpc,
  SecurityGroup,
  SubnetType,
} from "aws-cdk-lib/aws-ec2";
import { Construct } from "constructs";
import { type Location, locate, type Subnets, subnetsOf } from "./network.ts";
import type { Settings } from "./settings.ts";
import { createVpc } from "./vpc.ts";

const { PUBLIC, PRIVATE_WITH_EGRESS } = SubnetType;

export function needsOuterNetwork(settings: Settings): boolean {
  const { vpc, network, privateHosts, subnetIds, fixedEgress } = settings;
  if (vpc === undefined) return fixedEgress;
  return network === "sealed" || privateHosts.length + subnetIds.length > 0;
}

/**
 * Private subnets with a way out, from which every call to the git host is made: those of a team's
 * VPC, or else our own, behind one address.
 */
export class OuterNetwork extends Construct {
  readonly subnets: Subnets;
  /** For the functions that call the git host. */
  readonly functions: Location;
  readonly address: string | undefined;

  constructor(scope: Construct, id: string, settings: Settings) {
    super(scope, id);
    const { vpc, subnetIds } = settings;
    this.subnets = vpc === undefined ? this.createOwn(settings) : chooseFrom(vpc, subnetIds);
    const group = new SecurityGroup(this, "Functions", {
      vpc: this.subnets.vpc,
      description: "Downbeat functions: nothing inbound",
    });
    this.functions = locate(this.subnets, group);
    const [natSubnet] = vpc === undefined ? this.subnets.vpc.publicSubnets : [];
    this.address = (natSubnet?.node.findChild("EIP") as CfnEIP | undefined)?.ref;
  }

  private createOwn({ zones, zoneIds, guardDuty }: Settings): Subnets {
    const subnetTypes = [PUBLIC, PRIVATE_WITH_EGRESS];
    const vpc = createVpc(this, "Vpc", { zones, zoneIds, guardDuty, subnetTypes });
    // These are free, and what passes the NAT gateway is paid for by volume.
    const subnets = [{ subnetType: PRIVATE_WITH_EGRESS }];
    vpc.addGatewayEndpoint("S3", { service: GatewayVpcEndpointAwsService.S3, subnets });
    vpc.addGatewayEndpoint("Table", { service: GatewayVpcEndpointAwsService.DYNAMODB, subnets });
    return subnetsOf(vpc, PRIVATE_WITH_EGRESS);
  }
}

function chooseFrom(vpc: IVpc, subnetIds: string[]): Subnets {
  const candidates = [...vpc.privateSubnets, ...vpc.isolatedSubnets];
  // Until CDK has looked the VPC up, it stands in with made-up subnets.
  const named = vpc.selectSubnets({ subnets: [] }).isPendingLookup ? [] : subnetIds;
  const subnets = named.map((id) => {
    const found = candidates.find(({ subnetId }) => subnetId === id);
    if (found !== undefined) return found;
    throw new Error(`Downbeat: ${id} is not a private subnet of the VPC. Correct subnetIds.`);
  });
  if (subnets.length > 0) return { vpc, subnets };
  if (vpc.privateSubnets.length > 0) return subnetsOf(vpc, PRIVATE_WITH_EGRESS);
  throw new Error(
    "Downbeat: the VPC has no private subnet with a way out. Add one, or name those that have one in subnetIds.",
  );
}
