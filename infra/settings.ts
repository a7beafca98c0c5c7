import { Token } from "aws-cdk-lib";
import { RetentionDays } from "aws-cdk-lib/aws-logs";
import { Image, VendorEngine } from "../shared/protocol/config.ts";
import { VENDOR_ENGINES } from "../shared/protocol/engines.ts";
import { HostPattern } from "../shared/protocol/hosts.ts";
import type { DownbeatProps } from "./props.ts";
import { isVpcRange } from "./ranges.ts";

/** For each number of vCPUs, the least and most GiB that Fargate allows, and the step between. */
const MEMORY = new Map([
  [0.5, [1, 4, 1]],
  [1, [2, 8, 1]],
  [2, [4, 16, 1]],
  [4, [8, 30, 1]],
  [8, [16, 60, 4]],
  [16, [32, 120, 8]],
]);

const DNS_NAME = /^(\*\.)?([a-z0-9_-]+\.)+[a-z][a-z0-9-]*$/;

type Optional =
  | "vpc"
  | "guardDuty"
  | "runnerImage"
  | "alarmEmail"
  | "domain"
  | "webAclArn"
  | "encryptionKey"
  | "permissionsBoundary"
  | "tableName"
  | "bucketName";
export type Settings = Required<Omit<DownbeatProps, Optional>> & Pick<DownbeatProps, Optional>;

/** Fills in the defaults, and refuses now what CloudFormation would refuse ten minutes in. */
export function resolveProps(props: DownbeatProps): Settings {
  const { network = "sealed", vcpus = 1, zoneIds = [], fixedEgress = false } = props;
  const isPeered = props.vpc !== undefined || fixedEgress;
  const settings: Settings = {
    ...props,
    network,
    vcpus,
    zones: props.zones ?? (zoneIds.length || (network === "sealed" ? 1 : 2)),
    zoneIds,
    legacyZones: props.legacyZones ?? 1,
    subnetIds: [...new Set(props.subnetIds)],
    runnerCidr: props.runnerCidr ?? "100.127.0.0/20",
    privateHosts: (props.privateHosts ?? []).map((host) => host.trim().toLowerCase()),
    fixedEgress,
    dnsNames: (props.dnsNames ?? []).map((name) => name.toLowerCase().replace(/\.$/, "")),
    // With none, the proxy asks its own VPC's resolver, which is then not behind our firewall.
    dnsServers: props.dnsServers ?? (isPeered ? [] : ["1.1.1.1", "8.8.8.8"]),
    memoryGiB: props.memoryGiB ?? 4 * vcpus,
    diskGiB: props.diskGiB ?? 20,
    architecture: props.architecture ?? "x86_64",
    spot: props.spot ?? false,
    packages: props.packages ?? [],
    engines: (props.engines ?? []).map(packageOf),
    images: [...new Set(props.images)],
    logRetention: props.logRetention ?? RetentionDays.ONE_MONTH,
    cloudWatchDashboard: props.cloudWatchDashboard ?? false,
  };
  const problem = [
    sizeProblem,
    imageProblem,
    zoneProblem,
    vpcProblem,
    dnsProblem,
    frontProblem,
    storageProblem,
  ]
    .map((check) => check(settings))
    .find(Boolean);
  if (problem !== undefined) throw new Error(`Downbeat: ${problem}.`);
  return settings;
}

/** The npm package of an engine, with the version that was asked for. */
function packageOf(engine: string): string {
  const [, name, version = ""] = /^([^@]+)(@\w[\w.-]*)?$/.exec(engine) ?? [];
  const known = VendorEngine.safeParse(name).data;
  if (known !== undefined) return VENDOR_ENGINES[known].package + version;
  throw new Error(
    `Downbeat: "${engine}" is not an engine. Give ${VendorEngine.options.join(" or ")}.`,
  );
}

function sizeProblem({ vcpus, memoryGiB, diskGiB }: Settings): string | undefined {
  const [least, most = 0, step = 1] = MEMORY.get(vcpus) ?? [];
  if (least === undefined) return `vcpus must be one of ${[...MEMORY.keys()].join(", ")}`;
  if (memoryGiB < least || memoryGiB > most || memoryGiB % step !== 0) {
    return `with ${vcpus} vCPUs, memoryGiB must be from ${least} to ${most}, in steps of ${step}`;
  }
  return isWithin(diskGiB, 20, 200) ? undefined : "diskGiB must be a whole number from 20 to 200";
}

function imageProblem({ images, packages, engines, runnerImage }: Settings): string | undefined {
  if (runnerImage !== undefined && packages.length + engines.length > 0)
    return "packages and engines cannot be added to a runnerImage of your own";
  const odd = images.find((name) => !Image.safeParse(name).success);
  if (odd !== undefined) return `"${odd}" is not the name of an image`;
  // The names go into a function's variables, which may have 4 KB in all.
  if (images.length > 8 || images.join("").length > 1000)
    return "images can hold 8 names, of 1,000 characters together";
  return mismatch(packages, /^[a-z0-9][a-z0-9+.:=~-]*$/, "the name of a Debian package");
}

function zoneProblem({ zones, zoneIds, legacyZones, network, vpc }: Settings): string | undefined {
  if (!isWithin(zones, 1, 6)) return "zones must be a whole number from 1 to 6";
  if (!isWithin(legacyZones, 1, 6)) return "legacyZones must be a whole number from 1 to 6";
  if (zoneIds.length === 0) return undefined;
  if (network === "open" && vpc !== undefined)
    return "open runners start in your VPC's zones. Give subnetIds in place of zoneIds";
  if (new Set(zoneIds).size < zoneIds.length) return "zoneIds names a zone twice";
  if (zoneIds.length !== zones) return "zones differs from the number of zoneIds. Leave zones out";
  return mismatch(zoneIds, /^[a-z]+\d-az\d$/, "a zone's id, such as use1-az1");
}

function vpcProblem(settings: Settings): string | undefined {
  const { vpc, subnetIds, privateHosts, fixedEgress, runnerCidr } = settings;
  if (vpc === undefined && subnetIds.length + privateHosts.length > 0)
    return "subnetIds and privateHosts need a VPC of your own. Give vpcId, or vpc to the construct";
  if (vpc !== undefined && fixedEgress)
    return "your own VPC's NAT gateway is its fixed address. Leave fixedEgress out";
  if (subnetIds.length > 16) return "subnetIds can hold 16 subnets";
  if (!isVpcRange(runnerCidr))
    return `runnerCidr must be a range from /16 to /24, such as 10.200.0.0/20, and not "${runnerCidr}"`;
  const odd = privateHosts.find((host) => !HostPattern.safeParse(host).success);
  return odd === undefined
    ? undefined
    : `"${odd}" in privateHosts is not a host, such as git.corp.example`;
}

function dnsProblem(settings: Settings): string | undefined {
  const { dnsNames, dnsServers, network, vpc, fixedEgress } = settings;
  if (network === "sealed" && vpc === undefined && !fixedEgress && dnsServers.length === 0)
    return "dnsServers must name a resolver, since the sealed VPC's own answers for almost nothing";
  if (network === "open" && dnsNames.length > 0)
    return "an open network resolves every name. Leave dnsNames out";
  return mismatch(dnsNames, DNS_NAME, "a name such as example.com or *.example.com");
}

function frontProblem({ domain, webAclArn }: Settings): string | undefined {
  if (webAclArn !== undefined && domain === undefined)
    return "a web ACL needs a domain name, since AWS WAF cannot guard the address that AWS gives the API";
  return (
    mismatch([domain?.name], /^([a-z0-9-]+\.)+[a-z][a-z0-9-]*$/, "a domain name in lower case") ??
    mismatch(
      [webAclArn],
      /^arn:aws:wafv2:[a-z0-9-]+:\d{12}:regional\/webacl\/\S+$/,
      "the ARN of a regional web ACL",
    )
  );
}

function storageProblem({ tableName, bucketName }: Settings): string | undefined {
  if (Token.isUnresolved(tableName) || Token.isUnresolved(bucketName))
    return "tableName and bucketName must be plain texts, which are known at synth";
  return (
    mismatch([tableName], /^[\w.-]{3,255}$/, "the name of a table") ??
    mismatch([bucketName], /^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/, "the name of a bucket")
  );
}

/** A value that is known only at the deploy passes. */
function mismatch(
  values: (string | undefined)[],
  pattern: RegExp,
  what: string,
): string | undefined {
  const odd = values.find(
    (one) => one !== undefined && !Token.isUnresolved(one) && !pattern.test(one),
  );
  return odd === undefined ? undefined : `"${odd}" is not ${what}`;
}

function isWithin(value: number, least: number, most: number): boolean {
  return Number.isInteger(value) && value >= least && value <= most;
}
