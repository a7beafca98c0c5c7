import type { Fleet } from "../../shared/aws/deployment.ts";
import type { Config } from "../../shared/protocol/config.ts";
import { ALLOW_ALL } from "../../shared/protocol/hosts.ts";
import { type Finding, finding } from "../../shared/protocol/task.ts";
import { clip, describeError } from "../../shared/protocol/text.ts";
import { fargateQuota, lambdaQuota } from "./aws-services.ts";

const FARGATE_VCPUS = { onDemand: "L-3032A538", spot: "L-36FBB829" };
/**
 * Each beat may be in the gateway and in the API at once. The other Lambdas are for the
 * dispatchers, the heartbeat and a person.
 */
const LAMBDAS_PER_BEAT = 2;
const OTHER_LAMBDAS = 4;

const NO_HOSTS: Finding = {
  name: "allowed hosts",
  status: "warning",
  detail:
    "The network is sealed and no host is allowed, so setup cannot download anything. Run " +
    ALLOW_ALL,
};

export async function checkDeployment(
  fleet: Fleet,
  { concurrency, sandbox }: Config,
): Promise<Finding[]> {
  const closed = fleet.egress !== undefined && sandbox.allowedHosts.length === 0;
  return [...(await checkQuotas(fleet, concurrency)), ...(closed ? [NO_HOSTS] : [])];
}

function checkQuotas({ runner, egress }: Fleet, concurrency: number): Promise<Finding[]> {
  const runners = concurrency * runner.vcpus;
  const onDemand = (runner.spot ? 0 : runners) + (egress?.proxy.vcpus ?? 0);
  const compare = async (
    name: string,
    needed: number,
    quota: Promise<number>,
  ): Promise<Finding> => {
    try {
      const detail = `It is ${await quota}, and a concurrency of ${concurrency} needs ${needed}.`;
      if ((await quota) >= needed) return finding(name, "ok", detail);
      const next = "Raise it in Service Quotas, or lower `concurrency`.";
      return finding(name, "failed", `${detail} ${next}`);
    } catch (error) {
      return finding(name, "warning", clip(`It could not be read: ${describeError(error)}`, 1000));
    }
  };
  const lambdas = concurrency * LAMBDAS_PER_BEAT + OTHER_LAMBDAS;
  const checks = [
    onDemand > 0 && compare("Fargate vCPU quota", onDemand, fargateQuota(FARGATE_VCPUS.onDemand)),
    runner.spot && compare("Fargate Spot vCPU quota", runners, fargateQuota(FARGATE_VCPUS.spot)),
    compare("Lambda concurrency quota", lambdas, lambdaQuota()),
  ];
  return Promise.all(checks.filter((check) => check !== false));
}
