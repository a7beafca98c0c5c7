import type { IVpc } from "aws-cdk-lib/aws-ec2";
import type { IRepository } from "aws-cdk-lib/aws-ecr";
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
   * A VPC of your own, for an open network only. Runners use its public subnets, or if it has none,
   * its private ones with a way out.
   *
   * @default - a new one
   */
  readonly vpc?: IVpc;

  /**
   * The public resolvers that the egress proxy asks.
   *
   * @default ["1.1.1.1", "8.8.8.8"]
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
   * Up to 8 images that repositories may name as theirs, such as `node:22-bookworm`. Each deploy
   * builds a runner on each. They must be based on Debian or Ubuntu, and have Node 20.20 or later.
   *
   * @default - none
   */
  readonly images?: string[];

  /**
   * A runner image of your own, built on Downbeat's.
   *
   * @default - built from the Dockerfile at each deploy
   */
  readonly runnerImage?: { readonly repository: IRepository; readonly tag: string };

  /**
   * Where alarms are sent. AWS first sends the address a message to confirm. @default - only to the
   * topic
   */
  readonly alarmEmail?: string;

  /** @default RetentionDays.ONE_MONTH */
  readonly logRetention?: RetentionDays;
}
