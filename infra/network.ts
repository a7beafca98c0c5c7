import { type ISubnet, type IVpc, SecurityGroup, SubnetType } from "aws-cdk-lib/aws-ec2";
import { Construct } from "constructs";
import type { Settings } from "./settings.ts";
import { createVpc } from "./vpc.ts";

/** Some subnets of a VPC, one in each zone. */
export interface Subnets {
  vpc: IVpc;
  subnets: ISubnet[];
}

/** Where one kind of task, or of function, starts. */
export interface Location extends Subnets {
  securityGroup: SecurityGroup;
  publicIp: boolean;
}

export function subnetsOf(vpc: IVpc, subnetType: SubnetType): Subnets {
  return { vpc, subnets: vpc.selectSubnets({ subnetType, onePerAz: true }).subnets };
}

export function locate({ vpc, subnets }: Subnets, securityGroup: SecurityGroup): Location {
  const publicIp = subnets.some((subnet) => vpc.publicSubnets.includes(subnet));
  // RunTask and Lambda take at most 16 subnets.
  return { vpc, subnets: subnets.slice(0, 16), securityGroup, publicIp };
}

/** Runners reach the internet, and nothing reaches them. */
export class OpenNetwork extends Construct {
  readonly vpc: IVpc;
  readonly runner: Location;

  constructor(scope: Construct, id: string, settings: Settings, outer: Subnets | undefined) {
    super(scope, id);
    const subnets = outer ?? this.usualSubnets(settings);
    this.vpc = subnets.vpc;
    const group = new SecurityGroup(this, "Runners", {
      vpc: this.vpc,
      description: "Downbeat runners: nothing inbound",
    });
    this.runner = locate(subnets, group);
  }

  private usualSubnets(settings: Settings): Subnets {
    const { PUBLIC, PRIVATE_WITH_EGRESS } = SubnetType;
    const vpc = settings.vpc ?? createVpc(this, "Vpc", { ...settings, subnetTypes: [PUBLIC] });
    return subnetsOf(vpc, vpc.publicSubnets.length > 0 ? PUBLIC : PRIVATE_WITH_EGRESS);
  }
}
