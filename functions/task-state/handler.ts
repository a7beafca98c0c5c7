import * as z from "zod";
import { ourContainer, PROXY_STARTED_BY, STOPPED_ON_REQUEST } from "../../shared/aws/deployment.ts";
import { EXIT_NOT_MINE } from "../../shared/protocol/runner.ts";
import { clip } from "../../shared/protocol/text.ts";
import { forward } from "../lambda/forward.ts";
import { logger } from "../lambda/telemetry.ts";

const BEAT_ID = /^[a-z0-9-]+_\d+$/;

const StoppedTask = z.object({
  taskArn: z.string(),
  lastStatus: z.literal("STOPPED"),
  startedBy: z.union([z.literal(PROXY_STARTED_BY), z.string().regex(BEAT_ID)]),
  stopCode: z.string().optional(),
  stoppedReason: z.string().default("no reason was given"),
  // A task can die before it has a container.
  containers: z
    .array(z.object({ name: z.string(), exitCode: z.number(), reason: z.string() }).partial())
    .default([]),
});

const TaskEvent = z.object({
  "detail-type": z.literal("ECS Task State Change"),
  detail: StoppedTask,
});
const AnyEvent = z.object({ id: z.string(), "detail-type": z.string() }).partial().catch({});

/** Events repeat, and most are of beats that have reported. The kernel does nothing about those. */
export async function handler(event: unknown): Promise<void> {
  const task = TaskEvent.safeParse(event).data?.detail;
  if (task === undefined) {
    // The log leaves out the whole event, whose overrides hold a claim token.
    logger.warn("Ignored an unknown ECS event.", AnyEvent.parse(event));
    return;
  }
  const cause = explain(task);
  logger.info("A task stopped.", { task: task.taskArn, startedBy: task.startedBy, cause });
  if (task.startedBy === PROXY_STARTED_BY) {
    if (task.stopCode === STOPPED_ON_REQUEST) return;
    // Nothing in the ledger would show this, so it goes to the alarm.
    throw new Error(`The egress proxy stopped by itself: ${cause}`);
  }
  if (ourContainer(task.containers)?.exitCode === EXIT_NOT_MINE) return;
  await forward({
    kind: "runner-exited",
    beat: task.startedBy,
    detail: `its container stopped before it reported: ${cause}`,
  });
}

function explain({ stoppedReason, containers }: z.infer<typeof StoppedTask>): string {
  const container = ourContainer(containers);
  const exit = container?.exitCode === undefined ? undefined : `exit code ${container.exitCode}`;
  return clip([stoppedReason, container?.reason, exit].filter(Boolean).join("; "), 1000);
}
