import { Annotations, Stack, Token } from "aws-cdk-lib";
import type { Construct } from "constructs";
import type { Settings } from "./settings.ts";

/** The Regions in which CloudFormation offers every resource of the stack. The tests lint for each. */
export const REGIONS = [
  "af-south-1",
  "ap-east-1",
  "ap-east-2",
  "ap-northeast-1",
  "ap-northeast-2",
  "ap-northeast-3",
  "ap-south-1",
  "ap-south-2",
  "ap-southeast-1",
  "ap-southeast-2",
  "ap-southeast-3",
  "ap-southeast-4",
  "ap-southeast-5",
  "ap-southeast-6",
  "ap-southeast-7",
  "ca-central-1",
  "ca-west-1",
  "eu-central-1",
  "eu-central-2",
  "eu-north-1",
  "eu-south-1",
  "eu-south-2",
  "eu-west-1",
  "eu-west-2",
  "eu-west-3",
  "il-central-1",
  "me-central-1",
  "mx-central-1",
  "sa-east-1",
  "us-east-1",
  "us-east-2",
  "us-west-1",
  "us-west-2",
];

/** The zones that Amazon ECS's developer guide leaves out of Fargate, or of Fargate on Arm. */
const WITHOUT_FARGATE = [
  { region: "ap-northeast-1", zoneId: "apne1-az3" },
  { region: "us-west-1", zoneId: "usw1-az2" },
  { region: "us-east-1", zoneId: "use1-az3", only: "arm64" },
];

const DIRECTIONS = /north|south|east|west|central/g;

export function checkRegion(scope: Construct, settings: Settings): void {
  const { architecture, zoneIds, vpc, network } = settings;
  const gaps = WITHOUT_FARGATE.filter(({ only = architecture }) => only === architecture);
  const named = gaps.find(({ zoneId }) => zoneIds.includes(zoneId));
  if (named !== undefined) {
    throw new Error(
      `Downbeat: Fargate runs no ${architecture} tasks in ${named.zoneId}. Take it out of zoneIds.`,
    );
  }
  // A stack with no Region of its own goes to the one that the CDK's command names here.
  const { region: own } = Stack.of(scope);
  const region = Token.isUnresolved(own) ? process.env.CDK_DEFAULT_REGION : own;
  if (region === undefined) return;
  if (!REGIONS.includes(region)) {
    throw new Error(
      `Downbeat: ${region} is not supported. Deploy to one of ${REGIONS.join(", ")}.`,
    );
  }
  const foreign = foreignTo(region, settings);
  if (foreign !== undefined) {
    const next = "Give one that is, or deploy to its Region";
    throw new Error(`Downbeat: ${foreign} is not in ${region}, the stack's Region. ${next}.`);
  }
  const gap = gaps.find((one) => one.region === region);
  const choosesZones = zoneIds.length === 0 && (network === "sealed" || vpc === undefined);
  if (gap === undefined || !choosesZones) return;
  // Each account has its own names for the zones, so only a person can tell.
  Annotations.of(scope).addWarningV2(
    "downbeat:zones",
    `Fargate runs no ${architecture} tasks in ${gap.zoneId}, which may be among your account's first zones. Name others in zoneIds.`,
  );
}

/** The first of the zones and ARNs that belongs to another Region. */
function foreignTo(region: string, settings: Settings): string | undefined {
  const { zoneIds, domain, webAclArn, encryptionKey } = settings;
  // The zones of ap-southeast-2 are apse2-az1, and so on.
  const prefix = region.replace(DIRECTIONS, (word) => word.charAt(0)).replaceAll("-", "");
  const isKnown = (text: string | undefined): text is string =>
    text !== undefined && !Token.isUnresolved(text);
  const arns = [domain?.certificate.certificateArn, webAclArn, encryptionKey?.keyArn];
  return (
    zoneIds.filter(isKnown).find((id) => !id.startsWith(`${prefix}-`)) ??
    arns.filter(isKnown).find((arn) => arn.split(":")[3] !== region)
  );
}
