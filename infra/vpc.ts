import { Stack } from "aws-cdk-lib";
import {
  type CfnSubnet,
  type IIpAddresses,
  type ISubnet,
  SubnetType,
  Vpc,
} from "aws-cdk-lib/aws-ec2";
import type { Construct } from "constructs";
import { suffixFor } from "../shared/aws/deployment.ts";
import { addGuardDutyEndpoint } from "./guard-duty.ts";
import { except } from "./policy.ts";
import { partOf } from "./ranges.ts";
import type { Settings } from "./settings.ts";

const DEFAULT_RANGE = "10.0.0.0/16";

export interface VpcProps extends Pick<Settings, "zones" | "zoneIds" | "guardDuty"> {
  /** Each zone has a subnet of each type. Endpoints go in the last. */
  subnetTypes: SubnetType[];
  range?: string;
  /** How much longer a subnet's mask is than the VPC's. */
  subnetBits?: number;
  legacyZones?: number;
}

/** It has a NAT gateway only if a type needs one, which alone costs more than all the rest. */
export function createVpc(scope: Construct, id: string, props: VpcProps): Vpc {
  const { zones, zoneIds, subnetTypes, range = DEFAULT_RANGE } = props;
  const available = Stack.of(scope).availabilityZones.length;
  if (zones > available) {
    throw new Error(
      `Downbeat: the stack knows ${available} zones. Lower zones, or give the stack an account and a Region.`,
    );
  }
  // A subnet cannot move to another zone, and its replacement would need a range that is in use.
  // So other zones mean another VPC.
  const vpc = new Vpc(scope, zoneIds.length === 0 ? id : id + suffixFor(zoneIds.join()), {
    maxAzs: zones,
    natGateways: subnetTypes.includes(SubnetType.PRIVATE_WITH_EGRESS) ? 1 : 0,
    ipAddresses: stableRanges(range, props),
    subnetConfiguration: subnetTypes.map((subnetType) => ({ name: subnetType, subnetType })),
    // Nothing uses the default security group, and emptying it would take a custom resource.
    restrictDefaultSecurityGroup: false,
  });
  except(
    vpc,
    "VPC7",
    "Nothing can connect in, and flow logs are paid for by volume. Add them to `vpc` if you need them.",
  );
  const groups = subnetTypes.map((subnetType) => vpc.selectSubnets({ subnetType }).subnets);
  if (zoneIds.length > 0) for (const subnets of groups) moveTo(zoneIds, subnets);
  if (props.guardDuty) addGuardDutyEndpoint(vpc, range, groups.at(-1) ?? []);
  return vpc;
}

/**
 * A subnet's range does not depend on the number of zones. CDK's own order, type by type, would
 * give a new subnet a range that is in use. The first `legacyZones` zones keep that order.
 */
function stableRanges(
  range: string,
  { zones, subnetTypes, subnetBits = 5, legacyZones = 1 }: VpcProps,
): IIpAddresses {
  const place = (type: number, zone: number): number =>
    zone < legacyZones ? type * legacyZones + zone : zone * subnetTypes.length + type;
  return {
    allocateVpcCidr: () => ({ cidrBlock: range }),
    allocateSubnetsCidr: ({ requestedSubnets }) => ({
      allocatedSubnets: requestedSubnets.map((_, at) => ({
        cidr: partOf(range, subnetBits, place(Math.floor(at / zones), at % zones)),
      })),
    }),
  };
}

/** CDK knows zones only by their names, which differ between accounts. */
function moveTo(zoneIds: string[], subnets: ISubnet[]): void {
  for (const [at, { node }] of subnets.entries()) {
    const subnet = node.defaultChild as CfnSubnet;
    subnet.availabilityZone = undefined;
    subnet.availabilityZoneId = zoneIds[at];
  }
}
