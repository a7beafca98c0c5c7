import {
  DescribeTasksCommand,
  ECSClient,
  type ECSClientConfig,
  ECSServiceException,
  type ListTasksCommandInput,
  paginateListTasks,
  RunTaskCommand,
  StopTaskCommand,
  type Task,
} from "@aws-sdk/client-ecs";
import { describeError, errorCode } from "../protocol/text.ts";
import { isNamed, withTimeouts } from "./client-config.ts";
import { CONTAINER_NAME, type Placement } from "./deployment.ts";

const DESCRIBE_AT_ONCE = 100;
/** ECS has no code for these. The vCPU quota comes both as a failure and as a thrown error. */
const NO_CAPACITY =
  /capacity is unavailable|reached the limit|limit exceeded|rate exceeded|^RESOURCE:/i;
const PASSING = ["ThrottlingException", "ServerException", "TimeoutError"];

export interface TaskRequest {
  placement: Placement;
  startedBy: string;
  clientToken: string;
  env: Record<string, string>;
}

/** Throttling, a time-out or a fault of ECS's own, which the SDK's retries have not outlasted. */
export function isTransient(error: unknown): boolean {
  const status = error instanceof ECSServiceException ? (error.$metadata.httpStatusCode ?? 0) : 0;
  return status >= 500 || isNamed(error, ...PASSING) || errorCode(error) === "ECONNRESET";
}

/** The few things that Downbeat does with ECS, with their oddities. */
export class Fargate {
  private readonly client: ECSClient;
  private readonly cluster: string;

  constructor(cluster: string, config: ECSClientConfig = {}) {
    this.cluster = cluster;
    this.client = new ECSClient(withTimeouts(config, 15_000));
  }

  async run(order: TaskRequest): Promise<{ wait: string } | undefined> {
    let refusal: string;
    try {
      // RunTask can answer 200, with no task and a list of failures.
      const { tasks = [], failures = [] } = await this.client.send(this.runTask(order));
      if (tasks.length > 0) return undefined;
      refusal = failures
        .map(({ reason, detail }) => [reason, detail].filter(Boolean).join(": "))
        .join("; ");
    } catch (error) {
      // The token has started a task already, with other input: the proxy's address has changed.
      if (isNamed(error, "ConflictException")) return undefined;

      if (!NO_CAPACITY.test(describeError(error))) throw error;
      refusal = describeError(error);
    }
    if (!NO_CAPACITY.test(refusal)) throw new Error(`ECS started no task: ${refusal}`);
    return { wait: `Fargate has no capacity: ${refusal}` };
  }

  /** By default, tasks that are meant to be running. ECS takes no other filter with `startedBy`. */
  async find(
    filter:
      | Pick<ListTasksCommandInput, "startedBy">
      | Pick<ListTasksCommandInput, "family" | "desiredStatus">,
  ): Promise<string[]> {
    const arns: string[] = [];
    for await (const page of paginateListTasks(
      { client: this.client },
      { cluster: this.cluster, ...filter },
    )) {
      arns.push(...(page.taskArns ?? []));
    }
    return arns;
  }

  /** DescribeTasks can lag, and leave out a task that is there. */
  async describe(arns: string[]): Promise<Task[]> {
    const found: Task[] = [];
    for (let from = 0; from < arns.length; from += DESCRIBE_AT_ONCE) {
      const tasks = arns.slice(from, from + DESCRIBE_AT_ONCE);
      const reply = await this.client.send(
        new DescribeTasksCommand({ cluster: this.cluster, tasks }),
      );
      found.push(...(reply.tasks ?? []));
    }
    return found;
  }

  async stopAll(startedBy: string, reason: string): Promise<void> {
    for (const task of await this.find({ startedBy })) {
      await this.client.send(new StopTaskCommand({ cluster: this.cluster, task, reason }));
    }
  }

  private runTask({ placement, startedBy, clientToken, env }: TaskRequest): RunTaskCommand {
    const { family, subnets, securityGroup, publicIp, spot } = placement;
    const environment = Object.entries(env).map(([name, value]) => ({ name, value }));
    return new RunTaskCommand({
      cluster: this.cluster,
      // By family, because a deploy deactivates the revision that was current.
      taskDefinition: family,
      ...(spot
        ? { capacityProviderStrategy: [{ capacityProvider: "FARGATE_SPOT", weight: 1 }] }
        : { launchType: "FARGATE" }),
      networkConfiguration: {
        awsvpcConfiguration: {
          subnets,
          securityGroups: [securityGroup],
          assignPublicIp: publicIp ? "ENABLED" : "DISABLED",
        },
      },
      overrides: { containerOverrides: [{ name: CONTAINER_NAME, environment }] },
      // So that the stack's tags, and the cluster's name, appear on the task's cost.
      propagateTags: "TASK_DEFINITION",
      enableECSManagedTags: true,
      startedBy,
      clientToken,
    });
  }
}
