import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { gunzipSync } from "node:zlib";
import ipaddr from "ipaddr.js";
import { ROOT } from "../tools.ts";
import { resolveTemplate } from "./template.ts";

/** AWS's specification of each resource type, from which `cdk diff` tells of replacements. */
const SPECIFICATION = new Map(
  JSON.parse(
    gunzipSync(readFileSync(join(ROOT, "node_modules/aws-cdk/db.json.gz"))),
  ).schema.resource.entities.map((type) => [type.cloudFormationType, type]),
);

/** What only one resource may have at a time, beside the identifier that the specification gives. */
const EXCLUSIVE = {
  "AWS::EC2::Route": (one) => [one.RouteTableId, one.DestinationCidrBlock],
  "AWS::EC2::SubnetRouteTableAssociation": (one) => [one.SubnetId],
  "AWS::EC2::SubnetNetworkAclAssociation": (one) => [one.SubnetId],
  "AWS::EC2::NetworkAclEntry": (one) => [one.NetworkAclId, one.Egress, one.RuleNumber],
  "AWS::EC2::NatGateway": (one) => [one.AllocationId],
  "AWS::EC2::VPCEndpoint": (one) => [one.VpcId, one.ServiceName],
  "AWS::EC2::VPCGatewayAttachment": (one) => [one.VpcId],
  "AWS::EC2::VPCPeeringConnection": (one) => [one.VpcId, one.PeerVpcId],
  "AWS::ApiGatewayV2::ApiMapping": (one) => [one.DomainName],
  "AWS::ApiGatewayV2::Route": (one) => [one.ApiId, one.RouteKey],
  "AWS::ApiGateway::Resource": (one) => [one.ParentId, one.PathPart],
  "AWS::Route53Resolver::FirewallRuleGroupAssociation": (one) => [one.VpcId, one.Priority],
  "AWS::Route53Resolver::ResolverQueryLoggingConfigAssociation": (one) => [one.ResourceId],
};

function needsReplacing({ Type, Properties: before = {} }, { Type: next, Properties: after = {} }) {
  return (
    Type !== next ||
    Object.entries(SPECIFICATION.get(Type).properties).some(
      ([name, { causesReplacement = "no" }]) =>
        causesReplacement !== "no" && !isDeepStrictEqual(before[name], after[name]),
    )
  );
}

function collide({ Type, Properties: old = {} }, { Type: other, Properties: made = {} }) {
  if (Type !== other) return false;
  if (Type === "AWS::EC2::Subnet") {
    const [a, b] = [old, made].map(({ CidrBlock }) => ipaddr.parseCIDR(CidrBlock));
    return old.VpcId === made.VpcId && a[0].match(b[0], Math.min(a[1], b[1]));
  }
  const identifier = (one) => SPECIFICATION.get(Type).primaryIdentifier?.map((name) => one[name]);
  return [identifier, EXCLUSIVE[Type]].some((claim) => {
    const held = claim?.(old);
    return held?.every((part) => part !== undefined) && isDeepStrictEqual(held, claim(made));
  });
}

/**
 * What CloudFormation would do to get from one template to another. It makes every new resource,
 * and every replacement, before it deletes any old one.
 */
export function planUpdate(from, to) {
  const before = resolveTemplate(from);
  const kept = Object.keys(before.Resources).filter((id) => id in to.Resources);
  // A replacement has new attributes, which may replace those that refer to it.
  const renewed = {};
  let after;
  for (let more = true; more; ) {
    after = resolveTemplate(to, renewed);
    const next = kept.filter(
      (id) => !(id in renewed) && needsReplacing(before.Resources[id], after.Resources[id]),
    );
    for (const id of next) renewed[id] = new Proxy({}, { get: (_, name) => `new ${id}.${name}` });
    more = next.length > 0;
  }
  const changed = ({ Resources }) =>
    Object.keys(Resources).filter((id) => id in renewed || !kept.includes(id));
  const lost = changed(before);
  const collisions = changed(after).flatMap((made) =>
    Object.keys(before.Resources)
      .filter((old) => collide(before.Resources[old], after.Resources[made]))
      .map((old) => `${made} collides with ${old}`),
  );
  return { lost: lost.map((id) => ({ id, ...before.Resources[id] })), collisions, before, after };
}
