import { RetentionDays } from "aws-cdk-lib/aws-logs";
import { Image, VendorEngine } from "../shared/protocol/config.ts";
import { VENDOR_ENGINES } from "../shared/protocol/engines.ts";
import type { DownbeatProps } from "./props.ts";

/** For each number of vCPUs, the least and most GiB that Fargate allows, and the step between. */
const MEMORY = new Map([
  [0.5, [1, 4, 1]],
  [1, [2, 8, 1]],
  [2, [4, 16, 1]],
  [4, [8, 30, 1]],
  [8, [16, 60, 4]],
  [16, [32, 120, 8]],
]);

type Optional = "vpc" | "runnerImage" | "alarmEmail";
export type Settings = Required<Omit<DownbeatProps, Optional>> & Pick<DownbeatProps, Optional>;

/** Fills in the defaults, and refuses now what CloudFormation would refuse ten minutes in. */
export function resolveProps(props: DownbeatProps): Settings {
  const { network = "sealed", vcpus = 1 } = props;
  const settings: Settings = {
    ...props,
    network,
    vcpus,
    zones: props.zones ?? (network === "sealed" ? 1 : 2),
    dnsServers: props.dnsServers ?? ["1.1.1.1", "8.8.8.8"],
    memoryGiB: props.memoryGiB ?? 4 * vcpus,
    diskGiB: props.diskGiB ?? 20,
    architecture: props.architecture ?? "x86_64",
    spot: props.spot ?? false,
    packages: props.packages ?? [],
    engines: (props.engines ?? []).map(packageOf),
    images: [...new Set(props.images)],
    logRetention: props.logRetention ?? RetentionDays.ONE_MONTH,
  };
  const problem = sizeProblem(settings) ?? imageProblem(settings) ?? otherProblem(settings);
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

function imageProblem({ images }: Settings): string | undefined {
  const odd = images.find((name) => !Image.safeParse(name).success);
  if (odd !== undefined) return `"${odd}" is not the name of an image`;
  // The names go into a function's variables, which may have 4 KB in all.
  const fits = images.length <= 8 && images.join("").length <= 1000;
  return fits ? undefined : "images can hold 8 names, of 1,000 characters together";
}

function otherProblem({
  network,
  vpc,
  zones,
  packages,
  engines,
  runnerImage,
}: Settings): string | undefined {
  if (network === "sealed" && vpc !== undefined) {
    return "a sealed network makes its own VPC, as its DNS rules apply to all of one. Set network to open";
  }
  if (!isWithin(zones, 1, 6)) return "zones must be a whole number from 1 to 6";
  if (runnerImage !== undefined && packages.length + engines.length > 0)
    return "packages and engines cannot be added to a runnerImage of your own";
  const odd = packages.find((name) => !/^[a-z0-9][a-z0-9+.:=~-]*$/.test(name));
  return odd === undefined ? undefined : `"${odd}" is not the name of a Debian package`;
}

function isWithin(value: number, least: number, most: number): boolean {
  return Number.isInteger(value) && value >= least && value <= most;
}
