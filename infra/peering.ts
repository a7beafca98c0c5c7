import { Token } from "aws-cdk-lib";
import {
  AclCidr,
  AclTraffic,
  Action,
  CfnRoute,
  CfnVPCPeeringConnection,
  NetworkAcl,
  TrafficDirection,
} from "aws-cdk-lib/aws-ec2";
import { Construct } from "constructs";
import { PROXY_PORT } from "../shared/aws/deployment.ts";
import type { Subnets } from "./network.ts";
import { except } from "./policy.ts";
import { overlap } from "./ranges.ts";

export interface PeeringProps {
  runners: Subnets;
  /** The range of the runners' VPC. */
  runnerCidr: string;
  proxy: Subnets;
}

/** A link from the runners' VPC to the proxy's subnets in another, for the proxy's port alone. */
export class Peering extends Construct {
  readonly link: CfnVPCPeeringConnection;
  /** The ranges in which the proxy may start. */
  private readonly ranges: string[];

  constructor(scope: Construct, id: string, { runners, runnerCidr, proxy }: PeeringProps) {
    super(scope, id);
    this.ranges = [...new Set(proxy.subnets.map(({ ipv4CidrBlock }) => ipv4CidrBlock))];
    const taken = [proxy.vpc.vpcCidrBlock, ...this.ranges].find(
      (range) => !Token.isUnresolved(range) && overlap(range, runnerCidr),
    );
    if (taken !== undefined) {
      throw new Error(
        `Downbeat: the runners' range, ${runnerCidr}, overlaps the VPC's ${taken}. Give a free one in runnerCidr.`,
      );
    }
    this.link = new CfnVPCPeeringConnection(this, "Link", {
      vpcId: runners.vpc.vpcId,
      peerVpcId: proxy.vpc.vpcId,
    });
    this.route("Out", runners, this.ranges);
    this.route("Back", proxy, [runnerCidr]);
    this.admitOnlyProxyPort(runners);
  }

  /** A route's id names its table and its range, since a table takes each range only once. */
  private route(direction: string, { subnets }: Subnets, ranges: string[]): void {
    const nameOf = (value: string, otherwise: string): string =>
      Token.isUnresolved(value) ? otherwise : value.replace(/[./]/g, "x");
    for (const { routeTable, node } of subnets) {
      const { routeTableId } = routeTable;
      for (const [at, range] of ranges.entries()) {
        const id = [direction, nameOf(routeTableId, node.id), nameOf(range, `${at}`)].join("-");
        // Subnets may share a table.
        if (this.node.tryFindChild(id) !== undefined) continue;
        new CfnRoute(this, id, {
          routeTableId,
          destinationCidrBlock: range,
          vpcPeeringConnectionId: this.link.ref,
        });
      }
    }
  }

  /** The runners' security group allows HTTPS to wherever there is a route, and cannot deny. */
  private admitOnlyProxyPort({ vpc, subnets }: Subnets): void {
    const acl = new NetworkAcl(this, "Acl", { vpc, subnetSelection: { subnets } });
    except(acl, "VPC3", "A security group cannot deny the proxy's neighbours.");
    const all = { cidr: AclCidr.anyIpv4(), traffic: AclTraffic.allTraffic() };
    const out = { ...all, direction: TrafficDirection.EGRESS };
    acl.addEntry("Proxy", { ...out, ruleNumber: 100, traffic: AclTraffic.tcpPort(PROXY_PORT) });
    for (const [at, range] of this.ranges.entries()) {
      const denied = { cidr: AclCidr.ipv4(range), ruleAction: Action.DENY };
      acl.addEntry(`Neighbours${at}`, { ...out, ...denied, ruleNumber: 200 + at });
    }
    acl.addEntry("Endpoints", { ...out, ruleNumber: 300 });
    acl.addEntry("Replies", { ...all, ruleNumber: 100, direction: TrafficDirection.INGRESS });
  }
}
