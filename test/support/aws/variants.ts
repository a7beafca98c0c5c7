import { readFileSync } from "node:fs";
import { join } from "node:path";
import { App } from "aws-cdk-lib";
import { vi } from "vitest";
import { defineStack } from "../../../infra/stack.ts";
import { ROOT } from "../tools.ts";
import { ACCOUNT, arn, REGION } from "./template.ts";

export const TEAM_VPC = "vpc-0123abcd";
export const KEY = arn("kms", "key/1234abcd-12ab-34cd-56ef-1234567890ab");
export const WEB_ACL = arn("wafv2", "regional/webacl/team/1234abcd-12ab-34cd-56ef-1234567890ab");
export const DOMAIN = {
  domainName: "downbeat.example.com",
  certificateArn: arn("acm", "certificate/1234abcd-12ab-34cd-56ef-1234567890ab"),
};

/** Every option is in one of these contexts, and few are alone, since each takes seconds. */
export const VARIANTS = {
  sealed: {},
  open: { network: "open" },
  larger: {
    ...DOMAIN,
    zones: 2,
    vcpus: 2,
    memoryGiB: 6,
    diskGiB: 50,
    spot: true,
    packages: "libpq-dev",
    engines: "codex",
    images: "node:22-bookworm",
    dnsServers: "192.0.2.53",
    dnsNames: "*.example.org",
    guardDuty: true,
    alarmEmail: "a@example.com",
    logRetentionDays: 7,
    cloudWatchDashboard: true,
    tags: "team=tools,sum=a=b",
  },
  governed: {
    ...DOMAIN,
    fixedEgress: true,
    webAclArn: WEB_ACL,
    kmsKeyArn: KEY,
    permissionsBoundary: "team/boundary",
    architecture: "arm64",
    runnerImage: "team/runner:v3",
    zoneIds: "use1-az4",
    guardDuty: false,
  },
  "open, from one address": { network: "open", fixedEgress: true, zones: 3, guardDuty: true },
  peered: { vpcId: TEAM_VPC, privateHosts: "git.corp.example" },
  "peered, elsewhere": {
    vpcId: TEAM_VPC,
    subnetIds: "subnet-0000000b",
    zoneIds: "use1-az1,use1-az2",
  },
  "open, in a team's VPC": { network: "open", vpcId: TEAM_VPC, privateHosts: "git.corp.example" },
  /** Two zones at 0.1.0, and three since. It has adopted a restored table, and another bucket. */
  grown: { legacyZones: 2, zones: 3, tableName: "restored", bucketName: "kept-blobs" },
};

const subnet = (id, third, zone, table) => ({
  subnetId: `subnet-0000000${id}`,
  cidr: `10.0.${third}.0/24`,
  availabilityZone: REGION + zone,
  routeTableId: `rtb-0000000${table}`,
});

/** What CDK's command would look up, and keep in cdk.context.json. */
export const LOOKUPS = {
  [`availability-zones:account=${ACCOUNT}:region=${REGION}`]: [..."abc"].map(
    (zone) => REGION + zone,
  ),
  [`vpc-provider:account=${ACCOUNT}:filter.vpc-id=${TEAM_VPC}:region=${REGION}:returnAsymmetricSubnets=true`]:
    {
      vpcId: TEAM_VPC,
      vpcCidrBlock: "10.0.0.0/16",
      availabilityZones: [],
      subnetGroups: [
        {
          name: "Private",
          type: "Private",
          subnets: [subnet("a", 1, "a", 1), subnet("b", 2, "b", 1)],
        },
        {
          name: "Public",
          type: "Public",
          subnets: [subnet("c", 3, "a", 2), subnet("d", 4, "b", 2)],
        },
      ],
    },
};

/** The app as `cdk synth` runs it, with the sources in place of the bundles, and in this process. */
export function appWith(
  outdir,
  context,
  { account = ACCOUNT, region = REGION, lookups = LOOKUPS } = {},
) {
  const flags = JSON.parse(readFileSync(join(ROOT, "cdk.json"), "utf8")).context;
  const app = new App({
    outdir,
    autoSynth: false,
    context: { ...flags, ...lookups, ...context, "aws:cdk:disable-asset-staging": true },
  });
  vi.stubEnv("CDK_DEFAULT_ACCOUNT", account);
  vi.stubEnv("CDK_DEFAULT_REGION", region);
  try {
    return { app, stack: defineStack(app) };
  } finally {
    vi.unstubAllEnvs();
  }
}
