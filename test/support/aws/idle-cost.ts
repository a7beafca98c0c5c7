import { resourcesOf } from "./synth.ts";

// List prices in us-east-1, in dollars, with no free tier.
const HOURS = 730;
const MINUTES = HOURS * 60;
/** Assumed: an idle heartbeat's duration and reads, and the size of the image. */
const HEARTBEAT = { seconds: 0.5, readUnits: 25, logBytes: 400 };
const IMAGE_GB = 0.5;
/** Lambda keeps five long polls of 20 seconds open on a queue. */
const POLLS = 5 * 3 * MINUTES;

/** These cost nothing while nothing uses them. A type that is in neither list is an error. */
const FREE =
  /^AWS::(IAM|ECS|ApiGateway(V2)?|WAFv2|Events|SNS|S3|Logs|CDK)::|^AWS::EC2::(VPC|Subnet|RouteTable|SubnetRouteTableAssociation|Route|InternetGateway|VPCGatewayAttachment|VPCPeeringConnection|\w*NetworkAcl\w*|SecurityGroup\w*)$|^AWS::Lambda::(Function|Permission|EventInvokeConfig)$|^AWS::(SQS::Queue\w*|DynamoDB::Table|Scheduler::ScheduleGroup|Route53Resolver::(FirewallRuleGroup|ResolverQueryLoggingConfig)\w*)$/;

const MONTHLY = {
  "AWS::EC2::VPCEndpoint": ({ VpcEndpointType, SubnetIds }) =>
    VpcEndpointType === "Interface" ? SubnetIds.length * 0.01 * HOURS : 0,
  "AWS::EC2::NatGateway": () => 0.045 * HOURS,
  "AWS::EC2::EIP": () => 0.005 * HOURS,
  "AWS::CloudWatch::Dashboard": () => 3,
  "AWS::SecretsManager::Secret": () => 0.4,
  "AWS::CloudWatch::Alarm": ({ Metrics }) =>
    0.1 * (Metrics?.filter(({ MetricStat }) => MetricStat).length ?? 1),
  "AWS::Route53Resolver::FirewallDomainList": ({ Domains }) => 0.0005 * Domains.length,
  "AWS::Lambda::EventSourceMapping": () => POLLS * 0.4e-6,
  "AWS::Scheduler::Schedule": ({ Target }, template) => {
    const { MemorySize } = resourcesOf(template, "Lambda::Function").find(
      ({ id }) => id === Target.Arn["Fn::GetAtt"][0],
    );
    const lambda = 0.2e-6 + HEARTBEAT.seconds * (MemorySize / 1024) * 0.0000133334;
    return MINUTES * (1e-6 + lambda + HEARTBEAT.readUnits * 0.125e-6 + HEARTBEAT.logBytes * 0.5e-9);
  },
};

export function idleCost(template) {
  const costs = Object.values(template.Resources).map(({ Type, Properties }) =>
    FREE.test(Type) ? 0 : MONTHLY[Type](Properties, template),
  );
  return Number(costs.reduce((sum, cost) => sum + cost, IMAGE_GB * 0.1).toFixed(2));
}
