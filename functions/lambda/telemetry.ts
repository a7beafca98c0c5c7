import { Logger } from "@aws-lambda-powertools/logger";
import { Metrics, MetricUnit } from "@aws-lambda-powertools/metrics";
import { traceIdOf } from "../../shared/protocol/trace.ts";

export const logger = new Logger();

const metrics = new Metrics({ namespace: "Downbeat" });

/** A metric is paid for in each hour that it has a value, so zeros are not sent. */
export function count(name: string, value = 1): void {
  if (value > 0) metrics.singleMetric().addMetric(name, MetricUnit.Count, value);
}

/** One line of a goal's trace. `id` is the goal's, or that of one of its tasks or beats. */
export function logTrace(what: string, id: string): void {
  logger.info(what, { traceId: traceIdOf(id), id });
}
