import type { ICertificate } from "aws-cdk-lib/aws-certificatemanager";
import type { IVpc } from "aws-cdk-lib/aws-ec2";
import type { IRepository } from "aws-cdk-lib/aws-ecr";
import type { IManagedPolicy } from "aws-cdk-lib/aws-iam";
import type { IKey } from "aws-cdk-lib/aws-kms";
import type { RetentionDays } from "aws-cdk-lib/aws-logs";

export interface DownbeatProps {
  /**
   * `sealed` gives runners no way out but an egress proxy. `open` gives them the internet, with
   * nothing inbound, and costs next to nothing when idle.
   *
   * @default "sealed"
   */
  readonly network?: "sealed" | "open";

  /**
   * How many availability zones runners can start in. In a sealed network each is paid for.
   *
   * @default - 1 if sealed, 2 if open
   */
  readonly zones?: number;

  /**
   * The zones, by ids such as `use1-az1`, in place of `zones`. A change replaces the stack's VPCs.
   *
   * @default - the account's first zones
   */
  readonly zoneIds?: string[];

  /**
   * For a sealed stack that 0.1.0 deployed with more than one zone: its `zones` at that time. It
   * keeps those subnets' ranges, and must never change.
   *
   * @default 1
   */
  readonly legacyZones?: number;

  /**
   * A VPC of your own. Open runners start in it. Sealed runners keep a VPC of their own, which is
   * peered with this one, where the egress proxy and the functions that call the git host run.
   *
   * @default - a new one
   */
  readonly vpc?: IVpc;

  /**
   * The private subnets of `vpc` to use. They need a way to the internet.
   *
   * @default - one private subnet in each zone. Open runners with no `privateHosts` prefer public ones
   */
  readonly subnetIds?: string[];

  /**
   * The range of the sealed runners' VPC, when it is peered with another: from /16 to /24.
   *
   * @default "100.127.0.0/20"
   */
  readonly runnerCidr?: string;

  /**
   * Hosts that have private addresses in or beyond `vpc`, such as `git.corp.example` or
   * `*.corp.example:8443`. A sealed agent still reaches only those in `sandbox.allowedHosts`.
   *
   * @default - none
   */
  readonly privateHosts?: string[];

  /**
   * Make every call to the git host and the registries from one address, through a NAT gateway.
   *
   * @default false
   */
  readonly fixedEgress?: boolean;

  /**
   * For an account with GuardDuty's Runtime Monitoring. `true` gives its sidecar what it needs, and
   * `false` tags the cluster to be left out.
   *
   * @default - neither: tasks run, and the sidecar does not
   */
  readonly guardDuty?: boolean;

  /**
   * More names that sealed tasks may look up. Whoever runs a name's DNS can be sent data.
   *
   * @default - only those that pulling the image and writing the log need
   */
  readonly dnsNames?: string[];

  /**
   * The resolvers that the egress proxy asks.
   *
   * @default - the VPC's with `vpc` or `fixedEgress`, and otherwise 1.1.1.1 and 8.8.8.8
   */
  readonly dnsServers?: string[];

  /**
   * A runner's vCPUs: 0.5, 1, 2, 4, 8 or 16. Three runners of 1 and the proxy fit a new account's
   * quota.
   *
   * @default 1
   */
  readonly vcpus?: number;

  /**
   * A runner's memory. Fargate allows only some amounts for each number of vCPUs.
   *
   * @default - 4 for each vCPU
   */
  readonly memoryGiB?: number;

  /**
   * A runner's disk, from 20 to 200.
   *
   * @default 20
   */
  readonly diskGiB?: number;

  /** @default "x86_64" */
  readonly architecture?: "x86_64" | "arm64";

  /**
   * Run on Fargate Spot. An interrupted runner pushes a checkpoint, and its task goes on in
   * another.
   *
   * @default false
   */
  readonly spot?: boolean;

  /**
   * Debian packages to add to the runner's image, such as `golang-go`.
   *
   * @default - git, make, Node and Python only
   */
  readonly packages?: string[];

  /**
   * Other makers' agents to install in the runner's image: `claude-code` and `codex`, each with
   * `@<version>` if you want to pin it. Each is some 400 MB, and comes under its own licence.
   *
   * @default - neither
   */
  readonly engines?: string[];

  /**
   * Up to 8 images that repositories may name as theirs, such as `node:22-bookworm`. A runner is
   * built on each. They must be based on Debian or Ubuntu, and have Node 20.20 or later.
   *
   * @default - none
   */
  readonly images?: string[];

  /**
   * A runner image of your own, built on Downbeat's.
   *
   * @default - built from the Dockerfile, when it or the runner's code has changed
   */
  readonly runnerImage?: { readonly repository: IRepository; readonly tag: string };

  /**
   * Where alarms are sent. AWS first sends the address a message to confirm. @default - only to the
   * topic
   */
  readonly alarmEmail?: string;

  /** @default RetentionDays.ONE_MONTH */
  readonly logRetention?: RetentionDays;

  /**
   * Add a CloudWatch dashboard, which is paid for beyond an account's first three.
   *
   * @default false
   */
  readonly cloudWatchDashboard?: boolean;

  /**
   * The API's name, with a certificate in the stack's Region. Point the name at `domainTarget`.
   *
   * @default - an address that AWS chooses
   */
  readonly domain?: { readonly name: string; readonly certificate: ICertificate };

  /**
   * A regional web ACL, for the API, the webhook and the gateway. It needs `domain`, and turns off
   * the API's other address.
   *
   * @default - none
   */
  readonly webAclArn?: string;

  /**
   * The key of the table, the bucket, the queues, the secrets and the logs. Its policy must admit
   * CloudWatch Logs. Once it is set, keep it: files that it encrypted need it.
   *
   * @default - keys of AWS's own
   */
  readonly encryptionKey?: IKey;

  /**
   * The permissions boundary of every role.
   *
   * @default - none
   */
  readonly permissionsBoundary?: IManagedPolicy;

  /**
   * An org's table that no stack owns, to adopt with `cdk deploy --import-existing-resources`.
   *
   * @default - a new one
   */
  readonly tableName?: string;

  /**
   * An org's bucket that no stack owns, to adopt in the same way.
   *
   * @default - a new one
   */
  readonly bucketName?: string;
}
